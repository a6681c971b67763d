package eval

import (
	"math"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

func (m *machine) attribute(e *syntax.Attribute) (ops.Value, error) {
	if value, found, err := m.lookUp(syntax.Dotted(e)); found {
		return value, err
	}
	if m.isUnbound(e.Of) && !catalog.Exists(e.Name.Text) || syntax.Dotted(e.Of) == "self" {
		return nil, m.unbound(syntax.Dotted(e), e.Span)
	}
	of, err := m.owner(e.Of)
	if err != nil {
		return nil, err
	}
	return m.attributeOf(of, e.Name)
}

// owner evaluates the expression before a dot or a call. There, F is torch.nn.functional, and an unbound name is not a size.
func (m *machine) owner(e syntax.Expr) (ops.Value, error) {
	if name, ok := e.(*syntax.Name); ok {
		_, isVariable := m.variables[name.Text]
		if g, isGlobal := wellKnown(name.Text); isGlobal && !isVariable {
			return g, nil
		}
	}
	declaring := m.declaring
	m.declaring = false
	value, err := m.evaluate(e)
	m.declaring = declaring
	return value, err
}

// floatLimits is what torch.finfo gives. Only the type of its fields matters to a layout.
type floatLimits struct{}

func (floatLimits) TypeName() string { return "finfo" }
func (floatLimits) String() string   { return "<finfo>" }

func (m *machine) attributeOf(of ops.Value, name syntax.Name) (ops.Value, error) {
	switch of := of.(type) {
	case global:
		return member(of + "." + global(name.Text)), nil
	case *ops.Tensor:
		op := catalog.Find(of.Framework, name.Text, ops.Attribute)
		if op == nil {
			return nil, catalog.Unknown(of.Framework, name.Text, ops.Attribute).At(name.Span)
		}
		return m.apply(invoke(op, []ops.Arg{{Value: of}}, ops.AsMethod, name.Text, name.Span))
	case ops.Flags:
		return m.flag(of, name.Text, name.Span)
	case ops.Str:
		if name.Text == "type" { // of a device
			family, _, _ := strings.Cut(string(of), ":")
			return ops.Str(family), nil
		}
	case floatLimits:
		return ops.Float(math.NaN()), nil
	case *pieces:
		if name.Text == "values" {
			return m.piece(of, 0)
		} else if name.Text == "indices" {
			return m.piece(of, 1)
		}
	case layout.DType:
		if name.Text == "itemsize" {
			return number(int(of.Size())), nil
		}
	}
	err := diag.Errorf(diag.Unsupported, "tlayout knows no attribute %s of %s", diag.Clip(name.Text), quote(of)).At(name.Span)
	if ops.Is[*ops.Module](of) {
		err.WithHint("tlayout cannot change a layer, but its constructor takes dtype= and device=; to use other weights, bind them and call a function such as F.conv2d")
	}
	return nil, hintIfNumbers(err, forOps(of))
}

// hintIfNumbers adds a hint if numbers were used as a tensor, because --let reads 96 and [3, 4] as numbers and not as shapes.
func hintIfNumbers(err *diag.Error, v ops.Value) *diag.Error {
	if sizes, ok := ops.Sizes(v); ok {
		return err.With(diag.Bind("to bind a tensor of this shape, give its dtype too", "NAME="+diag.Clip(ops.Shape(sizes).String())+" float32"))
	}
	return err
}

func (m *machine) flag(flags ops.Flags, name string, span diag.Span) (ops.Value, error) {
	value, known := flags.Get(m.Env, strings.ToLower(name))
	if !known {
		return nil, diag.Errorf(diag.Unsupported, "tlayout knows the flags c_contiguous, f_contiguous and writeable, not %s", diag.Clip(name)).At(span)
	}
	return ops.Bool(value), nil
}
