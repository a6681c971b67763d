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
	all := func(k *Call) []layout.Layout {
		outputs := Must(rule(k))
		if fields != "" {
			outputs = outputs[:strings.Count(fields, ",")+1]
		}
		return outputs
	}
	op.Run = Compute(func(k *Call) (layout.Layout, error) {
		outputs := all(k)
		return outputs[Must(Pick(k.Call, len(outputs)))], nil
	})
	return WithPick(op, fields, func(k *Call) (int, bool) { return len(all(k)), true })
}

// OutputCount returns how many tensors a call gives, and whether they come in a tuple.
type OutputCount func(*Call) (count int, several bool)

// Always is the OutputCount of an op that always gives so many.
func Always(count int) OutputCount { return func(*Call) (int, bool) { return count, true } }

// WithPick is WithOutputs for a row whose own rule computes just the output that [Pick] chooses.
func WithPick(op ops.Op, fields string, outputs OutputCount) ops.Op {
	if !strings.Contains(op.Signature, "*, ") {
		op.Signature += ", *"
	}
	op.Signature += ", pick: int = 0, _fields: any = (" + fields + ")"
	op.Outputs = func(c *ops.Call) (dim.Dim, bool, error) {
		several := true
		count, err := try(&Call{Call: c}, func(k *Call) (count int, _ error) {
			if count, several = outputs(k); !several {
				count = 1
			}
			return count, nil
		})
		return dim.Of(int64(count)), several, err
	}
	return op
}

// Pick returns which of so many outputs the call chooses.
func Pick(c *ops.Call, outputs int) (int, error) {
	pick := c.Int("pick")
	if pick < -outputs || pick >= outputs {
		return 0, ops.Raise(ops.IndexError, ops.OutOfRange, "there is no output %d: %s gives %s", pick, c.Op.Name(), diag.Count(outputs, "output"))
	}
	return (pick + outputs) % outputs, nil
}
