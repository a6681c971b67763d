package lib

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/syntax"
)

func strMembers(t table) {
	t.include(indexable, sequence[Str], textBasics, textCases, textTests, textPadding, textSearches, textSplits, textEdits)
}

// text defines a method of str. Its body is given the string, and the other arguments.
func (t table) text(signature string, run func(th *Thread, s string, a []Value) Value) {
	t.pure(signature, func(th *Thread, a []Value) Value {
		const bytesPerUnit = 2
		for _, v := range a {
			if text, ok := th.Base(v).(Str); ok {
				th.Spend(len(text) / bytesPerUnit)
			}
		}
		return run(th, th.Text(a[0]), a[1:])
	})
}

func textOr(th *Thread, v Value, fallback string) string {
	if v == nil {
		return fallback
	}
	return th.Text(v)
}

// writer builds a string within the limit on its size.
type writer struct {
	th *Thread
	strings.Builder
}

func (w *writer) write(s string) {
	if w.th.SpendOnText(len(s)); w.Len()+len(s) > syntax.MaxText {
		w.th.SpendOnText(w.Len() + len(s))
	}
	w.WriteString(s)
}

func textBasics(t table) {
	t.constructor(interp.StrType, func(th *Thread, args Args) Value {
		a := th.Unpack(args, "object?", "encoding?", "errors?")
		switch len(args) {
		case 0:
			return Str("")
		case 1:
			return th.Worded(func() string { return th.Str(a[0]) })
		}
		return decode(th, a)
	})
	t.text("__mod__(self, values)", func(th *Thread, s string, a []Value) Value {
		return th.Worded(func() string { return interpolate(th, s, a[0]) })
	})
	t.variadic("format(self)", func(th *Thread, args Args) Value {
		self, args := first(th, args)
		named := th.NewDict()
		update(th, named, keywords(args))
		return fillTemplate(th, th.Text(self), args.Values(), named)
	})
	t.text("format_map(self, mapping)", func(th *Thread, s string, a []Value) Value { return fillTemplate(th, s, nil, a[0]) })
	t.text("encode(self, encoding?, errors?)", func(th *Thread, s string, a []Value) Value { return encode(th, s, a[0]) })
	t.text("join(self, iterable)", func(th *Thread, s string, a []Value) Value {
		items := th.Items(a[0])
		return th.Worded(func() string {
			w := writer{th: th}
			for i, item := range items {
				if i > 0 {
					w.write(s)
				}
				if interp.Is[*interp.Unknown](item) {
					w.write(th.Str(item))
				} else {
					w.write(th.Text(item))
				}
			}
			return w.String()
		})
	})
}

func isCased(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) || unicode.IsTitle(r) }

// recase gives each letter the case that choose names for it, from its offset and whether a letter comes before it.
func recase(th *Thread, s string, choose func(r rune, offset int, inWord bool) int) Value {
	const expanding = "ßİŉǰΐΰևΣ" // these, and the ligatures, have cases that depend on more than one letter
	var out strings.Builder
	inWord := false
	for offset, r := range s {
		if r >= utf8.RuneSelf && (strings.ContainsRune(expanding, r) || 'ẖ' <= r && r <= 'ẚ' || 'ὐ' <= r && r <= 'ῼ' || 'ﬀ' <= r && r <= 'ﬗ') {
			return th.NewUnknown("tlayout does not know the other cases of %c", r)
		}
		out.WriteRune(unicode.To(choose(r, offset, inWord), r))
		inWord = isCased(r)
	}
	return Str(out.String())
}

func textCases(t table) {
	either := func(condition bool, then int) int {
		if condition {
			return then
		}
		return unicode.LowerCase
	}
	for name, choose := range map[string]func(r rune, offset int, inWord bool) int{
		"lower":      func(rune, int, bool) int { return unicode.LowerCase },
		"upper":      func(rune, int, bool) int { return unicode.UpperCase },
		"swapcase":   func(r rune, _ int, _ bool) int { return either(unicode.IsLower(r), unicode.UpperCase) },
		"capitalize": func(_ rune, offset int, _ bool) int { return either(offset == 0, unicode.TitleCase) },
		"title":      func(_ rune, _ int, inWord bool) int { return either(!inWord, unicode.TitleCase) },
	} {
		t.text(name+"(self)", func(th *Thread, s string, _ []Value) Value { return recase(th, s, choose) })
	}
	t.text("casefold(self)", func(th *Thread, s string, _ []Value) Value {
		return th.CallMethod(th.CallMethod(Str(s), "upper"), "lower")
	})
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || 0x1c <= r && r <= 0x1f }

func every(s string, test func(rune) bool) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !test(r) })
}

func isASCII(s string) bool { return every(s, func(r rune) bool { return r < utf8.RuneSelf }) }

