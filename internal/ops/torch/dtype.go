package torch

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func dtypeOps() []ops.Op {
	return []ops.Op{
		{Names: "view_as_real", Signature: "x", Forms: ops.Function, Copies: ops.Never, Run: complexOnly(viewAsReal), Counterpart: "view with a real dtype",
			Help: "Read complex numbers as pairs, along a new last dim of size 2."},
		{Names: "view_as_complex", Signature: "x", Forms: ops.Function, Copies: ops.Never, Run: viewAsComplex, Counterpart: "view with a complex dtype",
			CPUAutocast: ops.ToFloat32, Help: "Read the pairs in a last dim of size 2 as complex numbers."},
		{Names: "real", Signature: "x", Forms: ops.Attribute | ops.Function, Copies: ops.Never, Run: realPart, Help: "The real parts."},
		{Names: "imag", Signature: "x", Forms: ops.Attribute | ops.Function, Copies: ops.Never, Run: complexOnly(rules.ImagPart), Help: "The imaginary parts."},
		{Names: "conj", Signature: "x", Forms: methodAndFunction, Copies: ops.Never, Run: conjugating((*ops.Call).Same),
			Help: "Flag a view of a complex tensor as conjugated; most ops that read it then copy it first."},
		{Names: "type_as", Signature: "x, other: tensor", Forms: ops.Method, Copies: ops.May, Run: to, Counterpart: "astype",
			StandsFor: func(c *ops.Call) (string, ops.Value) { return "to", c.Tensor("other").DType }, Help: "Convert to another tensor's dtype."},
		{Names: "type", Signature: "x, dtype: dtype", Forms: ops.Method, Copies: ops.May, Run: to, Counterpart: "astype", Help: "Convert to a dtype."},
	}
}

// castOps returns the rows of x.float() and the other methods that are named after a dtype.
func castOps() []ops.Op {
	cast := func(c *ops.Call) (ops.Result, error) {
		dtype, _ := ops.ParseDType(ops.Torch, c.Op.Name())
		return convert(c, dtype, c.X.Device)
	}
	var rows []ops.Op
	for name := range strings.FieldsSeq("float double half bfloat16 long int short char byte bool cfloat cdouble") {
		rows = append(rows, ops.Op{Names: name, Signature: "x, memory_format: format = None", Forms: ops.Method, Copies: ops.May, Run: cast,
			Counterpart: "astype", Help: "Convert to the dtype of this name."})
	}
	return rows
}

// checkViewDType checks the strides and the offset for a view with another item size.
func checkViewDType(c *ops.Call, dtype layout.DType) error {
	l, last := c.X.Layout, c.X.Rank()-1
	if !c.Env.Eq(l.Axes[last].Stride, l.ItemSize()) {
		stride, _ := l.InElements(l.Axes[last].Stride)
		return ops.Reject(ops.BadStrides, "to change the item size, the last dim needs stride 1, and it has %v", stride)
	}
	item := dim.Of(dtype.Size())
	if !c.Env.NeedDivisible(l.Offset, item) {
		return ops.Reject(ops.BadStrides, "the offset, %v bytes, is not a whole number of %s elements", l.Offset, dtype)
	}
	for d, a := range l.Axes[:last] {
		if !c.Env.NeedDivisible(a.Stride, item) {
			return ops.Reject(ops.BadStrides, "the stride of dim %d, %v bytes, is not a whole number of %s elements", d, a.Stride, dtype)
		}
	}
	return nil
}

func complexOnly(run ops.Rule) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		if !rules.IsComplex(c) {
			return ops.Result{}, ops.Reject(ops.WrongDType, "%s needs a complex tensor, and this one is %s", c.Op.Name(), c.X.DType)
		}
		return run(c)
	}
}

func viewAsReal(c *ops.Call) (ops.Result, error) {
	if c.X.Conjugated {
		return ops.Result{}, c.RejectConjugated("view_as_real")
	}
	return c.View(rules.AsPairs(c.X.Layout))
}

func viewAsComplex(c *ops.Call) (ops.Result, error) {
	l, last := c.X.Layout, c.X.Rank()-1
	pair := l.ItemSize().Scale(2)
	switch {
	case !slices.Contains([]layout.DType{layout.Float16, layout.Float32, layout.Float64}, l.DType):
		return ops.Result{}, ops.Reject(ops.WrongDType, "complex numbers are pairs of float16, float32 or float64, not of %s", l.DType)
	case last < 0 || !c.Env.NeedEq(l.Axes[last].Size, dim.Of(2)):
		return ops.Result{}, ops.Reject(ops.ShapeMismatch, "the last dim must have size 2, for the two parts, and the shape is %v", ops.Shape(l.Shape()))
	case !c.Env.Eq(l.Axes[last].Stride, l.ItemSize()):
		return ops.Result{}, ops.Reject(ops.BadStrides, "the two parts must be neighbours in memory, so the last dim needs stride 1")
	case c.X.Conjugated: // the result would be complex and negated
		return ops.Result{}, c.NoRuleForConjugated()
	case !c.Env.NeedDivisible(l.Offset, pair):
		return ops.Result{}, ops.Reject(ops.BadStrides, "the offset must be even, to be a whole number of complex elements")
	}
	l = l.Select(last, dim.Of(0))
	l.DType, _ = layout.DTypeOf(layout.Complex, 2*l.DType.Size())
	for d, a := range l.Axes {
		if c.Env.NeedDivisible(a.Stride, pair) {
			continue
		}
		if !c.Env.IsOne(a.Size) {
			return ops.Result{}, ops.Reject(ops.BadStrides, "the stride of dim %d must be even, to be a whole number of complex elements", d)
		}
		l = l.WithAxis(d, a.Size, a.Stride.FloorDiv(pair).Mul(pair))
	}
	return c.View(l)
}
