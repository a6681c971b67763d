package eval

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// flags is a NumPy array's flags attribute.
type flags struct{ of *tensor }

func (*flags) TypeName() string { return "flagsobj" }
func (*flags) String() string   { return "<flags>" }

// Attr implements interp.HasAttrs.
func (f *flags) Attr(th *interp.Thread, name string) (Value, bool) {
	now, unknown := hostOf(th).inspected(f.of)
	switch name = strings.ToLower(name); {
	case name != "owndata" && name != "o":
	case unknown != nil:
		return unknown, true
	default:
		return th.Binary("is", hostOf(th).baseOf(f.of), nil), true
	}
	get := func(name string) bool {
		holds, _ := ops.Flags{Of: now}.Get(th.Env, name)
		return holds
	}
	switch name {
	case "forc":
		return interp.Bool(get("c") || get("f")), true
	case "fnc":
		return interp.Bool(!get("c") && get("f")), true
	case "writebackifcopy", "x":
		return interp.Bool(false), true
	case "aligned", "a":
		if now.WholeElements() {
			return interp.Bool(true), true
		}
		return th.NewData("where memory is allocated"), true
	}
	holds, known := ops.Flags{Of: now}.Get(th.Env, name)
	return interp.Bool(holds), known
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
