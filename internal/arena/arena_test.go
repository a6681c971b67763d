package arena

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestValuesAreZeroAndDoNotOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var a Of[int]
	for range 50 {
		var made [][]int
		for i := range random.IntN(40) {
			values := a.Make(random.IntN(9))
			if values == nil || slices.ContainsFunc(values, func(v int) bool { return v != 0 }) {
				t.Fatalf("Make gave %#v", values)
			}
			for j := range values {
				values[j] = i + 1
			}
			made = append(made, values)
		}
		for _, values := range made {
			_ = append(values, -1) // this must not reach the next
		}
		for i, values := range made {
			if slices.ContainsFunc(values, func(v int) bool { return v != i+1 }) {
				t.Fatalf("slice %d holds %v", i+1, values)
			}
		}
		a.Reset()
	}
}

func TestResetReusesMemory(t *testing.T) {
	var a Of[[4]int]
	a.Reset()
	first := a.New()
	if a.Reset(); a.New() != first {
		t.Error("the first value after a Reset is at another address")
	}
}
