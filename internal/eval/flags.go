package eval

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/python/interp"
)

// flags is a NumPy array's flags attribute.
type flags struct{ of *tensor }

func (*flags) TypeName() string { return "flagsobj" }
func (*flags) String() string   { return "<flags>" }

// Attr implements interp.HasAttrs.
func (f *flags) Attr(th *interp.Thread, name string) (Value, bool) {
	now, unknown := hostOf(th).inspected(f.of)
	switch strings.ToLower(name) {
	case "owndata", "o":
		if unknown != nil {
			return unknown, true
		}
		return th.Binary("is", hostOf(th).baseOf(f.of), nil), true
	case "c_contiguous", "contiguous", "c":
		return interp.Bool(now.Contiguous(th.Env)), true
	case "f_contiguous", "fortran", "f":
		return interp.Bool(now.FContiguous(th.Env)), true
	case "forc":
		return interp.Bool(now.Contiguous(th.Env) || now.FContiguous(th.Env)), true
	case "fnc":
		return interp.Bool(!now.Contiguous(th.Env) && now.FContiguous(th.Env)), true
	case "writeable", "w":
		return interp.Bool(!now.ReadOnly && !now.Scalar), true
	case "writebackifcopy", "x":
		return interp.Bool(false), true
	case "aligned", "a":
		if now.WholeElements() {
			return interp.Bool(true), true
		}
		return th.NewData("where memory is allocated"), true
	}
	return nil, false
}

// Index implements interp.Indexable.
func (f *flags) Index(th *interp.Thread, name Value) Value { return th.Attr(f, th.Text(name)) }

// SetAttr implements interp.HasSetAttr.
func (f *flags) SetAttr(th *interp.Thread, name string, v Value) {
	if !strings.EqualFold(name, "writeable") || th.Truth(v) && f.of.now().ReadOnly && !f.of.ownsData {
		th.Refuse("tlayout cannot set this flag")
	}
	changed := *f.of.now()
	changed.ReadOnly = !th.Truth(v)
	hostOf(th).replace(f.of, &changed)
}

// Show implements interp.Shown.
func (f *flags) Show(th *interp.Thread, _ bool) string {
	var text strings.Builder
	for name := range strings.FieldsSeq("C_CONTIGUOUS F_CONTIGUOUS OWNDATA WRITEABLE ALIGNED WRITEBACKIFCOPY") {
		fmt.Fprintf(&text, "  %s : %s\n", name, th.Str(th.Attr(f, name)))
	}
	return text.String()
}
