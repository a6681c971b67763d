package eval_test

import (
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
)

// The expected results are those of running each program in Python, with PyTorch 2.13 and NumPy 2.5.
func TestPythonMeansWhatItDoesInPython(t *testing.T) {
	for _, test := range [][2]string{
		{"x = torch.zeros(2, 3, 4); n, *rest = x.shape; x.view(*rest[::-1], n).permute(*reversed(range(3)))", "(2, 3, 4):(1, 2, 6)+0 float32"},
		{"x = torch.zeros(2, 3, 4); x.view(x.size()[:-1] + (2, -1))[..., 1]", "(2, 3, 2):(12, 4, 2)+1 float32"},
		{"import torch as th\nfrom torch import flip as f, float16\nf(th.ones((2, 3), dtype=float16).T, (0,))", "(3, 2):(1, 3)+0 float16"},
		{"from numpy import *\nmoveaxis(zeros((2, 3, 4), 'i2'), 0, -1)[::-1, newaxis]", "(3, 1, 4, 2):(-4, 0, 1, 12)+8 int16"},
		{"a, (b, c) = 2, (3, 4); y: torch.Tensor = torch.zeros(a, b, c); y.transpose(dim0=0, dim1=a)", "(4, 3, 2):(1, 4, 12)+0 float32"},
		{"q, k = torch.zeros(4, 6).T.chunk(2, dim=1); k", "(6, 2):(1, 6)+12 float32"},
		{"a, b, c = torch.zeros(3, 4).T[1:]; c", "(3,):(4,)+3 float32"},
		{"torch.zeros(2, 6).split([1, 5], -1)[-1]", "(2, 5):(6, 1)+1 float32"},
		{"s = list(torch.zeros(2, 3).shape); s[0] = 5; s.insert(1, 4); s.append(s.pop(0)); del s[1]; s += (2,); torch.zeros(s)", "(4, 5, 2):(10, 2, 1)+0 float32"},
		{"s = [1, 2]; *t, = s; s[0] = 3; torch.zeros(t)", "(1, 2):(2, 1)+0 float32"},
		{"torch.zeros(7 // -2 + 9, -7 % 3, 2 ** 3, 1 << 1, int(1 // 0.1), round(2.5), math.ceil(7 / 2))", "(5, 2, 8, 2, 9, 2, 4):(2304, 1152, 144, 72, 8, 4, 1)+0 float32"},
		{"x = torch.zeros(2, 3); torch.zeros(1 + (x.contiguous() is x), 1 + (x.T.contiguous() is x), 1 + (1 < 2 <= 1))", "(2, 1, 1):(1, 1, 1)+0 float32"},
		{"x = torch.zeros(3, 4).T; x / np.sqrt(4)", "(4, 3):(1, 4)+0 float32"},
		{"x = np.zeros((3, 4), 'f4').T; s = np.sqrt(4); x / s", "(4, 3):(1, 4)+0 float64"},
		{"x = np.zeros((3, 4), 'f4'); x.reshape(np.prod(x.shape[:1]), int(np.sqrt(4)), -1)", "(3, 2, 2):(4, 2, 1)+0 float32"},
		{"x = np.zeros((256, 128)); y = np.ones((128, 256)); x.T * 2 + y", "(128, 256):(1, 128)+0 float64"},
		{"x = np.zeros((256, 128)); y = np.ones((128, 256)); y + x.T * 2", "(128, 256):(1, 128)+0 float64"},
		{"x = np.zeros((256, 128)); y = np.ones((128, 256)); y - x.T * 2", "(128, 256):(256, 1)+0 float64"},
		{"x = np.zeros((256, 127)); y = np.ones((127, 256)); x.T * 2 + y", "(127, 256):(256, 1)+0 float64"},
		{"x = np.zeros((256, 128)); y = np.ones((128, 256)); t = x.T * 2; t + y", "(128, 256):(256, 1)+0 float64"},
		{"x = np.zeros((512, 128), 'f4'); y = np.ones((128, 512)); x.T * 2 + y", "(128, 512):(512, 1)+0 float64"},
		{"x = np.zeros((128, 256)).T; y = np.ones((256, 128)); y.repeat(1, 0) + x * 2", "(256, 128):(128, 1)+0 float64"},
		{"x = np.zeros((128, 256)).T; y = np.ones((256, 128)); np.roll(y, 1) + x * 2", "(256, 128):(1, 256)+0 float64"},
		{"x = np.zeros((128, 256)).T; y = np.ones((256, 128)); np.tile(x, 1) + y", "(256, 128):(1, 256)+0 float64"},
		{"w = torch.zeros(2, 3, requires_grad=True)\nwith torch.no_grad():\n    w -= 1\nw.T", "(3, 2):(1, 3)+0 float32"},
		{"x = torch.zeros(2, 3); x[0] = 1; x[:, 1:] += 1; x.type_as(x.long()).view_as(x.T)", "(3, 2):(2, 1)+0 int64"},
		{"torch.ones(1).int().expand(3).nan_to_num_()", "(3,):(0,)+0 int32"},
		{"reduce(np.ones(2, 'i2'), 'a ... -> a', 'mean')", "(2,):(1,)+0 int16"},
		{"s, n = np.sqrt(4), 1; np.zeros(2, 'f4') * s", "(2,):(1,)+0 float64"},
		{"np.zeros(2, 'f4') * max(abs(np.sqrt(4)), 1)", "(2,):(1,)+0 float64"},
		{"x = torch.zeros(2, 3, 4); x[torch.Size([0, 1])].view([np.prod(x.shape[2:])])", "(4,):(1,)+4 float32"},
		{"s = [1, 2, 3]; torch.zeros(int(0 < s.pop() < 5), *s)", "(1, 1, 2):(2, 2, 1)+0 float32"},
		{"s = [1, 2, 3]; del s[s.pop(0)]; torch.zeros(s)", "(2,):(1,)+0 float32"},
		{"s = [1]; t = s; torch.zeros(1 + (s is t), 1 + (s is list(s)))", "(2, 1):(1, 1)+0 float32"},
		{"d, e = 5, 3\ndef f(d=2, e=e):\n    return torch.zeros(d, e)", "(2, 3):(3, 1)+0 float32"},
		{"s = [2]; t = s; s += [4]; torch.zeros(t)", "(2, 4):(4, 1)+0 float32"},
		{"def f(x, d=1):\n    return x.transpose(0, d)\nf(torch.zeros(2, 3, 4), 2)", "(4, 3, 2):(1, 4, 12)+0 float32"},
		{"def f():\n    t = np.zeros((256, 128)).T * 2\n    return t\nf() + np.ones((128, 256))", "(128, 256):(1, 128)+0 float64"},
		{"kept = [np.zeros((256, 128)).T * 2]\nkept[0] + np.ones((128, 256))", "(128, 256):(256, 1)+0 float64"},
		{"x = np.ones(2); x[True] = np.ones((1, 1, 2))", "(2,):(1,)+0 float64"},
	} {
		if got := describe(explainWith(t, test[0])); !strings.HasPrefix(got, test[1]) {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}

// Each comment is the exception that the program raises in Python.
func TestPythonThatRaisesIsRejected(t *testing.T) {
	expectFailures(t, []failingProgram{
		{"w = torch.zeros(2, 3, requires_grad=True)\nwith torch.no_grad():\n    w -= 1\nw -= 1\nw", diag.Rejected, "autograd does not allow in-place writes"}, // RuntimeError
		{"w = torch.zeros(2); w.requires_grad = True; w.add_(1)", diag.Rejected, "autograd does not allow in-place writes"},                                   // RuntimeError
		{"x = torch.zeros(2, 4); x.view(x.shape[:-1] + [2, 2])", diag.Rejected, "a tuple and a list cannot be added"},                                         // TypeError
		{"torch.ones(1).expand(3).nan_to_num_()", diag.Rejected, "dim 0 has stride 0"},                                                                        // RuntimeError
		{"reduce(np.ones((2, 3), 'i2'), 'a ... -> a', 'mean')", diag.Rejected, "the mean of floats only"},                                                     // NotImplementedError
		{"torch.empty(2, dtype=torch.float8_e5m2) * torch.empty((), dtype=torch.cfloat)", diag.Rejected, "no complex dtype"},                                  // RuntimeError
		{"np.ones(2).fill(0).T", diag.Rejected, "None has no attribute T"},                                                                                    // AttributeError
		{"def f(n):\n    raise KeyError(n)\nf(3)", diag.Rejected, "it raises KeyError: 3"},                                                                    // KeyError
		{"torch.zeros(0 ** -1)", diag.Rejected, "division by zero"},                                                                                           // ZeroDivisionError
		{"x = np.ones(()); x[True] = np.ones((1, 1))", diag.Rejected, "at most one dim"},                                                                      // TypeError
		{"x = np.ones(2); x[[True, False]] = np.ones((1, 1))", diag.Rejected, "at most one dim"},                                                              // TypeError
	})
}

// Passing over any of these would give a wrong answer in silence.
func TestPythonThatCannotBeFollowedIsRefused(t *testing.T) {
	expectFailures(t, []failingProgram{
		{"with torch.autocast('cpu'):\n    torch.einsum('...i->...', x)", diag.Unsupported, "autocast"},
		{"x.cuda() + x", diag.Unsupported, "different devices"},
		{"torch.permute(x, 0, 2, 1)", diag.Syntax, "a tuple or a list for dims"},
		{"x.to(torch.channels_last)", diag.Syntax, "only by keyword"},
		{"x.to('float16')", diag.Syntax, "does not accept a string as the dtype"},
		{"x.sum(0, 1)", diag.Syntax, "keepdim argument of sum must be True or False, not 1"},
	}, "x=2x3x4")
}

// The expected lines are what Python prints.
func TestPrintShowsWhatPythonDoes(t *testing.T) {
	for program, want := range map[string]string{
		`print(s, s[1:], x.size()[:0], [s])`:                   "torch.Size([2, 3]) torch.Size([3]) torch.Size([]) [torch.Size([2, 3])]",
		`print((1,) + s, 2 * s, torch.Size([4]))`:              "torch.Size([1, 2, 3]) torch.Size([2, 3, 2, 3]) torch.Size([4])",
		`print(tuple(s), (*s,), x.stride(), x.numpy().shape)`:  "(2, 3) (2, 3) (3, 1) (2, 3)",
		`n = 'a'; print(f"{s} {s[:1]=} {n} {n=}")`:             "torch.Size([2, 3]) s[:1]=torch.Size([2]) a n='a'",
		`print(1e6, 1e16, 1e-5, 0.25, -math.inf, np.sqrt(4))`:  "1000000.0 1e+16 1e-05 0.25 -inf 2.0",
		`print("a\n\x62", r"\n", '\d\'', ["it's", 'a'])`:       "a|b \\n \\d' [\"it's\", 'a']",
		`print(int(math.log(243) / math.log(3)), math.log(3))`: "4 1.0986122886681098",
		`print(1, 2, sep=",", end=" "); print(3); print()`:     "1,2 3|",
	} {
		g := explainWith(t, "s = x.shape; "+program, "x=2x3")
		if got := strings.Join(g.Printed, "|"); got != want {
			t.Errorf("%s\n got %s (%v)\nwant %s", program, got, g.Failure, want)
		}
	}
}

func TestBindings(t *testing.T) {
	for _, test := range []struct {
		text, want string
		lets       []string
	}{
		{"x | T", "(4, 3):(1, 4)+0 float16", []string{"x=3x4 half", "unused=9x9"}},
		{"(B, T) | T", "(6, 3):(1, 6)+0 float32", []string{"T=2*B", "B=3"}},
		{"x.view(self.a.b, *self.size)", "(2, 3, 2):(6, 2, 1)+0 float32", []string{"x=(3, 4)", "self.a.b=2", "self.size=(3, 2)"}},
		{"def f(x, d=1, e=0): return x.transpose(d, e)", "(4, 3, 2):(1, 4, 12)+0 float32", []string{"x=2x3x4", "d=2"}},
		{"q, k = self.rope(x, unbound, **kw); k", "(4, 2):(1, 4)+0 float32", []string{"x=3x4", "self.rope()=2x2; 2x4 | T"}},
		{"np.flip(x)", "(2,):(-1,)+1 float64", []string{"x=(2,)"}},
		{"x.transpose(0, 1) * np.pi", "(3, 2):(1, 3)+0 float32", []string{"x=2x3"}},
		{"2x3x4 | chunk(2, -1)[1]", "(2, 3, 2):(12, 4, 1)+2 float32", nil},
		{"2x3x4 | chunk(2, -1) | [1]", "(3, 2):(4, 1)+12 float32", nil},
		{"h, w = size", "syntax 1:1 (7, 7) was bound as a tensor", []string{"size=(7, 7)"}},
	} {
		if got := describe(explainWith(t, test.text, test.lets...)); !strings.HasPrefix(got, test.want) {
			t.Errorf("%s with %v\n got %s\nwant %s", test.text, test.lets, got, test.want)
		}
	}
}

func TestAssertionCommentsAreFoundHoweverTyped(t *testing.T) {
	for _, comment := range []string{"# tlayout: assert no-copy", "#TLayout : assert no-copy", "# tlayout assert no-copy", "# noqa # tlayout：assert no-copy"} {
		if g := explainWith(t, "return torch.zeros(3)  "+comment); len(g.Assertions) != 1 {
			t.Errorf("%s: %d assertions, %s", comment, len(g.Assertions), describe(g))
		}
	}
}
