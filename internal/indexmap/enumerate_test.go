package indexmap

import (
	"testing"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/indexmap/radix"
	"github.com/tlayout/tlayout/internal/ops"
)

func TestLimitOfTries(t *testing.T) {
	// The search counts the outermost index up from 0, and then takes a try for each of the other two.
	for first, want := range map[int64]dim.Truth{65533: dim.Yes, 65534: dim.Either} {
		l := evaltest.Answer(t, "70000x70000x70000 uint8 strides=(31415926535897, 27182818284590, 14142135623731)", eval.Options{Framework: ops.Torch}).Final().Tensor.Layout
		address := first * l.Axes[0].Stride.Number()
		positions, _ := composition{{radix.Of(nil, l).Inverse(nil)}}.numeric()
		if _, covered := new(Solver).at(positions, address); covered != want {
			t.Errorf("at [%d, 0, 0], covered is %v", first, covered)
		}
	}
}
