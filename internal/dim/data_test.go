package dim_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/dim"
)

func TestDataSizeSkipsNamesInUseAndLeavesRoom(t *testing.T) {
	env := new(dim.Env)
	env.Name("n2")
	for ok := true; ok; {
		_, ok = env.DataSize(fmt.Sprint("n", len(env.Names())+2), dim.Of(9))
	}
	if names := env.Names(); !slices.Equal(names[:3], []string{"n2", "n3", "n4"}) || !env.IsDataSize("n3") || env.IsDataSize("n2") {
		t.Errorf("the names are %v", names)
	}
	if env.Name("B"); env.Err() != nil {
		t.Error(env.Err())
	}
}

func TestDataSizeIsLargeButBelowItsLimit(t *testing.T) {
	for _, most := range []func(*dim.Env) dim.Dim{
		func(*dim.Env) dim.Dim { return dim.Of(12) },
		func(env *dim.Env) dim.Dim { return env.Name("T") },
		func(env *dim.Env) dim.Dim { return env.Name("B").Mul(env.Name("T")) },
	} {
		env := new(dim.Env)
		limit := most(env)
		if n, _ := env.DataSize("n1", limit); !env.Less(n, limit) || !env.Less(dim.Of(8), n) {
			t.Errorf("below %v, the generic case assumes %v", limit, env.Assumes())
		}
	}
}

func TestCasesOfADataSizeRunFromZeroToItsLimit(t *testing.T) {
	cases, err := dim.Explore(nil, func(env *dim.Env) int64 {
		env.IsOne(env.Name("B")) // so that some runs branch off before the size is declared
		n, _ := env.DataSize("n1", dim.Of(3))
		for value := range int64(9) {
			if env.Eq(n, dim.Of(value)) {
				return value
			}
		}
		return -1
	})
	if err != nil {
		t.Fatal(err)
	}
	if got := slices.Sorted(slices.Values(cases.All())); !slices.Equal(got, []int64{0, 0, 1, 1, 2, 2, 3, 3}) {
		t.Errorf("the cases have the sizes %v", got)
	}
	if got := cases.When(func(n int64) dim.Truth { return dim.TruthOf(n == 0) }).String(); got != "n1 == 0" {
		t.Errorf("it is 0 if %s", got)
	}
}

// Without the Env's memory of its answers, these questions exceed the limit on steps of reasoning.
func TestRepeatedQuestionsTakeNoReasoning(t *testing.T) {
	_, err := dim.Explore(nil, func(env *dim.Env) bool {
		b, c, h := env.Name("B"), env.Name("C"), env.Name("H")
		split, whole := b.Mul(h).Mul(c.FloorDiv(h)), b.Mul(c)
		for range 100_000 {
			if !env.NeedEq(split, whole) {
				return false
			}
		}
		return env.IsOne(b)
	})
	if err != nil {
		t.Error(err)
	}
}
