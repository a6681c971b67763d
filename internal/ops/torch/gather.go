package torch

import (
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
		{Names: "index_select", Signature: "x, dim: int, index: tensor", Forms: methodAndFunction, Copies: ops.Always,
			Run: kernel.Run(indexSelect), Out: ops.PlainOut, CUDAAutocast: ops.NoCast, Help: "Take the listed entries of a dim; row-major."},
		{Names: "gather", Signature: "x, dim: int, index: tensor, *, _sparse_grad|sparse_grad: bool = False", Forms: methodAndFunction, Copies: ops.Always, Run: kernel.Run(gather),
			Out: ops.PlainOut, CUDAAutocast: ops.NoCast, Help: "Take one element along a dim for each index; row-major, in the index's shape."},
	}, dataOps()...)
}

func takeOps() []ops.Op {
	unravel := compositeOp("unravel_index", "indices: tensor, shape: sizes, *, pick: int = 0", ops.Function, ops.Computes, unravelIndex,
		"For row-major positions, the index along each dim. The outputs are the columns of one tensor.")
	unravel.Outputs = func(c *ops.Call) (dim.Dim, bool, error) { return dim.Of(int64(len(c.Sizes("shape")))), true, nil }
	return []ops.Op{
		{Names: "take", Signature: "x, index: tensor", Forms: methodAndFunction, Copies: ops.Always, Run: kernel.Run(takeFlat),
			Out: ops.PlainOut, Help: "Take the elements at row-major positions; row-major, in the index's shape."},
		compositeOp("take_along_dim", "x, indices: tensor, dim: int = None", methodAndFunction, ops.Always, takeAlongDim,
			"As gather, after broadcasting the other dims.").
			WithOut(ops.PlainOut),
		unravel,
	}
}

func takeFlat(k *kernel.Call) (ops.Result, error) {
	index := k.Arg("index")
	kernel.Check(checkDTypeIs(index, layout.Int64))
	kernel.Check(checkSignedIndices(k, index.Tensor, k.X.Count(), ops.IndexError), k.CheckDType(k.X.DType, kernel.AnyDType))
	positions := each.Map(k.Elements(index.Tensor), func(v ops.Value) ops.Value { return v.(dim.Dim).Mod(k.X.Count()) })
	if len(positions) == 0 || !ops.Every(positions, ops.IsConstantInt) {
		positions = nil
	}
	result := rules.Take(k.Call, k.X.Layout, rules.Flat, rules.Positions{Count: index.Count(), Values: positions})
	result.Tensor.Layout = k.RowMajor(index.Shape(), k.X.DType)
	return result, nil
}

func takeAlongDim(k *kernel.Call) *ops.Tensor {
	x, index := k.X, k.Tensor("indices")
	if !k.Has("dim") {
		x, flat := k.Apply("view", x, -1), k.Apply("view", index, -1)
		kernel.Check(checkKnownIndices(k, index, x.Count(), ops.RuntimeError))
		return k.Apply("gather", x, 0, flat)
	}
	kernel.Check(kernel.CheckRank(k.Arg("indices"), x.Rank(), x.Rank()), checkDTypeIs(k.Arg("indices"), layout.Int64))
	d := kernel.Must(k.Axis("dim", x.Rank()))
	shape := kernel.Must(k.Broadcast(x.WithAxis(d, index.Axes[d].Size, dim.Of(0)), index.Layout))
	index = k.Apply("expand", index, shape)
	shape[d] = x.Axes[d].Size
	return k.Apply("gather", k.Apply("expand", x, shape), d, index)
}

func unravelIndex(k *kernel.Call) *ops.Tensor {
	shape := k.Sizes("shape")
	kernel.Check(ops.As(ops.TypeError, k.CheckDType(k.X.DType, kernel.Integers)), ops.As(ops.ValueError, k.CheckSizes(shape)))
	k.RejectIf(slices.ContainsFunc(shape, k.Env.IsZero) && !k.X.Empty(k.Env), ops.BadArgument, "shape %v has no elements to index", ops.Shape(shape))
	sizes := k.NewTensor(k.RowMajor([]dim.Dim{dim.Of(int64(len(shape)))}, layout.Int64))
	return k.Apply("select", k.Apply("remainder", k.Apply("floor_divide", k.Apply("unsqueeze", k.X, -1), sizes), sizes), -1, k.Value("pick"))
}

func gathered(k *kernel.Call, shape []dim.Dim, dtype layout.DType) ops.Result {
	why := ops.Because(ops.AskedToCopy, "%s always copies the elements that it takes", k.Op.Name())
	return ops.Result{Tensor: k.NewTensor(k.RowMajor(shape, dtype)), Effect: ops.Copy, Why: why}
}

func indexSelect(k *kernel.Call) (ops.Result, error) {
	index, d := k.Arg("index"), dimArgument(k)
	kernel.Check(ops.As(ops.IndexError, kernel.CheckRank(index, 0, 1)), checkIndexDType(index))
	if k.X.Rank() < 2 {
		kernel.Check(checkNotWideUnsigned(k.X.DType))
	}
	if k.X.Rank() == 0 {
		k.RejectIf(!k.Env.IsOne(index.Count()), ops.ShapeMismatch, "a 0-d tensor takes exactly one index")
		return gathered(k, nil, k.X.DType), checkKnownIndices(k, index.Tensor, dim.Of(1), ops.IndexError)
	}
	kernel.Check(checkRowsSelected(k, index.Tensor, k.X.Layout, d))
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
	index, d := k.Arg("index"), dimArgument(k)
	if !index.Empty(k.Env) {
		readIndexAlong(k, d)
	}
	return gathered(k, index.Shape(), k.X.DType), nil
}

// readIndexAlong checks the index of gather or scatter, and converts it to int64.
func readIndexAlong(k *kernel.Call, d int) {
	index := k.Arg("index")
	kernel.Check(checkIndexDType(index))
	requireIndexWithin(k, k.Input(), d)
	kernel.Check(checkKnownIndices(k, index.Tensor, sizeAlong(k, d), ops.RuntimeError))
	kernel.Check(k.CheckDType(k.X.DType, kernel.AnyDType))
	k.CastOnCPU(index, layout.Int64)
}

// requireIndexWithin checks that the index has the operand's rank, and is no larger than it except in the free dims.
func requireIndexWithin(k *kernel.Call, o kernel.Operand, free ...int) {
	index := k.Arg("index")
	have, want := ops.WithLeadingOnes(o.Shape(), 1), ops.WithLeadingOnes(index.Shape(), 1)
	k.RejectIf(len(have) != len(want), ops.WrongRank, "the index must have as many dims as %s, %d, and has %d", o.Role, o.Rank(), index.Rank())
	for d := range have {
		isFree := slices.Contains(free, d)
		k.RejectIf(isFree && k.Env.IsZero(have[d]) || !isFree && !k.Env.NeedLessEq(want[d], have[d]), ops.ShapeMismatch,
			"the index, %v, is larger than %s, %v, in dim %d", ops.Shape(want), o.Role, ops.Shape(have), d)
	}
}
