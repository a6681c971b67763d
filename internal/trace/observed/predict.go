package observed

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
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
	result, err := call.Run(env)
	if c.Observed.Autocast && c.Op.Copies == ops.Computes && len(c.Observed.Outputs) == 1 && c.Observed.Outputs[0] != nil {
		if want := newTensor(c.Observed.Outputs[0]); want != nil && (err != nil || result.Tensor != nil && result.Tensor.DType != want.DType) {
			if cast, ok := onCasts(env, call, want.DType); ok {
				call, result, err = cast.Call, cast.Result, nil
			}
		}
	}
	if why, rejected := err.(*ops.Reason); rejected {
		c.Rejection = why
		c.differs("tlayout rejects this call: %s", why.Message())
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

// onCasts returns one step that casts a call's floats to the dtype of its result, as autocast did, and then runs it.
func onCasts(env *dim.Env, call graph.Call, dtype layout.DType) (step graph.Step, ok bool) {
	var parts []graph.Part
	add := func(call graph.Call) ops.Value {
		result, err := call.Run(env)
		if err != nil || result.Tensor == nil {
			ok = false
			return nil
		}
		parts = append(parts, graph.Part{Call: call, Result: result})
		return result.Tensor
	}
	ok = true
	add(call.Map(func(v ops.Value) ops.Value {
		if t, isTensor := v.(*ops.Tensor); isTensor && t.DType.Class() == layout.Floating && t.DType != dtype {
			return add(graph.Call{Op: catalog.Find(ops.Torch, "to", ops.Method), Args: []ops.Arg{{Value: t}, {Value: dtype}}, NoGrad: call.NoGrad})
		}
		return v
	}))
	if !ok {
		return step, false
	}
	return graph.Composite(call.Op.Name(), parts, parts[len(parts)-1].Tensor, true), true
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
	predicted = slices.DeleteFunc(predicted, func(hidden ops.HiddenCopy) bool { return !hidden.Why.IsAboutLayout() })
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
