package check

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestAssertionsOverNames(t *testing.T) {
	const heads = "(B, T, H*D) | view B T H D | transpose 1 2 | reshape B*H T D | assert no-copy"
	tests := []struct{ text, rule, sizes, when string }{
		{heads, "no-copy", "B=2 T=2 H=2 D=1", "B > 1 and T > 1 and H > 1"},
		{"let B = 8..64\n" + heads, "no-copy", "B=8 T=2 H=2 D=1", "T > 1 and H > 1"},
		{"let B = 1\n" + heads, "", "", ""},
		{"let B = 1..1\n" + heads, "", "", ""},
		{"(B, C) | view B H C//H", Rejected, "B=1 C=1 H=2", "C % H != 0"},
		{"(B, C) | clone | assert max-copied=4*B*C shape=(B, C)", "", "", ""},
		{"let N = 1..64\n(N, 4) | assert max-peak=1KiB", "", "", ""},
		{"let N = 1..65\n(N, 4) | assert max-peak=1KiB", "max-peak", "N=65", "N == 65"},
		{"let N = 1..9\n3x4 | assert max-peak=47+N", "", "", ""},
		{"(N, 8) | unfold 1 4 4 | assert no-overlap", "", "", ""},
		// Algebra cannot decide these; numbers do.
		{"(N, 9) | as_strided (N, 3) (2, 3) | assert no-overlap", "no-overlap", "N=4", ""},
		{"let N = 1..64\n(N, 9) | as_strided (N, 2) (2, 3) | assert no-overlap", "", "", ""},
	}
	for _, test := range tests {
		var got Finding
		if findings := checkText(t, test.text).Findings(); len(findings) > 0 {
			got = findings[0]
		}
		if got.Rule != test.rule || got.Counterexample.String() != test.sizes || test.when != "" && got.When != test.when {
			t.Errorf("%s: got %s at %v when %q (%s); want %+v", test.text, got.Rule, got.Counterexample, got.When, got.Message, test)
		}
	}
}

func TestUndecidedIsAFailure(t *testing.T) {
	findings := checkText(t, "(N, 9) | as_strided (N, 2) (2, 3) | assert no-overlap").Findings()
	if len(findings) != 1 || !findings[0].Undecided || findings[0].Error || !strings.Contains(findings[0].Hint.Advice, "bind N") {
		t.Errorf("got %+v", findings)
	}
}

func TestNamesAgreeWithTryingEverySize(t *testing.T) {
	steps := []string{
		"transpose 0 1", "transpose 1 2", "permute 2 0 1", "[:, ::2]", "[1:]", "[..., 1:]", "contiguous", "clone",
		"reshape A B C", "reshape C A B", "view A B C", "flatten 0 1 | unsqueeze 0", "[:, :1] | expand -1 B -1", "to float16",
	}
	rules := []string{
		"no-copy", "copies=1", "max-copied=40", "max-copied=4*A*B*C", "max-peak=100", "contiguous", "f-contiguous", "shape=(A, B, C)",
		"strides=(B*C, C, 1)", "offset=0", "last-stride=1", "aligned=8", "no-overlap", "int32-index",
	}
	random, outcomes := rand.New(rand.NewPCG(5, 6)), map[bool]int{}
	for range 150 {
		chain := "(A, B, C)"
		for range 1 + random.IntN(3) {
			chain += " | " + steps[random.IntN(len(steps))]
		}
		chain += " | assert " + rules[random.IntN(len(rules))]
		want, got := leastFailingProducts(t, chain), map[int]float64{}
		for _, f := range checkText(t, "let A = 1..3\nlet B = 2..4\nlet C = 1..4\n"+chain).Findings() {
			got[f.At.Column] = product(f.Counterexample)
		}
		if fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("%s: the least failing product at each column is %v, got %v", chain, want, got)
		}
		outcomes[len(want) > 0]++
	}
	if min(outcomes[true], outcomes[false]) < 20 {
		t.Errorf("the cases are lopsided: %v", outcomes)
	}
}

func leastFailingProducts(t *testing.T, chain string) map[int]float64 {
	least := map[int]float64{}
	for i := range 3 * 3 * 4 {
		a, b, c := 1+i%3, 2+i/3%3, 1+i/9
		for _, f := range checkText(t, fmt.Sprintf("let A = %d\nlet B = %d\nlet C = %d\n%s", a, b, c, chain)).Findings() {
			if before, seen := least[f.At.Column]; !seen || float64(a*b*c) < before {
				least[f.At.Column] = float64(a * b * c)
			}
		}
	}
	return least
}
