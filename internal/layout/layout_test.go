package layout

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/dim"
)

// These tests check the engine against a list of every element's address. That cannot show the strides that each
// framework gives to dims of size 1; the recorded corpus in package eval checks those.

const item = 4

func eachRandomLayout(visit func(random *rand.Rand, l Layout)) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		shape := make([]dim.Dim, random.IntN(5))
		for d := range shape {
			shape[d] = dim.Of(1 + random.Int64N(4))
		}
		l := Packed(nil, shape, Float32, random.Perm(len(shape)))
		for d, axis := range l.Axes {
			if random.IntN(5) == 0 {
				l = l.WithAxis(d, axis.Size, dim.Of(item*(random.Int64N(16)-3)))
			}
		}
		visit(random, l)
	}
}

// addresses lists the elements' first bytes in row-major order.
func addresses(l Layout) []int64 {
	list := []int64{l.Offset.Number()}
	for _, axis := range l.Axes {
		var finer []int64
		for _, address := range list {
			for i := range axis.Size.Number() {
				finer = append(finer, address+i*axis.Stride.Number())
			}
		}
		list = finer
	}
	return list
}

func isOneRun(list []int64) bool {
	for i, address := range list {
		if address != list[0]+int64(i)*item {
			return false
		}
	}
	return true
}

func TestFlagsMatchTheAddresses(t *testing.T) {
	eachRandomLayout(func(_ *rand.Rand, l Layout) {
		sorted := slices.Sorted(slices.Values(addresses(l)))
		if got, want := l.Contiguous(nil), isOneRun(addresses(l)); got != want {
			t.Fatalf("%v: contiguous is %v", l, got)
		}
		if got, want := l.FContiguous(nil), isOneRun(addresses(l.Reversed())); got != want {
			t.Fatalf("%v: F-contiguous is %v", l, got)
		}
		if got, want := l.Dense(nil), isOneRun(sorted) && sorted[0] == l.Offset.Number(); got != want {
			t.Fatalf("%v: dense is %v", l, got)
		}
		if first, end := l.Extent(nil); first.Number() != sorted[0] || end.Number() != sorted[len(sorted)-1]+item {
			t.Fatalf("%v: the extent is %v to %v", l, first, end)
		}
		repeats := len(sorted) > len(slices.Compact(sorted))
		if dims, decided := l.Overlap(nil); !decided || repeats != (len(dims) > 0) {
			t.Fatalf("%v: overlap along %v, decided %v", l, dims, decided)
		}
	})
}

func randomShape(random *rand.Rand, count int64) []dim.Dim {
	var shape []dim.Dim
	for count > 1 {
		if size := 1 + random.Int64N(count); count%size == 0 {
			shape, count = append(shape, dim.Of(size)), count/size
		}
	}
	return shape
}

// hasView tries the only strides that could work: each dim's first step.
func hasView(list []int64, shape []dim.Dim) bool {
	strides := make([]dim.Dim, len(shape))
	for d, size := range shape {
		if size.Number() > 1 {
			strides[d] = dim.Of(list[dim.Product(shape[d+1:]).Number()] - list[0])
		}
	}
	return slices.Equal(addresses(Strided(shape, strides, dim.Of(list[0]), Float32)), list)
}

func TestAReshapeIsAViewJustWhenStridesExist(t *testing.T) {
	outcomes := map[bool]int{}
	eachRandomLayout(func(random *rand.Rand, l Layout) {
		list := addresses(l)
		shape := randomShape(random, int64(len(list)))
		want := hasView(list, shape)
		outcomes[want]++
		check := func(view Layout, conflict *CannotMerge) {
			if want != (conflict == nil) || want && !slices.Equal(addresses(view), list) {
				t.Fatalf("%v as %v: got %v and %v; a view exists: %v", l, shape, view, conflict, want)
			}
		}
		check(l.ViewTorch(nil, shape))
		check(l.ViewNumPy(nil, shape, false))
	})
	if min(outcomes[true], outcomes[false]) < 1000 {
		t.Errorf("the cases are one-sided: %v", outcomes)
	}
}
