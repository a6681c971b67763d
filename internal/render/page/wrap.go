package page

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

// narrow measures text the same under every locale.
var narrow = runewidth.Condition{StrictEmojiNeutral: true}

// Width returns the columns that unpainted text takes.
func Width(text string) int {
	if isASCII(text) {
		return len(text)
	}
	return narrow.StringWidth(text)
}

// Wrap breaks text at spaces into a first line and further lines of the given widths. A longer word is cut.
func Wrap(text string, first, further int) []string { return wrap(text, first, further, true) }

// WrapWords is Wrap for prose, where a longer word may be a path or code. It overflows, so that it can be copied.
func WrapWords(text string, first, further int) []string { return wrap(text, first, further, false) }

func wrap(text string, first, further int, cutsWords bool) []string {
	const narrowest = 4
	var lines []string
	for width := max(first, narrowest); ; width = max(further, narrowest) {
		fits := fitting(text, width)
		if fits == len(text) {
			return append(lines, text)
		}
		if space := lastBreak(text[:fits+1], text); space > 0 {
			fits = space
		} else if !cutsWords {
			rest, _, _ := strings.Cut(text[fits:], " ")
			fits += len(rest)
		} else if joint := strings.LastIndexAny(text[:fits], "*,(.x"); joint > 0 {
			fits = joint + 1
		}
		lines = append(lines, strings.TrimRight(text[:fits], " "))
		if text = strings.TrimLeft(text[fits:], " "); text == "" {
			return lines
		}
	}
}

// lastBreak returns the last space in the start of a text, preferring one that leaves "3 × 4 = 12", "B > 1",
// "2 MiB" or "(3, 4)" whole.
func lastBreak(start, text string) int {
	const operators, reach = "×=<>%", 24
	last := strings.LastIndexByte(start, ' ')
	for space := last; space > 0 && last-space < reach; space = strings.LastIndexByte(start[:space], ' ') {
		before, _ := utf8.DecodeLastRuneInString(text[:space])
		after, _ := utf8.DecodeRuneInString(text[space+1:])
		isLetterCross := strings.HasSuffix(text[:space], " x") || strings.HasPrefix(text[space:], " x ") // × in ASCII
		inTuple := before == ',' && strings.LastIndexAny(text[:space], "([") > strings.LastIndexAny(text[:space], ")]")
		isUnit := unicode.IsDigit(before) && strings.HasPrefix(text[min(space+2, len(text)):], "iB")
		if !isLetterCross && !isUnit && !inTuple && !strings.ContainsRune(operators, before) && !strings.ContainsRune(operators+"!", after) {
			return space
		}
	}
	return last
}

// fitting returns how many bytes of text fit in the given number of columns.
func fitting(text string, columns int) int {
	if len(text) <= columns { // no character has more columns than bytes
		return len(text)
	}
	for i, r := range text {
		width := 1
		if r >= utf8.RuneSelf {
			width = narrow.RuneWidth(r)
		}
		if columns -= width; columns < 0 {
			return i
		}
	}
	return len(text)
}
