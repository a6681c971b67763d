package numpy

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

// selectOps returns the rows of the functions that choose among elements, or convert their indices.
func selectOps() []ops.Op {
	const twoSets = "(x)|ar1: tensor, ar2: tensor, *, assume_unique: default = False, return_indices: default = False"
	return []ops.Op{
		uncountedOp("select", "condlist: tensors, choicelist: tensors, default: operand = 0", ops.Function, selectFirst,
			"The choice of the first true condition, in C order."),
		uncountedOp("choose", "x, choices: tensors, *, mode: default = raise", ops.Method|ops.Function, choose, "The choice that each element names, in C order."),
		{Names: "extract", Signature: "condition: tensor, arr: tensor", Forms: ops.Function, Copies: ops.Always, Run: uncountedCopy(extract),
			Help: "The elements where a condition of the same size is true."},
		uncountedOp("union1d intersect1d setxor1d setdiff1d", twoSets, ops.Function, combineSets, "Combine the distinct values of two arrays."),
		uncountedOp("packbits unpackbits", "x, axis: int = None, *, bitorder: str = big, count: default = None", ops.Function, packBits,
			"Eight bits to a byte, or back; Fortran order stays, and all else is C."),
		kernel.WithPick(uncountedOp("unravel_index", "(x)|indices: tensor, shape: sizes, order: order = C", ops.Function, unravel,
			"The index along each axis of flat positions. They are the columns of one C-ordered array."), "",
			func(k *kernel.Call) (int, bool) { return len(k.Sizes("shape")), true }),
	}
}

func listedArrays(k *kernel.Call, name string) []kernel.Operand {
	items, _ := ops.Items(k.Value(name))
	if len(items) == 0 {
		kernel.Check(ops.Reject(ops.BadArgument, "%s cannot be empty", name))
	}
	return each.Map(items, func(v ops.Value) kernel.Operand { return k.Operand(v, "an item of "+name) })
}

// newChoices returns a new array for choices, which broadcast with what chooses among them.
func newChoices(k *kernel.Call, choices, choosers []kernel.Operand) layout.Layout {
	shape := kernel.Must(k.Broadcast(kernel.Layouts(slices.Concat(choices, choosers))...))
	if slices.ContainsFunc(choices, func(o kernel.Operand) bool { return o.Tensor != nil && ops.IsNumber(o.Tensor.Literal) }) {
		// Such a choice may be a Python number, which promotes less than the array that it became.
		if dtype := resultType(choices...); !slices.ContainsFunc(choices, func(o kernel.Operand) bool { return o.DType == dtype && o.Rank() > 0 }) &&
			slices.ContainsFunc(choices, func(o kernel.Operand) bool { return o.DType != layout.Int64 && o.DType != layout.Float64 }) {
			kernel.Check(ops.NoRule("numbers among choices of these dtypes", "make arrays of them"))
		}
	}
	return newArray(k, shape, resultType(choices...))
}

func selectFirst(k *kernel.Call) (layout.Layout, error) {
	conditions, choices := listedArrays(k, "condlist"), listedArrays(k, "choicelist")
	if len(conditions) != len(choices) {
		kernel.Check(ops.Reject(ops.BadArgument, "there are %d conditions for %d choices", len(conditions), len(choices)))
	}
	for _, condition := range conditions {
		kernel.Check(checkCasting(k.Call, condition, layout.Bool))
	}
	k.Keeps0D = true
	return newChoices(k, append(choices, k.Arg("default")), conditions), nil
}

func choose(k *kernel.Call) (layout.Layout, error) {
	choices := listedArrays(k, "choices")
	kernel.Check(checkCasting(k.Call, k.Input(), layout.Int64))
	result := newChoices(k, choices, []kernel.Operand{k.Input()})
	if k.X.DType == layout.Uint64 {
		kernel.Check(ops.NoRule("choose with uint64", "convert it to int64"))
	}
	for _, index := range knownFloats(k, k.X) {
		if (index < 0 || int(index) >= len(choices)) && !result.Empty(k.Env) {
			return layout.Layout{}, ops.Reject(ops.OutOfRange, "there is no choice %v among %d", index, len(choices))
		}
	}
	return result, nil
}

func extract(k *kernel.Call) (layout.Layout, error) {
	source := k.Tensor("arr")
	if !k.Env.NeedLessEq(k.X.Count(), source.Count()) {
		return layout.Layout{}, ops.NoRule("a condition that is larger than the array", "give it the array's shape")
	}
	found := kernel.Must(rules.Nonzero(k.Call, k.X))
	return newVector(k, found.Count, source.DType), nil
}

func combineSets(k *kernel.Call) (layout.Layout, error) {
	other := k.Arg("ar2")
	most, dtype := k.X.Count().Add(other.Count()), resultType(k.Input(), other)
	if k.Op.Called() == "setdiff1d" {
		most, dtype = k.X.Count(), k.X.DType
	}
	count := kernel.Must(k.DataSize("the number of distinct values", most))
	return newVector(k, count, dtype), nil
}

func packBits(k *kernel.Call) (layout.Layout, error) {
	unpacks := k.Op.Called() == "unpackbits"
	if !ops.HasWord("big little", k.Str("bitorder")) || k.X.Rank() == 0 {
		return layout.Layout{}, ops.NoRule(k.Op.Called()+" with these arguments", "give an array with an axis, and big or little")
	}
	kernel.Check(k.CheckDType(k.X.DType, kernel.Bitwise))
	if unpacks && k.X.DType != layout.Uint8 {
		kernel.Check(ops.Reject(ops.WrongDType, "unpackbits takes uint8, not %s", k.X.DType))
	}
	x, d := flatOrAlong(k)
	size := ops.CeilDiv(x.Axes[d].Size, dim.Of(8))
	if unpacks {
		size = x.Axes[d].Size.Scale(8)
	}
	return resizedLike(k, x, "A", d, size, layout.Uint8), nil
}

func unravel(k *kernel.Call) (layout.Layout, error) {
	shape := k.Sizes("shape")
	pick, err := kernel.Pick(k.Call, len(shape))
	if k.X.Empty(k.Env) || k.X.DType == layout.Uint64 {
		return layout.Layout{}, ops.NoRule("unravel_index of these indices", "give some, of int64")
	}
	kernel.Check(cmp.Or(err, checkCasting(k.Call, k.Input(), layout.Int64), k.CheckSizes(shape)))
	for _, v := range k.Elements(k.X) {
		if index := v.(dim.Dim); !k.AtLeast(index, 0) || !k.IsBelow(index, dim.Product(shape)) {
			return layout.Layout{}, ops.Reject(ops.OutOfRange, "there is no position %v in shape %v", index, ops.Shape(shape))
		}
	}
	if k.X.Rank() == 0 {
		return newArray(k, nil, layout.Int64), nil
	}
	k.Whole = new(newArray(k, append(k.X.Shape(), dim.Of(int64(len(shape)))), layout.Int64))
	return k.Whole.Select(k.X.Rank(), dim.Of(int64(pick))), nil
}
