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

const (
	scattered = "x, dim: int, index: tensor, (source)|src: tensor"
	indexed   = "x, dim: int, index: tensor, source: tensor"
	reducedBy = ", reduce: str, *, include_self: bool = True"
)

func scatterOps() []ops.Op {
	return slices.Concat(
		updateOps("scatter", "x, dim: int, index: tensor, (source)|src|value: operand, *, reduce: str = ...", rowMajorResult, checkScatterBy("add multiply"),
			"The input with values put at indices along a dim; row-major."),
		updateOps("scatter_add", scattered, rowMajorResult, checkScatter, "As scatter, adding the values."),
		updateOps("index_add", indexed+alphaOption, rowMajorResult, checkIndexAdd, "The input with values added to the listed entries of a dim; row-major."),
		updateOps("index_copy", indexed, rowMajorResult, checkIndexCopy, "The input with the listed entries of a dim replaced; row-major."))
}

func rareScatterOps() []ops.Op {
	return slices.Concat(
		updateOps("scatter_reduce", scattered+reducedBy, rowMajorResult, checkScatterBy("sum prod mean amax amin add multiply max min"), "As scatter, combining the values."),
		updateOps("index_reduce", indexed+reducedBy, rowMajorResult, checkIndexReduce, "As index_add, combining the values in another way."),
		updateOps("index_fill", "x, dim: int, index: tensor, value: operand", clonedResult, checkIndexFill,
			"A clone with the listed entries of a dim set to one value."),
		updateOps("index_put", "x, (index)|indices: tensors, (value)|values: tensor, accumulate: bool = False", clonedResult, checkPutAtIndices,
			"A clone after x[indices] = values."),
		updateOps("put", "x, index: tensor, source: tensor, accumulate: bool = False", clonedResult, checkPut, "A clone with values put at row-major positions."),
		updateOps("masked_scatter", "x, mask: tensor, source: tensor", maskedResult, checkMaskedScatter,
			"The input with the source's elements, in order, where the mask is true; row-major."),
		[]ops.Op{inPlaceOp("tril triu", "x, diagonal: size = 0", trilInPlace)},
		viewScatterOps(), takeOps())
}

// updateOps returns the rows of an op that changes some of a tensor's elements: one that writes to a copy, and one in place.
func updateOps(name, signature string, result kernel.LayoutRule, check func(*kernel.Call) error, help string) []ops.Op {
	copied := func(k *kernel.Call) (layout.Layout, error) {
		if err := check(k); err != nil {
			return layout.Layout{}, err
		}
		return result(k)
	}
	written := func(k *kernel.Call) (ops.Result, error) {
		if name == "index_fill" || name == "index_put" { // these only warn of an expanded tensor
			return writtenIf(k, check(k))
		}
		return writtenIf(k, cmp.Or(check(k), checkWrite(k, k.X)))
	}
	return []ops.Op{rules.ComputeOp(name, signature, copied, help), inPlaceOp(name, signature, written)}
}

func rowMajorResult(k *kernel.Call) (layout.Layout, error) { return k.RowMajorLike(k.Input()), nil }
func clonedResult(k *kernel.Call) (layout.Layout, error)   { return k.X.Preserved(k.Env, k.X.DType), nil }

func maskedResult(k *kernel.Call) (layout.Layout, error) {
	shape, err := k.Broadcast(k.X.Layout, k.Tensor("mask").Layout)
	return kernel.WithHistory(layout.PackedRowMajor(k.Env, shape, k.X.DType), []kernel.Operand{k.Input()}), err
}

// checkScatterBy is checkScatter for an op that takes some reductions.
func checkScatterBy(reductions string) func(*kernel.Call) error {
	return func(k *kernel.Call) error {
		if err := cmp.Or(checkScatter(k), checkWord(k, "reduce", reductions)); err != nil || k.Tensor("index").Empty(k.Env) || k.X.Empty(k.Env) {
			return err
		}
		return checkScatterReduction(k)
	}
}

