package lib_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/python/lib"
)

// What real Python can confirm is tested in internal/eval/testdata/programs. Here is what it has no counterpart for.

const values = `import math, missing, numpy as np, torch
B, T = torch.empty(B, T).shape
unknown, real, whole = missing.f(), torch.rand(1).item(), torch.randint(9, (1,)).item()
four = torch.tensor(4)
class Opaque(missing.Base): pass
`

func printing(expression string) *graph.Graph {
	call := &diag.Source{Text: "show(B, T)"}
	text := "def show(B, T):\n" + strings.ReplaceAll(" "+values, "\n", "\n ") + "print(" + expression + ")\n"
	return eval.Explain(&diag.Source{Text: text}, eval.Options{Calls: []*diag.Source{call}})
}

func expectPrinted(t *testing.T, expression, want string) {
	t.Helper()
	if g := printing(expression); g.Failure != nil || strings.Join(g.Printed, "\n") != want {
		t.Errorf("%s prints %q (%v), want %s", expression, g.Printed, g.Failure, want)
	}
}

func TestNothingIsGuessedAboutUnknownValues(t *testing.T) {
	for _, expression := range []string{
		"isinstance(unknown, int)", "hasattr(unknown, 'a')", "hasattr(missing, 'a')", "hasattr(Opaque(), 'a')", "callable(Opaque())",
		"getattr(missing, 'a', None) is None", "callable(unknown)", "type(unknown)", "len(unknown)", "str(unknown) == ''",
		"id(unknown)", "hash(unknown)", "vars(unknown)", "dir(unknown)", "next(unknown, 1)", "list(unknown)", "dict(unknown)",
		"set([whole])", "list(zip(unknown, [1]))", "range(whole)", "[1].index(whole)", "{1: 2}.get(whole)", "'a'.split(unknown)",
		"sorted([real, 1])", "max(real, 1)", "int(real)", "math.isnan(real)", "any([real, False])", "all([real, True])",
		"'%d' % whole == '1'", "'{:.1f}'.format(real) == '1'", "','.join([str(B)]) == 'B'", "round(B / 2)", "int(math.sqrt(B))",
		"round(np.float64(2.55), 1)", "repr(object()) == ''", "b'a'.hex()", "open('f')", "eval('1')", "'ß'.upper()", "'é'.encode('latin-1')",
	} {
		expectPrinted(t, expression, "<unknown>")
	}
}

func TestWhatHoldsForAnyValueIsKnown(t *testing.T) {
	for _, expression := range []string{
		"any([real, True])", "not all([real, 0])", "isinstance(float(whole), float)", "isinstance(max(real, 1.0), float)",
		"isinstance(math.sqrt(B), float)", "math.isfinite(B)", "len([unknown].copy()) == 1", "{1: unknown}.get(2) is None",
	} {
		expectPrinted(t, expression, "True")
	}
}

func TestNamedSizes(t *testing.T) {
	for expression, want := range map[string]string{
		"min(B, T), max(B, T), max(B, 1), abs(-B)":      "B B B B",
		"int(B / 2), math.floor(B * 0.25), int(-B / 2)": "B//2 B//4 -(B//2)",
		"math.ceil(B / 2) - (B + 1) // 2 == 0":          "True",
		"round(B), int(float(B)), divmod(2 * B + 1, 2)": "B B (B, 1)",
		"math.prod([B, T]), sum([B, T]), len(range(B))": "B*T B + T B",
		"(B, T).index(T), len({B, T, B})":               "1 2",
		"'%d|%s' % (B, T), '{:3d}'.format(T)":           "B|T   T",
	} {
		expectPrinted(t, expression, want)
	}
}

// The expected text is what PyTorch 2.13 prints.
func TestTensorsAsNumbersAndSequences(t *testing.T) {
	for expression, want := range map[string]string{
		"int(four), float(four), bool(four), math.sqrt(four), range(four)":                       "4 4.0 True 2.0 range(0, 4)",
		"f'{four:.1f}', '%03d' % four, '{}'.format(four)":                                        "4.0 004 4",
		"abs(-four), sum([four, four]), max(four, four + 1)":                                     "tensor(4) tensor(8) tensor(5)",
		"sorted(torch.tensor([2, 1]))":                                                           "[tensor(1), tensor(2)]",
		"hasattr(four, '__iter__'), callable(four), getattr(four[None], '__getitem__', None)(0)": "True False tensor(4)",
	} {
		expectPrinted(t, expression, want)
	}
}

func TestWhatCannotGoOnStops(t *testing.T) {
	for expression, want := range map[string]diag.Kind{
		"list(range(B))":                   diag.Unsupported,
		"[1].extend(unknown)":              diag.Unsupported,
		"{}.update(unknown)":               diag.Unsupported,
		"exec('B = 1')":                    diag.Unsupported,
		"object.__new__(int)":              diag.Unsupported,
		"setattr(int, 'a', 1)":             diag.Unsupported,
		"setattr(int, '__doc__', '')":      diag.Unsupported,
		"list.append(1, 2)":                diag.Rejected,
		"[0] * math.factorial(10**18)":     diag.Limit,
		"[0] * math.comb(10**18, 10**9)":   diag.Limit,
		"[0] * int(1e30)":                  diag.Limit,
		"[0] * int('9' * 30)":              diag.Limit,
		"'a'.center(10**18)":               diag.Limit,
		"'\\t'.expandtabs(10**18)":         diag.Limit,
		"format(1, '9' * 30)":              diag.Limit,
		"'%.*d' % (10**18, 1)":             diag.Limit,
		"'abc'.join('a' * 500_000)":        diag.Limit,
		"'abc'.replace('', 'a' * 500_000)": diag.Limit,
	} {
		if failure := printing(expression).Failure; failure == nil || failure.Kind != want {
			t.Errorf("%s: got %v, want a failure that is %s", expression, failure, want)
		}
	}
}

func TestRunsDoNotSeeEachOthersChanges(t *testing.T) {
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			expectPrinted(t, "hasattr(math, 'tau'), 'a' in vars(str), vars(str).update(a=1), delattr(math, 'tau')", "True False None None")
		})
	}
	runs.Wait()
}

func TestTheNameOfASizeIsNoBuiltin(t *testing.T) {
	for _, name := range []string{"", "B", "T", "n", "heads", "Channels"} {
		if v, found := lib.Builtin(name); found {
			t.Errorf("%q is %v", name, v)
		}
	}
}
