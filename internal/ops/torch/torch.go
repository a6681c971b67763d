// Package torch has PyTorch's ops: their table rows and their rules, with a file for each family.
// row.go has the ways to write a row, and argument.go and check.go have the steps that many rules share.
package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/einops"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// LayoutOps returns the ops that most chains need: views and plain copies.
func LayoutOps() []ops.Family {
	return []ops.Family{
		{Title: "Order of dims", Ops: orderOps()},
		{Title: "Shape", Ops: slices.Concat(shapeOps(), atLeastOps())},
		{Title: "Parts", Ops: slices.Concat([]ops.Op{rules.IndexOp(getItem)}, sliceOps(), splitOps())},
		{Title: "Copies", Ops: copyOps()},
		{Title: "Dtypes", Ops: slices.Concat(dtypeOps(), castOps())},
		{Title: "einops", Ops: einops.Ops()},
		{Title: "To NumPy", Ops: []ops.Op{{Names: "numpy", Signature: "x, *, force: bool = False", Forms: ops.Method, Copies: ops.Never, Run: toNumPy,
			Help: "The same memory as a NumPy array; later steps follow NumPy."}}},
	}
}

// PythonOps returns what nearly all Python needs, and no chain: constructors and properties.
func PythonOps() []ops.Family {
	return []ops.Family{
		{Title: "New tensors", Ops: slices.Concat(createOps(), fromDataOps())},
		{Title: "Questions", Ops: queryOps()},
	}
}

// ComputeOps returns the ops that compute new values, or copy elements to new positions.
func ComputeOps() []ops.Family {
	return []ops.Family{
		{Title: "Joining and gathering", Ops: uncastOnCPU(slices.Concat(joinOps(), rollAndRepeatOps(), []ops.Op{padOp()}, gatherOps(), scatterOps()))},
		{Title: "Operators", Ops: operatorOps()},
		{Title: "Elementwise", Ops: rules.MarkElementwise(slices.Concat(elementwiseOps(), inPlaceOps()))},
		{Title: "Reductions", Ops: uncastOnCPU(reduceOps())},
		{Title: "Products", Ops: matmulOps()},
		{Title: "Layers", Ops: uncastOnCPU(slices.Concat(activationOps(), normOps(), embeddingOps(), attentionOps(), convOps(), poolOps(), resampleOps(), lossOps()))},
	}
}

// RareOps returns the ops that most programs do without, so that those need not index them.
func RareOps() []ops.Family {
	return []ops.Family{
		{Title: "Special functions and rarer arithmetic", Ops: uncastOnCPU(specialOps())},
		{Title: "Ranges, windows, random numbers and storage", Ops: rangeOps()},
		{Title: "Statistics and searching", Ops: uncastOnCPU(statisticOps())},
		{Title: "Conjugates", Ops: conjugateOps()},
		{Title: "Rearranging", Ops: uncastOnCPU(rearrangeOps())},
		{Title: "Linear algebra", Ops: linalgOps()},
		{Title: "Fourier transforms", Ops: fftOps()},
		{Title: "Other layers", Ops: uncastOnCPU(otherLayerOps())},
	}
}

func queryOps() []ops.Op {
	return append(rules.QueryOps(),
		ops.Op{Names: "size", Signature: "x, dim: int = None", Forms: ops.Method, Copies: ops.Asks, Run: rules.ShapeOf, Help: "The sizes, or one dim's."},
		ops.Op{Names: "stride", Signature: "x, dim: int = None", Forms: ops.Method, Copies: ops.Asks, Run: stride, ReadsLayout: true,
			Counterpart: "strides, in bytes", Help: "The strides in elements, or one dim's."},
		ops.Op{Names: "is_contiguous", Signature: "x, memory_format: format = ...", Forms: ops.Method, Copies: ops.Asks, Run: isContiguous, ReadsLayout: true,
			Counterpart: "flags.c_contiguous", Help: "Whether the tensor has a format's flag."},
		rules.Property("dim ndimension", ops.Method, "The number of dims.", rules.RankOf),
		rules.Property("numel", methodAndFunction, "The number of elements.", rules.CountOf),
		rules.Property("nelement", ops.Method, "As numel.", rules.CountOf),
		rules.Property("element_size", ops.Method, "The bytes in one element.", rules.ItemSizeOf),
		rules.LayoutProperty("storage_offset", ops.Method, "The offset in elements.", func(c *ops.Call) ops.Value { return c.X.Offset.FloorDiv(c.X.ItemSize()) }),
	)
}

func stride(c *ops.Call) (ops.Result, error) {
	strides, _ := c.X.Strides() // PyTorch's are always multiples of the item size
	return rules.PerDim(c, strides)
}

func isContiguous(c *ops.Call) (ops.Result, error) {
	return ops.Answer(ops.Bool(c.Format(ops.ContiguousFormat).Contiguous(c.Env, c.X.Layout)))
}
