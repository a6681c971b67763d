package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func gatherOps() []ops.Op {
	return append([]ops.Op{
		{Names: "index_select", Signature: "x, dim: int, index: tensor", Forms: ops.Method | ops.Function, Copies: ops.Always,
			Run: kernel.Run(indexSelect), Out: ops.PlainOut, CUDAAutocast: ops.NoCast, Help: "Take the listed entries of a dim; row-major."},
		{Names: "gather", Signature: "x, dim: int, index: tensor, *, _sparse_grad|sparse_grad: bool = False", Forms: ops.Method | ops.Function, Copies: ops.Always, Run: kernel.Run(gather),
			Out: ops.PlainOut, CUDAAutocast: ops.NoCast, Help: "Take one element along a dim for each index; row-major, in the index's shape."},
	}, dataOps()...)
}

func takeOps() []ops.Op {
	unravel := assembledOp("unravel_index", "indices: tensor, shape: sizes, *, pick: int = 0", ops.Function, ops.Computes, unravelIndex,
		"For row-major positions, the index along each dim. The outputs are the columns of one tensor.")
	unravel.Outputs = func(c *ops.Call) (dim.Dim, bool, error) { return dim.Of(int64(len(c.Sizes("shape")))), true, nil }
	return []ops.Op{
		{Names: "take", Signature: "x, index: tensor", Forms: methodAndFunction, Copies: ops.Always, Run: kernel.Run(takeFlat),
			Out: ops.PlainOut, Help: "Take the elements at row-major positions; row-major, in the index's shape."},
		assembledOp("take_along_dim", "x, indices: tensor, dim: int = None", methodAndFunction, ops.Always, takeAlongDim, "As gather, after broadcasting the other dims.").
			WithOut(ops.PlainOut),
		unravel,
	}
}

func takeFlat(k *kernel.Call) (ops.Result, error) {
	index := k.Arg("index")
	if err := checkInt64(index); err != nil {
		return ops.Result{}, err
	}
	if err := checkSignedIndices(k, index.Tensor, k.X.Count()); err != nil {
		return ops.Result{}, err
	}
	positions := each.Map(k.Elements(index.Tensor), func(v ops.Value) ops.Value { return v.(dim.Dim).Mod(k.X.Count()) })
	if len(positions) == 0 || !ops.Every(positions, ops.IsConstantInt) {
		positions = nil
	}
	result := rules.Take(k.Call, k.X.Layout, rules.Flat, rules.Positions{Count: index.Count(), Values: positions})
	result.Tensor.Layout = layout.PackedRowMajor(k.Env, index.Shape(), k.X.DType)
	return result, nil
}

func takeAlongDim(a *assembly) *ops.Tensor {
	x, index := a.X, a.Tensor("indices")
	if !a.Has("dim") {
		x, flat := a.run("view", x, -1), a.run("view", index, -1)
		a.check(checkKnownIndices(a.Call, index, x.Count(), ops.RuntimeError))
		return a.run("gather", x, 0, flat)
	}
	a.check(cmp.Or(kernel.CheckRank(a.Arg("indices"), x.Rank(), x.Rank()), checkInt64(a.Arg("indices"))))
	d := a.axis(a.Int("dim"), x.Rank())
	shape, err := a.Broadcast(x.WithAxis(d, index.Axes[d].Size, dim.Of(0)), index.Layout)
	a.check(err)
	index = a.run("expand", index, shape)
	shape[d] = x.Axes[d].Size
	return a.run("gather", a.run("expand", x, shape), d, index)
}

func unravelIndex(a *assembly) *ops.Tensor {
	shape := a.Sizes("shape")
	a.check(cmp.Or(ops.As(ops.TypeError, a.CheckDType(a.X.DType, kernel.Integers)), ops.As(ops.ValueError, a.CheckSizes(shape))))
	a.require(!slices.ContainsFunc(shape, a.Env.IsZero) || a.X.Empty(a.Env), ops.BadArgument, "shape %v has no elements to index", ops.Shape(shape))
	sizes := a.NewTensor(layout.PackedRowMajor(a.Env, []dim.Dim{dim.Of(int64(len(shape)))}, layout.Int64))
	return a.run("select", a.run("remainder", a.run("floor_divide", a.run("unsqueeze", a.X, -1), sizes), sizes), -1, a.Value("pick"))
}

func gathered(k *kernel.Call, shape []dim.Dim, dtype layout.DType) ops.Result {
	why := ops.Because(ops.AskedToCopy, "%s always copies the elements that it takes", k.Op.Name())
	return ops.Result{Tensor: k.NewTensor(layout.PackedRowMajor(k.Env, shape, dtype)), Effect: ops.Copy, Why: why}
}

func indexSelect(k *kernel.Call) (ops.Result, error) {
	index, shape := k.Arg("index"), k.X.Shape()
	d, err := k.Axis("dim", wrapRank(k.X))
	if err = cmp.Or(err, ops.As(ops.IndexError, kernel.CheckRank(index, 0, 1)), checkIndexDType(index)); err != nil {
		return ops.Result{}, err
	}
	if len(shape) == 0 {
		if !k.Env.IsOne(index.Count()) {
			return ops.Result{}, ops.Reject(ops.ShapeMismatch, "a 0-d tensor takes exactly one index")
		}
		return gathered(k, nil, k.X.DType), checkKnownIndices(k, index.Tensor, dim.Of(1), ops.IndexError)
	}
	if err := checkRowsSelected(k, index.Tensor, k.X.Layout, d); err != nil {
		return ops.Result{}, err
	}
	if k.Contiguous(index, ops.ContiguousFormat); d == 1 && !index.Empty(k.Env) { // the CPU has a loop of its own for this dim
		k.Contiguous(k.Input(), ops.ContiguousFormat)
	}
	return rules.Take(k.Call, k.X.Layout, d, rules.Positions{Count: index.Count(), Values: k.Elements(index.Tensor)}), nil
}

