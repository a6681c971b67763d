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
	return slices.Concat[[]ops.Op](
		updateOps("scatter", "x, dim: int, index: tensor, (source)|src|value: operand, *, reduce: str = ...", rowMajorResult, checkScatterBy("add multiply"),
			"The input with values put at indices along a dim; row-major.").WithOut(ops.StrictOut),
		updateOps("scatter_add", scattered, rowMajorResult, checkScatter, "As scatter, adding the values.").WithOut(ops.StrictOut).WithCUDAAutocast(ops.ToWidest),
		updateOps("index_add", indexed+alphaOption, rowMajorResult, checkIndexAdd, "The input with values added to the listed entries of a dim; row-major.").
			WithOut(ops.StrictOut),
		updateOps("index_copy", indexed, rowMajorResult, checkIndexCopy, "The input with the listed entries of a dim replaced; row-major.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToWidest))
}

func rareScatterOps() []ops.Op {
	return slices.Concat[[]ops.Op](
		updateOps("scatter_reduce", scattered+reducedBy, rowMajorResult, checkScatterBy("sum prod mean amax amin add multiply max min"), "As scatter, combining the values.").
			WithOut(ops.StrictOut),
		updateOps("index_reduce", indexed+reducedBy, rowMajorResult, checkIndexReduce, "As index_add, combining the values in another way.").WithOut(ops.StrictOut),
		updateOps("index_fill", "x, dim: int, index: tensor, value: operand", clonedResult, checkIndexFill,
			"A clone with the listed entries of a dim set to one value."),
		updateOps("index_put", "x, (index)|indices: tensors, (value)|values: tensor, accumulate: bool = False", clonedResult, checkPutAtIndices,
			"A clone after x[indices] = values."),
		updateOps("put", "x, index: tensor, source: tensor, accumulate: bool = False", clonedResult, checkPut, "A clone with values put at row-major positions."),
		updateOps("masked_scatter", "x, mask: tensor, source: tensor", maskedResult, checkMaskedScatter,
			"The input with the source's elements, in order, where the mask is true; row-major."),
		[]ops.Op{
			inPlaceOp("tril triu", "x, diagonal: size = 0", trilInPlace),
			{Names: "fill_diagonal_", Signature: "x, fill_value: number, wrap: bool = False", Forms: ops.Method, Copies: ops.Computes, Run: kernel.Run(fillDiagonal),
				Help: "Overwrite the main diagonal with one value."},
		},
		viewScatterOps(), takeOps())
}

// updateOps returns the rows of an op that changes some of a tensor's elements: one that writes to a copy, and one in place.
func updateOps(name, signature string, result kernel.LayoutRule, check func(*kernel.Call) error, help string) variants {
	copied := func(k *kernel.Call) (layout.Layout, error) {
		if err := check(k); err != nil {
			return layout.Layout{}, err
		}
		return result(k)
	}
	written := func(k *kernel.Call) (ops.Result, error) {
		err := check(k)
		if err == nil && name != "index_fill" && name != "index_put" { // those only warn of an expanded tensor
			err = checkWrite(k, k.X)
		}
		if err == nil && name != "masked_scatter" {
			err = checkSeparate(k)
		}
		return writtenIf(k, err)
	}
	return []ops.Op{rules.ComputeOp(name, signature, copied, help), inPlaceOp(name, signature, written)}
}

// checkSeparate rejects an index or a source that shares memory with the input, where PyTorch can tell cheaply.
func checkSeparate(k *kernel.Call) error {
	x := k.X
	for _, t := range k.Tensors()[1:] {
		if t == k.Tensor("value") && k.Env.IsOne(t.Count()) && (k.Op.Name() == "index_fill_" || fillsMask(k)) { // it is read first, as a number
			continue
		}
		if t == x || t.Storage == x.Storage && t.Dense(k.Env) && x.Dense(k.Env) && t.Placed().MayShare(k.Env, x.Placed()) {
			return ops.Reject(ops.SelfOverlap, "the write would overwrite values that have not been read yet; clone the tensor that is read first")
		}
	}
	return nil
}

// fillsMask reports whether index_put_ has one mask and nothing else, so that a single value makes it a masked_fill_.
func fillsMask(k *kernel.Call) bool {
	indices, _ := ops.Items(k.Value("index"))
	return len(indices) == 1 && indices[0].(*ops.Tensor).DType == layout.Bool && !k.Bool("accumulate")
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
		if err := cmp.Or(checkScatter(k), checkWord(k, "reduce", reductions)); err != nil {
			return err
		}
		if k.Str("reduce") != "mean" && (k.Tensor("index").Empty(k.Env) || k.X.Empty(k.Env)) { // no kernel runs, but a mean still divides
			return nil
		}
		if k.Has("include_self") && !k.Bool("include_self") { // a first scatter resets the elements
			k.CastOnCPU(k.Arg("index"), layout.Int64)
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
	} else {
		err = rules.CheckTorchOverflow(k.Call, source.Number, x.DType)
	}
	k.CastOnCPU(index, layout.Int64)
	return cmp.Or(err, checkIndexDType(index), checkIndexWithin(k, x, d), checkIndicesAlong(k, d))
}

func checkPutAtIndices(k *kernel.Call) error {
	value := k.Arg("value")
	items, _ := ops.Items(k.Value("index"))
	if len(items) == 0 {
		return ops.NeedsBinding("index_put with no indices")
	} else if len(items) > k.X.Rank() {
		return ops.Raise(ops.IndexError, ops.WrongRank, "there are %d index tensors for %d dims", len(items), k.X.Rank())
	}
	if k.X.Empty(k.Env) && slices.ContainsFunc(items, func(index ops.Value) bool { return index.(*ops.Tensor).Rank() == 0 }) {
		return ops.NoRule("a 0-d index into an empty tensor", "give the index one dim")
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

func fillDiagonal(k *kernel.Call) (ops.Result, error) {
	x := k.Input()
	err := kernel.CheckRank(x, 2, layout.MaxRank)
	if err == nil && x.Rank() > 2 {
		err = k.CheckShape(x, slices.Repeat([]dim.Dim{x.Size(0)}, x.Rank())...)
	} else if err == nil && k.Bool("wrap") && !x.Contiguous(k.Env) {
		err = ops.NoRule("wrap on a matrix that is not contiguous, where PyTorch may write outside it", "make it contiguous")
	}
	return writtenIf(k, cmp.Or(err, rules.CheckFill(k.Call, x.Layout, k.Value("fill_value"))))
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
