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
	index, last := k.Contiguous(k.Arg("index"), ops.ContiguousFormat), k.X.Rank()-1
	err = checkKnownEntries(k, d)
	if alpha, _ := ops.AsFloat(k.Value("alpha")); alpha == 1 && index.DType == layout.Int64 && last > 0 && (d == 0 || d == last) {
		return ops.As(ops.RuntimeError, err) // this runs as scatter_add
	}
	return err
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
	if k.Tensor("index").Empty(k.Env) && k.Str("reduce") != "mean" {
		return nil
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
