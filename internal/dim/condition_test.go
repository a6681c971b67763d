package dim

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/dim/dimtest"
	"github.com/tlayout/tlayout/internal/dim/solver"
)

// A property asks about sizes called A, B and C.
type property func(env *Env, a, b, c Dim) bool

func explore(t *testing.T, ranges map[string]Range, p property) Condition {
	t.Helper()
	cases, err := Explore(ranges, func(env *Env) bool { return p(env, env.Name("A"), env.Name("B"), env.Name("C")) })
	if err != nil {
		t.Fatal(err)
	}
	return cases.When(TruthOf)
}

func TestConditionsReadAsAPersonWouldWriteThem(t *testing.T) {
	one := Of(1)
	for _, c := range []struct {
		want, smallest string
		ranges         map[string]Range
		holds          property
	}{
		{"A > 1 and B > 1", "A=2 B=2 C=1", nil, func(e *Env, a, b, c Dim) bool {
			e.Eq(c, one)
			return !e.Eq(c.Mul(a), c) && !e.Eq(b, one)
		}},
		{"A != B and A > 1 and B > 1", "A=2 B=3 C=1", nil, func(e *Env, a, b, c Dim) bool {
			return !e.Eq(a.Mul(c), b.Mul(c)) && !e.Eq(a, one) && !e.Eq(b, one)
		}},
		{"A > 1 and (B > 1 or C > 1)", "A=2 B=1 C=2", nil, func(e *Env, a, b, c Dim) bool {
			return !e.Eq(b.Mul(c), one) && !e.Eq(a, one)
		}},
		{"B % C != 0", "A=1 B=1 C=2", nil, func(e *Env, a, b, c Dim) bool {
			return !e.NeedEq(Product([]Dim{a, c, b.FloorDiv(c)}), a.Mul(b))
		}},
		{"A % 2 != 0", "A=1 B=1 C=1", nil, func(e *Env, a, _, _ Dim) bool {
			return !e.Eq(a.Plus(1).FloorDiv(Of(2)).Scale(2), a)
		}},
		{"A > 2", "A=3 B=1 C=1", nil, func(e *Env, a, _, _ Dim) bool { return !e.Eq(a.Plus(1).FloorDiv(Of(2)), one) }},
		{"A > 2 and B > 1", "A=3 B=2 C=1", nil, func(e *Env, a, b, _ Dim) bool {
			return !e.Eq(a.Plus(-1).Mul(b), Dim{}) && !e.Eq(a.Plus(-1), one) && !e.Eq(b, one)
		}},
		{"A == 2", "A=2 B=1 C=1", nil, func(e *Env, a, _, _ Dim) bool { return !e.Eq(a, one) && e.Eq(a.Plus(-1), one) }},
		{"B < A", "A=2 B=1 C=1", nil, func(e *Env, a, b, _ Dim) bool { return e.NeedLessEq(b, a) && !e.Eq(a, b) }},
		{"A > 1 and C == 768", "A=2 B=1 C=768", nil, func(e *Env, a, _, c Dim) bool {
			return e.NeedEq(a.Mul(c), a.Scale(768)) && !e.Eq(a, one)
		}},
		{"A > 1 and B*C == 768", "A=2 B=1 C=768", nil, func(e *Env, a, b, c Dim) bool {
			return e.NeedEq(b.Mul(c), Of(768)) && !e.Eq(a, one)
		}},
		{"A*A > 2147483648", "A=46341 B=1 C=1", nil, func(e *Env, a, _, _ Dim) bool { return e.Less(Of(1<<31), a.Mul(a)) }},
		{"A > 1 and B % (A - 1) != 0", "A=3 B=1 C=1", nil, func(e *Env, a, b, _ Dim) bool {
			return !e.Eq(a, one) && !e.NeedDivisible(b, a.Plus(-1))
		}},
		{"False", "", nil, func(e *Env, a, b, c Dim) bool { return e.Less(a, b) && e.Less(b, c) && e.Less(c, a) }},
		{"True", "A=1 B=1 C=1", nil, func(e *Env, a, b, _ Dim) bool { return e.LessEq(b.Mul(a.FloorDiv(b)), a) }},
		{"B > 1", "A=2 B=2 C=1", map[string]Range{"A": {2, 64}}, func(e *Env, a, b, _ Dim) bool {
			return !e.Eq(a, one) && !e.Eq(b, one)
		}},
		{"False", "", map[string]Range{"A": {9, 11}}, func(e *Env, a, _, _ Dim) bool { return e.NeedDivisible(Of(768), a) }},
		{"A >= 512", "A=512 B=1 C=1", map[string]Range{"A": {8, math.MaxInt64}}, func(e *Env, a, _, _ Dim) bool {
			return e.LessEq(Of(512), a)
		}},
	} {
		condition := explore(t, c.ranges, c.holds)
		smallest, _ := condition.Smallest()
		if condition.String() != c.want || smallest.String() != c.smallest {
			t.Errorf("got %s (%s), want %s (%s)", condition, smallest, c.want, c.smallest)
		}
		if condition.Always() != (c.want == "True") || condition.Never() != (c.want == "False") {
			t.Errorf("%s: always %t, never %t", c.want, condition.Always(), condition.Never())
		}
	}
}

