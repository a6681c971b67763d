package syntax

import (
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
)

func TestSyntaxErrors(t *testing.T) {
	expectErrors(t, map[string]string{
		"‹›":                              "the input is empty",
		"f(a, ‹[›b":                       "this [ is never closed",
		"x.T‹)›":                          "this ) closes nothing",
		"f(a‹]›":                          "this ] does not match the ( before it",
		"f(‹'›a\n')":                      "this quote is never closed",
		"x.T ‹$›":                         "unexpected character '$'",
		"x.T ‹\xff›":                      "this is not UTF-8 or UTF-16 text",
		"3x‹›":                            "expected another size",
		"‹3*4*5› | T":                     "this could be one size or several",
		"‹batchxseq›x8":                   "batchxseq could be one size or several",
		"(8, 1,‹024›)":                    "a number cannot start with 0",
		"3x4 ‹|› | T":                     "an op must follow this |",
		"3x4 | ‹5›":                       `expected an op, found "5"`,
		"3x4\n‹T›":                        "a chain continues only with |",
		"3x4 | assert offset=‹›":          "expected a value after the =",
		"3x4 ‹# tlayout: assert no-copy›": "in a chain, an assertion is a step, not a comment",
		"f(a ‹b›)":                        `expected a comma, found "b"`,
		"y = x ‹z›":                       `expected the end of the statement, found "z"`,
		"y = ‹3d›":                        "3d is neither a number nor a name",
		"x.T # tlayout: ‹no›-copy":        `expected "assert", "call" or "ignore" after "# tlayout:"`,
		"x.T # tlayout: assert a‹;› b":    `expected a rule, found ";"`,
		"‹`›``python y = x.T\ny\n```":     "unexpected character '`'",
		"x | T\n‹assert› contiguous":      "a chain continues only with |",
		"x.T # tlayout: call f() ‹g›":     `expected the end of the expression, found "g"`,
	})
}

func TestInvalidPython(t *testing.T) {
	expectErrors(t, map[string]string{
		"a, ‹f()› = x":                         "only a name, an attribute or a subscript can be assigned to",
		"for ‹a + 1› in x: pass":               "only a name, an attribute or a subscript can be assigned to",
		"del a, [‹*b›]":                        "only a name, an attribute or a subscript can be deleted",
		"with a as ‹None›: pass":               "None cannot be assigned to",
		"‹a, b› += 1":                          "this kind of assignment takes one target",
		"[*a, ‹*b›] = x":                       "only one target can be starred",
		"y = ‹*a›":                             "a starred value must be in a list, a tuple or a call",
		"y = [‹*a› for a in b]":                "a value cannot be starred here",
		"f(a for a in b‹,› c)":                 `expected the end of the comprehension, found ","`,
		"f(a=1, ‹b›)":                          "a positional argument cannot follow a keyword argument",
		"f(a=1, a=‹2›)":                        "a is given twice",
		"pass ‹a›":                             `expected the end of the statement, found "a"`,
		"y = ‹class›":                          `expected a value, found "class"`,
		"y = a if b‹›":                         "expected else",
		"y = ‹012›":                            "a number cannot start with 0",
		"y = ‹0b12›":                           "0b12 is neither a number nor a name",
		"y = 'a' ‹b'b'›":                       "bytes and a string cannot be joined",
		"y = f'a‹}›'":                          "this } closes nothing",
		"y = f'‹{›a:3'":                        "this { is never closed",
		"y = f'{‹}›'":                          `expected a value, found "}"`,
		"y = f'{a!‹x›}'":                       `expected r, s or a after the !, found "x"`,
		`print ‹"a"›`:                          `expected the end of the statement, found "\"a\""`,
		"def f(a, ‹a›): pass":                  "two parameters are named a",
		"def f(a=1, ‹b›): pass":                "b needs a default, because a parameter before it has one",
		"def f(**a, ‹b›): pass":                "no parameter can follow the one with **",
		"def f(*, a, ‹/›): pass":               "a / comes once, after a parameter and before any *",
		"def f(a): global ‹a›":                 "a is a parameter, so it cannot be global or nonlocal",
		"def f(): ‹from a import *›":           "import * must be at the top level",
		"def f(): [(‹yield›) for a in b]":      "yield must be in a function, and outside any comprehension",
		"def f(x)‹:›\nreturn x":                "an indented block must follow this line",
		"@d\n‹y› = 1":                          `expected def or class after a decorator, found "y"`,
		"‹nonlocal a›":                         "nonlocal must be in a function",
		"class A: ‹return›":                    "a class's body cannot return",
		"while a:\n def f(): ‹break›":          "break and continue must be in a loop",
		"for a in b: pass\nelse: ‹continue›":   "break and continue must be in a loop",
		"if a‹:›\n  # tlayout: assert no-copy": "an indented block must follow this line",
		"if a:\n    b\n  ‹c›":                  "this line's indentation matches no block",
		"if a: b\n  ‹c›":                       "this line's indentation matches no block",
		"    if a:\n        b\n\t‹c›":          "this line's block depends on the width of a tab",
		"  if a: b\n‹else›: c":                 "this else lines up with no statement that it can continue",
		"y = x; ‹for› a in b: c":               "this for must start a line",
		"‹try›: a\nb":                          "this try needs an except or a finally",
		"try: a\nexcept A: b\n‹except›* B: c":  "one try cannot have both except and except*",
		"‹match› a:\nb":                        "an indented case must follow this line",
		"match a:\n case 1: b\n ‹c›":           `expected a case that lines up with the first, found "c"`,
		"match a:\n case ‹1 + b›: c":           "a pattern's value must be a number, a string or a dotted name",
		"match a:\n case *b, ‹*›c: d":          "only one pattern of a sequence can be starred",
		"match a:\n case A(b=1, ‹c›): d":       "a positional pattern cannot follow a keyword pattern",
	})
}

