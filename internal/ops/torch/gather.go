package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func gatherOps() []ops.Op {
	return append([]ops.Op{
		{Names: "index_select", Signature: "x, dim: int, index: tensor", Forms: ops.Method | ops.Function, Copies: ops.Always,
			Run: kernel.Run(indexSelect), Help: "Take the listed entries of a dim; row-major."},
		{Names: "gather", Signature: "x, dim: int, index: tensor", Forms: ops.Method | ops.Function, Copies: ops.Always, Run: kernel.Run(gather),
			Help: "Take one element along a dim for each index; row-major, in the index's shape."},
	}, dataOps()...)
}

func scatterOps() []ops.Op {
	var rows []ops.Op
	add := func(names, signature string, check func(*kernel.Call) error, help string) {
		copied := func(k *kernel.Call) (layout.Layout, error) { return k.RowMajorLike(k.Input()), check(k) }
		written := func(k *kernel.Call) (ops.Result, error) { return writtenIf(k, cmp.Or(check(k), checkWrite(k, k.X))) }
		rows = append(rows, rules.ComputeOp(names, signature, copied, help), inPlaceOp(names, signature, written))
	}
	add("scatter", "x, dim: int, index: tensor, (source)|src|value: operand", checkScatter,
		"The input with values put at indices along a dim; row-major.")
	add("scatter_add", "x, dim: int, index: tensor, (source)|src: tensor", checkScatter, "As scatter, adding the values.")
	add("index_add", "x, dim: int, index: tensor, source: tensor"+alphaOption, checkIndexedSource,
		"The input with values added to the listed entries of a dim; row-major.")
	add("index_copy", "x, dim: int, index: tensor, source: tensor", checkIndexCopy,
		"The input with the listed entries of a dim replaced; row-major.")
	return rows
}

func gathered(k *kernel.Call, shape []dim.Dim) ops.Result {
	why := ops.Because(ops.AskedToCopy, "%s always copies the elements that it takes", k.Op.Name())
	return ops.Result{Tensor: k.NewTensor(layout.PackedRowMajor(k.Env, shape, k.X.DType)), Effect: ops.Copy, Why: why}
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
		return gathered(k, nil), checkKnownIndices(k, index.Tensor, dim.Of(1), ops.IndexError)
	}
	if err := checkRowsSelected(k, index.Tensor, k.X.Layout, d); err != nil {
		return ops.Result{}, err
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
	}
	return gathered(k, index.Shape()), err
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

func checkScatter(k *kernel.Call) error {
	x, index, source := k.Input(), k.Arg("index"), k.Arg("source")
	d, err := k.Axis("dim", wrapRank(k.X))
	if source.Number == nil {
		err = cmp.Or(err, checkSameDType(x, source))
	}
	if err != nil || index.Empty(k.Env) {
		return err
	}
	if source.Number == nil {
		err = checkIndexWithin(k, source)
	}
	return cmp.Or(err, checkIndexDType(index), checkIndexWithin(k, x, d), checkIndicesAlong(k, d))
}

func checkIndexCopy(k *kernel.Call) error {
	if index := k.Arg("index"); index.DType != layout.Int64 {
		_, err := k.Axis("dim", wrapRank(k.X))
		return cmp.Or(err, ops.Reject(ops.WrongDType, "the index must be int64, not %s", index.DType))
	}
	return checkIndexedSource(k)
}

func checkIndexedSource(k *kernel.Call) error {
	x, index, source := k.Input(), k.Arg("index"), k.Arg("source")
	if x.Rank() == 0 || x.Empty(k.Env) {
		return ops.NeedsBinding("this op on a 0-d or an empty tensor")
	}
	d, err := k.Axis("dim", x.Rank())
	if err != nil {
		return err
	}
	shape := x.Shape()
	shape[d] = index.Count()
	return cmp.Or(kernel.CheckRank(index, 0, 1), checkIndexDType(index), checkSameDType(x, source), k.CheckShape(source, shape...))
}

func embeddingOps() []ops.Op {
	return []ops.Op{
		functionalOp("one_hot", "x, num_classes: size = -1", oneHot, "A row of int64 with a single 1, for each index."),
		functionalOp("embedding", "x, weight: tensor, padding_idx: int = None", embedding, "Look up a row of the weight for each index."),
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
	k.Reshape(indices, []dim.Dim{indices.Count()}, "the indices are flattened")
	return layout.PackedRowMajor(k.Env, append(indices.Shape(), weight.Size(1)), weight.DType), checkRowsSelected(k, k.X, weight.Layout, 0)
}
