package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
)

// lines lists the lines of remarks.
func lines(remarks []graph.Remark) string {
	return fmt.Sprint(each.Map(remarks, func(r graph.Remark) int { return r.Place.Position().Line }))
}

func TestTheRunGoesOnPastAnUnknownCall(t *testing.T) {
	const start = "import lib\nx = torch.zeros(3, 4)\n"
	for _, test := range []struct{ program, want, unknown string }{
		{"import other\nx.T", "(4, 3):(1, 4)", "[]"},
		{"y = lib.f(x).view(-1)[0] + 1\na, *b = y\nx.T", "(4, 3):(1, 4)", "[3]"},
		{"lib.show(x.T)\nlib.show()", "(3, 4):(4, 1)", "[3 4]"},
		{"with lib.timer() as t:\n    y = x.T", "(4, 3):(1, 4)", "[3]"},
		{"x[0] = lib.f(x)\nx.T", "(4, 3):(1, 4)", "[3]"},
		{"@lib.register('name')\ndef f(t): return t.T\nf(x)", "(4, 3):(1, 4)", "[]"},
		{"try:\n    from fast import f\nexcept ImportError:\n    f = torch.t\nf(x)", "(4, 3):(1, 4)", "[]"},
		{"class Net(lib.Base):\n    def __init__(self):\n        super().__init__(3)\n    def forward(self, t): return t.T\nNet()(x)", "(4, 3):(1, 4)", "[5]"},

		{"y = lib.f(x)\ny.T", "unsupported 3:5 tlayout cannot know what lib.f returns", "[3]"},
		{"x, lib.f(x)", "unsupported 3:4", "[3]"},
		{"x[:, lib.part()]", "unsupported 3:6", "[3]"},
		{"x.view(*lib.shape())", "unsupported 3:9", "[3]"},
		{"y = lib.make()\ny.view(3)", "unsupported 3:5", "[3]"},
		{"x.set_(x.untyped_storage())\nx", "unsupported 3:1", "[3]"},
		{"def main(): lib.f(x.T)\nmain()", "(3, 4):(4, 1)", "[3]"},
		{"for batch in lib.loader():\n    x = x.T", "unsupported 3:14", "[3]"},
		{"with lib.autocast():\n    x @ x.T", "unsupported 3:6 tlayout cannot know what this with block changes", "[3]"},
		{"@lib.jit\ndef f(t): return t.T\nf(x)", "unsupported 5:1 tlayout cannot follow the decorator lib.jit", "[5]"},
		{"class C(lib.Base): pass\nx.T if isinstance(C(), dict) else x", "unsupported 4:8 this branch depends on an unknown value", "[]"},
		{"x.T if type(x.layout) is object else x", "unsupported 3:8", "[]"},
		{"x.T if x.numpy().dtype.__class__ is np.dtype else x", "unsupported 3:8", "[]"},
		{"if lib.ready():\n    x = x.T", "unsupported 3:4 this branch depends on an unknown value", "[3]"},
	} {
		g := explainWith(t, start+test.program)
		if got := describe(g); !strings.HasPrefix(got, test.want) || lines(g.Unknown) != test.unknown {
			t.Errorf("%s\n got %s, unknown at %s\nwant %s, unknown at %s", test.program, got, lines(g.Unknown), test.want, test.unknown)
		}
	}
}

func TestUnknownCodeMayWriteToWhatItIsGiven(t *testing.T) {
	g := explainWith(t, "import lib\nx, y = torch.zeros(2), torch.zeros(2)\nlib.fill([x[:1]])\nprint(x.tolist(), y.tolist())")
	if got, want := g.Printed[0], "[<float>, <float>] [0.0, 0.0]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnAssertionOnAnUnknownValueHasNoOutcome(t *testing.T) {
	g := explainWith(t, "import lib\nx = torch.rand(3)\ny = lib.f(x)  # tlayout: assert contiguous\nassert y.is_contiguous()\nassert x.sum() > 0\nx")
	if len(g.Assertions) != 2 || g.Assertions[0].Unknown == nil || g.Assertions[1].Unknown == nil || lines(g.Assumed) != "[5]" {
		t.Errorf("assertions %+v, assumptions at %s", g.Assertions, lines(g.Assumed))
	}
}

