package ops

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Repr writes a value as Python's repr does. Dtypes and the like are written as a chain spells them.
func Repr(v Value) string {
	switch v := v.(type) {
	case nil:
		return "None"
	case bool:
		if v {
			return "True"
		}
		return "False"
	case float64:
		return floatRepr(v)
	case string:
		return stringRepr(v)
	case Tuple:
		if len(v) == 1 {
			return "(" + Repr(v[0]) + ",)"
		}
		return "(" + joinRepr(v) + ")"
	case List:
		return "[" + joinRepr(v) + "]"
	case Slice:
		return v.String()
	case Ellipsis:
		return "..."
	case *Tensor:
		return fmt.Sprintf("<%s tensor of shape %s>", v.DType, Shape(v.Shape()))
	case *Module:
		return "<module>"
	}
	return fmt.Sprint(v)
}

func joinRepr(items []Value) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = Repr(item)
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
