package lib

import (
	"strings"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/python/interp"
)

// template fills the fields of str.format.
type template struct {
	*Thread
	positional []Value
	named      Value
	next       int  // the position that {} stands for
	numbered   bool // some field gave its position
}

func fillTemplate(th *Thread, text string, positional []Value, named Value) Value {
	const depth = 2 // a field's format may have fields, but theirs may not
	t := template{Thread: th, positional: positional, named: named}
	return th.Worded(func() string { return t.fill(text, depth) })
}

func (t *template) require(holds bool) {
	if !holds {
		t.Raise(interp.ValueError, "the format string is malformed")
	}
}

func (t *template) fill(text string, depth int) string {
	w, in := writer{th: t.Thread}, scanner(text)
	for w.write(in.until("{}")); in != ""; w.write(in.until("{}")) {
		brace := string(in.take("{}"))
		if in.take(brace) != 0 {
			w.write(brace)
			continue
		}
		t.require(brace == "{" && depth > 0 && strings.Contains(string(in), "}"))
		v := t.value(&in)
		if in.take("!") != 0 {
			conversion := in.take("rsa")
			t.require(conversion != 0)
			v = Str(t.Show(v, conversion))
		}
		spec := ""
		if in.take(":") != 0 {
			spec = t.fill(in.balanced('{', '}'), depth-1)
		}
		t.require(in.take("}") != 0)
		w.write(t.Format(v, spec))
	}
	return w.String()
}

// balanced reads up to the bracket that closes one which is open.
func (s *scanner) balanced(opening, closing byte) (text string) {
	end := 0
	for open := 1; end < len(*s); end++ {
		if c := (*s)[end]; c == opening {
			open++
		} else if c == closing {
			if open--; open == 0 {
				break
			}
		}
	}
	text, *s = string((*s)[:end]), (*s)[end:]
	return text
}

// value reads a field's name, such as 0.shape[1].
func (t *template) value(in *scanner) (v Value) {
	const ends = ".[!:}"
	if key := fieldKey(in.until(ends)); interp.Is[Str](key) && key != Str("") {
		v = t.Index(t.named, key)
	} else {
		if key == Str("") {
			key, t.next = interp.IntOf(t.next), t.next+1
		} else {
			t.numbered = true
		}
		t.require(!t.numbered || t.next == 0)
		v = t.positional[t.Position(key, len(t.positional))]
	}
	for c := in.take(".["); c != 0; c = in.take(".[") {
		if t.Spend(1); c == '.' {
			v = t.Attr(v, in.until(ends))
		} else {
			key := in.until("]")
			t.require(key != "" && in.take("]") != 0)
			v = t.Index(v, fieldKey(key))
		}
	}
	return v
}

func fieldKey(text string) Value {
	digits := scanner(text)
	if n := digits.count(); n >= 0 && digits == "" {
		return interp.IntOf(n)
	}
	return Str(text)
}

// interpolate is text % values.
func interpolate(th *Thread, text string, values Value) string {
	items, isTuple := th.Base(values).(Tuple)
	if !isTuple {
		items = Tuple{values}
	}
	next := func() (item Value) {
		switch {
		case len(items) > 0:
			item, items = items[0], items[1:]
		case interp.Is[*interp.Unknown](values): // it may be a tuple
			item = values
		default:
			th.Raise(interp.TypeError, "the format has more fields than values")
		}
		return item
	}
	w, in := writer{th: th}, scanner(text)
	for w.write(in.until("%")); in.take("%") != 0; w.write(in.until("%")) {
		if in.take("%") != 0 {
			w.write("%")
			continue
		}
		if in.take("(") != 0 {
			items = Tuple{th.Index(values, Str(in.balanced('(', ')')))}
			in.take(")")
		}
		s := percentStyle(th, &in, next)
		w.write(s.percent(th, next()))
	}
	if len(items) > 0 && (isTuple || interp.Is[Str](values) || !hasItems(th, values)) {
		th.Raise(interp.TypeError, "the format has fewer fields than values")
	}
	return w.String()
}

// hasItems reports whether a value may be a mapping, of which a format need not use anything.
func hasItems(th *Thread, v Value) bool {
	_, found := th.TryAttr(v, "__getitem__")
	return found || interp.Is[interp.Indexable](v)
}

func percentStyle(th *Thread, in *scanner, next func() Value) style {
	const flagNames = "-+ #0"
	var flags [128]bool
	for c := in.take(flagNames); c != 0; c = in.take(flagNames) {
		flags[c] = true
	}
	count := func() int {
		if in.take("*") != 0 {
			return th.GoInt(next())
		}
		return max(in.count(), 0)
	}
	s := style{width: count(), precision: -1, align: '>', alternate: flags['#']}
	if in.take(".") != 0 {
		s.precision = max(count(), 0)
	}
	in.take("hlL")
	if s.kind = in.take("diuoxXeEfFgGcrsa"); s.kind == 0 {
		th.Raise(interp.ValueError, "a field of the format has no valid type")
	}
	if flags['-'] || s.width < 0 {
		s.align, s.width = '<', max(s.width, -s.width)
	} else if flags['0'] && !s.is("crsa") {
		s.align, s.fill = '=', "0"
	}
	if flags['+'] {
		s.sign = '+'
	} else if flags[' '] {
		s.sign = ' '
	}
	return s
}

func (s style) percent(th *Thread, v Value) string {
	if s.is("rsa") {
		return s.text(th, th.Show(v, s.kind))
	}
	if text, ok := th.Base(v).(Str); ok && s.kind == 'c' && utf8.RuneCountInString(string(text)) == 1 {
		return s.pad(th, "", string(text))
	}
	v = th.OrUnknown(func() Value {
		switch {
		case s.is("diu") && interp.Is[*interp.Object](th.Base(v)):
			return newInt(th, interp.Positional(v))
		case s.is("diu"):
			return towardsZero.of(th, th.Number(v))
		case s.is("coxX"):
			return th.Int(v)
		}
		return Float(toFloat(th, v))
	})
	if s.kind == 'c' {
		s.sign = 0
	}
	s.leastDigits = s.precision
	return s.number(th, v)
}
