package ops

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/layout"
)

func torchScatterOps() []Op {
	var rows []Op
	add := func(names, signature string, check func(*kernel) error, help string) {
		copied := computing(func(k *kernel) (layout.Layout, error) { return k.rowMajorLike(k.input()), check(k) })
		inPlace := running(func(k *kernel) (Result, error) {
			if err := cmp.Or(check(k), k.checkTorchWrite(k.X)); err != nil {
				return Result{}, err
			}
			return k.written()
		})
		rows = append(rows,
			Op{Names: names, Signature: signature, Forms: Method | Function, Copies: Computes, Run: copied, Help: help},
			inPlaceTwin(names, signature, inPlace))
	}
	add("scatter", "x, dim: int, index: tensor, (source)|src|value: operand", checkTorchScatterArguments,
		"The input with values put at indices along a dim; row-major.")
	add("scatter_add", "x, dim: int, index: tensor, (source)|src: tensor", checkTorchScatterArguments, "As scatter, adding the values.")
	add("index_add", "x, dim: int, index: tensor, source: tensor"+alphaOption, checkIndexedSource,
		"The input with values added to the listed entries of a dim; row-major.")
	add("index_copy", "x, dim: int, index: tensor, source: tensor", checkIndexCopy,
		"The input with the listed entries of a dim replaced; row-major.")
	return rows
}

func checkTorchScatterArguments(k *kernel) error {
	x, index, source := k.input(), k.named("index"), k.named("source")
	d, err := axis(k.integer("dim"), k.torchRank())
	if source.number == nil {
		err = cmp.Or(err, checkSameDType(x, source))
	}
	if err != nil || index.Empty(k.Env) {
		return err
	}
	if source.number == nil {
		err = k.checkIndexWithin(source)
	}
	return cmp.Or(err, checkIndexDType(index), k.checkIndexWithin(x, d))
}

func checkIndexCopy(k *kernel) error {
	if index := k.named("index"); index.DType != layout.Int64 {
		return reject(wrongDType, "the index must be int64, not %s", index.DType)
	}
	return checkIndexedSource(k)
}

func checkIndexedSource(k *kernel) error {
	x, index, source := k.input(), k.named("index"), k.named("source")
	if x.Rank() == 0 || x.Empty(k.Env) {
		return unsupportedForm("this op on a 0-d or an empty tensor", "bind the result with --let")
	}
	d, err := axis(k.integer("dim"), x.Rank())
	if err != nil {
		return err
	}
	shape := x.Shape()
	shape[d] = index.Count()
	return cmp.Or(checkRank(index, 0, 1), checkIndexDType(index), checkSameDType(x, source), k.checkShape(source, shape...))
}
