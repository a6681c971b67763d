package dim

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/dim/dimtest"
)

var programs = flag.Int("programs", 400, "how many random programs to check")

// A size computes an expression from those of the names.
type size func(env *Env, names []Dim) Dim

func randomSize(r *rand.Rand, depth int) size {
	if depth == 0 || r.IntN(4) == 0 {
		if i := r.IntN(4); i < 3 {
			return func(_ *Env, names []Dim) Dim { return names[i] }
		}
		n := Of(r.Int64N(5))
		return func(*Env, []Dim) Dim { return n }
	}
	left, right, op := randomSize(r, depth-1), randomSize(r, r.IntN(depth)), r.IntN(9)
	n := Of(1 + r.Int64N(3))
	return func(env *Env, names []Dim) Dim {
		a, b := left(env, names), right(env, names)
		switch {
		case op == 0:
			return a.Add(b)
		case op == 1:
			return a.Sub(b)
		case op == 2:
			return a.Sub(n)
		case op == 3:
			return a.FloorDiv(n)
		case op == 4 && !env.Eq(b, Dim{}):
			return a.FloorDiv(b)
		case op == 5 && !env.Eq(b, Dim{}):
			return a.Mod(b)
		}
		return a.Mul(b)
	}
}

type outcome struct {
	truth Truth
	value Dim
	env   *Env
}

// A program is a random tree of comparisons.
type program func(env *Env, names []Dim) outcome

func randomProgram(r *rand.Rand, depth int) program {
	a, b := randomSize(r, r.IntN(4)), randomSize(r, r.IntN(3))
	if depth == 0 {
		truth := []Truth{Yes, Yes, No, No, Either}[r.IntN(5)]
		return func(env *Env, names []Dim) outcome { return outcome{truth, a(env, names), env} }
	}
	ask := []func(*Env, Dim, Dim) bool{(*Env).Eq, (*Env).Eq, (*Env).Less, (*Env).LessEq, (*Env).NeedEq, (*Env).NeedLessEq}[r.IntN(6)]
	then, otherwise := randomProgram(r, depth-1), randomProgram(r, r.IntN(depth))
	if r.IntN(2) == 0 {
		then, otherwise = otherwise, then
	}
	return func(env *Env, names []Dim) outcome {
		if ask(env, a(env, names), b(env, names)) {
			return then(env, names)
		}
		return otherwise(env, names)
	}
}

func TestRandomProgramsAgainstBruteForce(t *testing.T) {
	for seed := range uint64(*programs) {
		r := rand.New(rand.NewPCG(seed, 0))
		run := randomProgram(r, 1+r.IntN(5))
		ranges := map[string]Range{}
		if r.IntN(4) == 0 {
			least := r.Int64N(4)
			ranges[[]string{"A", "B", "C"}[r.IntN(3)]] = Range{least, least + r.Int64N(5)}
		}
		t.Run(fmt.Sprint(seed), func(t *testing.T) { checkProgram(t, run, ranges) })
	}
}

func checkProgram(t *testing.T, run program, ranges map[string]Range) {
	cases, err := Explore(ranges, func(env *Env) outcome {
		return run(env, []Dim{env.Name("A"), env.Name("B"), env.Name("C")})
	})
	if err != nil {
		t.Fatal(err)
	}
	concrete := func(at map[string]int64) outcome { return run(nil, []Dim{Of(at["A"]), Of(at["B"]), Of(at["C"])}) }
	condition := cases.When(func(o outcome) Truth { return o.truth })
	holds := dimtest.Python(t, condition.String())
	generic := cases.Generic()
	assumes := "(" + strings.Join(append(generic.env.Assumes(), "True"), ") and (") + ")"
	assumed, value := dimtest.Python(t, assumes), dimtest.Python(t, generic.env.Simplify(generic.value).String())
	smallest, found := condition.Smallest()
	if found && concrete(smallest.Map()).truth != Yes {
		t.Errorf("%s: does not hold at its smallest sizes, %s", condition, smallest)
	}
	for _, at := range grid(ranges) {
		want := concrete(at)
		if got := Truth(holds(at)); want.truth != Either && got != want.truth {
			t.Fatalf("%s is %d at %v", condition, got, at)
		}
		if want.truth == Yes && (!found || volume(at) < volume(smallest.Map())) {
			t.Fatalf("%s: smallest is %q, but it holds at %v", condition, smallest, at)
		}
		if min(at["A"], at["B"], at["C"]) > 1 && assumed(at) == 1 && (want.truth != generic.truth || !Identical(want.value, Of(value(at)))) {
			t.Fatalf("the generic case %s, assuming %s, is wrong at %v", generic.value, assumes, at)
		}
	}
}

func volume(at map[string]int64) int64 { return max(at["A"], 1) * max(at["B"], 1) * max(at["C"], 1) }

func grid(ranges map[string]Range) []map[string]int64 {
	span := func(name string) Range {
		if r, ok := ranges[name]; ok {
			return r
		}
		return Range{1, 7}
	}
	var points []map[string]int64
	for a := span("A").Min; a <= span("A").Max; a++ {
		for b := span("B").Min; b <= span("B").Max; b++ {
			for c := span("C").Min; c <= span("C").Max; c++ {
				points = append(points, map[string]int64{"A": a, "B": b, "C": c})
			}
		}
	}
	return points
}
