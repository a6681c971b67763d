package eval

import (
	"math"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// print is Python's print.
func (m *machine) print(args []ops.Arg, span diag.Span) error {
	separator, end := " ", "\n"
	var values []ops.Value
	for _, arg := range args {
		switch text, isText := arg.Value.(string); {
		case arg.Keyword == "":
			values = append(values, arg.Value)
		case arg.Keyword == "sep" && isText:
			separator = text
		case arg.Keyword == "end" && isText:
			end = text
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
		return diag.Errorf(diag.Limit, "the program prints more than 1 MiB").At(span)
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
			show = repr
		}
		text.WriteString(field.Before + show(value))
		if text.Len() > syntax.MaxText {
			return nil, tooMuchText(e.Span)
		}
	}
	return text.String() + e.Tail, nil
}

// quote shows a value in a message.
func quote(v ops.Value) string { return diag.Clip(repr(v)) }

// str is Python's str.
func str(v ops.Value) string {
	if text, ok := v.(string); ok {
		return text
	}
	return repr(v)
}

// repr is Python's repr for its own types and torch.Size. The rest are written as a chain spells them.
func repr(v ops.Value) string {
	switch v := plain(v).(type) {
	case float64:
		return floatRepr(v)
	case string:
		return stringRepr(v)
	case torchSize:
		return "torch.Size([" + joinRepr(v) + "])"
	case ops.List:
		return "[" + joinRepr(v) + "]"
	case ops.Tuple:
		if len(v) == 1 {
			return "(" + repr(v[0]) + ",)"
		}
		return "(" + joinRepr(v) + ")"
	default:
		return ops.Repr(v)
	}
}

func joinRepr(items []ops.Value) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = repr(item)
	}
	return strings.Join(texts, ", ")
}

func floatRepr(f float64) string {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return "<float>"
	case math.IsInf(f, 1):
		return "inf"
	case math.IsInf(f, -1):
		return "-inf"
	case size >= 1e16 || size < 1e-4 && f != 0:
		return strconv.FormatFloat(f, 'e', -1, 64)
	case f == math.Trunc(f):
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

// stringRepr uses single quotes, unless double ones save an escape.
func stringRepr(text string) string {
	quoted := strconv.Quote(text)
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		return quoted
	}
	return "'" + strings.NewReplacer(`\"`, `"`, "'", `\'`).Replace(quoted[1:len(quoted)-1]) + "'"
}
