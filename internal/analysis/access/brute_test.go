package access

import (
	"math/rand/v2"
	"testing"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/layout"
)

// addresses lists every element's address in row-major order, without any of the package's code.
func addresses(l layout.Layout) []int64 {
	all := []int64{l.Offset.Number()}
	for _, a := range l.Axes {
		var next []int64
		for _, start := range all {
			for i := range a.Size.Number() {
				next = append(next, start+i*a.Stride.Number())
			}
		}
		all = next
	}
	return all
}

// distinctUnits counts the units of memory, of a given size, that hold a byte of the elements.
func distinctUnits(addresses []int64, item, unit int64) int64 {
	const aboveZero = 1 << 40
	seen := map[int64]bool{}
	for _, address := range addresses {
		for u := (aboveZero + address) / unit; u <= (aboveZero+address+item-1)/unit; u++ {
			seen[u] = true
		}
	}
	return int64(len(seen))
}

// randomLayout mixes what views give (nested dims in any order, with gaps) with what only as_strided does.
func randomLayout(random *rand.Rand) layout.Layout {
	dtype := []layout.DType{layout.Uint8, layout.Float16, layout.Float32, layout.Float64, layout.Complex128, layout.Complex256}[random.IntN(6)]
	unit := dtype.Size()
	if random.IntN(5) == 0 {
		unit = 1
	}
	axes := make([]layout.Axis, random.IntN(5))
	next, room := dtype.Size(), int64(3000)
	for d := range axes {
		size := 1 + random.Int64N(min(room, []int64{3, 8, 70, 1500}[random.IntN(4)]))
		room /= size
		stride := next
		switch random.IntN(8) {
		case 0:
			stride += random.Int64N(20) * unit
		case 1:
			stride = random.Int64N(40) * unit
		case 2:
			stride = random.Int64N(400) * unit
		}
		next = stride * size
		if random.IntN(6) == 0 {
			stride = -stride
		}
		if random.IntN(100) == 0 {
			size = 0
		}
		axes[d] = layout.Axis{Size: dim.Of(size), Stride: dim.Of(stride)}
	}
	l := layout.Layout{Axes: axes, Offset: dim.Of(random.Int64N(2) * random.Int64N(100) * unit), DType: dtype}
	if random.IntN(3) == 0 {
		return l.Reversed()
	}
	return l.Permute(random.Perm(len(axes)))
}

func forRandomLayouts(t *testing.T, check func(l layout.Layout, all []int64, random *rand.Rand)) {
	random := rand.New(rand.NewPCG(9, 9))
	for range 1000 {
		l := randomLayout(random)
		if check(l, addresses(l), random); t.Failed() {
			t.Fatalf("for shape %v, byte strides %v, byte offset %v, %v", l.Shape(), l.ByteStrides(), l.Offset, l.DType)
		}
	}
}

func costOf(t *testing.T, chain string) Cost {
	t.Helper()
	cost, err := CostOf(evaltest.Result(t, chain, eval.Options{}).Final().Tensor.Placed(), UsualLine)
	if err != nil {
		t.Fatalf("%s: %v", chain, err)
	}
	return cost
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}