// checkRowsSelected checks index_select's indices. The CPU has loops of their own for dim 1 and for an empty matrix.
func checkRowsSelected(k *kernel.Call, indices *ops.Tensor, from layout.Layout, d int) error {
	err := checkKnownIndices(k, indices, from.Axes[d].Size, ops.IndexError)
	if err != nil && (d == 1 || from.Rank() > 1 && from.Empty(k.Env)) {
		return ops.As(ops.RuntimeError, err)
	}
	return err
}

func gather(k *kernel.Call) (ops.Result, error) {
	index := k.Arg("index")
	d, err := k.Axis("dim", wrapRank(k.X))
	if err != nil {
		return ops.Result{}, err
	}
	if !index.Empty(k.Env) {
		err = cmp.Or(checkIndexDType(index), checkIndexWithin(k, k.Input(), d), checkIndicesAlong(k, d))
		k.CastOnCPU(index, layout.Int64)
	}
	return gathered(k, index.Shape(), k.X.DType), err
}

// checkIndexWithin checks that the index has the operand's rank, and is no larger than it except in the free dims.
func checkIndexWithin(k *kernel.Call, o kernel.Operand, free ...int) error {
	index := k.Arg("index")
	have, want := ops.WithLeadingOnes(o.Shape(), 1), ops.WithLeadingOnes(index.Shape(), 1)
	if len(have) != len(want) {
		return ops.Reject(ops.WrongRank, "the index must have as many dims as %s, %d, and has %d", o.Role, o.Rank(), index.Rank())
	}
	for d := range have {
		if isFree := slices.Contains(free, d); isFree && k.Env.IsZero(have[d]) || !isFree && !k.Env.NeedLessEq(want[d], have[d]) {
			return ops.Reject(ops.ShapeMismatch, "the index, %v, is larger than %s, %v, in dim %d", ops.Shape(want), o.Role, ops.Shape(have), d)
		}
	}
	return nil
}

func checkIndicesAlong(k *kernel.Call, d int) error {
	return checkKnownIndices(k, k.Tensor("index"), ops.WithLeadingOnes(k.X.Shape(), 1)[d], ops.RuntimeError)
}

func checkIndexDType(index kernel.Operand) error {
	if index.DType != layout.Int64 && index.DType != layout.Int32 {
		return ops.Reject(ops.WrongDType, "%s must be int64 or int32, not %s", index.Role, index.DType)
	}
	return nil
}

func checkInt64(index kernel.Operand) error {
	if index.DType != layout.Int64 {
		return ops.Reject(ops.WrongDType, "%s must be int64, not %s", index.Role, index.DType)
	}
	return nil
}

func embeddingOps() []ops.Op {
	return []ops.Op{
		functionalOp("one_hot", "x, num_classes: size = -1", oneHot, "A row of int64 with a single 1, for each index."),
		functionalOp("embedding", "x, weight: tensor, padding_idx: int = None, max_norm: number = None, norm_type: number = 2, "+
			"scale_grad_by_freq: bool = False, sparse: bool = False", embedding, "Look up a row of the weight for each index.").WithCUDAAutocast(ops.NoCast),
	}
}

func oneHot(k *kernel.Call) (layout.Layout, error) {
	classes, err := k.Size("num_classes"), error(nil)
	switch {
	case k.X.DType != layout.Int64:
		return layout.Layout{}, ops.Reject(ops.WrongDType, "the indices must be int64, not %s", k.X.DType)
	case k.Env.Eq(classes, dim.Of(-1)):
		classes, err = countClasses(k)
	case !k.AtLeast(classes, 1):
		return layout.Layout{}, ops.Reject(ops.BadArgument, "there must be at least one class, not %v", classes)
	}
	k.Contiguous(k.Input(), ops.ContiguousFormat) // to find the smallest and the largest index
	return layout.PackedRowMajor(k.Env, append(k.X.Shape(), classes), layout.Int64), cmp.Or(err, checkKnownIndices(k, k.X, classes, ops.RuntimeError))
}

func embedding(k *kernel.Call) (layout.Layout, error) { return lookUpRows(k, k.Arg("weight")) }

func lookUpRows(k *kernel.Call, weight kernel.Operand) (layout.Layout, error) {
	indices := k.Operand(k.X, "the indices")
	if err := cmp.Or(kernel.CheckRank(weight, 2, 2), checkIndexDType(indices)); err != nil {
		return layout.Layout{}, err
	}
	if k.Has("max_norm") { // the rows that it reads are rescaled in place
		indices = k.Contiguous(indices, ops.ContiguousFormat)
		weight.Tensor.Storage.Overwritten()
	}
	k.Contiguous(k.Reshape(indices, []dim.Dim{indices.Count()}, "the indices are flattened"), ops.ContiguousFormat)
	return layout.PackedRowMajor(k.Env, append(indices.Shape(), weight.Size(1)), weight.DType), checkRowsSelected(k, k.X, weight.Layout, 0)
}