func TestRemainderByWhatMayBeZero(t *testing.T) {
	holds := func(e *Env, a, b, _ Dim) bool { return !e.Eq(a, Of(1)) && e.NeedDivisible(b, a.Plus(-1)) }
	condition := explore(t, nil, holds)
	for _, at := range grid(nil) {
		want := holds(nil, Of(at["A"]), Of(at["B"]), Of(at["C"]))
		if got := dimtest.Python(t, condition.String())(at) == 1; got != want {
			t.Fatalf("%s is %t at %v", condition, got, at)
		}
	}
	env := new(Env)
	holds(env, env.Name("A"), env.Name("B"), Dim{})
	if assumed := env.Assumes()[0]; dimtest.Python(t, assumed)(map[string]int64{"A": 1, "B": 3}) == 1 {
		t.Errorf("%s holds at A=1", assumed)
	}
}

func TestNeeds(t *testing.T) {
	holds := func(e *Env, a, b, c Dim) bool { return e.Less(b, a) && !e.Eq(c, Of(1)) }
	if got := explore(t, nil, holds).Needs(); !slices.Equal(got, []string{"A", "C"}) {
		t.Errorf("got %v", got)
	}
	if got := explore(t, map[string]Range{"C": {2, 9}}, holds).Needs(); !slices.Equal(got, []string{"A"}) {
		t.Errorf("got %v, though C cannot be 1", got)
	}
}

func TestGenericCase(t *testing.T) {
	one := Of(1)
	for _, c := range []struct {
		assumes string
		holds   property
	}{
		{"", func(e *Env, a, b, _ Dim) bool { return !e.Eq(a.Mul(b), one) && e.Less(one, a) && !e.Eq(a.Mul(b), b) }},
		{"", func(e *Env, a, b, _ Dim) bool { return !e.NeedEq(a.Mul(b), b) && !e.NeedEq(a.Mul(b), Of(2)) }},
		{"A != B", func(e *Env, a, b, _ Dim) bool { return !e.Eq(a, b) }},
		{"A == B", func(e *Env, a, b, _ Dim) bool { return e.NeedEq(a, b) && e.Eq(b, a) }},
		{"B < A", func(e *Env, a, b, _ Dim) bool { return e.NeedLessEq(b, a) && !e.Eq(a, b) }},
		{"A > 5", func(e *Env, a, _, _ Dim) bool { return e.Less(Of(3), a) && e.Less(Of(5), a) && !e.Eq(a, Of(2)) }},
		{"A == B*C", func(e *Env, a, b, c Dim) bool { return e.NeedEq(a, b.Mul(c)) && !e.Eq(a, b) }},
		{"A > 2; B == 768", func(e *Env, a, b, _ Dim) bool {
			return e.NeedEq(a.Plus(-2).Mul(b), a.Plus(-2).Scale(768)) && e.Less(Of(2), a)
		}},
		{"A % B == 0", func(e *Env, a, b, c Dim) bool {
			return e.NeedDivisible(a, b) && Identical(e.Simplify(Product([]Dim{a.FloorDiv(b), b, c})), a.Mul(c))
		}},
	} {
		env := new(Env)
		holds := c.holds(env, env.Name("A"), env.Name("B"), env.Name("C"))
		if got := strings.Join(env.Assumes(), "; "); !holds || got != c.assumes {
			t.Errorf("got %t assuming %q, want true assuming %q", holds, got, c.assumes)
		}
	}
}

