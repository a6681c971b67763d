package interp

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/ops"
)

// Text returns a value that must be a string.
func (th *Thread) Text(v Value) string {
	text, ok := th.Base(v).(Str)
	if !ok {
		th.Mismatch("this needs a string, not a %s", v)
	}
	return string(text)
}

// Worded returns text that is made with Str, Repr or Format as a Python string. If some part of it is not known, the
// string is an Unknown that prints as the text.
func (th *Thread) Worded(write func() string) Value {
	outer := th.shownUnknown
	th.shownUnknown = nil
	defer func() { th.shownUnknown = outer }()
	text := write()
	if th.SpendOnText(len(text)); th.shownUnknown == nil {
		return Str(text)
	}
	return &Unknown{Err: th.shownUnknown.Err, Place: th.shownUnknown.Place, Data: th.shownUnknown.Data, Text: text}
}

// Placeholder returns text that stands for something unknown, and notes that for Worded.
func (th *Thread) Placeholder(text string, u *Unknown) string {
	th.shownUnknown = u
	return text
}

// Format is format(v, spec).
func (th *Thread) Format(v Value, spec string) string {
	if text, found := th.Convert(v, "__format__", StrType, Str(spec)); found {
		return th.Str(text)
	}
	if spec == "" && !Is[Numeric](v) || Is[*Unknown](v) {
		return th.Str(v)
	}
	return th.Library.Format(th, v, spec)
}

// Str is str(v), with placeholders for what is not known.
func (th *Thread) Str(v Value) string {
	if text, found := th.Convert(v, "__str__", StrType); found {
		v = text
	}
	return th.PlainStr(v)
}

// PlainStr is Str without a subclass's __str__.
func (th *Thread) PlainStr(v Value) string {
	switch v := v.(type) {
	case Str:
		return string(v)
	case Shown:
		return v.Show(th, false)
	case *Object:
		if text, ok := v.Base.(Str); ok {
			return string(text)
		}
		if args, ok := argsOf(v); ok {
			return th.exceptionText(v, args)
		}
	}
	return th.Repr(v)
}

func argsOf(o *Object) (Tuple, bool) {
	args, _ := o.Attrs.Named("args")
	tuple, _ := args.(Tuple)
	return tuple, o.class.Derives(BaseException)
}

func (th *Thread) exceptionText(o *Object, args Tuple) (text string) {
	th.Nested(func() {
		switch {
		case len(args) > 1 && derives(o.class, "OSError", "SyntaxError", "UnicodeError"): // each arranges them in its own way
			text = th.Placeholder("<unknown>", th.NewData("the wording of an exception's message"))
		case len(args) > 1:
			text = th.Repr(args)
		case len(args) == 1 && o.class.Derives(KeyError):
			text = th.Repr(args[0])
		case len(args) == 1:
			text = th.Str(args[0])
		}
	})
	return text
}

// Repr is repr(v), with placeholders for what is not known.
func (th *Thread) Repr(v Value) string {
	if text, found := th.Convert(v, "__repr__", StrType); found {
		return th.Str(text)
	}
	return th.PlainRepr(v)
}

// Show is Str, Repr or ascii(v), by the letter that a format has for it.
func (th *Thread) Show(v Value, conversion byte) string {
	switch conversion {
	case 's':
		return th.Str(v)
	case 'r':
		return th.Repr(v)
	}
	var text []byte
	for _, r := range th.Repr(v) {
		if r > unicode.MaxASCII {
			text = appendEscape(text, r)
		} else {
			text = append(text, byte(r))
		}
	}
	return string(text)
}

func appendEscape(text []byte, r rune) []byte {
	switch {
	case r < 1<<8:
		return fmt.Appendf(text, `\x%02x`, r)
	case r < 1<<16:
		return fmt.Appendf(text, `\u%04x`, r)
	}
	return fmt.Appendf(text, `\U%08x`, r)
}

