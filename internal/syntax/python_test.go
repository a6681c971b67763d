package syntax

import (
	"slices"
	"testing"
)

// The grouping is that of CPython's ast module.
func TestOperatorPrecedence(t *testing.T) {
	for _, test := range [][2]string{
		{"a - b - c", "((a - b) - c)"},
		{"a + b * c @ d", "(a + ((b * c) @ d))"},
		{"a ** b ** c", "(a ** (b ** c))"},
		{"-a ** -b * c", "(Unary(- (a ** Unary(- b))) * c)"},
		{"a | b ^ c & d << e + f", "(a | (b ^ (c & (d << (e + f)))))"},
		{"a or not b == c and d", "(a or (Unary(not (b == c)) and d))"},
		{"a < b <= c", "Comparisons([(a < b) (b <= c)])"},
		{"a is not b", "(a is not b)"},
		{"a not in b", "(a not in b)"},
		{"~a.b[0](c)", "Unary(~ Call(Subscript(Attribute(a b) 0) [c]))"},
	} {
		expectTrees(t, [][2]string{{"y = " + test[0], "Assign([y] " + test[1] + ")"}})
	}
}

func TestExpressions(t *testing.T) {
	expectTrees(t, [][2]string{
		{"f(1_000, 1e-3, *s, dim=-1,)", "Call(f [1000 Float(0.001) Star(s) dim=Unary(- 1)])"},
		{"f((a), (a,), [a], ())", "Call(f [Paren(a) Tuple[a] List[a] Tuple[]])"},
		{"x.y[..., None, 1:, :-1:2]", "Subscript(Attribute(x y) Tuple[Ellipsis() None Slice(1 _ _) Slice(_ Unary(- 1) 2)])"},
		{"x[0,]", "Subscript(x Tuple[0])"},
		{`f('a\n' "b", r'\n', '\d\'')`, `Call(f ["a\nb" "\\n" "\\d'"])`},
		{`f(f"a{x.T}b{y=}c")`, "Call(f [Format([Field(a Attribute(x T) false) Field(by= y true)] c)])"},
		{"f(lambda a: a, {1: 2}, **k)", "Call(f [Outside(a lambda) Outside(a dict or set) Outside(** in a call)])"},
		{"f(a if b else c, [i for i in s])", "Call(f [Outside(a branch (if … else)) List[Outside(a loop (a comprehension))]])"},
	})
}

func TestStatements(t *testing.T) {
	expectTrees(t, [][2]string{
		{"a = b, *c = x; a //= 2", "Assign([a Tuple[b Star(c)]] x) Update(// a 2)"},
		{"y: Tensor = x\npass\ndel x, y", "Assign([y] x) Delete([x y])"},
		{"assert a == b, 'message'", "Assert((a == b))"},
		{"import torch.nn.functional as F, os.path", "Import(F torch.nn.functional) Import(os os)"},
		{"from torch import (nn, ones as o)", "Import(nn torch.nn) Import(o torch.ones)"},
		{"y = x # tlayout: assert no-copy offset=0\ny", "Assign([y] x) Directive([no-copy offset=0]) y"},
		{"def f(x: Tensor, n: int = 2) -> Tensor:\n  'doc'\n  return x", `Default(n 2) "doc" Return(x)`},
		{"@torch.no_grad()\ndef f(x):\n  return\nf(x)", "Autograd(false) Return(_) Outside(code after the def)"},
		{"with torch.no_grad():\n  a\n  b\nc", "Autograd(false) a b Autograd(true) c"},
		{"y = x\nfor i in s:\n  y = i", "Assign([y] x) Outside(a loop (for))"},
	})
}

func TestFrameworkIsTakenFromTheCode(t *testing.T) {
	for text, want := range map[string]string{
		"np.ones(2)": "numpy", "from numpy import ones": "numpy", "torch.from_numpy(np.ones(2))": "torch",
		"x.T * np.pi": "", "x.T # torch.ones": "", "f('np.ones')": "",
	} {
		if got := mustParse(t, text).Framework; got != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestPythonSpans(t *testing.T) {
	const text = ">>> é = x[1:].view(2,\n...   -1) + 1 # c"
	assign := mustParse(t, text).Statements[0].(*Assign)
	call := assign.Value.(*Binary).Left.(*Call)
	method := call.Callee.(*Attribute)
	subscript := method.Of.(*Subscript)
	var got []string
	for _, node := range []Expr{assign, call, call.Args[1].Value, method, method.Name, Node{subscript.Brackets}, subscript.Index} {
		got = append(got, textOf(text, node))
	}
	want := []string{"é = x[1:].view(2,\n...   -1) + 1", "x[1:].view(2,\n...   -1)", "-1", "x[1:].view", "view", "[1:]", "1:"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