func TestTheHintToDeclareAResult(t *testing.T) {
	if hint := explainWith(t, "rope(torch.zeros(3))").Failure.Error(); !strings.Contains(hint, "rope()=") || !strings.Contains(hint, "row-major unless") {
		t.Errorf("the hint does not warn of strides: %s", hint)
	}
	defined := "import numba\n@numba.njit\ndef rope(x): return x\nrope(torch.zeros(3))"
	if hint := explainWith(t, defined).Failure.Error(); strings.Contains(hint, "rope()=") {
		t.Errorf("the hint offers to declare a function that the file defines: %s", hint)
	}
}

func TestBranchesOnData(t *testing.T) {
	const start = "x = torch.rand(3, 4)\n"
	for _, test := range [][2]string{
		{"if x.max() > 1:\n    x = x / 255\nx.T", "(4, 3):(1, 4)"},
		{"if x.isnan().any():\n    raise ValueError\nx.T", "(4, 3):(1, 4)"},
		{"if x.min() >= 0:\n    y = x.T\nelse:\n    raise ValueError\ny", "(4, 3):(1, 4)"},
		{"def f(t):\n    if t.sum() > 0:\n        return t * 2\n    u = t + 1\n    return u\nf(x.T)", "(4, 3):(1, 4)"},
		{"(x if x.sum() > 0 else -x).T", "(4, 3):(1, 4)"},
		{"if x.sum() > 0 and x.ndim == 5:\n    x = x[0]\nx.T", "(4, 3):(1, 4)"},
		{"best = 1\nif x.sum() < best:\n    best = 0\nx.T", "(4, 3):(1, 4)"},
		{"for i in range(50):\n    if x.sum() > i:\n        x = x * 2\nx.T", "(4, 3):(1, 4)"},
		{"if x.sum() > 0:\n    if x.min() > 0:\n        x = x + 1\n    x = x * 2\nx.T", "(4, 3):(1, 4)"},

		{"if x.sum() > 0:\n    x = x.T\nx", "unsupported 2:4 this branch depends on data, and its sides give different layouts"},
		{"y = x.clone() if x.sum() > 0 else x + 1", "unsupported 2:18 this branch depends on data, and its sides differ in what they copy"},
		{"if x.sum() > 0:\n    print('yes')", "unsupported 2:4 this branch depends on data, and its sides differ in what they copy or print"},
		{"if x.sum() > 0:\n    x.T.view(-1)", "unsupported 2:4 this branch depends on data, and one side fails at line 3"},
		{"kept = []\nif x.sum() > 0:\n    kept.append(1)", "unsupported 3:4 this branch depends on data, and its sides leave different items"},
		{"n = 2\nif x.sum() > 0:\n    n = 3\nx.view(n, -1)", "unsupported 5:1 a value depends on which side"},
		{"for i in range(3):\n    if x.sum() > i:\n        break", "unsupported 3:8 this branch depends on data, and only one side leaves"},
		{"if x.sum() > 0:\n    x.t_()", "unsupported 3:5 tlayout cannot follow both sides"},
		{"items = iter([1, 2])\nif x.sum() > 0:\n    next(items)", "unsupported 4:5 tlayout cannot follow both sides"},
		{"while x.sum() > 0:\n    x = x - 1", "unsupported 2:7 this depends on a tensor's values"},
	} {
		if got := describe(explainWith(t, start+test[0])); !strings.HasPrefix(got, test[1]) {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}

func TestWhatOnlyOneSideOfABranchDoesIsUnknown(t *testing.T) {
	g := explainWith(t, `
x, y, z, n, kept = torch.rand(1), torch.zeros(1), torch.zeros(1), 1, torch.ones(1)
before = z
if x > 0:
    z, n = z + 1, 2
else:
    y += 1
print(y.item(), z.item(), n, z.data_ptr() == before.data_ptr(), kept.item())`)
	if got, want := strings.Join(g.Printed, "|"), "<float> <float> <unknown> <unknown> 1.0"; got != want {
		t.Errorf("got %s (%v), want %s", got, g.Failure, want)
	}
}

// linspace gives 0.0, 0.1 and 0.2, to within the last bits of float32.
func TestARateFromLinspaceDecidesABranch(t *testing.T) {
	g := explainWith(t, `
rates = torch.linspace(0, 0.2, 3)
for rate in [r.item() for r in rates] + rates[1:].tolist()[:1]:
    print(float(rate) > 0.0, bool(rate), 0 <= 1 - rate <= 1, rate == 0.1, rate)
rates.mul_(torch.rand(1))
print(rates[1].item() > 0)`)
	want := "False False True False 0.0|True True True <unknown> <float>|True True True False <float>|True True True <unknown> <float>|<unknown>"
	if got := strings.Join(g.Printed, "|"); got != want {
		t.Errorf("got  %s (%v)\nwant %s", got, g.Failure, want)
	}
}

func TestASizeFromDataHasANameThatCanBeBound(t *testing.T) {
	const program = "n2 = 0\nx = torch.rand(9)\ntorch.outer(x[x > 0], x[x < 0])"
	for let, want := range map[string]string{"unused=1": "(n1, n3)", "n1=4": "(4, n3)", "n3=2": "(n1, 2)"} {
		if got := describe(explainWith(t, program, let)); !strings.HasPrefix(got, want) {
			t.Errorf("with %s: got %s, want %s", let, got, want)
		}
	}
}

func TestGuardsDecideTheGenericCaseOfNamedSizes(t *testing.T) {
	for program, want := range map[string]string{
		"if T == 1:\n    x = x[0]":                           "",
		"if T > 1024:\n    raise ValueError":                 "T <= 1024",
		"if not T <= 1024:\n    raise ValueError":            "T <= 1024",
		"if C != 768:\n    raise ValueError":                 "C == 768",
		"if x.shape != (T, 768):\n    raise ValueError":      "C == 768",
		"assert C % 12 == 0":                                 "C % 12 == 0",
		"if T > 512:\n    x = x[:512]":                       "T > 512",
		"x = x[: int(T / 2), : math.ceil(C * 0.25)][:0, :0]": "",
	} {
		g := explainWith(t, "T, C = x.shape\n"+program, "x=TxC")
		if got := strings.Join(g.Env.Assumes(), " and "); g.Failure != nil || want != "" && got != want || want == "" && strings.Contains(got, "==") {
			t.Errorf("%s\n assumes %q (%v), want %q", program, got, g.Failure, want)
		}
	}
}

func TestAllMissingNamesAreReportedAtOnce(t *testing.T) {
	const method = `def forward(self, x, input, mask=None):
    B, T, C, D = x.shape
    self.last = q = self.qkv(x).view(B, T, self.config.heads, -1)
    if self.cache is None:
        q = [rope(t) for t in q] + self.bias[:T] * input
    return self.last.to(self.weight.dtype)`
	failure := explainWith(t, method).Failure
	want := "x=2x4x16x16 self.qkv()=2x4x16 self.config.heads=8 self.cache=None rope()=2x4x16 self.bias=2x4x16 input=8 self.weight=2x4x16"
	if got := strings.Join(failure.Hint.Values, " "); got != want || failure.Kind != diag.Syntax || !failure.Hint.Rerun {
		t.Errorf("got  %s (%v)\nwant %s", got, failure, want)
	}
}

func TestATritonKernelIsKnownHoweverItsDecoratorWasImported(t *testing.T) {
	for _, start := range []string{"import triton\n@triton.jit", "from triton import jit\n@jit", "import triton as t\n@t.autotune([])\n@t.jit"} {
		g := explainWith(t, start+"\ndef kernel(x): pass\nx = torch.zeros(2, 3).T\nkernel[(1,)](x)\nx")
		if len(g.Unknown) != 1 || !strings.Contains(g.Unknown[0].Message, "argument 1 is not contiguous, with strides (1, 3)") {
			t.Errorf("%s: %v, %s", start, g.Unknown, describe(g))
		}
	}
}