// checkScatterReduction checks that a reduction is defined on the input's dtype.
func checkScatterReduction(k *kernel.Call) error {
	switch k.Str("reduce") {
	case "mean":
		if k.X.DType.Class() != layout.Floating {
			k.MayCopyInside()
		}
		return k.CheckDType(k.X.DType, kernel.Numeric)
	case "amax", "amin", "max", "min":
		return k.CheckDType(k.X.DType, kernel.NonComplex)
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
	k.CastOnCPU(index, layout.Int64)
	return cmp.Or(err, checkIndexDType(index), checkIndexWithin(k, x, d), checkIndicesAlong(k, d))
}

// checkEntries checks a source that has an entry of the input's dim for each index, and returns that dim.
func checkEntries(k *kernel.Call, checkIndex func(kernel.Operand) error, wrongCount ops.Exception) (int, error) {
	x, index, source := k.Input(), k.Arg("index"), k.Arg("source")
	d, err := k.Axis("dim", wrapRank(k.X))
	if err = cmp.Or(err, ops.As(ops.IndexError, kernel.CheckRank(index, 0, 1)), checkIndex(index), checkSameDType(x, source)); err != nil {
		return d, err
	}
	have, want := ops.WithLeadingOnes(source.Shape(), 1), ops.WithLeadingOnes(x.Shape(), 1)
	want[d] = index.Count()
	if slices.EqualFunc(have, want, k.Env.NeedEq) {
		return d, nil
	}
	err = ops.Reject(ops.ShapeMismatch, "the source must have shape %v, not %v", ops.Shape(want), ops.Shape(source.Shape()))
	if x.Rank() == 0 && source.Rank() == 0 {
		return d, ops.As(ops.IndexError, err)
	}
	if len(have) != len(want) || slices.EqualFunc(slices.Delete(have, d, d+1), slices.Delete(slices.Clone(want), d, d+1), k.Env.Eq) {
		err = ops.As(wrongCount, err)
	}
	return d, err
}

// checkKnownEntries checks the indices into a dim, which no kernel reads if the source is empty.
func checkKnownEntries(k *kernel.Call, d int) error {
	if k.Tensor("source").Empty(k.Env) {
		return nil
	}
	if k.X.Empty(k.Env) {
		return checkKnownIndices(k, k.Tensor("index"), dim.Of(0), ops.RuntimeError)
	}
	return checkKnownIndices(k, k.Tensor("index"), ops.WithLeadingOnes(k.X.Shape(), 1)[d], ops.IndexError)
}

func checkIndexCopy(k *kernel.Call) error {
	d, err := checkEntries(k, checkInt64, ops.IndexError)
	if err != nil {
		return err
	}
	return checkKnownEntries(k, d)
}

func checkIndexAdd(k *kernel.Call) error {
	d, err := checkEntries(k, checkIndexDType, ops.RuntimeError)
	if rank := k.X.Rank(); err == nil {
		err = kernel.CheckRank(k.Arg("source"), rank, rank)
	}
	if err != nil {
		return err
	}
	if k.X.Rank() > 0 && k.Env.IsZero(k.X.Axes[d].Size) && !k.Tensor("index").Empty(k.Env) {
		return ops.NoRule("indices into a dim of size 0, which only some kernels reject", "give an empty index")
	}
	k.Contiguous(k.Arg("index"), ops.ContiguousFormat)
	return checkKnownEntries(k, d)
}

func checkIndexReduce(k *kernel.Call) error {
	if err := cmp.Or(checkWord(k, "reduce", "prod mean amax amin"), checkIndexAdd(k)); err != nil {
		return err
	}
	if index := k.Arg("index"); k.Str("reduce") == "mean" || !k.Bool("include_self") && index.DType != layout.Int64 {
		k.MayCopyInside()
	}
	if k.X.Rank() < 2 || !k.Bool("include_self") {
		return k.CheckDType(k.X.DType, kernel.Reals)
	}
	return checkScatterReduction(k)
}

func checkIndexFill(k *kernel.Call) error {
	index := k.Arg("index")
	d, err := k.Axis("dim", wrapRank(k.X))
	if err = cmp.Or(kernel.CheckRank(k.Arg("value"), 0, 0), ops.As(ops.IndexError, checkInt64(index)), err, kernel.CheckRank(index, 0, 1)); err != nil {
		return err
	}
	if k.Arg("value").DType.Class() == layout.Complex && k.X.DType.Class() != layout.Complex {
		return ops.Reject(ops.WrongDType, "a complex value cannot be written into a tensor of %s", k.X.DType)
	}
	shape := ops.WithLeadingOnes(k.X.Shape(), 1)
	if size := shape[d]; !slices.ContainsFunc(slices.Delete(shape, d, d+1), k.Env.IsZero) {
		if err = checkSignedIndices(k, index.Tensor, size); k.Env.IsZero(size) {
			err = ops.As(ops.RuntimeError, err)
		}
	}
	return cmp.Or(err, rules.CheckTorchOverflow(k.Call, k.Value("value"), k.X.DType))
}

func checkPutAtIndices(k *kernel.Call) error {
	value := k.Arg("value")
	if items, _ := ops.Items(k.Value("index")); len(items) == 0 {
		return ops.NeedsBinding("index_put with no indices")
	} else if len(items) > k.X.Rank() {
		return ops.Raise(ops.IndexError, ops.WrongRank, "there are %d index tensors for %d dims", len(items), k.X.Rank())
	}
	s, err := readIndex(k.Call)
	if err != nil {
		return err
	}
	if rank := s.View.Rank() - len(s.Indices); value.Rank() > rank+indexRank(s) {
		return ops.Reject(ops.ShapeMismatch, "the values have %d dims, and the indices select only %d", value.Rank(), rank+indexRank(s))
	}
	if k.Bool("accumulate") || s.MaskRank == 0 { // only a plain write under a mask converts the value
		s.MaskRank = -1
	}
	return checkIndexPut(k, s)
}

// indexRank returns how many dims the index arrays broadcast to.
func indexRank(s rules.Subscript) (rank int) {
	for _, index := range s.Indices {
		rank = max(rank, index.Rank())
	}
	return rank
}

func checkPut(k *kernel.Call) error {
	index, source := k.Arg("index"), k.Arg("source")
	if err := cmp.Or(checkInt64(index), checkSameDType(k.Input(), source)); err != nil {
		return err
	}
	if !k.Env.NeedEq(index.Count(), source.Count()) {
		return ops.Raise(ops.IndexError, ops.ShapeMismatch, "there are %v indices for %v values", index.Count(), source.Count())
	}
	k.Reshape(index, source.Shape(), "the index takes the source's shape")
	return checkSignedIndices(k, index.Tensor, k.X.Count())
}

func checkMaskedScatter(k *kernel.Call) error {
	mask, source := k.Arg("mask"), k.Arg("source")
	target, err := maskedResult(k)
	if k.Op.Name() == "masked_scatter_" {
		err = k.CheckBroadcastsTo(mask, k.X.Shape())
	}
	if err = cmp.Or(err, checkSameDType(k.Input(), source)); err != nil {
		return err
	}
	if mask.DType != layout.Bool {
		return ops.Reject(ops.WrongDType, "the mask must be bool, not %s", mask.DType)
	}
	k.Contiguous(source, ops.ContiguousFormat)
	if k.Elements(mask.Tensor) != nil && !target.Empty(k.Env) {
		found, _ := rules.Nonzero(k.Call, mask.Tensor)
		if needed := found.Count.Mul(target.Count().FloorDiv(mask.Count())); !k.Env.NeedLessEq(needed, source.Count()) {
			return ops.Reject(ops.ShapeMismatch, "the mask selects %v elements, and the source has only %v", needed, source.Count())
		}
	}
	return nil
}

func trilInPlace(k *kernel.Call) (ops.Result, error) {
	k.MayCopyInside()
	if err := cmp.Or(kernel.CheckRank(k.Input(), 2, layout.MaxRank), k.CheckDType(k.X.DType, kernel.AnyDType)); err != nil {
		return ops.Result{}, err
	}
	return k.Written()
}

// checkSignedIndices is checkKnownIndices for an op whose indices may count from the end.
func checkSignedIndices(k *kernel.Call, indices *ops.Tensor, size dim.Dim) error {
	if k.Env.IsZero(size) {
		return checkKnownIndices(k, indices, size, ops.IndexError)
	}
	for _, v := range k.Elements(indices) {
		if index, _ := v.(dim.Dim); !k.AtLeast(index.Add(size), 0) || !k.IsBelow(index, size) {
			return ops.Raise(ops.IndexError, ops.OutOfRange, "index %v is out of range for %v elements", index, size)
		}
	}
	return nil
}
