package listing

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSortByMatchesTheStandardStableSort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for length := range 100 {
		got := random.Perm(length)
		want := slices.Clone(got)
		SortBy(got, func(n *int) int64 { return int64(*n % 7) })
		slices.SortStableFunc(want, func(a, b int) int { return cmp.Compare(a%7, b%7) })
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
