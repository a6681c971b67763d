package ops

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
)

// Value is what an argument or a variable holds. None is nil, an integer is a dim.Dim and a dtype is a layout.DType.
type Value interface {
	// String is Python's repr, except that dtypes and memory formats are written as in a chain.
	String() string
	// TypeName is Python's name for the value's type.
	TypeName() string
}

type (
	// Float is Python's float. One computed from a named size is NaN, which stands for unknown.
	Float float64
	// Bool is Python's bool.
	Bool bool
	// Str is Python's str.
	Str string
	// Tuple is Python's tuple.
	Tuple []Value
	// List is Python's list. It differs from a Tuple as an index.
	List []Value
	// Slice is start:stop:step, each a dim.Dim or nil.
	Slice struct{ Start, Stop, Step Value }
	// Ellipsis is "...".
	Ellipsis struct{}
	// Strided is torch.strided, the layout of a dense tensor.
	Strided struct{}
)

// Items returns the items of a tuple or a list.
func Items(v Value) ([]Value, bool) {
	switch v := v.(type) {
	case Tuple:
		return v, true
	case List:
		return v, true
	}
	return nil, false
}

// Equal reports whether two values have the same type and contents. Unlike Python's ==, it tells 1 from 1.0 and True.
// Tensors and modules are compared by identity, and an unknown float equals nothing.
func Equal(a, b Value) bool {
	switch a := a.(type) {
	case dim.Dim:
		b, ok := b.(dim.Dim)
		return ok && dim.Identical(a, b)
	case Tuple:
		b, ok := b.(Tuple)
		return ok && slices.EqualFunc(a, b, Equal)
	case List:
		b, ok := b.(List)
		return ok && slices.EqualFunc(a, b, Equal)
	case Slice:
		b, ok := b.(Slice)
		return ok && Equal(a.Start, b.Start) && Equal(a.Stop, b.Stop) && Equal(a.Step, b.Step)
	}
	return a == b
}

// Is reports whether a value has the type T.
func Is[T Value](v Value) bool {
	_, ok := v.(T)
	return ok
}

// Every reports whether all items pass a test.
func Every(items []Value, test func(Value) bool) bool {
	return !slices.ContainsFunc(items, func(v Value) bool { return !test(v) })
}

// IsSequence reports whether a value is a tuple or a list.
func IsSequence(v Value) bool { return Is[Tuple](v) || Is[List](v) }

// IsNumber reports whether a value is an integer, a float or a bool.
func IsNumber(v Value) bool { return Is[dim.Dim](v) || Is[Float](v) || Is[Bool](v) }

// IsConstantInt reports whether a value is an integer that does not depend on a named size.
func IsConstantInt(v Value) bool {
	size, ok := v.(dim.Dim)
	_, plain := size.Int()
	return ok && plain
}

// IsBasicIndex reports whether an item of a subscript is an integer, a slice, None or "...".
func IsBasicIndex(v Value) bool { return v == nil || Is[dim.Dim](v) || Is[Slice](v) || Is[Ellipsis](v) }

const leastBoxed, mostBoxed = -8, 64

// smallIntegers are boxed once, as Python's are, because most arguments are among them.
var smallIntegers = func() (boxed [mostBoxed - leastBoxed + 1]Value) {
	for i := range boxed {
		boxed[i] = dim.Of(int64(leastBoxed + i))
	}
	return boxed
}()

// Integer returns a number as a value.
func Integer(n int64) Value {
	if leastBoxed <= n && n <= mostBoxed {
		return smallIntegers[n-leastBoxed]
	}
	return dim.Of(n)
}

// TupleOf returns sizes as a Python tuple.
func TupleOf(sizes []dim.Dim) Tuple {
	return each.Map(sizes, func(size dim.Dim) Value { return size })
}

// Sizes returns the integers of a tuple or a list, or one integer alone.
func Sizes(v Value) ([]dim.Dim, bool) { return heap.sizesOf(v) }

func (a *Arena) sizesOf(v Value) ([]dim.Dim, bool) {
	items, ok := Items(v)
	if !ok {
		items = []Value{v}
	}
	sizes := a.Sizes.Make(len(items))
	for i, item := range items {
		if sizes[i], ok = item.(dim.Dim); !ok {
			return nil, false
		}
	}
	return sizes, true
}

// AsFloat returns a number's value, unless it depends on a named size.
func AsFloat(v Value) (float64, bool) {
	switch v := v.(type) {
	case Float:
		return float64(v), !math.IsNaN(float64(v))
	case dim.Dim:
		n, known := v.Int()
		return float64(n), known
	case Bool:
		if v {
			return 1, true
		}
		return 0, true
	}
	return 0, false
}

// Shape prints sizes as Python prints a tuple: (3, 4), (12,), ().
type Shape []dim.Dim

func (s Shape) String() string { return Repr(TupleOf(s)) }

// Flags stands for a NumPy array's flags attribute.
type Flags struct{ Of *Tensor }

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
	return strings.Join(each.Map(items, Repr), ", ")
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

func (s Str) String() string { return diag.Quote(string(s)) }
