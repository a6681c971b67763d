package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// maxMoves bounds the parts that a copy is described in. Past it, the copy says nothing of where its elements are from.
const maxMoves = 256

func torchRollOps() []Op {
	return []Op{
		{Names: "roll", Signature: "x, shifts: sizes, dims: ints = None", Forms: Method | Function, Copies: Always, Run: running(torchRoll),
			Help: "Shift elements around dims, with one copy for each dim."},
		{Names: "repeat_interleave", Signature: "x, repeats: operand, dim: int = None, *, output_size: size = None", Forms: Method | Function,
			Copies: Always, Run: running(torchRepeatInterleave), Counterpart: "repeat", Help: "Repeat each element along a dim; row-major."},
	}
}

func numpyRollOps() []Op {
	return []Op{
		{Names: "roll", Signature: "x, shift: sizes, axis: ints = None", Forms: Function, Copies: Always, Run: running(numpyRoll),
			Help: "Shift elements around axes, keeping the order of the strides."},
		{Names: "repeat", Signature: "x, repeats: sizes, axis: int = None", Forms: Method | Function, Copies: Always, Run: running(numpyRepeat),
			Counterpart: "repeat_interleave", Help: "Repeat each element along an axis, in C order."},
	}
}

// rolled is the copy of from into to, with each dim's elements moved on by its shift.
func (k *kernel) rolled(from, to layout.Layout, shifts []dim.Dim) Result {
	moves := []Move{{k.X, k.X.viewed(from).Placed(), to}}
	zero, one := dim.Of(0), dim.Of(1)
	for d, shift := range shifts {
		if from.Empty(k.Env) || dim.Identical(shift, zero) {
			continue
		}
		size := from.Axes[d].Size
		tail := shift.Mod(size)
		head := size.Sub(tail)
		var split []Move
		for _, m := range moves {
			split = append(split, Move{k.X, m.From.Slice(d, head, tail, one), m.To.Slice(d, zero, tail, one)},
				Move{k.X, m.From.Slice(d, zero, head, one), m.To.Slice(d, tail, head, one)})
		}
		if moves = split; len(moves) > maxMoves {
			moves = nil
		}
	}
	return Result{Tensor: k.fresh(to), Effect: Copy, Why: Because(AskedToCopy, "roll always copies"), Moves: moves}
}

// rolledFlat rolls the elements in row-major order, after flattening, which is a hidden copy if it cannot be a view.
func (k *kernel) rolledFlat(x operand, shift dim.Dim) Result {
	flat := layout.PackedRowMajor(k.Env, []dim.Dim{x.Count()}, x.DType)
	from := flat
	from.Offset = k.X.Offset
	result := k.rolled(from, flat, []dim.Dim{shift})
	result.Tensor.Layout = k.rowMajorLike(x)
	if !x.Contiguous(k.Env) {
		k.packed(x, ContiguousFormat)
		result.Moves = nil
	}
	return result
}

// torchRoll concatenates two slices, for one dim after another.
func torchRoll(k *kernel) (Result, error) {
	x, shifts, dims := k.input(), k.sizes("shifts"), k.integers("dims")
	if len(dims) == 0 && len(shifts) == 1 {
		if x.Rank() != 1 || !x.Empty(k.Env) {
			return k.rolledFlat(x, shifts[0]), nil
		}
		dims = []int{0}
	}
	if len(shifts) != len(dims) || len(dims) == 0 {
		return Result{}, reject(badArgument, "roll needs a shift for each dim, and has %d for %d", len(shifts), len(dims))
	}
	if x.Empty(k.Env) {
		return k.rolled(x.Layout, x.Preserved(k.Env, x.DType), nil), nil
	}
	totals := make([]dim.Dim, x.Rank())
	for i, along := range dims {
		d, err := axis(along, x.Rank())
		if err != nil {
			return Result{}, err
		}
		if i > 0 {
			k.hide(x, x.Layout, Because(AskedToCopy, "roll takes one dim at a time, and copies for each"))
		}
		totals[d] = totals[d].Add(shifts[i])
		cut := shifts[i].Neg().Mod(x.size(d))
		stride := x.Axes[d].Stride
		halves := []operand{x.with(x.WithAxis(d, x.size(d).Sub(cut), stride)), x.with(x.WithAxis(d, cut, stride))}
		x.Layout = k.newIn(k.catFormat(halves), x.Shape(), x.DType).Continuing(x.Layout)
	}
	return k.rolled(k.X.Layout, x.Layout, totals), nil
}

