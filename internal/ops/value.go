package ops

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// Framework is whose rules a tensor follows.
type Framework string

const (
	Torch Framework = "torch"
	NumPy Framework = "numpy"
)

// Title returns the framework's name as prose spells it.
func (f Framework) Title() string {
	if f == NumPy {
		return "NumPy"
	}
	return "PyTorch"
}

// Other returns the framework that f is not.
func (f Framework) Other() Framework {
	if f == NumPy {
		return Torch
	}
	return NumPy
}

// Value is what an argument or a variable holds: a dim.Dim (an integer), float64, bool, string, nil (None),
// layout.DType, MemoryFormat, Tuple, List, Slice, Ellipsis, Flags, *Tensor or *Module.
// A float computed from a named size is NaN, which stands for unknown.
type Value any

type (
	// Tuple is Python's tuple.
	Tuple []Value
	// List is Python's list. It differs from a Tuple as an index.
	List []Value
	// Slice is start:stop:step, each a dim.Dim or nil.
	Slice struct{ Start, Stop, Step Value }
	// Ellipsis is "...".
	Ellipsis struct{}
)

// Module is a callable such as nn.Linear(4, 8): an op with every argument but its input.
type Module struct {
	Op   *Op
	Args []Arg
}

// Storage is one allocation.
type Storage struct {
	ID    int // from 0, in the order of allocation; Unnumbered until a step holds it
	Bytes dim.Dim
}

// Unnumbered marks a storage or a tensor that belongs to no step, such as a module's weight.
const Unnumbered = -1

// Tensor is a layout in a storage. It is immutable once a step holds it.
type Tensor struct {
	layout.Layout
	Framework Framework
	Storage   *Storage
	// Borrowed is set after from_numpy, where PyTorch's storage is only a part of the allocation.
	Borrowed *Window
	Step     int    // the step that holds it, or Unnumbered
	Device   string // empty for the CPU
	Grad     Grad
	ReadOnly bool
	Scalar   bool  // a NumPy scalar, which is 0-d and shares memory with nothing
	Literal  Value // the nested list that it was written as, if it was
}

// Grad is how autograd, taken to be on, sees a tensor.
type Grad uint8

const (
	Untracked Grad = iota
	Leaf           // made with requires_grad=True, or a view of such a tensor
	Derived        // computed from one that requires grad
)

// RequiresGrad is PyTorch's flag. A view as an integer dtype loses it.
func (t *Tensor) RequiresGrad() bool { return t.Grad != Untracked && t.DType.Inexact() }

// Window is a range of a storage's bytes.
type Window struct{ Start, Bytes dim.Dim }

// Placed returns the tensor's layout with the offset counted from the start of the allocation.
func (t *Tensor) Placed() layout.Layout {
	placed := t.Layout
	if t.Borrowed != nil {
		placed.Offset = placed.Offset.Add(t.Borrowed.Start)
	}
	return placed
}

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

// TupleOf returns sizes as a Python tuple.
func TupleOf(sizes []dim.Dim) Tuple {
	tuple := make(Tuple, len(sizes))
	for i, size := range sizes {
		tuple[i] = size
	}
	return tuple
}

// Sizes returns the integers of a tuple or a list, or one integer alone.
func Sizes(v Value) ([]dim.Dim, bool) {
	items, ok := Items(v)
	if !ok {
		size, ok := v.(dim.Dim)
		return []dim.Dim{size}, ok
	}
	sizes := make([]dim.Dim, len(items))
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
	case float64:
		return v, !math.IsNaN(v)
	case dim.Dim:
		n, known := v.Int()
		return float64(n), known
	case bool:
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

// Repr writes a value much as Python would.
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
		text := strconv.FormatFloat(v, 'g', -1, 64)
		if strings.Trim(text, "-0123456789") == "" {
			text += ".0"
		}
		return text
	case string:
		return strconv.Quote(v)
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

func (s Slice) String() string {
	part := func(v Value) string {
		if v == nil {
			return ""
		}
		return Repr(v)
	}
	return strings.TrimSuffix(part(s.Start)+":"+part(s.Stop)+":"+part(s.Step), ":")
}
