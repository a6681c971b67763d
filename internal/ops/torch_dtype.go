package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func torchDTypeOps() []Op {
	return []Op{
		{Names: "view_as_real", Signature: "x", Forms: Function, Copies: Never, Run: torchViewAsReal, Counterpart: "view with a real dtype",
			Help: "Read complex numbers as pairs, along a new last dim of size 2."},
		{Names: "view_as_complex", Signature: "x", Forms: Function, Copies: Never, Run: torchViewAsComplex, Counterpart: "view with a complex dtype",
			Help: "Read the pairs in a last dim of size 2 as complex numbers."},
		{Names: "real", Signature: "x", Forms: Attribute | Function, Copies: Never, Run: realPart, Help: "The real parts."},
		{Names: "imag", Signature: "x", Forms: Attribute | Function, Copies: Never, Run: imaginaryPart, Help: "The imaginary parts."},
		{Names: "conj", Signature: "x", Forms: Method | Function, Copies: Never, Run: conjugating((*Call).same),
			Help: "A real tensor is its own conjugate."},
		{Names: "type_as", Signature: "x, other: tensor", Forms: Method, Copies: May, Run: torchTo, Counterpart: "astype",
			StandsFor: func(c *Call) (string, Value) { return "to", c.tensor("other").DType },
			Help:      "Convert to another tensor's dtype."},
		{Names: "type", Signature: "x, dtype: dtype", Forms: Method, Copies: May, Run: torchTo, Counterpart: "astype",
			Help: "Convert to a dtype."},
	}
}

func torchCastOps() []Op {
	names := [...]string{"float", "double", "half", "bfloat16", "long", "int", "short", "char", "byte", "bool", "cfloat", "cdouble"}
	casts := make([]Op, len(names))
	for i, name := range names {
		casts[i] = Op{Names: name, Signature: "x, memory_format: format = None", Forms: Method, Copies: May, Run: torchCast,
			Counterpart: "astype", Help: "Convert to the dtype of this name."}
	}
	return casts
}

func torchCast(c *Call) (Result, error) {
	dtype, _ := ParseDType(Torch, c.Op.Name())
	return c.converted(dtype, c.X.Device)
}

func torchViewDType(c *Call) (Result, error) {
	l, dtype := c.X.Layout, c.dtype(c.X.DType)
	if dtype.Size() == l.DType.Size() {
		l.DType = dtype
		return c.view(l)
	}
	if l.Rank() == 0 {
		return Result{}, errNoDimToResize(l.DType, dtype)
	}
	last := l.Rank() - 1
	if !c.Env.Eq(l.Axes[last].Stride, l.ItemSize()) {
		stride, _ := l.InElements(l.Axes[last].Stride)
		return Result{}, reject(badStrides, "to change the item size, the last dim needs stride 1, and it has %v", stride)
	}
	item := dim.Of(dtype.Size())
	if !c.Env.NeedDivisible(l.Offset, item) {
		return Result{}, reject(badStrides, "the offset, %v bytes, is no whole number of %s elements", l.Offset, dtype)
	}
	for d, a := range l.Axes[:last] {
		if !c.Env.NeedDivisible(a.Stride, item) {
			return Result{}, reject(badStrides, "the stride of dim %d, %v bytes, is no whole number of %s elements", d, a.Stride, dtype)
		}
	}
	return c.resizedItems(dtype)
}

func errNoDimToResize(from, to layout.DType) error {
	return reject(wrongRank, "a 0-d tensor has no dim to take up the change of item size from %s to %s", from, to)
}

// resizedItems reads the last dim's bytes, which are packed, as elements of another size.
func (c *Call) resizedItems(dtype layout.DType) (Result, error) {
	l, last, item := c.X.Layout, c.X.Rank()-1, dim.Of(dtype.Size())
	bytes := l.Axes[last].Size.Mul(l.ItemSize())
	if !c.Env.NeedDivisible(bytes, item) {
		return Result{}, reject(shapeMismatch, "the last dim's %v bytes are no whole number of %s elements", bytes, dtype)
	}
	l.DType = dtype
	return c.view(l.WithAxis(last, bytes.FloorDiv(item), item))
}

// asPairs reads a complex layout as real numbers, with a last dim for the two parts.
func asPairs(l layout.Layout) layout.Layout {
	l.DType = l.DType.RealPart()
	return l.Insert(l.Rank(), dim.Of(2), l.ItemSize())
}

func (c *Call) isComplex() bool { return c.X.DType.Class() == layout.Complex }

func (c *Call) errNotComplex() error {
	return reject(wrongDType, "%s needs a complex tensor, and this one is %s", c.Op.Name(), c.X.DType)
}

// conjugating keeps complex tensors from an op: their conjugate is a view with a flag, which later ops resolve by copying.
func conjugating(run func(*Call) (Result, error)) func(*Call) (Result, error) {
	return func(c *Call) (Result, error) {
		if c.isComplex() {
			return Result{}, unsupportedForm("the conjugate of a complex tensor", "bind the result with --let")
		}
		return run(c)
	}
}

func torchViewAsReal(c *Call) (Result, error) {
	if !c.isComplex() {
		return Result{}, c.errNotComplex()
	}
	return c.view(asPairs(c.X.Layout))
}

func realPart(c *Call) (Result, error) {
	if !c.isComplex() {
		return c.same()
	}
	return c.view(asPairs(c.X.Layout).Select(c.X.Rank(), dim.Of(0)))
}

func imaginaryPart(c *Call) (Result, error) {
	if !c.isComplex() {
		return Result{}, c.errNotComplex()
	}
	return c.view(asPairs(c.X.Layout).Select(c.X.Rank(), dim.Of(1)))
}

func torchViewAsComplex(c *Call) (Result, error) {
	l, last := c.X.Layout, c.X.Rank()-1
	pair := l.ItemSize().Scale(2)
	switch {
	case !slices.Contains([]layout.DType{layout.Float16, layout.Float32, layout.Float64}, l.DType):
		return Result{}, reject(wrongDType, "complex numbers are pairs of float16, float32 or float64, not of %s", l.DType)
	case last < 0 || !c.Env.NeedEq(l.Axes[last].Size, dim.Of(2)):
		return Result{}, reject(shapeMismatch, "the last dim must have size 2, for the two parts, and the shape is %v", Shape(l.Shape()))
	case !c.Env.Eq(l.Axes[last].Stride, l.ItemSize()):
		return Result{}, reject(badStrides, "the two parts must be neighbours in memory, so the last dim needs stride 1")
	case !c.Env.NeedDivisible(l.Offset, pair):
		return Result{}, reject(badStrides, "the offset must be even, to fall on a whole complex number")
	}
	l = l.Select(last, dim.Of(0))
	l.DType, _ = layout.DTypeOf(layout.Complex, 2*l.DType.Size())
	for d, a := range l.Axes {
		if c.Env.NeedDivisible(a.Stride, pair) {
			continue
		}
		if !c.isOne(a.Size) {
			return Result{}, reject(badStrides, "the stride of dim %d must be even, to fall on whole complex numbers", d)
		}
		l = l.WithAxis(d, a.Size, a.Stride.FloorDiv(pair).Mul(pair))
	}
	return c.view(l)
}
