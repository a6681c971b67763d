package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

func isControl(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// escapeControls writes out the characters that could move a terminal's cursor or reorder what it shows.
func escapeControls(text string) string {
	if text = strings.ToValidUTF8(text, "\uFFFD"); !strings.ContainsFunc(text, isControl) {
		return text
	}
	var clean strings.Builder
	for _, r := range text {
		if isControl(r) {
			clean.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

// escapeMarkdown keeps text from being read as Markdown or HTML, in a table's cell or outside one.
func escapeMarkdown(text string) string {
	var escaped strings.Builder
	for i, r := range text {
		insideWord := r == '_' && i > 0 && i < len(text)-1 && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i+1])
		if strings.ContainsRune("\\`*_[]<>|~&$@", r) && !insideWord || r == '#' && i == 0 && len(text) > 1 {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

func isAlphanumeric(c byte) bool { return '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z' }
