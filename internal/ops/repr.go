package ops

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Repr is v.String() for a value that may be None.
func Repr(v Value) string {
	if v == nil {
		return "None"
	}
	return v.String()
}

func (Float) TypeName() string        { return "float" }
func (Bool) TypeName() string         { return "bool" }
func (Str) TypeName() string          { return "str" }
func (Tuple) TypeName() string        { return "tuple" }
func (List) TypeName() string         { return "list" }
func (Slice) TypeName() string        { return "slice" }
func (Ellipsis) TypeName() string     { return "ellipsis" }
func (MemoryFormat) TypeName() string { return "memory_format" }
func (Strided) TypeName() string      { return "layout" }
func (Flags) TypeName() string        { return "flagsobj" }
func (*Module) TypeName() string      { return "Module" }

func (t *Tensor) TypeName() string {
	switch {
	case t.Scalar:
		return t.DType.String()
	case t.Framework == NumPy:
		return "ndarray"
	}
	return "Tensor"
}

func (l List) String() string         { return "[" + joinRepr(l) + "]" }
func (Ellipsis) String() string       { return "..." }
func (f MemoryFormat) String() string { return string(f) }
func (Strided) String() string        { return "torch.strided" }
func (Flags) String() string          { return "<flags>" }
func (*Module) String() string        { return "<module>" }

func (t *Tensor) String() string {
	return fmt.Sprintf("<%s tensor of shape %s>", t.DType, Shape(t.Shape()))
}

func (b Bool) String() string {
	if b {
		return "True"
	}
	return "False"
}

func (t Tuple) String() string {
	if len(t) == 1 {
		return "(" + Repr(t[0]) + ",)"
	}
	return "(" + joinRepr(t) + ")"
}

func (s Slice) String() string {
	part := func(v Value) string {
		if v == nil {
			return ""
		}
		return v.String()
	}
	return strings.TrimSuffix(part(s.Start)+":"+part(s.Stop)+":"+part(s.Step), ":")
}

func joinRepr(items []Value) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = Repr(item)
	}
	return strings.Join(texts, ", ")
}

func (v Float) String() string {
	f := float64(v)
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

// String uses single quotes, unless double ones save an escape.
func (s Str) String() string {
	text := string(s)
	quoted := strconv.Quote(text)
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		return quoted
	}
	return "'" + strings.NewReplacer(`\"`, `"`, "'", `\'`).Replace(quoted[1:len(quoted)-1]) + "'"
}
