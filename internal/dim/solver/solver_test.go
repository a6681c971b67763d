package solver

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/dim/poly"
)

// The names have no upper bound, so that enumeration cannot settle everything. Brute force tries them up to 6.
var nameA, nameB, nameC = poly.NewName("A", 0, 1, Infinity), poly.NewName("B", 1, 1, Infinity), poly.NewName("C", 2, 1, Infinity)

func randomLiteral(r *rand.Rand) Literal {
	a, b, c := nameA.Expr, nameB.Expr, nameC.Expr
	terms := []poly.Expr{a, b, c, a.Mul(b), b.Mul(c), a.FloorDiv(poly.Of(2)), c.FloorDiv(b), a.Mod(b)}
	sum := poly.Of(r.Int64N(9) - 4)
	for range 1 + r.IntN(2) {
		sum = sum.Add(terms[r.IntN(len(terms))].Scale(r.Int64N(5) - 2))
	}
	return Literal{Relation(r.IntN(3)), sum}
}

func TestConclusionsHoldAtEverySize(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	var refuted, implied int
	for range 2000 {
		assumed, other := []Literal{randomLiteral(r), randomLiteral(r), randomLiteral(r)}, randomLiteral(r)
		s := new(State).Assume(assumed...)
		var implies bool
		var values Interval
		var rewritten []Literal
		if s == nil {
			refuted++
		} else {
			values, rewritten = s.Range(other.Expr), []Literal{s.Simplify(other), s.Readable(other.Normalized())}
			if implies = s.Implies(other); implies {
				implied++
			}
		}
		for point := range int64(6 * 6 * 6) {
			sizes := []int64{1 + point%6, 1 + point/6%6, 1 + point/36}
			size := func(name *poly.Variable) (int64, bool) { return sizes[name.Index], true }
			if slices.ContainsFunc(assumed, func(l Literal) bool { return l.HoldsAt(size) == No }) {
				continue
			}
			if s == nil {
				t.Fatalf("%v is refuted, but holds at %v", assumed, sizes)
			}
			value, _ := poly.Evaluate(other.Expr, size)
			want := TruthOf([...]bool{Zero: value == 0, NonNegative: value >= 0, NonZero: value != 0}[other.Is])
			if value < values.Lo || value > values.Hi || implies && want == No {
				t.Fatalf("given %v, %v is %d at %v; range %v, implied: %t", assumed, other, value, sizes, values, implies)
			}
			if slices.ContainsFunc(rewritten, func(l Literal) bool { return l.HoldsAt(size) != want }) {
				t.Fatalf("given %v, %v differs from one of %v at %v", assumed, other, rewritten, sizes)
			}
		}
	}
	if min(refuted, implied) < 100 {
		t.Errorf("only %d refuted and %d implied", refuted, implied)
	}
}
