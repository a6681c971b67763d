package advise

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// whyNotOneBase says why the bases of two lineages cannot be taken for one tensor, or nothing if they can.
func whyNotOneBase(a, b lineage) string {
	if !a.fromInput() || !b.fromInput() {
		if sameHistory(a, b) {
			return ""
		}
		return "a side computes its values or picks them by data, and the other does not do it in the same steps"
	}
	if x, y := a.inputName(b), b.inputName(a); x != y && x != "" && y != "" {
		return "one side reads " + diag.Clip(x) + " and the other " + diag.Clip(y)
	}
	x, y := a.step(a.base), b.step(b.base)
	inX, inY := recipeOf(x), recipeOf(y)
	if inX == nil || inY == nil || a.result().Empty(a.g.Env) {
		return ""
	}
	if slices.Equal(inX, inY) && slices.EqualFunc(x.Tensor.Shape(), y.Tensor.Shape(), dim.Identical) && dtypesAgree(x.Tensor, y.Tensor) {
		return ""
	}
	return "different calls fix the values of the inputs, " + diag.Clip(x.Text) + " and " + diag.Clip(y.Text) + ", and tlayout keeps no values"
}

// recipeOf lists what fixes an input's values besides its shape and dtype, in words that both frameworks share.
// It is nil for an input that stands for any tensor, as a bare shape or a random one does.
func recipeOf(step *graph.Step) []string {
	if step.Tensor.Literal != nil {
		return appendWords([]string{"data"}, step, step.Tensor.Literal)
	}
	if step.Op == nil || !step.Op.FixesValues {
		return nil
	}
	recipe := []string{step.Op.Called()}
	for _, arg := range step.Args {
		switch arg.Keyword {
		case "size", "shape", "":
			recipe = appendWords(recipe, step, arg.Value)
		case "dtype", "order", "device", "layout", "requires_grad", "pin_memory":
		default:
			recipe = appendWords(append(recipe, arg.Keyword), step, arg.Value)
		}
	}
	return recipe
}

// appendWords adds the numbers in an argument of a step, however they are nested.
func appendWords(words []string, step *graph.Step, value ops.Value) []string {
	if items, nested := ops.Items(value); nested {
		for _, item := range items {
			words = appendWords(words, step, item)
		}
		return words
	}
	switch value := value.(type) {
	case layout.DType, ops.Str: // NumPy takes the dtype and the order by position too
		return words
	case ops.Float:
		if math.IsNaN(float64(value)) { // a float that was not worked out
			return append(words, step.Text)
		}
	}
	return append(words, ops.Repr(value))
}

// inputName tells which tensor the base is: a stored one, a binding's variable, or one that both programs make under
// one name. Any other, as a bare shape, stands for any tensor, and has no name.
func (l lineage) inputName(other lineage) string {
	step := l.step(l.base)
	if name := storedName(step); name != "" {
		return name
	}
	namesake := func(s graph.Step) bool { return s.Effect == ops.Input && s.Variable == step.Variable }
	if step.Place.Source != l.g.Source || slices.ContainsFunc(other.g.Steps, namesake) {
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

// sameHistory reports whether two bases were made by the same calls on the same inputs.
func sameHistory(a, b lineage) bool {
	sameArg := func(x, y ops.Arg) bool { return x.Keyword == y.Keyword && ops.Repr(x.Value) == ops.Repr(y.Value) }
	sameStep := func(x, y graph.Step) bool {
		sameCall := sameOp(x.Op, y.Op) && x.Text == y.Text && storedName(&x) == storedName(&y)
		return sameCall && slices.Equal(x.Inputs, y.Inputs) && slices.EqualFunc(x.Args, y.Args, sameArg)
	}
	return slices.EqualFunc(a.g.Steps[:a.steps[a.base]+1], b.g.Steps[:b.steps[b.base]+1], sameStep)
}

// sameOp compares by name, because each look-up of an alias gives a row of its own.
func sameOp(a, b *ops.Op) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Framework == b.Framework && a.Forms == b.Forms && a.Names == b.Names && a.Called() == b.Called()
}
