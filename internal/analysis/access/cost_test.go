package access

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/layout"
)

func meanSectors(all []int64, item int64) float64 {
	var sectors, requests int64
	for request := range slices.Chunk(all, 32) {
		sectors += distinctUnits(request, item, 32)
		requests++
	}
	return float64(sectors) / float64(max(requests, 1))
}

func longestRunIn(all []int64, item int64) (longest int64) {
	var run int64
	for i := range all {
		if run++; i > 0 && all[i] != all[i-1]+item {
			run = 1
		}
		longest = max(longest, run)
	}
	return longest
}

func TestCostMatchesBruteForce(t *testing.T) {
	forRandomLayouts(t, func(l layout.Layout, all []int64, random *rand.Rand) {
		line, item := int64(1)<<random.IntN(13), l.DType.Size()
		cost, err := CostOf(l, line)
		expect(t, "the error", err, nil)
		expect(t, "exact", cost.Exact, true)
		expect(t, fmt.Sprint("the count of lines of ", line), cost.CacheLines, distinctUnits(all, item, line))
		expect(t, "the count of bytes", cost.BytesUsed, distinctUnits(all, item, 1))
		expect(t, "the longest run", cost.LongestRun, longestRunIn(all, item))
		expect(t, "sectors per request", cost.SectorsPerRequest, meanSectors(all, item))
		expect(t, "sectors in loop order", cost.SectorsInLoopOrder, meanSectors(addresses(l.Permute(cost.LoopOrder)), item))
	})
}

func TestLoopOrderReadsDenseLayoutsSequentially(t *testing.T) {
	forRandomLayouts(t, func(l layout.Layout, all []int64, _ *rand.Rand) {
		item := l.DType.Size()
		if longestRunIn(slices.Sorted(slices.Values(all)), item) < int64(len(all)) {
			return
		}
		cost, _ := CostOf(l, UsualLine)
		for _, d := range cost.Backward {
			l = l.Flip(d)
		}
		expect(t, "the run in loop order", longestRunIn(addresses(l.Permute(cost.LoopOrder)), item), int64(len(all)))
	})
}

func TestEstimateIsAnUpperBound(t *testing.T) {
	forRandomLayouts(t, func(l layout.Layout, all []int64, _ *rand.Rand) {
		p, _ := PatternOf(l)
		if len(all) == 0 || len(p.covering(UsualLine).Loops) == 0 {
			return
		}
		if most, lines := p.covering(UsualLine).mostLines(UsualLine), distinctUnits(all, p.Item, UsualLine); most < lines {
			t.Errorf("the bound is %d, below the %d lines", most, lines)
		}
	})
}

func TestLargeTensors(t *testing.T) {
	for _, c := range []struct {
		chain   string
		lines   int64
		sectors float64
	}{
		{"65536x65536 | T", 1 << 28, 32},
		{"65536x65536 | [:, ::2]", 1 << 28, 8},
		{"65536x65536 | [:, 1:33]", 3 << 16, 5},
		{"1000000000000 | unfold 0 32 8", 1e12 / 16, 4},
		{"1x64 | expand 1000000000000 64", 4, 4},
	} {
		cost := costOf(t, c.chain)
		expect(t, c.chain+": lines", cost.CacheLines, c.lines)
		expect(t, c.chain+": sectors", cost.SectorsPerRequest, c.sectors)
		expect(t, c.chain+": exact", cost.Exact, true)
	}
}

func TestInterleavedDimsAreExactUpToAMillionElements(t *testing.T) {
	const chain = "1024x1024 strides=(1000000007, 1000003)" // no two elements share a line
	cost := costOf(t, chain)
	expect(t, "exact", cost.Exact, true)
	expect(t, "lines", cost.CacheLines, distinctUnits(addresses(evaltest.Result(t, chain, eval.Options{}).Final().Tensor.Layout), 4, UsualLine))
	expect(t, "exact past that", costOf(t, "1025x1024 strides=(1000000007, 1000003)").Exact, false)
}

func TestSpansOf2To62BytesAreRefused(t *testing.T) {
	for chain, refused := range map[string]bool{"4611686018427387903 uint8": false, "4611686018427387904 uint8": true} {
		_, err := Steps(evaltest.Result(t, chain, eval.Options{}), UsualLine)
		expect(t, chain+": refused", err != nil, refused)
	}
}

func TestVectorBytes(t *testing.T) {
	for chain, want := range map[string]int64{
		"8x64": 64, "1001": 64, "3": 8, "8x64 | T": 4, "8x64 | [:, 1:]": 4, "8x64 | [:, 4:]": 16, "8x64 | [:, :2]": 8,
		"8x66 | [:, :64]": 8, "8x64 bf16 | [:, 4:]": 8, "8x1 | expand 8 64": 4, "0x4": 0,
	} {
		expect(t, chain, costOf(t, chain).VectorBytes, want)
	}
}

func TestCrowding(t *testing.T) {
	for chain, sets := range map[string]int64{
		"1024x1024 | T": 1, "1024x768 | T": 4, "1024x1024 | [:, :2]": 1, "128x128 | T": 8,
		"9x1024 | T": 1, "129x64 | T": 16, "128x64 | T": 0, "1024x32 | T": 0,
		"1024x1024": 0, "1000x1000 | T": 0, "1024x1040 | [:, :1024] | T": 0, "8x1024 | T": 0, "1024x1024 | [:, :512]": 0,
	} {
		crowding := costOf(t, chain).Crowding
		if expect(t, chain+": crowded", crowding != nil, sets > 0); crowding != nil {
			expect(t, chain+": sets", crowding.Sets, sets)
			padded := Pattern{Loops: []Loop{{crowding.Size, crowding.PaddedStride}}, Item: 4}
			expect(t, chain+": crowding once padded", padded.crowding(UsualLine), nil)
		}
	}
}
