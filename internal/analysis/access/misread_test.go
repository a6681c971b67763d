package access

import (
	"math/rand/v2"
	"testing"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/layout"
)

func TestMisreadMatchesBruteForce(t *testing.T) {
	forRandomLayouts(t, func(l layout.Layout, all []int64, _ *rand.Rand) {
		item := l.DType.Size()
		var wrong []int64
		for i, address := range all {
			if address != all[0]+int64(i)*item {
				wrong = append(wrong, int64(i))
			}
		}
		_, end := l.Extent(nil)
		m := misread(new(dim.Env), l, end)
		if expect(t, "misread", m != nil, len(wrong) > 0); m == nil || t.Failed() {
			return
		}
		first := int64(0)
		for d, index := range m.FirstIndex {
			first = first*l.Axes[d].Size.Number() + int64(index)
		}
		expect(t, "exact", m.Exact, true)
		expect(t, "the count", m.Wrong, int64(len(wrong)))
		expect(t, "the first", first, wrong[0])
		expect(t, "what it reads", m.Reads.Number(), first*item)
		expect(t, "what it needs", m.Needs.Number(), all[first]-all[0])
		expect(t, "the overrun", m.Overrun.Number(), max(all[0]+int64(len(all))*item-end.Number(), 0))
	})
}

func kernelFor(t *testing.T, chain string) *Kernel {
	t.Helper()
	g := evaltest.Result(t, chain, eval.Options{})
	kernel, err := KernelFor(g.Env, g.Final().Tensor)
	if err != nil {
		t.Fatalf("%s: %v", chain, err)
	}
	return kernel
}

func TestOnlyTheDiagonalOfALargeTransposeIsInPlace(t *testing.T) {
	m := kernelFor(t, "65536x65536 | T").Misread
	expect(t, "the count", m.Wrong, 1<<32-1<<16)
	expect(t, "exact", m.Exact, true)
	expect(t, "exact at the search's limit", kernelFor(t, "8388608x8388608 | T").Misread.Exact, true)
	m = kernelFor(t, "8388609x8388609 | T").Misread
	expect(t, "the bound", m.Wrong, 8388609*8388608)
	expect(t, "exact past the search's limit", m.Exact, false)
}

func TestIndexBits(t *testing.T) {
	for chain, want := range map[string]int{
		"2147483647": 32, "2147483648": 64, "2 strides=(2147483647,)": 32, "2 strides=(2147483648,)": 64,
		"1 | expand 4294967296": 64, "65536x65536 | [-1]": 32, "(B, 4) | T": 64,
	} {
		expect(t, chain, kernelFor(t, chain).IndexBits, want)
	}
}
