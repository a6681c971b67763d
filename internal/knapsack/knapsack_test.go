package knapsack

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func solutions(terms []Term, sum int64, tries int) (weights []int64, gaveUp bool) {
	New(terms).Solve(sum, &tries, func(weight int64) bool {
		weights = append(weights, weight)
		return true
	})
	slices.Sort(weights)
	return weights, tries < 0
}

func bruteForce(terms []Term, sum, weight int64) (weights []int64) {
	if len(terms) == 0 {
		if sum == 0 {
			return []int64{weight}
		}
		return nil
	}
	for count := range terms[0].Size {
		weights = append(weights, bruteForce(terms[1:], sum-count*terms[0].Step, weight+count*terms[0].Weight)...)
	}
	slices.Sort(weights)
	return weights
}

func TestSolveAgreesWithBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		terms := make([]Term, random.IntN(5))
		for i := range terms {
			terms[i] = Term{1 + random.Int64N(7), (1 + random.Int64N(15)) * (1 - 2*random.Int64N(2)), random.Int64N(1000)}
		}
		sum := random.Int64N(60) - 30
		if got, gaveUp := solutions(terms, sum, 1<<12); gaveUp || !slices.Equal(got, bruteForce(terms, sum, 0)) {
			t.Fatalf("%v = %d: got %v, want %v", terms, sum, got, bruteForce(terms, sum, 0))
		}
	}
}

func TestTwoTermsTakeOneTryEach(t *testing.T) {
	const size, a, b = 1 << 20, 1<<41 + 1, 1<<40 - 3
	terms, sum := []Term{{size, a, size}, {size, b, 1}}, int64(700_001*a+900_002*b)
	if got, gaveUp := solutions(terms, sum, 2); gaveUp || !slices.Equal(got, []int64{700_001*size + 900_002}) {
		t.Errorf("with two tries: %v, gave up: %t", got, gaveUp)
	}
	if _, gaveUp := solutions(terms, sum, 1); !gaveUp {
		t.Error("one try was enough")
	}
}
