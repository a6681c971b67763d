package numpy

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// dataOps returns the rows of the ops whose result's size depends on the input's values.
func dataOps() []ops.Op {
	const takeHelp = "The entries of an axis, or of the flattened array, where a condition of one axis is true; in C order."
	return []ops.Op{
		{Names: "nonzero", Signature: "x, *, pick: int = 0", Forms: ops.Method | ops.Function, Copies: ops.Computes, Run: kernel.Run(nonzero),
			Outputs: rules.OutputPerDim(func(*ops.Call) bool { return true }),
			Help:    "For each axis, the indices of the nonzero elements. They are the columns of one C-ordered matrix."},
		{Names: "flatnonzero", Signature: "x", Forms: ops.Function, Copies: ops.Computes, Run: kernel.Run(flatNonzero),
			Help: "The positions of the nonzero elements in the flattened array."},
		{Names: "argwhere", Signature: "x", Forms: ops.Function, Copies: ops.Computes, Run: kernel.Run(argWhere),
			Help: "A row of indices for each nonzero element, in Fortran order."},
		{Names: "compress", Signature: "x, condition: any, axis: int = None", Forms: ops.Method, Copies: ops.Always, Run: kernel.Run(compress), Help: takeHelp},
		{Names: "compress", Signature: "condition: any, x, axis: int = None", Forms: ops.Function, Copies: ops.Always, Run: kernel.Run(compress),
			Help: "As the method, with the condition first."},
		{Names: "unique", Forms: ops.Function, Copies: ops.Computes, Run: kernel.Run(unique), Outputs: rules.OutputsOfFlags(uniqueFlags()...),
			Signature: "(x)|ar: tensor, return_index: truth = False, return_inverse: truth = False, return_counts: truth = False, axis: int = None, *, pick: int = 0" +
				", equal_nan: default = True, sorted: default = True",
			Help: "The distinct values; on request also where each first occurs, each element's place among them, and their counts."},
	}
}

func nonzero(k *kernel.Call) (ops.Result, error) {
	if k.X == nil || k.X.Rank() == 0 {
		return ops.Result{}, rules.ErrNonzeroOf0D()
	}
	return rules.IndicesAlongDim(k.Call, k.X)
}

// indicesFound is the result of an op that gives a view of the matrix that nonzero makes.
func indicesFound(k *kernel.Call, columns ...dim.Dim) (ops.Result, error) {
	found, err := rules.Nonzero(k.Call, k.X)
	shape := append([]dim.Dim{found.Count}, columns...)
	t := k.NewTensor(layout.FreshNumPy(k.Env, shape, layout.Int64, layout.ColumnMajor(len(shape))))
	return ops.Result{Tensor: t, Effect: ops.Compute, Unowned: true}, err
}

func flatNonzero(k *kernel.Call) (ops.Result, error) {
	k.Contiguous(k.Input(), ops.ContiguousFormat)
	return indicesFound(k)
}

func argWhere(k *kernel.Call) (ops.Result, error) { return indicesFound(k, dim.Of(int64(k.X.Rank()))) }

func compress(k *kernel.Call) (ops.Result, error) {
	k.X = k.Tensor("x") // the function has it second
	condition := k.Tensor("condition")
	if condition == nil {
		condition = kernel.Must(rules.FromData(k.Call, k.Value("condition"))).Tensor
	}
	kernel.Check(kernel.CheckRank(k.Operand(condition, "the condition"), 1, 1))
	d, size := entriesAlong(k)
	found := kernel.Must(rules.Nonzero(k.Call, condition))
	if n := len(found.Values); n > 0 && !k.IsBelow(found.Values[n-1].(dim.Dim), size) && checksEntries(k, d) {
		return ops.Result{}, ops.Raise(ops.IndexError, ops.OutOfRange, "the condition is true at %v, and there are only %v entries", found.Values[n-1], size)
	}
	readInCOrder(k, k.Input(), false)
	return rules.Take(k.Call, k.X.Layout, d, found), nil
}

func uniqueFlags() []string { return []string{"return_index", "return_inverse", "return_counts"} }

func unique(k *kernel.Call) (ops.Result, error) {
	if k.Has("axis") {
		return ops.Result{}, ops.NeedsBinding("unique along an axis")
	}
	if k.Int("pick") == 0 {
		k.CopyTo(k.Input(), k.RowMajorLike(k.Input()), ops.Because(ops.AskedToCopy, "unique works on a flattened copy"))
	}
	shape, dtype, err := rules.UniqueOutput(k.Call, false, uniqueFlags()...)
	return ops.Result{Tensor: k.NewTensor(newArray(k, shape, dtype)), Effect: ops.Compute}, err
}
