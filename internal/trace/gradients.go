package trace

import (
	"cmp"
	"fmt"
	"strings"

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
	all := each.Map(run.Gradients, e.warnOf)
	return append([]Warning{}, each.Firsts(all, func(w Warning) string { return w.Message })...)
}

func (e *explainer) warnOf(gradient journal.Gradient) Warning {
	tuple := func(numbers []int64) ops.Shape { return each.Map(numbers, dim.Of) }
	parameter, use := gradient.Parameter, e.roots.locate(gradient.Place.Site)
	w := Warning{
		Rule: GradStrides, Location: use,
		Parameter: gradient.Name, Shape: parameter.Shape, ParameterStrides: parameter.Strides, GradientStrides: gradient.Strides,
	}
	w.Message = fmt.Sprintf("the parameter %s, of shape %v, has strides %v, but its gradient has %v, which makes DDP warn. "+
		"The gradient comes from %s at %s",
		cmp.Or(gradient.Name, "that "+gradient.Op+" reads"), tuple(parameter.Shape), tuple(parameter.Strides), tuple(gradient.Strides), gradient.Op, use)
	w.Fix = "none is needed, since only dims of size 1 differ. To silence the warning, "
	if cause := e.causeOfWeightFormat(gradient); cause != nil {
		w.Location = cause.Location
		w.Message += ", whose input got its layout from this " + cause.name
		w.Fix += "add .contiguous() to the input of that " + gradient.Op + ", which costs a copy, or "
	}
	w.Fix += "give the parameter a hook: p.register_hook(lambda g: g.as_strided(p.shape, p.stride()))"
	return w
}

// causeOfWeightFormat returns what laid out a convolution's input, since the gradient of its weight takes that format.
// The other operands of any other op, such as cat, have no say in a parameter's gradient.
func (e *explainer) causeOfWeightFormat(gradient journal.Gradient) *Cause {
	if !strings.HasPrefix(gradient.Op, "conv") || len(gradient.Operands) == 0 {
		return nil
	}
	e.add(gradient.Operands[0].Call)
	if t := e.Tensor(gradient.Operands[0]); t != nil {
		return e.causeOf(observed.WhyCopied(e.Env, t, ""), t)
	}
	return nil
}
