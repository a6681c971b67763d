package syntax

import (
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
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
		{`f('\N{DASH}', f'\N{DASH}{a}', '\xZ')`, `Call(f ["\\N{DASH}" Format([Field(\N{DASH} a 0 _)] ) "\\xZ"])`},
		{"f（f“{a}，”，１_０.５）", "Call(f [Format([Field( a 0 _)] ，) Float(10.5)])"},
		{"f(f'{a:3\n}')", "Call(f [Format([Field( a 0 Format([] 3))] )])"},
		{"x.cuda(async=True)", "Call(Attribute(x cuda) [async=True])"},
	})
}

// Python refuses all of these.
func TestPastedCodeIsAccepted(t *testing.T) {
	expectTrees(t, [][2]string{
		{"    a = x\n    if a:\n        b\n    return a", "Assign([a] x) If(a [b] []) Return(a)"},
		{"a = x\n      b\n   c\nd", "Assign([a] x) b c d"},
		{"if a:\n  b\n     c\n  d\ne", "If(a [b c d] []) e"},
		{"def f(self):\n        a\n    b\nc", "def f[a b] c"},
		{"@d\n    def f(x, ...):\n        a\n    b", "def f[a] b"},
		{"def f(x): a\n  b\nc", "def f[a b] c"},
		{"a = x\ndef f(x):\n", "Assign([a] x) def f[]"},
		{"with a:\nb", "with[] b"},
		{"a = x;; with b: c; d\ne", "Assign([a] x) with[c d] e"},
		{"\u00a0\u00a0if a:\n\u00a0\u00a0\u00a0b\n  c", "If(a [b] []) c"},
		{"\ufeffif a:\n b\nelse:\n c", "If(a [b] [c])"},
		{"await f()", "Await(Call(f []))"},
	})
}

func TestParsePythonNeverReadsAChain(t *testing.T) {
	for text, want := range map[string]string{"": "[]", "# a comment\n": "[]", "x | T": "[(x | T)]", ">>> 3, 4\n(3, 4)": "[Tuple[3 4]]"} {
		if program, err := ParsePython(text); err != nil || program.Chain != nil || show(program.Statements) != want {
			t.Errorf("%q: got %s, %v", text, show(program.Statements), err)
		}
	}
}

func TestParseExpression(t *testing.T) {
	value, err := ParseExpression("\n  M(0x10)(lambda x: x)\n")
	if err != nil || show(value) != "Call(Call(M [16]) [def <lambda>[Return(x)]])" {
		t.Errorf("got %s, %v", show(value), err)
	}
	for text, want := range map[string]string{
		"": "expected a value", "a = 1": `expected the end of the expression, found "="`, "a\nb": `expected the end of the expression, found "b"`,
		"f(": "this ( is never closed",
	} {
		if value, err := ParseExpression(text); value != nil || err == nil || err.Message != want {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestLambdasOutsideAProgramHaveScopes(t *testing.T) {
	const lambda = "lambda a: (b := a)"
	expression, _ := ParseExpression(lambda)
	let, _ := ParseLet(&diag.Source{Text: "f=" + lambda})
	call := mustParse(t, "# tlayout: call "+lambda).Calls[0]
	index := mustParse(t, "3 | ["+lambda+"]").Chain.Stages[0].Args[0].Value
	for i, value := range []Expr{expression, let.Value, call, index} {
		if slots := value.(*Function).Scope.Locals; !slices.Equal(slots, []string{"a", "b"}) {
			t.Errorf("%d: got %v", i, slots)
		}
	}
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
