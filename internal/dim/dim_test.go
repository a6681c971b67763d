package dim

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/tlayout/tlayout/internal/dim/dimtest"
)

func TestNumbersAgainstBigIntegers(t *testing.T) {
	edges := []int64{0, 1, 2, 3, 7, 1<<31 - 1, 1 << 31, 1 << 32, 3037000499, 3037000500, 1 << 62, math.MaxInt64}
	for _, n := range slices.Clone(edges) {
		edges = append(edges, -n)
	}
	edges = append(edges, math.MinInt64)
	check := func(what string, a, b int64, got Dim, want *big.Int) {
		n, ok := got.Int()
		if ok != want.IsInt64() || ok && n != want.Int64() || !ok && !errors.Is(got.Err(), ErrOverflow) {
			t.Errorf("%d %s %d = %s (%v), want %s", a, what, b, got, got.Err(), want)
		}
	}
	for _, a := range edges {
		for _, b := range edges {
			x, y := big.NewInt(a), big.NewInt(b)
			check("+", a, b, Of(a).Add(Of(b)), new(big.Int).Add(x, y))
			check("-", a, b, Of(a).Sub(Of(b)), new(big.Int).Sub(x, y))
			check("*", a, b, Of(a).Mul(Of(b)), new(big.Int).Mul(x, y))
			if b != 0 {
				ratio := new(big.Rat).SetFrac(x, y)
				quotient := new(big.Int).Div(ratio.Num(), ratio.Denom())
				check("//", a, b, Of(a).FloorDiv(Of(b)), quotient)
				check("%", a, b, Of(a).Mod(Of(b)), new(big.Int).Sub(x, new(big.Int).Mul(y, quotient)))
			}
		}
	}
}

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

func TestString(t *testing.T) {
	env := new(Env)
	T, B, C, H := env.Name("T"), env.Name("B"), env.Name("C"), env.Name("H")
	half := T.plus(1).FloorDiv(Of(2))
	for want, d := range map[string]Dim{
		"4*T*B*C":           Product([]Dim{C, B, Of(4), T}),
		"T - 1":             T.plus(-1),
		"B - T":             B.Sub(T),
		"-T":                T.Neg(),
		"(T + 1)//2":        half,
		"(T - 1)//2":        T.plus(-3).FloorDiv(Of(2)).plus(1),
		"(T + 3)//4":        half.plus(1).FloorDiv(Of(2)),
		"-(T//2)":           T.FloorDiv(Of(2)).Neg(),
		"4*(T - 1)*B*C":     Product([]Dim{B, T.plus(-1), C, Of(4)}),
		"(T - 2)*(T - 2)":   T.plus(-2).Mul(T.plus(-2)),
		"(T - 1)*(C + 2)":   T.plus(-1).Mul(C.plus(2)),
		"B*(C//H)":          C.FloorDiv(H).Mul(B),
		"C % H":             C.Mod(H),
		"4*B":               B.Mul(T).Scale(4).FloorDiv(T),
		"T + 1":             T.Scale(4).plus(4).FloorDiv(Of(4)),
		"C":                 T.plus(-1).Mul(C).FloorDiv(T.plus(-1)),
		"C//H":              Product([]Dim{B, T.plus(-1), C}).FloorDiv(Product([]Dim{B, T.plus(-1), H})),
		"((T + 1)//2)*B":    B.Mul(half),
		"T*C + B*H + C - 1": T.Mul(C).Add(B.Mul(H)).Add(C).plus(-1),
	} {
		if got := d.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := C.FloorDiv(H).Mul(T).Names(); !slices.Equal(got, []string{"T", "C", "H"}) {
		t.Errorf("names: %v", got)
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
			if env.known != nil && slices.ContainsFunc(env.known.given, func(l literal) bool { return dimtest.Python(t, formula{literal: l}.String())(at) == 0 }) {
				continue
			}
			want := build(nil, []Dim{Of(at["A"]), Of(at["B"]), Of(at["C"])})
			if got, ok := d.evaluate(byName(at)); !ok || !want.is(got) || printed(at) != got {
				t.Fatalf("seed %d: %s at %v is %d and reads as %d, want %s", seed, d, at, got, printed(at), want)
			}
		}
	}
}

func TestErrorsSpread(t *testing.T) {
	env := new(Env)
	T, S := env.Name("T"), env.Name("S")
	power, nested := Of(1), T
	for range maxDegree + 1 {
		power, nested = power.Mul(T), nested.FloorDiv(S.plus(1)).Add(T)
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
		if _, ok := d.evaluate(byName(map[string]int64{"T": 1, "S": 1})); ok || !errors.Is(d.Err(), c.want) {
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
			if stride.is(0) {
				b.Fatal(stride)
			}
		}
	})
}

func byName(sizes map[string]int64) valuation {
	return func(v *variable) (int64, bool) {
		size, ok := sizes[v.name]
		return size, ok
	}
}
