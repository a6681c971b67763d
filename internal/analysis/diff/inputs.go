package diff

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// whyNotOneBase says why the bases of two paths cannot be taken for one tensor, or nothing if they can.
func whyNotOneBase(a, b indexmap.Path) string {
	if !a.FromInput() || !b.FromInput() {
		if sameHistory(a, b) {
			return ""
		}
		return "one side computes new values or selects elements based on data, and the other side does not use the same steps"
	}
	if x, y := inputName(a, b), inputName(b, a); x != y && x != "" && y != "" {
		return "one side reads " + diag.Clip(x) + " and the other " + diag.Clip(y)
	}
	x, y := a.Base(), b.Base()
	inX, inY := valuesOf(x), valuesOf(y)
	if inX == nil || inY == nil || a.Result().Empty(a.Graph.Env) {
		return ""
	}
	if ops.Equal(inX, inY) && slices.EqualFunc(x.Tensor.Shape(), y.Tensor.Shape(), dim.Identical) && dtypesAgree(x.Tensor, y.Tensor) {
		return ""
	}
	return "the inputs are created by different calls, " + diag.Clip(x.Text) + " and " + diag.Clip(y.Text) + ", and tlayout does not track values"
}

// valuesOf lists the arguments that fix an input's values besides its shape and dtype, in a form that both frameworks
// share. It is nil for an input that stands for any tensor, as a bare shape or a random one does.
func valuesOf(step *graph.Step) ops.Tuple {
	if step.Tensor.Literal != nil {
		return appendNumbers(ops.Tuple{ops.Str("data")}, step.Tensor.Literal)
	}
	if step.Op == nil || !step.Op.FixesValues {
		return nil
	}
	values := ops.Tuple{ops.Str(step.Op.Called())}
	for _, arg := range comparableCall(step.Call, step.Text).Args {
		switch arg.Keyword {
		case "size", "shape", "":
			values = appendNumbers(values, arg.Value)
		case "dtype", "order", "device", "layout", "requires_grad", "pin_memory":
		default:
			values = appendNumbers(append(values, ops.Str(arg.Keyword)), arg.Value)
		}
	}
	return values
}

// appendNumbers adds the numbers in a value, however they are nested.
func appendNumbers(numbers ops.Tuple, value ops.Value) ops.Tuple {
	if items, nested := ops.Items(value); nested {
		for _, item := range items {
			numbers = appendNumbers(numbers, item)
		}
		return numbers
	}
	if ops.Is[layout.DType](value) || ops.Is[ops.Str](value) { // NumPy takes the dtype and the order by position too
		return numbers
	}
	return append(numbers, value)
}

// comparableCall returns a call in a form that another graph can have too. A tensor becomes its dtype and shape,
// and a float that was not evaluated becomes the code that the user wrote for the step.
func comparableCall(call graph.Call, code string) graph.Call {
	return call.Map(func(v ops.Value) ops.Value {
		if t, isTensor := v.(*ops.Tensor); isTensor {
			return ops.Tuple{t.DType, ops.TupleOf(t.Shape())}
		}
		if f, isFloat := v.(ops.Float); isFloat && math.IsNaN(float64(f)) {
			return unevaluated{ops.Str(code)}
		}
		return v
	})
}

type unevaluated struct{ ops.Str }

// inputName tells which tensor the base is: a stored one, a binding's variable, or one that both programs make under
// one name. Any other, as a bare shape, stands for any tensor, and has no name.
func inputName(p, other indexmap.Path) string {
	step := p.Base()
	if name := storedName(step); name != "" {
		return name
	}
	namesake := func(s graph.Step) bool { return s.Effect == ops.Input && s.Variable == step.Variable }
	if step.Place.Source != p.Graph.Source || slices.ContainsFunc(other.Graph.Steps, namesake) {
		return step.Variable
	}
	return ""
}

// storedName returns "model.pt:fc.weight" for the step that loads that tensor, and nothing for other steps.
func storedName(step *graph.Step) string {
	if step.Effect != ops.Input || step.Op != nil {
		return ""
	}
	return step.Place.Source.Slice(step.Place.Span)
}

// sameHistory reports whether two bases were made by the same calls on the same inputs. The user must have written them
// alike too, since one op may stand for several layers.
func sameHistory(a, b indexmap.Path) bool {
	sameStep := func(x, y graph.Step) bool {
		sameCode := x.Text == y.Text && x.Module == y.Module && storedName(&x) == storedName(&y)
		sameCall := func(c, d graph.Call) bool { return comparableCall(c, x.Text).Equal(comparableCall(d, y.Text)) }
		samePart := func(p, q graph.Part) bool { return sameCall(p.Call, q.Call) }
		return sameCode && slices.Equal(x.Inputs, y.Inputs) && sameCall(x.Call, y.Call) && slices.EqualFunc(x.Parts, y.Parts, samePart)
	}
	return slices.EqualFunc(a.Graph.Steps[:a.Steps[0]+1], b.Graph.Steps[:b.Steps[0]+1], sameStep)
}
