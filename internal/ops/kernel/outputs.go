package kernel

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// OutputCount returns how many tensors a call gives, and whether they come in a tuple.
type OutputCount func(*Call) (count int, several bool)

// Always is the OutputCount of an op that always gives so many.
func Always(count int) OutputCount { return func(*Call) (int, bool) { return count, true } }

// WithPick completes the row of an op that returns several tensors, whose rule computes the one that [Pick] chooses.
// fields names them, as in "Q,R", or is empty for a plain tuple.
func WithPick(op ops.Op, fields string, outputs OutputCount) ops.Op {
	if !strings.Contains(op.Signature, "*, ") {
		op.Signature += ", *"
	}
	op.Signature += ", pick: int = 0, _fields: any = (" + fields + ")"
	op.Outputs = func(c *ops.Call) (dim.Dim, bool, error) {
		count, several := 0, true
		err := Try(func() {
			if count, several = outputs(&Call{Call: c}); !several {
				count = 1
			}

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
