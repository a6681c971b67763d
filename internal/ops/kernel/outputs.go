package kernel

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// OutputsRule returns the layouts of all the tensors that an op computes together.
type OutputsRule func(*Call) ([]layout.Layout, error)

// Output turns an OutputsRule into the rule of one of its outputs.
func Output(i int, rule OutputsRule) LayoutRule {
	return func(k *Call) (layout.Layout, error) {
		outputs, err := rule(k)
		if err != nil {
			return layout.Layout{}, err
		}
		return outputs[i], nil
	}
}

// WithOutputs completes the row of an op that returns several tensors. fields names them, as in "Q,R", or is empty for a
// plain tuple. The op returns as many of the rule's layouts as there are names.
func WithOutputs(op ops.Op, fields string, rule OutputsRule) ops.Op {
	if !strings.Contains(op.Signature, "*, ") {
		op.Signature += ", *"
	}
	op.Signature += ", pick: int = 0, _fields: any = (" + fields + ")"
	run := func(k *Call) ([]layout.Layout, error) {
		outputs, err := rule(k)
		if err == nil && fields != "" {
			outputs = outputs[:strings.Count(fields, ",")+1]
		}
		return outputs, err
	}
	op.Outputs = func(c *ops.Call) (dim.Dim, bool, error) {
		outputs, err := run(&Call{Call: c})
		return dim.Of(int64(len(outputs))), true, err
	}
	op.Run = Compute(func(k *Call) (layout.Layout, error) {
		outputs, err := run(k)
		pick := k.Int("pick")
		switch {
		case err != nil:
			return layout.Layout{}, err
		case pick < -len(outputs) || pick >= len(outputs):
			return layout.Layout{}, ops.Raise(ops.IndexError, ops.OutOfRange, "there is no output %d: this op gives %s", pick, diag.Count(len(outputs), "tensor"))
		}
		return outputs[(pick+len(outputs))%len(outputs)], nil
	})
	return op
}