// quoted writes a string's literal. It has single quotes, unless double ones save an escape.
func quoted(letters []rune, printable func(rune) bool) string {
	quote := '\''
	if slices.Contains(letters, quote) && !slices.Contains(letters, '"') {
		quote = '"'
	}
	text := []byte{byte(quote)}
	for _, r := range letters {
		switch control := strings.IndexRune("\t\n\r", r); {
		case r == quote || r == '\\':
			text = append(text, '\\', byte(r))
		case control >= 0:
			text = append(text, '\\', "tnr"[control])
		case printable(r):
			text = utf8.AppendRune(text, r)
		default:
			text = appendEscape(text, r)
		}
	}
	return string(append(text, byte(quote)))
}

// PlainRepr is Repr without a subclass's __repr__.
func (th *Thread) PlainRepr(v Value) string {
	switch v := v.(type) {
	case Shown:
		return v.Show(th, true)
	case *Unknown:
		return th.Placeholder(v.String(), v)
	case Float, Ratio:
		if _, known := ops.AsFloat(v); !known {
			return th.Placeholder(v.String(), th.unknownFloat())
		}
	case Int:
		if !ops.IsConstantInt(v) {
			return th.Placeholder(th.Env.Simplify(v).String(), th.NewData("the value of a named size"))
		}
	case Str:
		th.Spend(len(v) / 4)
		return quoted([]rune(v), unicode.IsPrint)
	case Bytes:
		th.Spend(len(v) / 4)
		return "b" + quoted(each.Map([]byte(v), func(b byte) rune { return rune(b) }), func(r rune) bool { return ' ' <= r && r <= '~' })
	case ops.Ellipsis:
		return "Ellipsis"
	case Slice:
		return "slice" + th.Repr(Tuple{v.Start, v.Stop, v.Step})
	case Tuple:
		if len(v) == 1 {
			return th.joined(nil, "(", v, th.Repr, ",)")
		}
		return th.joined(nil, "(", v, th.Repr, ")")
	case *List:
		return th.joined(v, "[", v.Items, th.Repr, "]")
	case *Dict:
		return th.joined(v, "{", v.Keys(th), func(key Value) string { return th.Repr(key) + ": " + th.Repr(th.PlainIndex(v, key)) }, "}")
	case *Set:
		return th.setText(v, ClassOf(v))
	case *Object:
		if args, ok := argsOf(v); ok {
			return th.joined(v, v.class.Name+"(", args, th.Repr, ")")
		} else if set, ok := v.Base.(*Set); ok {
			return th.setText(set, v.class)
		} else if v.Base != nil {
			return th.PlainRepr(v.Base)
		}
		return th.Placeholder(v.String(), th.NewData("an object's address"))
	}
	return ops.Repr(v)
}

func (th *Thread) setText(set *Set, class *Class) string {
	switch text := th.joined(set, "{", th.setOrder(set), th.Repr, "}"); {
	case set.Count() == 0:
		return class.Name + "()"
	case class != SetType:
		return class.Name + "(" + text + ")"
	default:
		return text
	}
}

// joined shows a container's items. One that holds itself shows as "...".
func (th *Thread) joined(container Value, open string, items []Value, show func(Value) string, end string) string {
	if th.Spend(len(th.showing) / 8); container != nil && slices.Contains(th.showing, container) {
		return open + "..." + end
	}
	th.showing = append(th.showing, container)
	var text strings.Builder
	for i, item := range items {
		if i > 0 {
			text.WriteString(", ")
		}
		th.Nested(func() { text.WriteString(show(item)) })
		if text.Len() > 1<<20 {
			break
		}
	}
	th.SpendOnText(text.Len())
	th.showing = th.showing[:len(th.showing)-1]
	return open + text.String() + end
}

// Quote shows a value in a message, without running any of the program.
func (th *Thread) Quote(v Value) string {
	if tuple, ok := v.(Tuple); ok && !ops.Every(tuple, IsNumber) || Is[*List](v) || Is[*Dict](v) || Is[*Set](v) || Is[Slice](v) {
		return "a " + v.TypeName()
	}
	return diag.Clip(ops.Repr(v))
}
