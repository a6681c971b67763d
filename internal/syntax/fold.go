package syntax

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	crossSign    = '×'
	ellipsisSign = '…'
)

// fold returns the ASCII character that a typist meant: keyboards and word processors put others in its place.
func fold(r rune) rune {
	if r < utf8.RuneSelf {
		if r == '\t' || r == '\r' || r == '\f' || r == '\v' {
			return ' '
		}
		return r
	}
	switch r {
	case '、':
		return ','
	case '。':
		return '.'
	case '【':
		return '['
	case '】':
		return ']'
	case '−', '–', '—', '‐', '‑', '‒':
		return '-'
	case '“', '”', '„', '«', '»':
		return '"'
	case '‘', '’', '‚':
		return '\''
	case '│', '∣', '¦':
		return '|'
	case '✕', '✖', '⨯':
		return crossSign
	case '\u200b', '\u200c', '\u200d', '\u200e', '\u200f', '\u2060', '\ufeff':
		return ' '
	}
	const fullWidthShift = '！' - '!'
	switch {
	case '！' <= r && r <= '～':
		return r - fullWidthShift
	case unicode.IsSpace(r):
		return ' '
	}
	return r
}

// Fold replaces full-width and typographic characters with their ASCII kin, as the lexer does.
func Fold(text string) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return strings.Map(fold, text)
		}
	}
	return text
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isWordPart(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || isDigit(r) || 'a' <= r|0x20 && r|0x20 <= 'z'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// withoutPrompts blanks what surrounds code that was pasted from a console or a Markdown page: fences, prompts,
// and the output between prompts. Every other byte keeps its place, so spans hold for the original.
func withoutPrompts(text string) string {
	if !strings.Contains(text, ">>>") && !strings.Contains(text, "```") && !strings.Contains(text, "In [") {
		return text
	}
	console := false
	for line := range strings.Lines(text) {
		console = console || promptLength(line, false) > 0
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		code := strings.TrimSuffix(line, "\n")
		blank := 0
		if strings.HasPrefix(strings.TrimSpace(code), "```") {
			blank = len(code)
		} else if console {
			if blank = promptLength(code, true); blank == 0 {
				blank = len(code)
			}
		}
		kept.WriteString(strings.Repeat(" ", blank))
		kept.WriteString(line[blank:])
	}
	return kept.String()
}

func promptLength(line string, continuation bool) int {
	rest := strings.TrimLeft(line, " \t")
	indent := len(line) - len(rest)
	switch {
	case strings.HasPrefix(rest, ">>>"):
		return indent + len(">>>")
	case strings.HasPrefix(rest, "In [") && strings.Contains(rest, "]:"):
		return indent + strings.Index(rest, "]:") + len("]:")
	case continuation && strings.HasPrefix(rest, "...:"):
		return indent + len("...:")
	case continuation && strings.HasPrefix(rest, "..."):
		return indent + len("...")
	}
	return 0
}
