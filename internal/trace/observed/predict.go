package observed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// predict runs a call in the engine, for one of its outputs. It reports whether that gives the observed tensor.
func (c *Call) predict(env *dim.Env, output int) (step graph.Step, agrees bool) {
	if c.Op == nil {
		return step, false
	}
	call := c.Call
	if len(c.Observed.Outputs) > 1 {
		call.Args, call.Later = append(slices.Clip(call.Args), ops.Arg{Keyword: "pick", Value: ops.Integer(int64(output))}), output > 0
	}
	bound, fault := call.Bind(env)
	if fault != nil {
		return step, false
	}
	result, err := bound.Run()
	if why, rejected := err.(*ops.Reason); rejected {
		c.Rejection = why
		c.differs("the engine rejects this call: %s", why.Message())
	}
	if err != nil || result.Tensor == nil || len(c.Observed.Outputs) == 0 {
		return step, false
	}
	seen := c.Observed.Outputs[output]
	want, shared := newTensor(seen), c.sharing(seen)
	if want == nil || want.DType != result.Tensor.DType || !want.HasShape(env, result.Tensor.Shape()) {
		return step, false
	}
	if output == 0 && !c.compareCopies(&result) && result.Effect != ops.Compute {
		return step, false
	}
	if shared == nil && result.Tensor.Storage.ID != ops.Unnumbered || shared != nil && shared.Storage != result.Tensor.Storage {
		return step, false
	}
	if !want.SameStrides(env, result.Tensor.Layout) {
		strides, _ := result.Tensor.Strides()
		c.differs("the engine predicts strides %v for the result", ops.Shape(strides))
		return step, false
	}
	result.Tensor.Layout, result.Tensor.Device = want.WithEdgesOf(result.Tensor.Layout), want.Device
	return graph.Step{Result: result, Call: call}, true
}

// compareCopies keeps the engine's layout copies if they add up to the observed ones.
func (c *Call) compareCopies(result *ops.Result) bool {
	var seen, expected int64
	for _, copied := range c.Observed.Copies {
		seen += copied.Size
	}
	predicted := slices.Clone(result.Hidden)
	if result.Effect == ops.Copy {
		first, _ := c.Args[0].Value.(*ops.Tensor)
		predicted = append(predicted, ops.HiddenCopy{Operand: first, Bytes: result.Tensor.Bytes(), Why: result.Why})
	}
	predicted = slices.DeleteFunc(predicted, func(hidden ops.HiddenCopy) bool { return !IsLayoutCopy(hidden.Why) })
	for _, hidden := range predicted {
		expected += hidden.Bytes.Number()
	}
	// To the engine, a clone into another memory format is a copy like any clone.
	if expected == seen || c.Observed.Op == "clone" {
		c.Predicted = append([]ops.HiddenCopy{}, predicted...)
	} else if !result.HasNote(ops.UnknownCopies) && !c.Observed.Mixed {
		c.differs("the engine predicts %d bytes for this call, not the observed %d", expected, seen)
	}
	return c.Predicted != nil
}

func (c *Call) differs(format string, args ...any) {
	// Under autocast, the op ran on casts of its arguments. An autograd node only resembles the op that stands for it.
	if !c.Observed.Autocast && c.Observed.ForwardOp == "" && c.Differs == "" {
		c.Differs = fmt.Sprintf(format, args...)
	}
}

// IsLayoutCopy reports whether a copy with this reason only changes a layout, and so is one that trace counts.
func IsLayoutCopy(why *ops.Reason) bool {
	return why != nil && slices.Contains([]ops.Code{ops.CannotMerge, ops.NotContiguous, ops.FormatChange, ops.NeedsBLAS}, why.Code)
}

// WhyCopied explains a copy that the engine did not predict, given the chain's step that makes such a copy.
func WhyCopied(env *dim.Env, t *ops.Tensor, wanted string) *ops.Reason {
	switch _, format, _ := strings.Cut(wanted, "memory_format="); {
	case wanted == "clone":
		return ops.Because(ops.FormatChange, "a gradient takes the strides of its parameter, which is not contiguous")
	case strings.HasPrefix(wanted, "to "):
		return ops.Because(ops.FormatChange, "the strides of its dims of size 1 are not those of %s", format)
	case format != "" && t.Contiguous(env):
		return ops.Because(ops.FormatChange, "the op runs in %s, and converts a contiguous tensor of shape %v to that format", format, ops.Shape(t.Shape()))
	case format != "":
		return ops.WhyNotContiguous(env, ops.FormatChange, "it is not "+format+": ", t.Layout, layout.ChannelsLast(t.Rank()))
	}
	return ops.WhyNotContiguous(env, ops.NotContiguous, "it is not contiguous: ", t.Layout, layout.RowMajor(t.Rank()))
}
