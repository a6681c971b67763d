package syntax

import (
	"strings"
	"testing"
)

// $ stands for an assertion.
func TestAssertionsFollowTheirStatements(t *testing.T) {
	for _, test := range [][2]string{
		{"a.b; c $\nd", "Attribute(a b) c $ d"},
		{"y = (a, $\n b) $\nc", "Assign([y] Tuple[a b]) $ $ c"},
		{"def f():\n  return a $\nb", "def f[Return(a) $] b"},
		{"if a: b $\nelse: c $\nd", "If(a [b $] [c $]) d"},
		{"if (a $\n): $\n  b", "If(Paren(a) [$ $ b] [])"},
		{"@d $\n$\ndef f(): a", "def f[$ $ a]"},
		{"match a: $\n  case 1:\n    b\n$\n  case 2: c\n$", "Match(a [Case(ValuePattern(1) _ [$ b $]) Case(ValuePattern(2) _ [c])]) $"},
		{"$\ny = a", "$ Assign([y] a)"},
		{"if a:\n  if b:\n    c\n    $\n  $\n$\nd", "If(a [If(b [c $] []) $] []) $ d"},
		{"if a:\n  if b:\n    c\n$\n    d", "If(a [If(b [c $ d] [])] [])"},
		{"if a:\n  if b:\n    c\n$\n  d", "If(a [If(b [c] []) $ d] [])"},
		{"if a:\n$\n  b\n$\n\nelse:\n  c\n      $", "If(a [$ b $] [c $])"},
		{"try: a\n$\nfinally: b", "Try([a $] [] [b] [] false)"},
		{"y = a # tlayout: ignore it's fine\n# tlayout: ignore", "Assign([y] a)"},
	} {
		expectTrees(t, [][2]string{{strings.ReplaceAll(test[0], "$", "# tlayout: assert r"), strings.ReplaceAll(test[1], "$", "#[r]")}})
	}
}

func TestCallsAreCollectedFromAnywhere(t *testing.T) {
	const text = "# tlayout: call a(1) # why\ndef f(x, # tlayout: call b\n  y):\n# tlayout: call c.d\n  return x"
	program := mustParse(t, text)
	if show(program.Calls) != "[Call(a [1]) b Attribute(c d)]" || show(program.Statements) != "[def f[Return(x)]]" || textOf(text, program.Calls[0]) != "a(1)" {
		t.Errorf("got %s and %s", show(program.Calls), show(program.Statements))
	}
}

func TestHasDirective(t *testing.T) {
	for text, want := range map[string]bool{
		"# tlayout: call f()": true, "y = x # noqa # TLayout assert no-copy": true, "f(a, # tlayout: call g\n": true,
		"f(＃ tlayout： assert r\n)": true, "y = x": false, "y = (": false, "# tlayout: ignore": false, "# tlayout: calls": false,
		"s = '# tlayout: call f()'": false, "f'''{a}\n# tlayout: assert r\n'''": false, "# see tlayout: call": false,
	} {
		if HasDirective(text) != want {
			t.Errorf("%q: got %v", text, !want)
		}
	}
}
