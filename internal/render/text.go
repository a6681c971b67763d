package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
)

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// Width returns the columns that unpainted text takes, the same under every locale.
func Width(text string) int {
	if isASCII(text) {
		return len(text)
	}
	return twwidth.WidthWithOptions(text, twwidth.Options{})
}

func isControl(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// EscapeControls writes out the characters that could move a terminal's cursor or reorder what it shows.
func EscapeControls(text string) string {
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

// wrap breaks text at spaces into a first line and further lines of the given widths. A longer word is cut.
func wrap(text string, first, further int) []string {
	const narrowest = 4
	var lines []string
	for width := max(first, narrowest); ; width = max(further, narrowest) {
		fits := fitting(text, width)
		if fits == len(text) {
			return append(lines, text)
		}
		if space := lastBreak(text[:fits+1], text); space > 0 {
			fits = space
		} else if joint := strings.LastIndexAny(text[:fits], "*,(.x"); joint > 0 {
			fits = joint + 1
		}
		lines = append(lines, strings.TrimRight(text[:fits], " "))
		if text = strings.TrimLeft(text[fits:], " "); text == "" {
			return lines
		}
	}
}

// lastBreak returns the last space in the start of a text, preferring one that leaves "3 × 4 = 12" or "B > 1" whole.
func lastBreak(start, text string) int {
	const operators, reach = "×=<>%", 24
	last := strings.LastIndexByte(start, ' ')
	for space := last; space > 0 && last-space < reach; space = strings.LastIndexByte(start[:space], ' ') {
		before, _ := utf8.DecodeLastRuneInString(text[:space])
		after, _ := utf8.DecodeRuneInString(text[space+1:])
		isLetterCross := strings.HasSuffix(text[:space], " x") || strings.HasPrefix(text[space:], " x ") // × under --ascii
		if !isLetterCross && !strings.ContainsRune(operators, before) && !strings.ContainsRune(operators+"!", after) {
			return space
		}
	}
	return last
}

// fitting returns how many bytes of text fit in so many columns.
func fitting(text string, columns int) int {
	for i, r := range text {
		if columns -= Width(string(r)); columns < 0 {
			return i
		}
	}
	return len(text)
}

// Bytes writes a size for people: "1.5 KiB", or "4*B*T bytes" if it has names in it.
func Bytes(size dim.Dim) string {
	if n, known := size.Int(); known {
		return diag.Bytes(n)
	}
	return size.String() + " bytes"
}