// ‹ and › mark the span that each error must have.
func expectErrors(t *testing.T, tests map[string]string) {
	t.Helper()
	for marked, want := range tests {
		before, rest, _ := strings.Cut(marked, "‹")
		inside, after, _ := strings.Cut(rest, "›")
		span := diag.Span{Start: len(before), End: len(before) + len(inside)}
		if _, err := Parse(before + inside + after); err == nil || err.Kind != diag.Syntax || err.Message != want || err.Span != span {
			t.Errorf("%q: got %#v", marked, err)
		}
	}
}

func TestInputAtALimitParsesAndInputPastItDoesNot(t *testing.T) {
	for _, test := range []struct {
		limit int
		text  func(n int) string
		want  string
	}{
		{MaxText, func(n int) string { return "3" + strings.Repeat(" ", n-1) }, "longer than 1 MiB"},
		{MaxSteps, func(n int) string { return "3" + strings.Repeat("|T", n) }, "more than 10000 steps"},
		{maxNesting, func(n int) string { return strings.Repeat("f(", n) + strings.Repeat(")", n) }, "nested more than 200 deep"},
		{maxNesting, func(n int) string { return "y = " + strings.Repeat("-", n) + "1" }, "nested more than 200 deep"},
		{maxNesting, func(n int) string { return "y = " + strings.Repeat("lambda: ", n) + "1" }, "nested more than 200 deep"},
		{maxNesting, func(n int) string { return "y = " + strings.Repeat("a if b else ", n) + "1" }, "nested more than 200 deep"},
		{maxNesting, func(n int) string { return strings.Repeat("f'{", n) + "1" + strings.Repeat("}'", n) }, "nested more than 200 deep"},
		{maxNesting, func(n int) string { return strings.Repeat("with a: ", n) + "b" }, "nested more than 200 deep"},
		{MaxDepth, func(n int) string { return "x" + strings.Repeat(".T", n-1) }, "operations or branches in a row"},
		{MaxDepth, func(n int) string { return "if a: b" + strings.Repeat("\nelif a: b", n-2) }, "operations or branches in a row"},
		{18, func(n int) string { return strings.Repeat("9", n) }, "does not fit in a 64-bit integer"},
	} {
		mustParse(t, test.text(test.limit))
		if _, err := Parse(test.text(test.limit + 1)); err == nil || err.Kind != diag.Limit || !strings.Contains(err.Message, test.want) {
			t.Errorf("want %s, got %v", test.want, err)
		}
	}
}

func TestChainOpAfterPythonGetsAHint(t *testing.T) {
	for text, want := range map[string]string{"x[0] | view 12\ny = 1": MixedHint, "f(a | b) 12": "", "x[0] | y\nz.T 12": ""} {
		if _, err := Parse(text); err == nil || err.Hint.Advice != want {
			t.Errorf("%q: got %#v", text, err)
		}
	}
}

func TestErrorsInBindings(t *testing.T) {
	for text, want := range map[string]string{
		"B": "expected = and a value", "3=4": "expected a name", "B=": "expected a value",
		"B=0..4": "a range is two whole numbers", "B=8..2": "a range is two whole numbers", "B=2..4 8": "expected the end of the binding",
	} {
		if _, err := ParseLet(&diag.Source{Text: text}); err == nil || !strings.HasPrefix(err.Message, want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
