package numpy

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// writeOps returns the rows of the functions that write into their first argument.
func writeOps() []ops.Op {
	row := func(name, signature string, forms ops.Form, check func(*kernel.Call) error, help string) ops.Op {
		run := func(k *kernel.Call) (ops.Result, error) {
			kernel.Check(cmp.Or(checkWritable(k), check(k)))
			return writeArray(k)
		}
		return ops.Op{Names: name, Signature: signature, Forms: forms, Copies: ops.Computes, Run: kernel.Run(run), GivesNone: true,
			Help: help + " In Python it gives None."}
	}
	return []ops.Op{
		row("copyto", "(x)|dst: tensor, src: operand, *"+mask+casting, ops.Function, checkCopyTo, "Overwrite with values that broadcast."),
		row("fill_diagonal", "x, val: tensor, wrap: truth = False", ops.Function, checkFillDiagonal, "Overwrite the main diagonal."),
		row("putmask", "x, mask: tensor, values: operand", ops.Function, checkPutMask, "Overwrite where a mask is true."),
		row("put", "x, ind|indices: tensor, v|values: tensor, *, mode: default = raise", ops.Method|ops.Function, checkPut, "Overwrite the listed elements of the flattened array."),
	}
}

// withoutLeadingOnes drops the axes of size 1 that an assignment to an array of this rank ignores.
func withoutLeadingOnes(k *kernel.Call, o kernel.Operand, rank int) kernel.Operand {
	for o.Rank() > rank && k.Env.IsOne(o.Size(0)) {
		o.Layout = o.Select(0, dim.Of(0))
	}
	return o
}

func checkCopyTo(k *kernel.Call) error {
	source := withoutLeadingOnes(k, k.Arg("src"), k.X.Rank())
	if source.Tensor != nil && source.Tensor.Storage == k.X.Storage {
		k.MayCopyInside()
	}
	err := cmp.Or(checkCasting(k.Call, source, k.X.DType), rules.CheckOverflow(k.Call, source.Number, k.X.DType), k.CheckBroadcastsTo(source, k.X.Shape()))
	if mask := k.OptionalArg("where"); mask != nil {
		k.RejectIf(mask.DType != layout.Bool, ops.WrongDType, "where must be bool, not %s", mask.DType)
		return cmp.Or(err, k.CheckBroadcastsTo(*mask, k.X.Shape()))
	}
	return err
}

func checkFillDiagonal(k *kernel.Call) error {
	k.MayCopyInside()
	if k.X.Rank() > 2 {
		return k.CheckShape(k.Input(), slices.Repeat(k.X.Shape()[:1], k.X.Rank())...)
	}
	return kernel.CheckRank(k.Input(), 2, 2)
}

func checkPutMask(k *kernel.Call) error {
	k.MayCopyInside()
	values := k.Arg("values")
	if count := k.Tensor("mask").Count(); !k.Env.NeedEq(count, k.X.Count()) {
		return ops.Reject(ops.ShapeMismatch, "the mask has %v elements, and the array %v", count, k.X.Count())
	}
	if values.Number == nil && layout.PromoteNumPy(values.DType, k.X.DType) != k.X.DType { // NumPy rejects such an array, and converts a list
		return ops.NoRule("putmask with values of "+values.DType.String(), "convert them first")
	}
	return rules.CheckOverflow(k.Call, values.Number, k.X.DType)
}

func checkPut(k *kernel.Call) error {
	k.MayCopyInside()
	indices := k.Tensor("ind")
	if !indices.DType.Integer() || k.Tensor("v").Empty(k.Env) {
		return ops.NoRule("put with these arguments", "give integer indices and at least one value")
	}
	_, err := positionsIn(k, k.Elements(indices), k.X.Count())
	return err
}

// writeResult is writeArray for a ufunc, whose result must cast to the array's dtype under the same_kind rule.
func writeResult(k *kernel.Call, result layout.DType) (ops.Result, error) {
	if result.Class() > k.X.DType.Native().Class() {
		return ops.Result{}, ops.Reject(ops.WrongDType, "the result is %s, which NumPy does not write into an array of %s", result, k.X.DType)
	}
	return writeArray(k)
}

// writeArray is the result of an in-place op. NumPy checks only the writeable flag.
func writeArray(k *kernel.Call) (ops.Result, error) {
	if err := checkWritable(k); err != nil {
		return ops.Result{}, err
	}
	return k.Written()
}

func checkWritable(k *kernel.Call) error {
	switch {
	case k.X.Scalar:
		return ops.Raise(ops.TypeError, ops.NotWritable, "a NumPy scalar cannot be written to; make it an array first")
	case k.X.ReadOnly:
		return ops.Reject(ops.NotWritable, "the array is read-only; copy it first")
	}
	return nil
}
