package syntax

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// The letter x separates sizes in 3x4 and BxTxC, but belongs to the word in complex64, max_len and axis.
// The lexer leaves such words whole; this file splits them where the x can only be a separator.

// splitCrosses returns a chain's tokens, with each separating x as a token of its own. It may use the buffer for them.
func splitCrosses(buffer, tokens []token) []token {
	inShape := true // the source's shape, where a lower-case name may touch an x
	out, depth, done := buffer, 0, 0
	for i := range tokens {
		t := &tokens[i]
		inShape = inShape && (i == 0 || !t.spaced) && !t.is("|") && !t.opens()
		switch {
		case t.opens():
			depth++
		case t.closes():
			depth--
		case t.kind == directiveToken: // in a chain, this is an ordinary comment
			out, done = append(out, tokens[done:i]...), i+1
		case t.kind != wordToken || !hasLetter(t.text, 'x') || tokens[i+1].is("=") || i > 0 && (tokens[i-1].is("|") || tokens[i-1].is(".")):
		case isSpacedCross(tokens, i, depth):
			out, done = append(append(out, tokens[done:i]...), token{punctToken, t.spaced, cross, t.span}), i+1
		default:
			out, done = appendPieces(append(out, tokens[done:i]...), t, inShape, i > 0 && tokens[i-1].is(")") && !t.spaced), i+1
		}
	}
	if done == 0 {
		return tokens
	}
	return append(out, tokens[done:]...)
}

// isSpacedCross reports whether tokens[i] is the x of "3 x 4".
func isSpacedCross(tokens []token, i, depth int) bool {
	if i == 0 || !tokens[i].is("x") && !tokens[i].is("X") {
		return false
	}
	before, after := &tokens[i-1], &tokens[i+1]
	isOpName := depth == 0 && i > 1 && tokens[i-2].is("|")
	isNumber := before.kind == wordToken && !before.isName()
	return !isOpName && (before.kind == wordToken || before.is(")")) && startsValue(after) && !after.is("*") &&
		(tokens[i].text == "x" || isNumber && !after.isName())
}

func appendPieces(out []token, word *token, inShape, afterParen bool) []token {
	text, spaced := word.text, word.spaced
	// Full-width letters are longer in the source than in the folded text; then every piece points at the word.
	sameWidth := len(text) == word.span.End-word.span.Start
	add := func(kind tokenKind, piece string, start, end int) {
		span := word.span
		if sameWidth {
			span = diag.Span{Start: word.span.Start + start, End: word.span.Start + end}
		}
		out, spaced = append(out, token{kind, spaced, piece, span}), false
	}
	start := 0
	for i := range len(text) {
		if i == 0 && !(afterParen && text[0] == 'x') || i > 0 && !separates(text, start, i, inShape) {
			continue
		}
		if i > start {
			add(wordToken, text[start:i], start, i)
		}
		add(punctToken, cross, i, i+1)
		start = i + 1
	}
	if start < len(text) {
		add(wordToken, text[start:], start, len(text))
	}
	return out
}

// separates reports whether text[i] is an x that ends the size which began at text[start].
func separates(text string, start, i int, inShape bool) bool {
	if text[i]|0x20 != 'x' || i == start {
		return false
	}
	before, after := rune(text[i-1]), rune(0)
	if i+1 < len(text) {
		after = rune(text[i+1])
	}
	isUpper := func(r rune) bool { return 'A' <= r && r <= 'Z' }
	startsSize := isDigit(after) || isUpper(after)
	switch {
	case isDigit(rune(text[start])) && isDigit(before):
		return true
	case text[i] == 'X' || before == '_' || after == '_':
		return false
	case isDigit(before) || isUpper(before):
		return startsSize || after == 0 || inShape
	}
	oneLetterEach := i == start+1 && after != 0 && (i+2 == len(text) || text[i+2] == 'x')
	return inShape && (startsSize || oneLetterEach)
}

// looksLikeShape reports whether a word is several sizes, as BxT is.
func looksLikeShape(word string) bool { return hasCross(word, true) }

func hasCross(word string, inShape bool) bool {
	for i := 1; i < len(word); i++ {
		if word[i]|0x20 == 'x' && separates(word, 0, i, inShape) {
			return true
		}
	}
	return false
}

// AmbiguousCross returns an error if a name in a shape, such as batchxseq, could also be two names joined by x.
func AmbiguousCross(name string) *diag.Error {
	for i := 1; i < len(name)-1; i++ {
		if name[i] == 'x' && name[i-1] != '_' && name[i+1] != '_' {
			return diag.Errorf(diag.Syntax, "%s could be one size or several", diag.Clip(name)).
				WithHint("write the shape with commas, as in (%s, …)", diag.Clip(strings.ReplaceAll(name, "x", ", ")))
		}
	}
	return nil
}
