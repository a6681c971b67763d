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

// fold returns the ASCII equivalent of a character that an input method or a word processor may have substituted.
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

// Fold replaces full-width and typographic characters with their ASCII equivalents, as the lexer does.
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
		return isASCIIWordPart(byte(r))
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.In(r, unicode.M, unicode.Nl, unicode.Pc, unicode.Other_ID_Start)
}

func isLetter(b byte) bool { return b|0x20-'a' < 26 }

func isASCIIWordPart(b byte) bool { return isLetter(b) || b-'0' < 10 || b == '_' }
