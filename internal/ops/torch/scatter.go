package torch

import (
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
		updateOps("scatter", "x, dim: int, index: tensor, (source)|src|value: operand, *, reduce: str = ...", rowMajorResult, scatterBy("add multiply"),
			"The input with values put at indices along a dim; row-major.").WithOut(ops.StrictOut),
		updateOps("scatter_add", scattered, rowMajorResult, scatter, "As scatter, adding the values.").WithOut(ops.StrictOut).WithCUDAAutocast(ops.ToWidest),
		updateOps("index_add", indexed+alphaOption, rowMajorResult, indexAdd, "The input with values added to the listed entries of a dim; row-major.").
			WithOut(ops.StrictOut),
		updateOps("index_copy", indexed, rowMajorResult, indexCopy, "The input with the listed entries of a dim replaced; row-major.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.ToWidest))
}

func rareScatterOps() []ops.Op {
	return slices.Concat[[]ops.Op](
		updateOps("scatter_reduce", scattered+reducedBy, rowMajorResult, scatterBy("sum prod mean amax amin add multiply max min"),
			"As scatter, combining the values.").
			WithOut(ops.StrictOut),
		updateOps("index_reduce", indexed+reducedBy, rowMajorResult, indexReduce, "As index_add, combining the values in another way.").WithOut(ops.StrictOut),
		updateOps("index_fill", "x, dim: int, index: tensor, value: operand", clonedResult, indexFill,
			"A clone with the listed entries of a dim set to one value."),
		updateOps("index_put", "x, (index)|indices: tensors, (value)|values: tensor, accumulate: bool = False", clonedResult, putAtIndices,
			"A clone after x[indices] = values."),
		updateOps("put", "x, index: tensor, source: tensor, accumulate: bool = False", clonedResult, put, "A clone with values put at row-major positions."),
		updateOps("masked_scatter", "x, mask: tensor, source: tensor", maskedResult, maskedScatter,
			"The input with the source's elements, in order, where the mask is true; row-major."),
		[]ops.Op{
			inPlaceOp("tril triu", "x, diagonal: size = 0", trilInPlace),
			{Names: "fill_diagonal_", Signature: "x, fill_value: number, wrap: bool = False", Forms: ops.Method, Copies: ops.Computes, Run: kernel.Run(fillDiagonal),
				Help: "Overwrite the main diagonal with one value."},
		},
		viewScatterOps(), takeOps())
}

// updateOps returns the rows of an op that changes some of a tensor's elements: one that writes to a copy, and one in place.
// update checks the arguments, and records the copies.
func updateOps(name, signature string, result layoutRule, update func(*kernel.Call), help string) variants {
	copied := func(k *kernel.Call) layout.Layout {
		update(k)
		return result(k)
	}
	written := func(k *kernel.Call) (ops.Result, error) {
		update(k)
		if name != "index_fill" && name != "index_put" { // those only warn of an expanded tensor
			kernel.Check(checkWrite(k, k.X))
		}
		if name != "masked_scatter" {
			requireSeparate(k)
		}
		return k.Written()
	}
	return []ops.Op{methodOp(name, signature, copied, help), inPlaceOp(name, signature, written)}
}

// requireSeparate rejects an index or a source that shares memory with the input, where PyTorch can tell cheaply.
func requireSeparate(k *kernel.Call) {
	x := k.X
	for _, t := range k.Tensors()[1:] {
		if t == k.Tensor("value") && k.Env.IsOne(t.Count()) && (k.Op.Name() == "index_fill_" || fillsMask(k)) { // it is read first, as a number
			continue
		}
		k.RejectIf(t == x || t.Storage == x.Storage && t.Dense(k.Env) && x.Dense(k.Env) && t.Placed().MayShare(k.Env, x.Placed()), ops.SelfOverlap,
			"the write would overwrite values that have not been read yet; clone the tensor that is read first")
	}
}

// fillsMask reports whether index_put_ has one mask and nothing else, so that a single value makes it a masked_fill_.
func fillsMask(k *kernel.Call) bool {
	indices, _ := ops.Items(k.Value("index"))
	return len(indices) == 1 && indices[0].(*ops.Tensor).DType == layout.Bool && !k.Bool("accumulate")
}

func rowMajorResult(k *kernel.Call) layout.Layout { return k.RowMajorLike(k.Input()) }

func clonedResult(k *kernel.Call) layout.Layout { return k.X.Preserved(k.Env, k.X.DType) }

func maskedResult(k *kernel.Call) layout.Layout {
	return kernel.WithHistory(k.RowMajor(kernel.Must(k.Broadcast(k.X.Layout, k.Tensor("mask").Layout)), k.X.DType), []kernel.Operand{k.Input()})
}

// scatterBy is scatter for an op that takes some reductions.
func scatterBy(reductions string) func(*kernel.Call) {
	return func(k *kernel.Call) {
		scatter(k)
		kernel.Check(checkWord(k, "reduce", reductions))
		if k.Str("reduce") != "mean" && (k.Tensor("index").Empty(k.Env) || k.X.Empty(k.Env)) { // no kernel runs, but a mean still divides
			return
		}
		if k.Has("include_self") && !k.Bool("include_self") { // a first scatter resets the elements
			k.CastOnCPU(k.Arg("index"), layout.Int64)
		}
		requireScatterReduction(k)
	}
}

// requireScatterReduction checks that a reduction is defined on the input's dtype.
func requireScatterReduction(k *kernel.Call) {
	switch k.Str("reduce") {
	case "mean":
		if k.X.DType.Class() != layout.Floating {
			k.MayCopyInside()
		}
		kernel.Check(k.CheckDType(k.X.DType, kernel.Numeric))
	case "amax", "amin", "max", "min":
		kernel.Check(k.CheckDType(k.X.DType, kernel.NonComplex))
	}
}

func scatter(k *kernel.Call) {
	x, source, d := k.Input(), k.Arg("source"), dimArgument(k)
	if source.Number == nil {
		kernel.Check(checkSameDType(x, source))
	}
	if k.Tensor("index").Empty(k.Env) {
		return
	}
	if source.Number == nil {
		requireIndexWithin(k, source)
	}
	kernel.Check(rules.CheckTorchOverflow(k.Call, source.Number, x.DType))
	readIndexAlong(k, d)
}

func putAtIndices(k *kernel.Call) {
	value := k.Arg("value")
	items, _ := ops.Items(k.Value("index"))
	k.NeedsBindingIf(len(items) == 0, "index_put with no indices")
	k.RaiseIf(len(items) > k.X.Rank(), ops.IndexError, ops.WrongRank, "there are %d index tensors for %d dims", len(items), k.X.Rank())
	k.NoRuleIf(k.X.Empty(k.Env) && slices.ContainsFunc(items, func(index ops.Value) bool { return index.(*ops.Tensor).Rank() == 0 }),
		"a 0-d index into an empty tensor", "give the index one dim")
	s, indexRank := kernel.Must(readIndex(k.Call)), 0
	for _, index := range s.Indices {
		indexRank = max(indexRank, index.Rank())
	}
	rank := s.View.Rank() - len(s.Indices) + indexRank
	k.RejectIf(value.Rank() > rank, ops.ShapeMismatch, "the values have %d dims, and the indices select only %d", value.Rank(), rank)
	if k.Bool("accumulate") || s.MaskRank == 0 { // only a plain write under a mask converts the value
		s.MaskRank = -1
	}
	assignAtIndices(k, s)
}

func put(k *kernel.Call) {
	index, source := k.Arg("index"), k.Arg("source")
	kernel.Check(checkDTypeIs(index, layout.Int64), checkSameDType(k.Input(), source))
	k.RaiseIf(!k.Env.NeedEq(index.Count(), source.Count()), ops.IndexError, ops.ShapeMismatch, "there are %v indices for %v values", index.Count(), source.Count())
	k.Reshape(index, source.Shape(), "the index takes the source's shape")
	kernel.Check(checkSignedIndices(k, index.Tensor, k.X.Count(), ops.IndexError), k.CheckDType(k.X.DType, kernel.AnyDType))
}

func maskedScatter(k *kernel.Call) {
	mask, source := k.Arg("mask"), k.Arg("source")
	if k.Op.Name() == "masked_scatter_" {
		kernel.Check(k.CheckBroadcastsTo(mask, k.X.Shape()))
	}
	target := maskedResult(k)
	kernel.Check(checkSameDType(k.Input(), source), checkDTypeIs(mask, layout.Bool), k.CheckDType(k.X.DType, kernel.AnyDType))
	k.Contiguous(source, ops.ContiguousFormat)
	if k.Elements(mask.Tensor) != nil && !target.Empty(k.Env) {
		needed := kernel.Must(rules.Nonzero(k.Call, mask.Tensor)).Count.Mul(target.Count().FloorDiv(mask.Count()))
		k.RejectIf(!k.Env.NeedLessEq(needed, source.Count()), ops.ShapeMismatch, "the mask selects %v elements, and the source has only %v", needed, source.Count())
	}
}

func fillDiagonal(k *kernel.Call) (ops.Result, error) {
	x := k.Input()
	kernel.Check(kernel.CheckRank(x, 2, layout.MaxRank))
	if x.Rank() > 2 {
		kernel.Check(k.CheckShape(x, slices.Repeat([]dim.Dim{x.Size(0)}, x.Rank())...))
	}
	k.NoRuleIf(x.Rank() == 2 && k.Bool("wrap") && !x.Contiguous(k.Env),
		"wrap on a matrix that is not contiguous, where PyTorch may write outside it", "make it contiguous")
	return writtenIf(k, rules.CheckFill(k.Call, x.Layout, k.Value("fill_value")))
}

// requireEntries checks a source that has an entry of the input's dim for each index, and returns that dim.
func requireEntries(k *kernel.Call, wrongCount ops.Exception, indexDTypes ...layout.DType) int {
	x, index, source, d := k.Input(), k.Arg("index"), k.Arg("source"), dimArgument(k)
	kernel.Check(ops.As(ops.IndexError, kernel.CheckRank(index, 0, 1)), checkDTypeIs(index, indexDTypes...))
	kernel.Check(checkSameDType(x, source), k.CheckDType(x.DType, kernel.AnyDType))
	have, want := ops.WithLeadingOnes(source.Shape(), 1), ops.WithLeadingOnes(x.Shape(), 1)
	if want[d] = index.Count(); !slices.EqualFunc(have, want, k.Env.NeedEq) {
		exception := ops.RuntimeError
		if x.Rank() == 0 && source.Rank() == 0 {
			exception = ops.IndexError
		} else if len(have) != len(want) || slices.EqualFunc(slices.Delete(have, d, d+1), slices.Delete(slices.Clone(want), d, d+1), k.Env.Eq) {
			exception = wrongCount
		}
		kernel.Check(ops.Raise(exception, ops.ShapeMismatch, "the source must have shape %v, not %v", ops.Shape(want), ops.Shape(source.Shape())))
	}
	return d
}

// checkKnownEntries checks the indices into a dim, which no kernel reads if the source is empty.
func checkKnownEntries(k *kernel.Call, d int) error {
	switch {
	case k.Tensor("source").Empty(k.Env):
		return nil
	case k.X.Empty(k.Env):
		return checkKnownIndices(k, k.Tensor("index"), dim.Of(0), ops.RuntimeError)
	}
	return checkKnownIndices(k, k.Tensor("index"), sizeAlong(k, d), ops.IndexError)
}

func indexCopy(k *kernel.Call) {
	kernel.Check(checkKnownEntries(k, requireEntries(k, ops.IndexError, layout.Int64)))
}

func indexAdd(k *kernel.Call) {
	d, last := requireEntries(k, ops.RuntimeError, layout.Int64, layout.Int32), k.X.Rank()-1
	kernel.Check(kernel.CheckRank(k.Arg("source"), last+1, last+1))
	k.NoRuleIf(k.Env.IsZero(sizeAlong(k, d)) && !k.Tensor("index").Empty(k.Env),
		"indices into a dim of size 0, which only some kernels reject", "give an empty index")
	index, err := k.Contiguous(k.Arg("index"), ops.ContiguousFormat), checkKnownEntries(k, d)
	if alpha, _ := ops.AsFloat(k.Value("alpha")); alpha == 1 && index.DType == layout.Int64 && last > 0 && (d == 0 || d == last) {
		err = ops.As(ops.RuntimeError, err) // this runs as scatter_add
	}
	kernel.Check(err)
}

func indexReduce(k *kernel.Call) {
	kernel.Check(checkWord(k, "reduce", "prod mean amax amin"))
	indexAdd(k)
	index, isMean := k.Arg("index"), k.Str("reduce") == "mean"
	if isMean || !k.Bool("include_self") && index.DType != layout.Int64 {
		k.MayCopyInside()
	}
	if k.X.Rank() < 2 || !k.Bool("include_self") {
		kernel.Check(k.CheckDType(k.X.DType, kernel.Reals))
	} else if !index.Empty(k.Env) || isMean {
		requireScatterReduction(k)
	}
}

func indexFill(k *kernel.Call) {
	index, value := k.Arg("index"), k.Arg("value")
	kernel.Check(kernel.CheckRank(value, 0, 0), ops.As(ops.IndexError, checkDTypeIs(index, layout.Int64)))
	d, shape := dimArgument(k), ops.WithLeadingOnes(k.X.Shape(), 1)
	kernel.Check(kernel.CheckRank(index, 0, 1), k.CheckDType(k.X.DType, kernel.AnyDType))
	k.RejectIf(value.DType.Class() == layout.Complex && !rules.IsComplex(k.Call), ops.WrongDType,
		"a complex value cannot be written into a tensor of %s", k.X.DType)
	if size := shape[d]; !slices.ContainsFunc(slices.Delete(shape, d, d+1), k.Env.IsZero) {
		kernel.Check(checkSignedIndices(k, index.Tensor, size, ops.RuntimeError))
	}
	kernel.Check(rules.CheckTorchOverflow(k.Call, value.Number, k.X.DType))
}
