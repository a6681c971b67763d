package eval

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// print is Python's print.
func (m *machine) print(e *syntax.Call) error {
	args, err := m.appendArguments(nil, e.Args, nil)
	if err != nil {
		return err
	}
	separator, end := " ", "\n"
	var values []ops.Value
	for _, arg := range args {
		switch text, isText := arg.Value.(ops.Str); {
		case arg.Keyword == "":
			values = append(values, arg.Value)
		case arg.Keyword == "sep" && isText:
			separator = string(text)
		case arg.Keyword == "end" && isText:
			end = string(text)
		}
	}
	for i := 0; i < len(values) && m.output.Len() <= syntax.MaxText; i++ {
		if i > 0 {
			m.output.WriteString(separator)
		}
		m.output.WriteString(str(values[i]))
	}
	m.output.WriteString(end)
	if m.output.Len() > syntax.MaxText {
		m.output.Reset()
		return diag.Errorf(diag.Limit, "the program prints more than 1 MiB").At(e.Span)
	}
	return nil
}

func (m *machine) format(e *syntax.Format) (ops.Value, error) {
	var text strings.Builder
	for _, field := range e.Fields {
		value, err := m.evaluate(field.Value)
		if err != nil {
			return nil, err
		}
		show := str
		if field.Echoed {
			show = ops.Repr
		}
		text.WriteString(field.Before + show(value))
		if text.Len() > syntax.MaxText {
			return nil, tooMuchText(e.Span)
		}
	}
	return ops.Str(text.String() + e.Tail), nil
}

// quote shows a value in a message.
func quote(v ops.Value) string { return diag.Clip(ops.Repr(v)) }

// str is Python's str.
func str(v ops.Value) string {
	if text, ok := v.(ops.Str); ok {
		return string(text)
	}
	return ops.Repr(v)
}
