package check

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// touchesAByteTwice visits every byte of every element.
func touchesAByteTwice(shape, byteStrides []int64, itemSize int64) bool {
	starts := []int64{0}
	for d, size := range shape {
		var longer []int64
		for _, start := range starts {
			for i := range size {
				longer = append(longer, start+i*byteStrides[d])
			}
		}
		starts = longer
	}
	touched := map[int64]bool{}
	for _, start := range starts {
		for b := range itemSize {
			touched[start+b] = true
		}
	}
	return int64(len(touched)) < int64(len(starts))*itemSize
}

// Strides here may be negative, and need not be whole elements, as in NumPy.
func TestNoOverlapAgreesWithBruteForce(t *testing.T) {
	rules, _ := ParseRules("no-overlap")
	random, outcomes := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
	for range 20_000 {
		dtype := []layout.DType{layout.Int8, layout.Int16, layout.Float32}[random.IntN(3)]
		l := layout.Layout{DType: dtype}
		var shape, strides []int64
		for range random.IntN(5) {
			size, stride := random.Int64N(6), random.Int64N(80*dtype.Size())-40*dtype.Size()
			shape, strides = append(shape, size), append(strides, stride)
			l.Axes = append(l.Axes, layout.Axis{Size: dim.Of(size), Stride: dim.Of(stride)})
		}
		finding, want := rules[0].Check(nil, ops.Allocate(ops.NumPy, l, dim.Of(0))), touchesAByteTwice(shape, strides, dtype.Size())
		if (finding != nil) != want || finding != nil && finding.Undecided {
			t.Fatalf("%v of shape %v with byte strides %v: overlap is %v, got %+v", dtype, shape, strides, want, finding)
		}
		outcomes[want]++
	}
	if min(outcomes[true], outcomes[false]) < 2000 {
		t.Errorf("the cases are lopsided: %v", outcomes)
	}
}

func TestNoOverlapOfWindows(t *testing.T) {
	for n := 1; n <= 9; n++ {
		for size := 1; size <= n; size++ {
			for step := 1; step <= 5; step++ {
				chain := fmt.Sprintf("%d | unfold 0 %d %d | assert no-overlap", n, size, step)
				want := step < size && size+step <= n // a second window exists, and starts inside the first
				if got := checkText(t, chain).Findings(); (got != nil) != want {
					t.Errorf("%s: overlap is %v, got %+v", chain, want, got)
				}
			}
		}
	}
}

func TestAnUndecidedOverlapFails(t *testing.T) {
	// Finding two subsets of 30 large numbers with one sum takes longer than the search may.
	random := rand.New(rand.NewPCG(3, 4))
	var strides []string
	for range 30 {
		strides = append(strides, fmt.Sprint(1<<52+random.Int64N(1<<52)))
	}
	chain := strings.Repeat("2x", 29) + "2 int8 strides=(" + strings.Join(strides, ", ") + ") | assert no-overlap"
	findings := checkText(t, chain).Findings()
	if len(findings) != 1 || !findings[0].Undecided || findings[0].Error || !strings.HasPrefix(findings[0].Message, "cannot decide") {
		t.Errorf("got %+v", findings)
	}
}
