package syntax

import (
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
)

func mustLex(t *testing.T, text string) []token {
	t.Helper()
	tokens, err := lex(text, diag.Span{End: len(text)}, nil, false)
	if err != nil || tokens[len(tokens)-1].kind != endToken {
		t.Fatalf("%q: got %v, %v", text, tokens, err)
	}
	return tokens[:len(tokens)-1]
}

func TestTokens(t *testing.T) {
	kinds := map[tokenKind]string{wordToken: "word:", floatToken: "float:", stringToken: "string:", formatToken: "f<", literalToken: "text:", formatEndToken: ">"}
	for _, test := range [][2]string{
		{"3x4|T", "word:3x4 | word:T"},
		{"1. .5 1e-3 2.5E+4 1_000 1e", "float:1. float:.5 float:1e-3 float:2.5E+4 word:1_000 word:1e"},
		{"2..64 x[...]", "word:2 .. word:64 word:x [ ... ]"},
		{"a**=b//c->d!=e>>f", "word:a **= word:b // word:c -> word:d != word:e >> word:f"},
		{`'a"b' "" r'\'' F"a{x!r:b}"`, `string:a"b string: string:\' f< text:a { word:x ! word:r : text:b } >`},
		{"'''a\n'b' # c'''", "string:a\n'b' # c"},
		{"(a,\nb)\nc \\\nd # e", "( word:a , word:b ) \n word:c word:d"},
		{"（３，−１）｜“a，b” … größe", "( word:3 , - word:1 ) | string:a，b ... word:größe"},
		{"'a’b'", "string:a’b"},
		{"f(a, # tlayout: assert no-copy\nb)\n", "word:f ( word:a , word:b ) # \n"},
	} {
		var got []string
		for _, token := range mustLex(t, test[0]) {
			got = append(got, kinds[token.kind]+token.text)
		}
		if strings.Join(got, " ") != test[1] {
			t.Errorf("%q\n got %q\nwant %q", test[0], got, test[1])
		}
	}
}

func TestTokenSpansAreBytesOfTheOriginalText(t *testing.T) {
	want := []token{
		{wordToken, false, "3", diag.Span{Start: 0, End: 3}},
		{punctToken, false, "×", diag.Span{Start: 3, End: 5}},
		{stringToken, true, "é", diag.Span{Start: 7, End: 12}},
		{directiveToken, true, "#", diag.Span{Start: 23, End: 25}},
	}
	if got := mustLex(t, "３×\u00a0r'é' # tlayout: a"); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestDirectiveIn(t *testing.T) {
	for comment, want := range map[string]string{
		" tlayout: assert a": "assert a", "TLayout :assert a": "assert a", " tlayout assert a": "assert a",
		" tlayout： assert a": "assert a", " noqa # tlayout: assert a": "assert a",
		" see tlayout: assert a": "", " tlayout is a tool": "", " assert a": "",
	} {
		body, found := DirectiveIn(comment)
		if found != (want != "") || found && strings.TrimSpace(comment[body:]) != want {
			t.Errorf("%q: got %d, %v", comment, body, found)
		}
	}
}
