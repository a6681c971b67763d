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

// Wrap breaks text at spaces into a first line and further lines of the given widths. A longer word is cut,
// at a joint if it has one.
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
		} else if joint := lastJoint(text, fits); joint > 0 {
			fits = joint
		}
		lines = append(lines, strings.TrimRight(text[:fits], " "))
		if text = strings.TrimLeft(text[fits:], " "); text == "" {
			return lines
		}
	}
}

// lastJoint returns the last place, up to an offset, at which a word can be cut and stay readable, or 0: after the dot of
// a path or in 8x64, or failing that after an underscore.
func lastJoint(word string, end int) int {
	for i := end; i > 1; i-- {
		if c := word[i-1]; strings.IndexByte("*,(./:=", c) >= 0 || c == 'x' && '0' <= word[i-2] && word[i-2] <= '9' {
			return i
		}
	}
	return strings.LastIndexByte(word[:end], '_') + 1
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