func numpyRoll(k *kernel) (Result, error) {
	shifts, dims := k.sizes("shift"), k.integers("axis")
	if !k.Has("axis") {
		result := k.rolledFlat(k.input(), sumOf(shifts))
		result.Unowned = true
		return result, nil
	}
	if len(shifts) != len(dims) && len(shifts) != 1 && len(dims) != 1 {
		return Result{}, reject(badArgument, "roll needs one shift, or one for each axis, and has %d for %d", len(shifts), len(dims))
	}
	totals := make([]dim.Dim, k.X.Rank())
	for i := 0; i < max(len(shifts), len(dims)) && len(shifts) > 0 && len(dims) > 0; i++ {
		d, err := axis(dims[i%len(dims)], k.X.Rank())
		if err != nil {
			return Result{}, err
		}
		totals[d] = totals[d].Add(shifts[i%len(shifts)])
	}
	return k.rolled(k.X.Layout, k.numpyLike("K", k.X.DType), totals), nil
}

// repeatedShape returns the shape whose elements are repeated and the dim to repeat along: with no dim named, the flat one.
func (k *kernel) repeatedShape(name string) ([]dim.Dim, int, error) {
	if !k.Has(name) {
		return []dim.Dim{k.X.Count()}, 0, nil
	}
	shape := k.X.Shape()
	if k.Op.Framework == NumPy {
		shape = withLeadingOnes(shape, 1)
	}
	d, err := axis(k.integer(name), len(shape))
	return shape, d, err
}

// interleaved repeats each element along the named dim, all equally often or each by its own count.
func (k *kernel) interleaved(name string, counts []dim.Dim) (Result, error) {
	shape, d, err := k.repeatedShape(name)
	if err != nil {
		return Result{}, err
	}
	unchecked := k.Op.Framework == NumPy && k.isZero(shape[d])
	if !unchecked && slices.ContainsFunc(counts, func(count dim.Dim) bool { return !k.atLeast(count, 0) }) {
		return Result{}, reject(badArgument, "an element cannot be repeated a negative number of times")
	}
	why := Because(AskedToCopy, "%s always writes out every repetition", k.Op.Name())
	if len(counts) == 1 {
		shape[d] = shape[d].Mul(counts[0])
		after := k.X.Rank() - (len(shape) - 1 - d)
		return k.moved(k.X.Insert(after, counts[0], dim.Of(0)), layout.PackedRowMajor(k.Env, shape, k.X.DType), why)
	}
	if !k.Env.NeedEq(shape[d], dim.Of(int64(len(counts)))) {
		return Result{}, reject(shapeMismatch, "there are %d counts for %v elements", len(counts), shape[d])
	}
	shape[d] = sumOf(counts)
	return Result{Tensor: k.fresh(layout.PackedRowMajor(k.Env, shape, k.X.DType)), Effect: Copy, Why: why}, nil
}

func torchRepeatInterleave(k *kernel) (Result, error) {
	repeats := k.Value("repeats")
	if t, ok := repeats.(*Tensor); ok {
		if repeats = t.Literal; repeats == nil {
			return Result{}, dependsOnData("the size of the result")
		}
	}
	counts, ok := Sizes(repeats)
	if !ok {
		return Result{}, reject(badArgument, "repeats must be an integer, or a tensor of them with one dim")
	}
	result, err := k.interleaved("dim", counts)
	if err != nil || !k.Has("output_size") {
		return result, err
	}
	d, _ := axis(k.integer("dim"), result.Tensor.Rank())
	if size := result.Tensor.Axes[d].Size; !k.Env.NeedEq(size, k.size("output_size")) {
		return Result{}, reject(shapeMismatch, "output_size is %v, and the repeats add up to %v", k.size("output_size"), size)
	}
	return result, nil
}

func numpyRepeat(k *kernel) (Result, error) { return k.interleaved("axis", k.sizes("repeats")) }
