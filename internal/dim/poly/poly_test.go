package poly

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"
)

func name(text string, index int) Expr { return NewName(text, index, 1, math.MaxInt64).Expr }

func product(factors ...Expr) Expr {
	result := Of(1)
	for _, factor := range factors {
		result = result.Mul(factor)
	}
	return result
}

func TestNumbersAgainstBigIntegers(t *testing.T) {
	edges := []int64{0, 1, 2, 3, 7, 1<<31 - 1, 1 << 31, 1 << 32, 3037000499, 3037000500, 1 << 62, math.MaxInt64}
	for _, n := range slices.Clone(edges) {
		edges = append(edges, -n)
	}
	edges = append(edges, math.MinInt64)
	check := func(what string, a, b int64, got Expr, want *big.Int) {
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

func TestString(t *testing.T) {
	T, B, C, H := name("T", 0), name("B", 1), name("C", 2), name("H", 3)
	half := T.Plus(1).FloorDiv(Of(2))
	for want, d := range map[string]Expr{
		"4*T*B*C":           product(C, B, Of(4), T),
		"T - 1":             T.Plus(-1),
		"B - T":             B.Sub(T),
		"-T":                T.Neg(),
		"(T + 1)//2":        half,
		"(T - 1)//2":        T.Plus(-3).FloorDiv(Of(2)).Plus(1),
		"(T + 3)//4":        half.Plus(1).FloorDiv(Of(2)),
		"-(T//2)":           T.FloorDiv(Of(2)).Neg(),
		"4*(T - 1)*B*C":     product(B, T.Plus(-1), C, Of(4)),
		"(T - 2)*(T - 2)":   T.Plus(-2).Mul(T.Plus(-2)),
		"(T - 1)*(C + 2)":   T.Plus(-1).Mul(C.Plus(2)),
		"B*(C//H)":          C.FloorDiv(H).Mul(B),
		"C % H":             C.Mod(H),
		"4*B":               B.Mul(T).Scale(4).FloorDiv(T),
		"T + 1":             T.Scale(4).Plus(4).FloorDiv(Of(4)),
		"C":                 T.Plus(-1).Mul(C).FloorDiv(T.Plus(-1)),
		"C//H":              product(B, T.Plus(-1), C).FloorDiv(product(B, T.Plus(-1), H)),
		"((T + 1)//2)*B":    B.Mul(half),
		"T*C + B*H + C - 1": T.Mul(C).Add(B.Mul(H)).Add(C).Plus(-1),
	} {
		if got := d.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := C.FloorDiv(H).Mul(T).Names(); !slices.Equal(got, []string{"T", "C", "H"}) {
		t.Errorf("names: %v", got)
	}
}

func TestFactor(t *testing.T) {
	B, T := name("B", 0), name("T", 1)
	for want, d := range map[string]Expr{
		"4 [B T]":           product(Of(4), B, T),
		"-2 [B T - 1]":      product(Of(2), B, Of(1).Sub(T)),
		"1 [T - 1 B + 2]":   product(B.Plus(2), T.Plus(-1)),
		"1 [T + 2 T - 3]":   product(T.Plus(-3), T.Plus(2)),
		"1 [B B T + 1]":     product(B, B, T.Plus(1)),
		"1 [B*B + B*T + 1]": product(B, B.Add(T)).Plus(1),
		"0 []":              product(B, T).Plus(1),
	} {
		coef, factors := Factor(d)
		if got := fmt.Sprint(coef, " ", factors); got != want {
			t.Errorf("%s: got %s, want %s", d, got, want)
		}
	}
}
