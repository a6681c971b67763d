package dim

import (
	"errors"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/tlayout/tlayout/internal/dim/dimtest"
	"github.com/tlayout/tlayout/internal/dim/poly"
	"github.com/tlayout/tlayout/internal/dim/solver"
)

func TestNumbersDoNotAllocate(t *testing.T) {
	if size := unsafe.Sizeof(Dim{}); size > 16 {
		t.Errorf("a Dim takes %d bytes", size)
	}
	var env *Env
	allocations := testing.AllocsPerRun(10, func() {
		d := Product([]Dim{Of(1 << 33), Of(-3), Of(5)}).Add(Of(1)).Neg().FloorDiv(Of(-7)).Mod(Of(9))
		if env.Eq(d, Of(-1)) || !env.NeedDivisible(d.Scale(4), Of(2)) {
			t.Error(d)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// These are the hot path of every chain without names.
func TestNumbersTakeNoCall(t *testing.T) {
	report, err := exec.Command("go", "build", "-gcflags=-m", ".", "./poly").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, report)
	}
	const inlined = `Expr.Add Expr.Sub Expr.Mul Expr.Neg Expr.Plus Expr.Scale Expr.Int Expr.Err Of Identical
		(*Env).Eq (*Env).Less (*Env).LessEq (*Env).NeedEq (*Env).NeedLessEq (*Env).IsZero (*Env).IsOne (*Env).IsNegative`
	for name := range strings.FieldsSeq(inlined) {
		if !strings.Contains(string(report), ": can inline "+name+"\n") {
			t.Errorf("%s cannot be inlined", name)
		}
	}
}

func TestExpressionsAgreeWithNumbers(t *testing.T) {
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 1))
		build, env := randomSize(r, 4), new(Env)
		d := build(env, []Dim{env.Name("A"), env.Name("B"), env.Name("C")})
		printed := dimtest.Python(t, d.String())
		for range 5 {
			at := map[string]int64{"A": 1 + r.Int64N(20), "B": 1 + r.Int64N(20), "C": 1 + r.Int64N(20)}
			if env.known != nil && slices.ContainsFunc(env.known.Assumed, func(l solver.Literal) bool { return l.HoldsAt(byName(at)) == No }) {
				continue
			}
			want := build(nil, []Dim{Of(at["A"]), Of(at["B"]), Of(at["C"])})
			if got, ok := poly.Evaluate(d, byName(at)); !ok || !poly.Is(want, got) || printed(at) != got {
				t.Fatalf("seed %d: %s at %v is %d and reads as %d, want %s", seed, d, at, got, printed(at), want)
			}
		}
	}
}

func TestErrorsSpread(t *testing.T) {
	env := new(Env)
	T, S := env.Name("T"), env.Name("S")
	power, nested := Of(1), T
	for range 100 {
		power, nested = power.Mul(T), nested.FloorDiv(S.Plus(1)).Add(T)
	}
	for _, c := range []struct {
		d    Dim
		want error
	}{
		{T.Scale(1 << 62).Scale(2), ErrOverflow},
		{T.FloorDiv(Dim{}), ErrDivideByZero},
		{Of(1).Mod(Dim{}), ErrDivideByZero},
		{power, ErrTooComplex},
		{nested, ErrTooComplex},
	} {
		d := Dim{}.Mul(S.Add(c.d)).FloorDiv(T).Sub(c.d)
		fresh := new(Env)
		if _, ok := poly.Evaluate(d, byName(map[string]int64{"T": 1, "S": 1})); ok || !errors.Is(d.Err(), c.want) {
			t.Errorf("got %v, want %v", d.Err(), c.want)
		}
		if fresh.Eq(d, d) || Identical(d, d) || !errors.Is(fresh.Err(), c.want) {
			t.Errorf("comparing gave %v, want %v", fresh.Err(), c.want)
		}
	}
}

func BenchmarkNumbers(b *testing.B) {
	sizes := []int64{8, 1024, 12, 64}
	b.Run("int64", func(b *testing.B) {
		for b.Loop() {
			stride := int64(1)
			for _, size := range sizes {
				if size != 1 {
					stride *= size
				}
			}
			if stride == 0 {
				b.Fatal(stride)
			}
		}
	})
	b.Run("Dim", func(b *testing.B) {
		env := new(Env)
		for b.Loop() {
			stride := Of(1)
			for _, size := range sizes {
				if !env.Eq(Of(size), Of(1)) {
					stride = stride.Mul(Of(size))
				}
			}
			if stride.Number() == 0 {
				b.Fatal(stride)
			}
		}
	})
}

func byName(sizes map[string]int64) func(*poly.Variable) (int64, bool) {
	return func(v *poly.Variable) (int64, bool) {
		size, ok := sizes[v.Name]
		return size, ok
	}
}
