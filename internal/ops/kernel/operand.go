package kernel

import (
	"slices"
	"strconv"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Operand is an argument of an op, or a temporary made from one.
type Operand struct {
	layout.Layout
	Role         string      // what messages call it, such as "the weight"
	Tensor       *ops.Tensor // the argument that it came from, if that is a tensor
	Number       ops.Value   // the argument, if that is a Python number
	RequiresGrad bool        // as a module's parameters do
}

// With returns the operand in another layout.
func (o Operand) With(l layout.Layout) Operand {
	o.Layout = l
	return o
}

// Resized returns the operand with another size in dim d, and the same strides.
func (o Operand) Resized(d int, size dim.Dim) Operand {
	return o.With(o.WithAxis(d, size, o.Axes[d].Stride))
}

// Size returns the size of a dim, which counts from the end if negative.
func (o Operand) Size(d int) dim.Dim { return o.Axes[(d+o.Rank())%o.Rank()].Size }

// Pointwise returns the layout of an elementwise op's result.
type Pointwise func(k *Call, operands ...Operand) (layout.Layout, error)

// Elementwise turns a Pointwise rule into an ops.Rule, which applies it to the call's Operands.
func Elementwise(rule Pointwise) ops.Rule {
	return Compute(func(k *Call) (layout.Layout, error) { return rule(k, k.Operands()...) })
}

// Operand wraps a tensor, or a Python number, which counts as 0-d.
func (k *Call) Operand(v ops.Value, role string) Operand {
	if t, ok := v.(*ops.Tensor); ok {
		return Operand{Layout: t.Layout, Role: role, Tensor: t, RequiresGrad: t.RequiresGrad()}
	}
	return Operand{Layout: layout.Layout{DType: k.DTypeOfNumbers(v)}, Role: role, Number: v}
}

func (k *Call) Number(v ops.Value) Operand { return k.Operand(v, "a number") }

// Input returns the op's first argument, which must be a tensor.
func (k *Call) Input() Operand { return k.Operand(k.X, "the input") }

// Arg returns the named argument, which must be a tensor or a number.
func (k *Call) Arg(name string) Operand { return k.Operand(k.Value(name), "the "+name) }

// OptionalArg returns the named argument, or nil if there is none.
func (k *Call) OptionalArg(name string) *Operand {
	if !k.Has(name) {
		return nil
	}
	return new(k.Arg(name))
}

// Operands returns the tensors and numbers that an elementwise op combines, without options such as alpha.
func (k *Call) Operands() []Operand {
	var operands []Operand
	for i, v := range k.OperandValues() {
		operands = append(operands, k.Operand(v, "the "+Ordinal(i)+" operand"))
	}
	if len(operands) == 1 {
		operands[0].Role = "the input"
	}
	return operands
}

// TensorOperands returns all of the call's tensors, which messages call "the first " + noun and so on.
func (k *Call) TensorOperands(noun string) []Operand {
	var operands []Operand
	for i, t := range k.Tensors() {
		operands = append(operands, k.Operand(t, "the "+Ordinal(i)+" "+noun))
	}
	return operands
}

// Ordinal returns "first" for 0, "second" for 1, and so on.
func Ordinal(i int) string {
	if words := [...]string{"first", "second", "third"}; i < len(words) {
		return words[i]
	}
	return strconv.Itoa(i+1) + "th"
}

// CheckBroadcastsTo checks that an operand broadcasts to a shape without enlarging it.
func (k *Call) CheckBroadcastsTo(o Operand, shape []dim.Dim) error {
	fits := o.Rank() <= len(shape)
	for d := 0; fits && d < o.Rank(); d++ {
		have, want := o.Axes[d].Size, shape[len(shape)-o.Rank()+d]
		fits = dim.Identical(have, want) || k.Env.IsOne(have) || k.Env.NeedEq(have, want)
	}
	if !fits {
		return ops.Reject(ops.ShapeMismatch, "%s has shape %v, which does not broadcast to %v", o.Role, ops.Shape(o.Shape()), ops.Shape(shape))
	}
	return nil
}

// CheckShape checks that an operand has exactly a shape.
func (k *Call) CheckShape(o Operand, shape ...dim.Dim) error {
	if !slices.EqualFunc(o.Shape(), shape, k.Env.NeedEq) {
		return ops.Reject(ops.ShapeMismatch, "%s must have shape %v, not %v", o.Role, ops.Shape(shape), ops.Shape(o.Shape()))
	}
	return nil
}

// CheckRank checks that an operand has from least to most dims.
func CheckRank(o Operand, least, most int) error {
	switch rank := o.Rank(); {
	case least <= rank && rank <= most:
		return nil
	case least == most:
		return ops.Reject(ops.WrongRank, "%s must have %s, and has %d", o.Role, diag.Count(least, "dim"), rank)
	case rank < least:
		return ops.Reject(ops.WrongRank, "%s must have at least %s, and has %d", o.Role, diag.Count(least, "dim"), rank)
	}
	return ops.Reject(ops.WrongRank, "%s may have at most %s, and has %d", o.Role, diag.Count(most, "dim"), o.Rank())
}

func Layouts(operands []Operand) []layout.Layout {
	return each.Map(operands, func(o Operand) layout.Layout { return o.Layout })
}

// WithHistory links a result's dims to those of the first operand of the same rank, so that the cause of a later copy can
// be traced back through this op.
func WithHistory(result layout.Layout, operands []Operand) layout.Layout {
	for _, o := range operands {
		if o.Rank() == result.Rank() {
			return result.WithEdgesOf(o.Layout)
		}
	}
	return result
}

// DTypes is the set of dtype classes that an op is defined on.
type DTypes uint8

const (
	bools     DTypes = 1 << layout.Boolean
	Integers  DTypes = 1<<layout.Unsigned | 1<<layout.Signed
	Floats    DTypes = 1 << layout.Floating
	complexes DTypes = 1 << layout.Complex

	Inexact    = Floats | complexes
	Reals      = Integers | Floats
	Numeric    = Reals | complexes
	NonComplex = bools | Reals
	Bitwise    = bools | Integers
	AnyDType   = bools | Numeric
)

func (d DTypes) has(dtype layout.DType) bool { return d&(1<<dtype.Class()) != 0 }

// CheckDType rejects a dtype that an op is not defined on.
func (k *Call) CheckDType(dtype layout.DType, takes DTypes) error {
	if k.Op.Framework == ops.Torch && HasLimitedSupport(dtype) {
		return ErrLimitedSupport(dtype)
	}
	if !takes.has(dtype) {
		return ops.Raise(ops.ByFramework(k.Op.Framework, ops.NotImplementedError, ops.TypeError), ops.WrongDType,
			"%s does not define this op on %s", k.Op.Framework.Title(), dtype)
	}
	return nil
}

// HasLimitedSupport reports whether PyTorch can store a dtype but implements few ops on it.
func HasLimitedSupport(dtype layout.DType) bool {
	return dtype.Class() == layout.Unsigned && dtype.Size() > 1 || dtype.Class() == layout.Floating && dtype.Size() == 1 || dtype == layout.Complex32
}

// ErrLimitedSupport is the error for computing on such a dtype.
func ErrLimitedSupport(dtype layout.DType) error {
	return diag.Errorf(diag.Unsupported, "PyTorch computes on %s in only some ops, and tlayout does not know which", dtype).
		WithHint("convert it to an ordinary dtype first")
}
