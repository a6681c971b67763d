package ops_test

import (
	"testing"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
)

// PyTorch raises TypeError on each of these calls, and accepts it with the tuple of the hint.
func TestTheHintForAMissingTupleHasAllItsItems(t *testing.T) {
	for _, c := range []struct {
		function string
		integers []int64
		want     string
	}{
		{"permute", []int64{0, 2, 1}, "write (0, 2, 1)"},
		{"flip", []int64{0}, "write (0,)"},
		{"full", []int64{2, 7}, "write (2,)"}, // 7 is the value
	} {
		op := catalog.Find(ops.Torch, c.function, ops.Function)
		var args []ops.Arg
		if op.InChains() {
			args = append(args, ops.Arg{Value: new(ops.Tensor)})
		}
		for _, n := range c.integers {
			args = append(args, ops.Arg{Value: dim.Of(n)})
		}
		if _, err := op.Bind(nil, args, ops.AsFunction); err == nil || err.Hint.Advice != c.want {
			t.Errorf("%s with %v: got %+v, want the hint %q", c.function, c.integers, err, c.want)
		}
	}
}
