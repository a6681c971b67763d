package trace

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/trace/journal"
	"github.com/tlayout/tlayout/internal/trace/observed"
)

// GradStrides is the rule of the warning on a gradient whose strides are not its parameter's.
const GradStrides = "grad-strides"

// Warning is something to look at that changes no exit status. Its location is the line to change.
type Warning struct {
	Rule    string `json:"rule"`
	Message string `json:"message"`
	Location
	Fix string `json:"fix"`

	Parameter        string  `json:"parameter,omitempty"`
	Shape            []int64 `json:"shape"`
	ParameterStrides []int64 `json:"parameter_strides"`
	GradientStrides  []int64 `json:"gradient_strides"`
}

func (e *explainer) warnings(run *journal.Run) []Warning {
	warnings := []Warning{}
	for _, gradient := range run.Gradients {
		warning := e.warnOf(gradient)
		if !slices.ContainsFunc(warnings, func(w Warning) bool { return w.Message == warning.Message }) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

func (e *explainer) warnOf(gradient journal.Gradient) Warning {
	tuple := func(numbers []int64) ops.Shape { return each.Map(numbers, dim.Of) }
	parameter, use := gradient.Parameter, e.roots.locate(gradient.Place.Site)
	w := Warning{
		Rule: GradStrides, Location: use,
		Parameter: gradient.Name, Shape: parameter.Shape, ParameterStrides: parameter.Strides, GradientStrides: gradient.Strides,
	}
	w.Message = fmt.Sprintf("the gradient of the parameter %s, of shape %v, has strides %v, but the parameter has %v, which makes DDP warn. ",
		cmp.Or(gradient.Name, "that "+gradient.Op+" reads"), tuple(parameter.Shape), tuple(gradient.Strides), tuple(parameter.Strides))
	for _, operand := range gradient.Operands {
		e.add(operand.Call)
		t := e.Tensor(operand)
		if t == nil {
			continue
		}
		if cause := e.causeOf(observed.WhyCopied(e.Env, t, ""), t); cause != nil {
			w.Location = cause.Location
			w.Message += fmt.Sprintf("It takes them from the input of %s at %s, which has the layout that %s at %s made",
				gradient.Op, use, cause.name, cause.Location)
			w.Fix = "add .contiguous() after that " + cause.name + ". That costs a copy, and the warning is harmless: only dims of size 1 differ"
			return w
		}
	}
	w.Message += fmt.Sprintf("It gets them in the backward of %s at %s", gradient.Op, use)
	w.Fix = "none is needed, since only dims of size 1 differ. To end the warning, give the parameter a hook: " +
		"p.register_hook(lambda g: g.as_strided(p.shape, p.stride()))"
	return w
}
