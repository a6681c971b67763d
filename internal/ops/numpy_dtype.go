package ops

import "github.com/tlayout/tlayout/internal/diag"

func numpyDTypeOps() []Op {
	return []Op{
		{Names: "astype", Signature: "x, dtype: dtype, order: order = K, *, copy: truth = True", Forms: Method | Function,
			Copies: May, Run: numpyAsType, Counterpart: "to",
			Help: "Convert to a dtype; copies even to the same one, unless copy=False."},
		{Names: "view", Signature: "x, dtype: dtype | None = ..., *_shape: sizes = None", Forms: Method, Copies: Never, Run: numpyView,
			Help: "Read the bytes as another dtype."},
		{Names: "real", Signature: "x", Forms: Attribute | Function, Copies: Never, Run: realPart, Help: "The real parts."},
		{Names: "imag", Signature: "x", Forms: Attribute | Function, Copies: Never, Run: numpyImag,
			Help: "The imaginary parts; for a real array, new read-only zeros."},
	}
}

func numpyAsType(c *Call) (Result, error) {
	dtype, order := c.dtype(c.X.DType), c.text("order")
	why := c.whyNotAsIs(dtype, order)
	if why == nil && !c.flag("copy") {
		return c.same()
	}
	if why == nil {
		why = Because(AskedToCopy, "astype copies even to the same dtype, unless copy=False")
	}
	return c.copied(c.numpyLike(order, dtype), why)
}

func numpyView(c *Call) (Result, error) {
	if c.Has("_shape") {
		return Result{}, diag.Errorf(diag.Syntax, "NumPy's view takes a dtype, not a shape").
			WithHint("reshape with copy=False is NumPy's way to say it; or pass --framework torch")
	}
	l, dtype := c.X.Layout, c.X.DType
	if c.isGiven("dtype") {
		dtype = c.dtype(NumPy.DefaultDType()) // None is a dtype here
	}
	if dtype.Size() == l.DType.Size() {
		l.DType = dtype
		return c.view(l)
	}
	if l.Rank() == 0 {
		return Result{}, errNoDimToResize(l.DType, dtype)
	}
	last := l.Axes[l.Rank()-1]
	if !c.Env.Eq(last.Stride, l.ItemSize()) && !c.isOne(last.Size) && !l.Empty(c.Env) {
		return Result{}, reject(badStrides, "to change the item size, the last axis must have no gaps, and its stride is %v bytes", last.Stride)
	}
	return c.resizedItems(dtype)
}

func numpyImag(c *Call) (Result, error) {
	if c.isComplex() {
		return imaginaryPart(c)
	}
	result, err := c.computed(c.numpyLike("A", c.X.DType))
	result.Tensor.ReadOnly = true
	return result, err
}