func TestEnvOutlivesItsRun(t *testing.T) {
	cases, err := Explore(nil, func(env *Env) *Env {
		env.Eq(env.Name("A"), Of(1))
		return env
	})
	if err != nil {
		t.Fatal(err)
	}
	env := cases.Generic()
	if env.Eq(env.Name("A"), env.Name("B")) || !slices.Equal(env.Assumes(), []string{"A != B"}) {
		t.Errorf("assumes %q", env.Assumes())
	}
	if got := cases.When(func(e *Env) Truth { return TruthOf(e == env) }).String(); got != "A > 1" {
		t.Errorf("the generic case became %s", got)
	}
}

func TestRunsMayAskInAnyOrder(t *testing.T) {
	runs := 0
	condition := explore(t, nil, func(e *Env, a, b, c Dim) bool {
		runs++
		sizes, ones := []Dim{a, b, c}, 0
		for i := range sizes {
			ones += int(TruthOf(e.Eq(sizes[(i+runs)%3], Of(1))))
		}
		return ones == 0
	})
	if got := condition.String(); got != "A > 1 and B > 1 and C > 1" {
		t.Error(got)
	}
}

func TestLimits(t *testing.T) {
	askAll := func(names int) func(*Env) bool {
		return func(env *Env) bool {
			for i := range names {
				env.Eq(env.Name(fmt.Sprint("N", i)), Of(1))
			}
			return true
		}
	}
	for want, run := range map[string]func(*Env) bool{
		"named sizes; bind N16": askAll(maxNames + 1),
		"cases; bind N":         askAll(maxNames),
		"comparisons of sizes; bind T": func(env *Env) bool {
			for i := Of(0); env.Less(i, env.Name("T")); {
				i = i.Plus(1)
			}
			return true
		},
	} {
		if _, err := Explore(nil, run); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Explore(map[string]Range{"B": {4, 2}}, askAll(1)); err == nil || err.Error() != "B cannot range from 4 to 2" {
		t.Errorf("an empty range gave %v", err)
	}
}

func TestReasoningHasALimit(t *testing.T) {
	withSteps := func(left solver.Budget) error {
		_, err := Explore(nil, func(env *Env) bool {
			env.search.Budget = left
			return env.Eq(env.Name("T"), Of(2))
		})
		return err
	}
	if err := withSteps(10_000); err != nil {
		t.Error(err)
	}
	if err := withSteps(0); err == nil || !strings.Contains(err.Error(), fmt.Sprint(maxSteps, " steps of reasoning")) {
		t.Errorf("past the limit: %v", err)
	}
}

func TestLongSizesCountTowardTheLimitOfOneCase(t *testing.T) {
	env, long := new(Env), Of(1)
	for i := range 8 {
		long = long.Mul(env.Name(fmt.Sprint("N", i)).Plus(1))
	}
	for range maxStepsAlone / len(long.Terms()) {
		if !env.Eq(long, long) {
			break
		}
	}
	if err := env.Err(); err == nil || !strings.Contains(err.Error(), fmt.Sprint(maxStepsAlone, " steps of reasoning")) {
		t.Errorf("got %v", err)
	}
}
