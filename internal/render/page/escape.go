package page

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/each"
)

// IsControl reports whether a terminal would act on a character instead of showing it.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// EscapeControls writes out the characters that could move a terminal's cursor or reorder what it shows.
func EscapeControls(text string) string {
	if text = strings.ToValidUTF8(text, "\uFFFD"); !strings.ContainsFunc(text, IsControl) {
		return text
	}
	var clean strings.Builder
	for _, r := range text {
		if IsControl(r) {
			clean.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			clean.WriteRune(r)
		}
	}
	return clean.String()
}

// EscapeControlsButTabs is for the lines of a program or of its output.
func EscapeControlsButTabs(line string) string {
	return strings.Join(each.Map(strings.Split(line, "\t"), EscapeControls), "\t")
}

// EscapeMarkdown keeps text from being read as Markdown or HTML, in a table's cell or outside one.
func EscapeMarkdown(text string) string {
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
