// Package numpy has NumPy's ops: their table rows and their rules, with a file for each family.
package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/einops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// The families whose ops never look at an element.
const (
	orderFamily = "Order of dims"
	shapeFamily = "Shape"
	partsFamily = "Parts"
	queryFamily = "Questions"
)

// The families that also compute on big-endian numbers.
const (
	operatorFamily  = "Operators"
	reductionFamily = "Reductions"
)

// LayoutOps returns the ops that most chains need: views and plain copies.
func LayoutOps() []ops.Family {
	return guardDescribed([]ops.Family{
		{Title: orderFamily, Ops: orderOps()},
		{Title: shapeFamily, Ops: slices.Concat(shapeOps(), rules.AtLeastOps())},
		{Title: partsFamily, Ops: slices.Concat([]ops.Op{rules.IndexOp(getItemOrField)}, sliceOps(), sectionOps())},
		{Title: "Copies", Ops: copyOps()},
		{Title: "Dtypes", Ops: dtypeOps()},
		{Title: "einops", Ops: einops.Ops()},
		{Title: "To PyTorch", Ops: []ops.Op{{Names: ops.FromNumPy, Signature: "x", Forms: ops.Builtin, Syntax: "torch.from_numpy(…)", Copies: ops.Never, Run: rules.FromNumPy,
			Help: "The same memory as a PyTorch tensor; later steps follow PyTorch."}}},
	})
}

// PythonOps returns what nearly all Python needs, and no chain: constructors and properties.
func PythonOps() []ops.Family {
	return guardDescribed([]ops.Family{
		{Title: "New arrays", Ops: createOps()},
		{Title: queryFamily, Ops: queryOps()},
	})
}

// ComputeOps returns the ops that compute new values, or copy elements to new positions.
func ComputeOps() []ops.Family {
	return guardDescribed([]ops.Family{
		{Title: "Joining and gathering", Ops: slices.Concat(joinOps(), rollAndRepeatOps(), []ops.Op{padOp()}, dataOps())},
		{Title: operatorFamily, Ops: operatorOps()},
		{Title: "Elementwise", Ops: rules.MarkElementwise(elementwiseOps())},
		{Title: reductionFamily, Ops: reduceOps()},
		{Title: "Products", Ops: matmulOps()},
	})
}

// RareOps returns the ops that most programs do without, so that those need not index them.
func RareOps() []ops.Family {
	return guardDescribed([]ops.Family{
		{Title: "Elementwise", Ops: rareElementwiseOps()},
		{Title: "New arrays", Ops: spacedOps()},
		{Title: "Statistics and searching", Ops: statisticOps()},
		{Title: "Rearranging", Ops: rearrangeOps()},
		{Title: "Linear algebra", Ops: linalgOps()},
		{Title: "Fourier transforms", Ops: fftOps()},
		{Title: "Buffers and records", Ops: bufferOps()},
	})
}

func queryOps() []ops.Op {
	return append(rules.QueryOps(),
		rules.Property("size", ops.Attribute, "The number of elements.", rules.CountOf),
		rules.LayoutProperty("strides", ops.Attribute, "The strides in bytes.", func(c *ops.Call) ops.Value { return ops.TupleOf(c.X.ByteStrides()) }),
		rules.LayoutProperty("flags", ops.Attribute, "The flags c_contiguous, f_contiguous and writeable.",
			func(c *ops.Call) ops.Value { return ops.Flags{Of: c.X} }),
	)
}

// computeOp returns the row of an op whose rule counts all of its copies.
func computeOp(names, signature string, forms ops.Form, rule kernel.LayoutRule, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: forms, Copies: ops.Computes, Run: kernel.Compute(rule), Help: help}
}

// uncountedOp is computeOp for an op that may make more copies than its rule counts.
func uncountedOp(names, signature string, forms ops.Form, rule kernel.LayoutRule, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: forms, Copies: ops.Computes, Run: uncounted(rule), Help: help}
}

func uncounted(rule kernel.LayoutRule) ops.Rule {
	return kernel.Compute(func(k *kernel.Call) (layout.Layout, error) {
		k.MayCopyInside()
		return rule(k)
	})
}

// uncountedCopy is uncounted for an op whose result holds copies of its arguments' elements.
func uncountedCopy(rule kernel.LayoutRule) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		result, err := uncounted(rule)(c)
		result.Effect, result.Why = ops.Copy, ops.Because(ops.AskedToCopy, "%s always copies into a new array", c.Op.Called())
		return result, err
	}
}

// givingTuple makes a row that of a function which returns so many arrays.
func givingTuple(count int, op ops.Op) ops.Op { return kernel.WithPick(op, "", kernel.Always(count)) }
