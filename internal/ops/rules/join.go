package rules

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// Join turns a rule for a list of tensors into an ops.Rule.
func Join(join func(k *kernel.Call, parts []kernel.Operand) (ops.Result, error)) ops.Rule {
	return kernel.Run(func(k *kernel.Call) (ops.Result, error) {
		var parts []kernel.Operand
		for _, t := range k.Tensors() {
			parts = append(parts, kernel.Operand{Layout: t.Placed(), Role: "a tensor", Tensor: t})
		}
		if len(parts) == 0 {
			return ops.Result{}, ops.Reject(ops.BadArgument, "there is nothing to join")
		}
		return join(k, parts)
	})
}

// JoinedShape checks that the parts match in all but one dim, and returns that dim and the result's shape.
func JoinedShape(k *kernel.Call, parts []kernel.Operand, along int) (int, []dim.Dim, error) {
	shape := parts[0].Shape()
	d, err := ops.WrapAxis(along, len(shape))
	if err != nil {
		return 0, nil, err
	}
	for _, part := range parts[1:] {
		own := part.Shape()
		if len(own) != len(shape) || !slices.EqualFunc(own[:d], shape[:d], k.Env.NeedEq) || !slices.EqualFunc(own[d+1:], shape[d+1:], k.Env.NeedEq) {
			return 0, nil, ops.Reject(ops.ShapeMismatch, "shapes %v and %v must agree in all but dim %d", ops.Shape(parts[0].Shape()), ops.Shape(own), d)
		}
		shape[d] = shape[d].Add(own[d])
	}
	return d, shape, nil
}

// Concatenated is the result of copying the parts into a layout, one after another along dim d.
func Concatenated(k *kernel.Call, parts []kernel.Operand, d int, to layout.Layout) ops.Result {
	result := ops.Result{Tensor: k.NewTensor(to), Effect: ops.Copy, Why: ops.Because(ops.AskedToCopy, "joining tensors always copies each of them")}
	start := dim.Of(0)
	for _, part := range parts {
		size := part.Size(d)
		result.Moves = append(result.Moves, ops.Move{Source: part.Tensor, From: part.Layout, To: to.Slice(d, start, size, dim.Of(1))})
		start = start.Add(size)
	}
	return result
}

// CheckStack checks that the parts have the same shape, and returns the position of the new dim.
func CheckStack(k *kernel.Call, parts []kernel.Operand, along int) (int, error) {
	for _, part := range parts[1:] {
		if !slices.EqualFunc(part.Shape(), parts[0].Shape(), k.Env.NeedEq) {
			return 0, ops.Reject(ops.ShapeMismatch, "stack takes tensors of one shape, not %v and %v", ops.Shape(parts[0].Shape()), ops.Shape(part.Shape()))
		}
	}
	return ops.WrapAxis(along, parts[0].Rank()+1)
}

// UnsqueezeAll inserts a dim of size 1 at d in each part.
func UnsqueezeAll(parts []kernel.Operand, d int) []kernel.Operand {
	for i, part := range parts {
		parts[i].Layout = Unsqueeze(part.Layout, d)
	}
	return parts
}

// StackOps returns the rows of hstack, vstack and dstack. cat is torch.cat or np.concatenate, and noun is "dim" or "axis".
func StackOps(signature, noun string, cat func(k *kernel.Call, parts []kernel.Operand, along int) (ops.Result, error)) []ops.Op {
	row := func(name string, leastRank, along int, help string) ops.Op {
		join := func(k *kernel.Call, parts []kernel.Operand) (ops.Result, error) {
			for i := range parts {
				parts[i].Layout = atLeastND(k.Call, parts[i].Layout, leastRank)
			}
			return cat(k, parts, min(along, parts[0].Rank()-1))
		}
		return ops.Op{Names: name, Signature: signature, Forms: ops.Function, Copies: ops.Always, Run: Join(join), Help: help}
	}
	return []ops.Op{
		row("hstack", 1, 1, "Join along the second "+noun+", or the only one."),
		row("vstack", 2, 0, "Join along the first "+noun+"; vectors become rows."),
		row("dstack", 3, 2, "Join along the third "+noun+", after atleast_3d."),
	}
}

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

// RepeatElements is repeat_interleave or np.repeat. It takes one count for all elements, or one for each.
// With no dim given, the input is flattened.
func RepeatElements(k *kernel.Call, name string, counts []dim.Dim) (ops.Result, error) {
	shape := k.X.Shape()
	if !k.Has(name) || len(shape) == 0 && k.Op.Framework == ops.NumPy {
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
	why := ops.Because(ops.AskedToCopy, "%s always writes out every repetition", k.Op.Name())
	if len(counts) == 1 {
		shape[d] = shape[d].Mul(counts[0])
		after := k.X.Rank() - (len(shape) - 1 - d)
		return k.CopiedFrom(k.X.Insert(after, counts[0], dim.Of(0)), layout.PackedRowMajor(k.Env, shape, k.X.DType), why)
	}
	if !k.Env.NeedEq(shape[d], dim.Of(int64(len(counts)))) {
		return ops.Result{}, ops.Reject(ops.ShapeMismatch, "there are %d counts for %v elements", len(counts), shape[d])
	}
	shape[d] = ops.Sum(counts)
	return ops.Result{Tensor: k.NewTensor(layout.PackedRowMajor(k.Env, shape, k.X.DType)), Effect: ops.Copy, Why: why}, nil
}