func textTests(t table) {
	all := func(test func(rune) bool) func(string) bool {
		return func(s string) bool { return s != "" && every(s, test) }
	}
	only := func(test func(rune) bool) func(string) bool {
		return func(s string) bool {
			return strings.ContainsFunc(s, test) && every(s, func(r rune) bool { return test(r) || !isCased(r) })
		}
	}
	for name, test := range map[string]func(string) bool{
		"isalpha": all(unicode.IsLetter), "isdecimal": all(unicode.IsDigit), "isnumeric": all(unicode.IsNumber),
		"isspace": all(isSpace), "islower": only(unicode.IsLower), "isupper": only(unicode.IsUpper), "isascii": isASCII,
		"isdigit": all(func(r rune) bool {
			return unicode.IsDigit(r) || strings.ContainsRune("⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", r)
		}),
		"isalnum":     all(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }),
		"isprintable": func(s string) bool { return every(s, unicode.IsPrint) },
		"isidentifier": func(s string) bool {
			start, _ := utf8.DecodeRuneInString(s)
			return (start == '_' || unicode.IsLetter(start)) &&
				every(s, func(r rune) bool { return unicode.In(r, unicode.L, unicode.Nd, unicode.Mn, unicode.Mc, unicode.Pc) })
		},
		"istitle": func(s string) bool {
			words := strings.FieldsFunc(s, func(r rune) bool { return !isCased(r) })
			return len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool {
				start, size := utf8.DecodeRuneInString(word)
				return unicode.IsLower(start) || !every(word[size:], unicode.IsLower)
			})
		},
	} {
		t.text(name+"(self)", func(_ *Thread, s string, _ []Value) Value { return Bool(test(s)) })
	}
}

func textPadding(t table) {
	for name, before := range map[string]func(spare, width int) int{
		"ljust":  func(int, int) int { return 0 },
		"rjust":  func(spare, _ int) int { return spare },
		"center": func(spare, width int) int { return spare/2 + spare&width&1 },
	} {
		t.text(name+"(self, width, fillchar?)", func(th *Thread, s string, a []Value) Value {
			width, fill := max(th.GoInt(a[0]), 0), textOr(th, a[1], " ")
			if utf8.RuneCountInString(fill) != 1 {
				th.Raise(interp.TypeError, "the fill must be one character")
			}
			spare := max(width-utf8.RuneCountInString(s), 0)
			return Str(th.RepeatText(fill, before(spare, width)) + s + th.RepeatText(fill, spare-before(spare, width)))
		})
	}
	t.text("zfill(self, width)", func(th *Thread, s string, a []Value) Value {
		zeros := th.RepeatText("0", th.GoInt(a[0])-utf8.RuneCountInString(s))
		if strings.IndexAny(s, "+-") == 0 {
			return Str(s[:1] + zeros + s[1:])
		}
		return Str(zeros + s)
	})
	t.text("expandtabs(self, tabsize?)", func(th *Thread, s string, a []Value) Value {
		w, size, column := writer{th: th}, intOr(th, a[0], 8), 0
		for _, r := range s {
			if r != '\t' {
				w.write(string(r))
			} else if size > 0 {
				w.write(th.RepeatText(" ", size-column%size))
			}
			if column++; r == '\t' || r == '\n' || r == '\r' {
				column = 0
			}
		}
		return Str(w.String())
	})
}

func bytesMembers(t table) {
	t.constructor(interp.BytesType, func(th *Thread, args Args) Value {
		a := th.Unpack(args, "source?", "encoding?", "errors?")
		switch {
		case len(args) == 0:
			return interp.Bytes("")
		case a[1] != nil:
			return encode(th, th.Text(a[0]), a[1])
		case interp.Is[interp.Bytes](a[0]):
			return a[0]
		}
		return th.NewUnknown("tlayout makes bytes only from strings")
	})
	t.lacks("hex fromhex __bytes__")
	text := table{}
	strMembers(text)
	for name := range text {
		if _, defined := t[name]; !defined && !ops.HasWord("casefold encode format format_map isdecimal isidentifier isnumeric isprintable", name) {
			t.lacks(name)
		}
	}
	t.pure("decode(self, encoding?, errors?)", decode)
	t.pure("__len__(self)", func(th *Thread, a []Value) Value { return th.Len(th.Base(a[0])) })
}

// sameInUTF8 returns an Unknown unless text has the same bytes in an encoding as in UTF-8, which strings are kept in.
func sameInUTF8(th *Thread, text string, encoding, result Value) Value {
	th.SpendOnText(len(text))
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(textOr(th, encoding, "utf8"))) {
	case "utf8":
		if utf8.ValidString(text) {
			return result
		}
	case "ascii", "latin1":
		if isASCII(text) {
			return result
		}
	}
	return th.NewUnknown("tlayout converts only valid UTF-8 between strings and bytes")
}

func encode(th *Thread, s string, encoding Value) Value {
	return sameInUTF8(th, s, encoding, interp.Bytes(s))
}

func decode(th *Thread, a []Value) Value {
	data := as[interp.Bytes](th, a[0])
	return sameInUTF8(th, string(data), a[1], Str(data))
}
