package syntax

import (
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
)

// ‹ and › mark the span that the error must have.
func TestSyntaxErrors(t *testing.T) {
	for marked, want := range map[string]string{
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
		"x.T # tlayout: ‹no›-copy":        `expected "assert" after "# tlayout:"`,
		"x.T # tlayout: assert a‹;› b":    `expected a rule, found ";"`,
		"‹`›``python y = x.T\ny\n```":     "unexpected character '`'",
	} {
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
		{18, func(n int) string { return strings.Repeat("9", n) }, "does not fit in a 64-bit integer"},
	} {
		mustParse(t, test.text(test.limit))
		if _, err := Parse(test.text(test.limit + 1)); err == nil || err.Kind != diag.Limit || !strings.Contains(err.Message, test.want) {
			t.Errorf("want %s, got %v", test.want, err)
		}
	}
}

func TestChainOpAfterPythonGetsAHint(t *testing.T) {
	for text, want := range map[string]string{"x[0] | view 12": MixedHint, "f(a | b) 12": "", "x[0] | y\nz.T 12": ""} {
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
