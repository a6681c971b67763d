package eval

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

func printValues(m *machine, args []ops.Value, span diag.Span) (ops.Value, error) {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = m.show(arg)
		if m.printedBytes += len(words[i]) + 1; m.printedBytes > syntax.MaxText {
			return nil, diag.Errorf(diag.Limit, "the program prints more than 1 MiB").At(span)
		}
	}
	m.Printed = append(m.Printed, strings.Join(words, " "))
	return nil, nil
}

func (m *machine) format(e *syntax.Format) (ops.Value, error) {
	var text strings.Builder
	for _, part := range e.Parts {
		value, err := m.evaluate(part)
		if err != nil {
			return nil, err
		}
		if text.WriteString(m.show(value)); text.Len() > syntax.MaxText {
			return nil, diag.Errorf(diag.Limit, "this string is longer than 1 MiB").At(e.Span)
		}
	}
	return text.String(), nil
}

// show is Python's str.
func (m *machine) show(value ops.Value) string {
	if text, ok := value.(string); ok {
		return text
	}
	return ops.Repr(value)
}
