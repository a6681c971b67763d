package rules

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// Tile returns a view that repeats l counts[d] times along each dim, and the shape of the tiled tensor.
func Tile(l layout.Layout, counts []dim.Dim) (layout.Layout, []dim.Dim) {
	shape := ops.WithLeadingOnes(l.Shape(), len(counts))
	added := len(counts) - l.Rank()
	for d, count := range slices.Backward(counts) {
		shape[d] = shape[d].Mul(count)
		l = l.Insert(max(d-added, 0), count, dim.Of(0))
	}
	return l, shape
}

// maxMoves limits a result's Moves. A copy that would need more does not say where its elements come from.
const maxMoves = 256

// Roll is the result of copying from into to, with the elements shifted around each dim.
func Roll(k *kernel.Call, from, to layout.Layout, shifts []dim.Dim) ops.Result {
	moves := []ops.Move{{Source: k.X, From: k.X.WithLayout(from).Placed(), To: to}}
	zero, one := dim.Of(0), dim.Of(1)
	for d, shift := range shifts {
		if from.Empty(k.Env) || dim.Identical(shift, zero) {
			continue
		}
		size := from.Axes[d].Size
		tail := shift.Mod(size)
		head := size.Sub(tail)
		var split []ops.Move
		for _, m := range moves {
			split = append(split, ops.Move{Source: k.X, From: m.From.Slice(d, head, tail, one), To: m.To.Slice(d, zero, tail, one)},
				ops.Move{Source: k.X, From: m.From.Slice(d, zero, head, one), To: m.To.Slice(d, tail, head, one)})
		}
		if moves = split; len(moves) > maxMoves {
			moves = nil
		}
	}
	return ops.Result{Tensor: k.NewTensor(to), Effect: ops.Copy, Why: ops.Because(ops.AskedToCopy, "roll always copies"), Moves: moves}
}

// RollFlat is roll with no dim. It flattens the input first, which is a hidden copy if that is not contiguous.
func RollFlat(k *kernel.Call, x kernel.Operand, shift dim.Dim) ops.Result {
	flat := layout.PackedRowMajor(k.Env, []dim.Dim{x.Count()}, x.DType)
	from := flat
	from.Offset = k.X.Offset
	result := Roll(k, from, flat, []dim.Dim{shift})
	result.Tensor.Layout = k.RowMajorLike(x)
	if !x.Contiguous(k.Env) {
		k.Contiguous(x, ops.ContiguousFormat)
		result.Moves = nil
	}
	return result
}

// Repeats says how often elements are repeated: one count for all of them, or one for each.
type Repeats struct {
	Number dim.Dim   // of counts
	Counts []dim.Dim // unless Total is set
	// Total is set if the counts are unknown. It returns the result's size, where each count serves so many elements.
	Total func(each dim.Dim) (dim.Dim, error)
}

func KnownRepeats(counts []dim.Dim) Repeats {
	return Repeats{Number: dim.Of(int64(len(counts))), Counts: counts}
}

// RepeatElements is repeat_interleave or np.repeat. With no dim given, the input is flattened.
func RepeatElements(k *kernel.Call, name string, repeats Repeats) (ops.Result, error) {
	shape, counts := k.X.Shape(), repeats.Counts
	flat := !k.Has(name) || len(shape) == 0 && k.Op.Framework == ops.NumPy
	if flat {
		shape = []dim.Dim{k.X.Count()}
	}
	d, err := k.Axis(name, len(shape))
	if err != nil {
		return ops.Result{}, err
	}
	unchecked := k.Op.Framework == ops.NumPy && k.Env.IsZero(shape[d])
	if !unchecked && slices.ContainsFunc(counts, func(count dim.Dim) bool { return !k.AtLeast(count, 0) }) {
		return ops.Result{}, ops.Reject(ops.BadArgument, "an element cannot be repeated a negative number of times")
	}
	why := ops.Because(ops.AskedToCopy, "%s always copies the data for every repetition", k.Op.Name())
	if len(counts) == 1 {
		shape[d] = shape[d].Mul(counts[0])
		after := k.X.Rank() - (len(shape) - 1 - d)
		return k.CopiedFrom(k.X.Insert(after, counts[0], dim.Of(0)), layout.PackedRowMajor(k.Env, shape, k.X.DType), why)
	}
	each := dim.Of(1)
	if !dim.Identical(repeats.Number, shape[d]) && k.Env.IsOne(repeats.Number) {
		each = shape[d]
	} else if !k.Env.NeedEq(shape[d], repeats.Number) {
		return ops.Result{}, ops.Reject(ops.ShapeMismatch, "there are %v counts for %v elements", repeats.Number, shape[d])
	}
	taken := repeatedPositions(counts)
	if repeats.Total != nil {
		taken.Values = nil
		if taken.Count, err = repeats.Total(each); err != nil {
			return ops.Result{}, err
		}
	}
	if flat {
		d = Flat
	}
	result := Take(k.Call, k.X.Layout, d, taken)
	result.Why = why
	return result, nil
}

// repeatedPositions lists each position as often as its count says, unless they are too many to follow.
func repeatedPositions(counts []dim.Dim) Positions {
	p := Positions{Count: ops.Sum(counts)}
	if total, known := p.Count.Int(); known && total <= maxMoves && ops.Every(ops.TupleOf(counts), ops.IsConstantInt) {
		for position, count := range counts {
			p.Values = append(p.Values, slices.Repeat([]ops.Value{dim.Of(int64(position))}, int(max(count.Number(), 0)))...)
		}
	}
	return p
}
