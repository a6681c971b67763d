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
	const twoSets = "(x)|ar1: tensor, ar2: tensor"
	unravelOp := recipeOp("unravel_index", "(x)|indices: tensor, shape: sizes, order: order = C, *, pick: int = 0", unravel,
		"The index along each axis of flat positions. They are the columns of one C-ordered array.")
	unravelOp.Outputs = func(c *ops.Call) (dim.Dim, bool, error) { return dim.Of(int64(len(c.Sizes("shape")))), true, nil }
	return []ops.Op{
		recipeOp("select", "condlist: tensors, choicelist: tensors, default: operand = 0", selectFirst, "The choice of the first true condition, in C order."),
		alsoMethod(recipeOp("choose", "x, choices: tensors", choose, "The choice that each element names, in C order.")),
		{Names: "extract", Signature: "condition: tensor, arr: tensor", Forms: ops.Function, Copies: ops.Always, Run: recipeRule(extract).copies,
			Help: "The elements where a condition of the same size is true."},
		recipeOp("union1d intersect1d setxor1d setdiff1d", twoSets, combineSets, "Combine the distinct values of two arrays."),
		recipeOp("packbits unpackbits", "x, axis: int = None, *, bitorder: str = big", packBits, "Eight bits to a byte, or back; Fortran order stays, and all else is C."),
		unravelOp,
	}
}

func (r *recipe) arrays(name string) []kernel.Operand {
	items, _ := ops.Items(r.Value(name))
	if len(items) == 0 {
		r.check(ops.Reject(ops.BadArgument, "%s cannot be empty", name))
	}
	return each.Map(items, func(v ops.Value) kernel.Operand { return r.Operand(v, "an item of "+name) })
}

// chosen returns a new array for choices, which broadcast with what chooses among them.
func (r *recipe) chosen(choices, choosers []kernel.Operand) layout.Layout {
	shape, err := r.Broadcast(kernel.Layouts(slices.Concat(choices, choosers))...)
	r.check(err)
	if slices.ContainsFunc(choices, func(o kernel.Operand) bool { return o.Tensor != nil && ops.IsNumber(o.Tensor.Literal) }) {
		// Such a choice may be a Python number, which promotes less than the array that it became.
		if dtype := resultType(choices...); !slices.ContainsFunc(choices, func(o kernel.Operand) bool { return o.DType == dtype && o.Rank() > 0 }) &&
			slices.ContainsFunc(choices, func(o kernel.Operand) bool { return o.DType != layout.Int64 && o.DType != layout.Float64 }) {
			r.check(ops.NoRule("numbers among choices of these dtypes", "make arrays of them"))
		}
	}
	return newArray(r.Call, shape, resultType(choices...))
}

func selectFirst(r *recipe) layout.Layout {
	conditions, choices := r.arrays("condlist"), r.arrays("choicelist")
	if len(conditions) != len(choices) {
		r.check(ops.Reject(ops.BadArgument, "there are %d conditions for %d choices", len(conditions), len(choices)))
	}
	for _, condition := range conditions {
		r.check(checkSameKind(condition, layout.Bool))
	}
	r.keeps0D = true
	return r.chosen(append(choices, r.Arg("default")), conditions)
}

func choose(r *recipe) layout.Layout {
	choices := r.arrays("choices")
	r.check(checkSameKind(r.Input(), layout.Int64))
	result := r.chosen(choices, []kernel.Operand{r.Input()})
	if r.X.DType == layout.Uint64 {
		r.check(ops.NoRule("choose with uint64", "convert it to int64"))
	}
	for _, index := range r.knownFloats(r.X) {
		if (index < 0 || int(index) >= len(choices)) && !result.Empty(r.Env) {
			return r.fail(ops.Reject(ops.OutOfRange, "there is no choice %v among %d", index, len(choices)))
		}
	}
	return result
}

func extract(r *recipe) layout.Layout {
	source := r.Tensor("arr")
	if !r.Env.NeedLessEq(r.X.Count(), source.Count()) {
		return r.fail(ops.NoRule("a condition that is larger than the array", "give it the array's shape"))
	}
	found, err := rules.Nonzero(r.Call.Call, r.X)
	r.check(err)
	return newArray(r.Call, []dim.Dim{found.Count}, source.DType)
}

func combineSets(r *recipe) layout.Layout {
	other := r.Arg("ar2")
	most, dtype := r.X.Count().Add(other.Count()), resultType(r.Input(), other)
	if r.Op.Called() == "setdiff1d" {
		most, dtype = r.X.Count(), r.X.DType
	}
	count, err := r.DataSize("the number of distinct values", most)
	r.check(err)
	return newArray(r.Call, []dim.Dim{count}, dtype)
}

func packBits(r *recipe) layout.Layout {
	unpacks := r.Op.Called() == "unpackbits"
	if !ops.HasWord("big little", r.Str("bitorder")) || r.X.Rank() == 0 {
		return r.fail(ops.NoRule(r.Op.Called()+" with these arguments", "give an array with an axis, and big or little"))
	}
	if r.check(r.CheckDType(r.X.DType, kernel.Bitwise)); unpacks && r.X.DType != layout.Uint8 {
		r.check(ops.Reject(ops.WrongDType, "unpackbits takes uint8, not %s", r.X.DType))
	}
	x, d := r.flatOrAlong()
	if r.err != nil {
		return layout.Layout{}
	}
	size := ops.CeilDiv(x.Axes[d].Size, dim.Of(8))
	if unpacks {
		size = x.Axes[d].Size.Scale(8)
	}
	shape := x.WithAxis(d, size, dim.Of(0)).Shape()
	return layout.FreshNumPy(r.Env, shape, layout.Uint8, rules.MemoryOrder(isFortran(r.Env, x, "A"), x.Rank()))
}

func unravel(r *recipe) layout.Layout {
	shape := r.Sizes("shape")
	pick, err := rules.Pick(r.Call.Call, len(shape))
	if r.X.Empty(r.Env) || r.X.DType == layout.Uint64 {
		return r.fail(ops.NoRule("unravel_index of these indices", "give some, of int64"))
	}
	if !r.check(cmp.Or(err, checkSameKind(r.Input(), layout.Int64), r.CheckSizes(shape))) {
		return layout.Layout{}
	}
	for _, v := range r.Elements(r.X) {
		if index := v.(dim.Dim); !r.AtLeast(index, 0) || !r.IsBelow(index, dim.Product(shape)) {
			return r.fail(ops.Reject(ops.OutOfRange, "there is no position %v in shape %v", index, ops.Shape(shape)))
		}
	}
	if r.X.Rank() == 0 {
		return newArray(r.Call, nil, layout.Int64)
	}
	r.within = new(newArray(r.Call, append(r.X.Shape(), dim.Of(int64(len(shape)))), layout.Int64))
	return r.within.Select(r.X.Rank(), dim.Of(int64(pick)))
}
