package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// joined writes a format once for each number below n.
func joined(n int, format, separator string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(parts, separator)
}

func TestABindingHasTheLimitOfAChain(t *testing.T) {
	padded := func(n int) *diag.Source { return &diag.Source{Text: "x=3x4 #" + strings.Repeat("-", n-len("x=3x4 #"))} }
	if _, err := syntax.ParseLet(padded(1 << 20)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := syntax.ParseLet(padded(1<<20 + 1)); err == nil || err.Kind != diag.Limit {
		t.Errorf("past the limit: %v", err)
	}
}

func TestLimitsHoldExactly(t *testing.T) {
	const python = "x = torch.zeros(3)\n"
	repeat := strings.Repeat
	text := func(n int) string {
		return python + fmt.Sprintf("s = '%s'; s = f'%s%s'\n", repeat("a", 1024), repeat("{s}", n/1024), repeat("a", n%1024))
	}
	for _, limit := range []struct {
		name, message string
		most          int
		input         func(n int) string
	}{
		{"rank", "limit of 64", 64, func(n int) string { return "1" + repeat("x1", n-1) }},
		{"rank after an op", "limit of 64", 64, func(n int) string { return "1" + repeat("x1", n-2) + " | unsqueeze 0" }},
		{"literal", "64-bit", 7, func(n int) string { return fmt.Sprintf("922337203685477580%d uint8", n) }},
		{"bytes", "64 bits", 1<<61 - 1, func(n int) string { return fmt.Sprint(n) }},
		{"bytes of a view", "64 bits", 1<<61 - 1, func(n int) string { return fmt.Sprint("1 | expand ", n) }},
		{"bytes in all", "64 bits", 1<<62 - 1, func(n int) string { return fmt.Sprint(n, " uint8 | clone") }},
		{"brackets", "200 deep", 200, func(n int) string { return "3x4 | reshape " + repeat("(", n) + "12" + repeat(")", n) }},
		{"comparisons", "200 deep", 200, func(n int) string { return python + repeat("(0 <= ", n) + "1" + repeat(" <= 1)", n) }},
		{"signs", "200 deep", 200, func(n int) string { return "3x4 | select 0 " + repeat("-", n) + "1" }},
		{"steps", "10000 steps", 10_000, func(n int) string { return "3x4" + repeat("|T", n) }},
		{"Python steps", "100000 steps", 100_000, func(n int) string { return python + fmt.Sprintf("for i in range(%d): x = x.T", n) }},
		{"items", "1000000 items", 1_000_000, func(n int) string { return python + fmt.Sprint("t = (1,) * ", n) }},
		{"appended items", "1000000 items", 1_000_000, func(n int) string { return python + fmt.Sprintf("s = [1] * %d; s.append(1)", n-1) }},
		{"calls", "1000 deep", 1000, func(n int) string { return python + fmt.Sprintf("def f(n): return n and f(n - 1)\nf(%d)", n-1) }},
		{"generators", "10000 generators", 10_000, func(n int) string {
			return python + fmt.Sprintf("def g(): yield\nall_ = [g() for i in range(%d)]\nfor one in all_: next(one)", n)
		}},
		{"printed", "prints more than 1 MiB", 1 << 20, func(n int) string { return python + fmt.Sprintf("print(); print('a' * %d)", n-2) }},
		{"input", "1 MiB", 1 << 20, func(n int) string { return "3x4 #" + repeat("-", n-len("3x4 #")) }},
		{"string", "1 MiB of text", 1 << 20, text},
		{"parts of a name", "8 parts", 8, func(n int) string { return python + "a.b.c.d.e.f.g.h = 1; " + repeat("z.", n-8) + "a.b.c.d.e.f.g.h" }},

		{"names", "16 named sizes", 16, func(n int) string { return "(" + joined(n, "N%d", "*") + ",)" }},
		{"terms", "256 terms", 256, func(n int) string { return "(" + joined(n, "A**(%[1]d//16)*B**(%[1]d%%16)", "+") + ",)" }},
		{"factors", "64 factors", 64, func(n int) string { return fmt.Sprintf("(A**%d,)", n) }},
		{"divisions", "8 nested divisions", 8, func(n int) string { return repeat("(", n+1) + "A" + joined(n, "+1)//N%d", "") + ",)" }},
		{"open comparisons", "200 comparisons", 200, func(n int) string { return "(T,) | reshape T+0*max(" + joined(n, "int(bool(T-2-%d))", ",") + ")" }},
		{"cases", "5000 cases", 12, func(n int) string {
			return "(" + joined(n, "N%d", "*") + ",) | view -1+0*max(" + joined(n, "bool(N%d-1)", ",") + ")"
		}},
		{"steps of all cases", "200000 steps", 6250, func(n int) string {
			return "(" + joined(5, "N%d", "*") + ",) | view -1+0*max(" + joined(5, "bool(N%d-1)", ",") + ")" + repeat("|t", n-2)
		}},
	} {
		if at := explainWith(t, limit.input(limit.most)); at.Failure != nil {
			t.Errorf("%s at the limit: %v", limit.name, at.Failure)
		}
		past := explainWith(t, limit.input(limit.most+1))
		if failure := past.Failure; failure == nil || failure.Kind != diag.Limit || !strings.Contains(failure.Message(), limit.message) {
			t.Errorf("%s past the limit: %s", limit.name, describe(past))
		}
	}
}

func TestEndlessProgramsEndInALimit(t *testing.T) {
	for _, program := range []string{
		"while True: pass",
		"while True:\n    try: 1 / 0\n    except BaseException: pass",
		"def f():\n    try: f()\n    finally: f()\nf()",
		"s = 'a'\nwhile True: s += s",
		"n = 2\nwhile True: n *= n",
		"t = ()\nwhile True: t = (t, t); hash(t)",
		"t = [0]\nfor i in range(99): t = [t, t]\ntorch.tensor(t)",
		"import itertools\nsum(itertools.count())",
		"class A:\n    def __iter__(self): return self\nfor a in A(): pass",
		"def f(x, n):\n    if x.sum() > 0: f(x, n + 1)\n    else: f(x, n + 1)\nf(torch.rand(1), 0)",
		"x = torch.zeros(1); all_ = []\nwhile True: all_.append(x); x = torch.cat(all_)[:1]",
	} {
		if g := explainWith(t, program); g.Failure == nil || g.Failure.Kind != diag.Limit {
			t.Errorf("%s\n got %s", program, describe(g))
		}
	}
}
