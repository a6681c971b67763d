package lib

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// window returns s[start:end] and the position where it starts, or -1 if start lies beyond the end.
func window(th *Thread, s string, start, end Value) (string, int) {
	if start == nil && end == nil {
		return s, 0
	}
	letters := []rune(s)
	from, to := intOr(th, start, 0), clamp(intOr(th, end, len(letters)), len(letters))
	if from < 0 {
		from = clamp(from, len(letters))
	}
	if from > to {
		return "", -1
	}
	return string(letters[from:to]), from
}

func textSearches(t table) {
	for prefix, search := range map[string]func(s, part string) int{"": strings.Index, "r": strings.LastIndex} {
		find := func(th *Thread, s string, a []Value) int {
			s, start := window(th, s, a[1], a[2])
			at := search(s, th.Text(a[0]))
			if start < 0 || at < 0 {
				return -1
			}
			return start + utf8.RuneCountInString(s[:at])
		}
		t.text(prefix+"find(self, sub, start?, end?)", func(th *Thread, s string, a []Value) Value { return interp.IntOf(find(th, s, a)) })
		t.text(prefix+"index(self, sub, start?, end?)", func(th *Thread, s string, a []Value) Value {
			at := find(th, s, a)
			if at < 0 {
				th.Raise(interp.ValueError, "%s is not in the string", th.Quote(a[0]))
			}
			return interp.IntOf(at)
		})
		t.text(prefix+"partition(self, sep)", func(th *Thread, s string, a []Value) Value {
			sep := separator(th, a[0])
			if at := search(s, sep); at >= 0 {
				return Tuple{Str(s[:at]), Str(sep), Str(s[at+len(sep):])}
			}
			if prefix == "r" {
				return Tuple{Str(""), Str(""), Str(s)}
			}
			return Tuple{Str(s), Str(""), Str("")}
		})
	}
	t.text("count(self, sub, start?, end?)", func(th *Thread, s string, a []Value) Value {
		s, start := window(th, s, a[1], a[2])
		if start < 0 {
			return interp.IntOf(0)
		}
		return interp.IntOf(strings.Count(s, th.Text(a[0])))
	})
	for name, has := range map[string]func(s, part string) bool{"startswith": strings.HasPrefix, "endswith": strings.HasSuffix} {
		t.text(name+"(self, affix, start?, end?)", func(th *Thread, s string, a []Value) Value {
			s, start := window(th, s, a[1], a[2])
			affixes, several := th.Base(a[0]).(Tuple)
			if !several {
				affixes = a[:1]
			}
			return Bool(slices.ContainsFunc(affixes, func(affix Value) bool {
				th.SpendOnText(len(th.Text(affix)))
				return start >= 0 && has(s, th.Text(affix))
			}))
		})
	}
}

func separator(th *Thread, v Value) string {
	sep := th.Text(v)
	if sep == "" {
		th.Raise(interp.ValueError, "the separator is empty")
	}
	return sep
}

func textList(th *Thread, texts []string) Value {
	return th.NewList(each.Map(texts, func(s string) Value { return Str(s) }))
}

func backwards(s string) string {
	letters := []rune(s)
	slices.Reverse(letters)
	return string(letters)
}

// split cuts at a separator, or at runs of spaces if that is nil.
func split(th *Thread, s string, sep, most Value) (parts []string) {
	cuts := intOr(th, most, -1)
	if cuts < 0 || cuts > len(s) {
		cuts = len(s)
	}
	if sep != nil {
		return strings.SplitN(s, separator(th, sep), cuts+1)
	}
	for s = strings.TrimLeftFunc(s, isSpace); s != ""; s = strings.TrimLeftFunc(s, isSpace) {
		end := strings.IndexFunc(s, isSpace)
		if end < 0 || len(parts) == cuts {
			end = len(s)
		}
		parts, s = append(parts, s[:end]), s[end:]
	}
	return parts
}

func textSplits(t table) {
	t.text("split(self, sep?, maxsplit?)", func(th *Thread, s string, a []Value) Value { return textList(th, split(th, s, a[0], a[1])) })
	t.text("rsplit(self, sep?, maxsplit?)", func(th *Thread, s string, a []Value) Value {
		if a[0] != nil {
			a[0] = Str(backwards(th.Text(a[0])))
		}
		parts := each.Map(split(th, backwards(s), a[0], a[1]), backwards)
		slices.Reverse(parts)
		return textList(th, parts)
	})
	t.text("splitlines(self, keepends?)", func(th *Thread, s string, a []Value) Value {
		var lines []string
		for keep := th.Truth(a[0]); s != ""; {
			end := strings.IndexAny(s, "\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029")
			if end < 0 {
				end = len(s)
			}
			_, size := utf8.DecodeRuneInString(s[end:])
			if strings.HasPrefix(s[end:], "\r\n") {
				size++
			}
			if keep {
				end, size = end+size, 0
			}
			lines, s = append(lines, s[:end]), s[end+size:]
		}
		return textList(th, lines)
	})
}

func textEdits(t table) {
	for name, trim := range map[string]func(string, func(rune) bool) string{
		"strip": strings.TrimFunc, "lstrip": strings.TrimLeftFunc, "rstrip": strings.TrimRightFunc,
	} {
		t.text(name+"(self, chars?)", func(th *Thread, s string, a []Value) Value {
			if a[0] == nil {
				return Str(trim(s, isSpace))
			}
			letters := Value(Str(th.Text(a[0])))
			return Str(trim(s, func(r rune) bool { return contains(th, letters, Str(r)) }))
		})
	}
	for name, trim := range map[string]func(s, affix string) string{"removeprefix": strings.TrimPrefix, "removesuffix": strings.TrimSuffix} {
		t.text(name+"(self, affix)", func(th *Thread, s string, a []Value) Value { return Str(trim(s, th.Text(a[0]))) })
	}
	t.text("replace(self, old, new, count?)", func(th *Thread, s string, a []Value) Value {
		old, replacement := th.Text(a[0]), th.Text(a[1])
		count := strings.Count(s, old)
		if most := intOr(th, a[2], -1); most >= 0 {
			count = min(count, most)
		}
		th.SpendOnText(len(s) + count*(len(replacement)-len(old)))
		return Str(strings.Replace(s, old, replacement, count))
	})
	t.text("translate(self, table)", func(th *Thread, s string, a []Value) Value {
		w := writer{th: th}
		for _, r := range s {
			to := Value(Str(r))
			th.Catch(interp.LookupError, func() { to = th.Index(a[0], interp.IntOf(int(r))) })
			if isInteger(to) {
				to = Str(character(th, to, interp.ValueError))
			}
			w.write(textOr(th, to, ""))
		}
		return Str(w.String())
	})
	t.pure("maketrans(x, y?, z?)", translationTable)
}

func translationTable(th *Thread, a []Value) Value {
	mapping := th.NewDict()
	if a[1] == nil {
		th.EachPair(a[0], func(key, to Value) {
			if !isInteger(key) {
				key = codeOf(th, key)
			}
			mapping.Set(th, key, to)
		})
		return mapping
	}
	pairs := zip(th, a[:2], true)
	for pair, more := pairs(); more; pair, more = pairs() {
		mapping.Set(th, codeOf(th, pair.(Tuple)[0]), codeOf(th, pair.(Tuple)[1]))
	}
	for _, r := range textOr(th, a[2], "") {
		mapping.Set(th, interp.IntOf(int(r)), nil)
	}
	return mapping
}
