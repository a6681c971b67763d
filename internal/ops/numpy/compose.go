package numpy

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// This file has the steps that NumPy builds its larger functions from, as functions of layouts. A step that fails ends the rule.

func temporary(l layout.Layout) kernel.Operand { return kernel.Operand{Layout: l, Role: "an operand"} }

// anyFloat stands for a Python float whose value does not matter.
func anyFloat(k *kernel.Call) kernel.Operand { return k.Number(ops.Float(1)) }

// arrayPair returns the first argument and the one named other, as np.asarray leaves them: a number's dtype counts in full.
func arrayPair(k *kernel.Call) (left, right kernel.Operand) {
	left, right = k.Operand(k.Value("x"), "the left operand"), k.Operand(k.Value("other"), "the right operand")
	left.Number, right.Number = nil, nil
	return left, right
}

// afterCast is astype with copy=False.
func afterCast(k *kernel.Call, l layout.Layout, dtype layout.DType) layout.Layout {
	if l.DType == dtype {
		return l
	}
	return emptyLike(k.Env, l, "K", dtype)
}

// afterUfunc is a ufunc that reads one array in its own dtype.
func afterUfunc(k *kernel.Call, l layout.Layout, writes layout.DType) layout.Layout {
	return layout.FreshNumPy(k.Env, l.Shape(), writes, layout.UfuncOrder(k.Env, l.Shape(), l))
}

// of applies a ufunc.
func (u ufunc) of(k *kernel.Call, operands ...kernel.Operand) kernel.Operand {
	return temporary(kernel.Must(u.apply(k, operands...)))
}

// arithmetic applies a ufunc such as add.
func arithmetic(k *kernel.Call, operands ...kernel.Operand) kernel.Operand {
	return ofAnyDType.of(k, operands...)
}

// afterMultiply is a * b.
func afterMultiply(k *kernel.Call, a, b layout.Layout) layout.Layout {
	return arithmetic(k, temporary(a), temporary(b)).Layout
}

// ReusableBytes is the size from which NumPy writes an operator's result into a temporary operand.
const ReusableBytes = 256 << 10

// orReused returns an operator's result, or the temporary operand into which NumPy writes it if that is large.
func orReused(k *kernel.Call, result, operand, other kernel.Operand) kernel.Operand {
	if operand.DType == result.DType && operand.Rank() == other.Rank() && !sameByteStrides(result.Layout, operand.Layout) &&
		operand.HasShape(k.Env, other.Shape()) && k.Env.LessEq(dim.Of(ReusableBytes), operand.Bytes()) {
		return operand
	}
	return result
}

func sameByteStrides(a, b layout.Layout) bool {
	return slices.EqualFunc(a.ByteStrides(), b.ByteStrides(), dim.Identical)
}

// afterConcatenate is np.concatenate.
func afterConcatenate(k *kernel.Call, d int, parts ...kernel.Operand) kernel.Operand {
	kernel.Check(kernel.CheckRank(parts[0], 1, layout.MaxRank))
	_, shape, err := rules.JoinedShape(k, parts, d)
	kernel.Check(err)
	return temporary(layout.Packed(k.Env, shape, resultType(parts...), layout.ConcatenateOrder(k.Env, kernel.Layouts(parts)...)))
}

// flatOrAlong returns the input and the axis that the call names, or the flattened input if it names none.
func flatOrAlong(k *kernel.Call) (layout.Layout, int) {
	if !k.Has("axis") {
		return newVector(k, k.X.Count(), k.X.DType), 0
	}
	return k.X.Layout, kernel.Must(k.Axis("axis", k.X.Rank()))
}

// entriesAlong returns the axis from which take and compress copy entries, which may be rules.Flat, and its size.
func entriesAlong(k *kernel.Call) (d int, size dim.Dim) {
	if d = kernel.Must(k.Axis("axis", max(k.X.Rank(), 1))); !k.Has("axis") || k.X.Rank() == 0 {
		return rules.Flat, k.X.Count()
	}
	return d, k.X.Axes[d].Size
}

// checksEntries reports whether they check the positions: NumPy does so for each index of the earlier axes.
func checksEntries(k *kernel.Call, d int) bool {
	return d == rules.Flat || !slices.ContainsFunc(k.X.Shape()[:d], k.Env.IsZero)
}

// afterReshape is reshape, to a shape of as many elements.
func afterReshape(k *kernel.Call, l layout.Layout, shape []dim.Dim) layout.Layout {
	if l.HasShape(k.Env, shape) {
		return l
	}
	if view, conflict := l.ViewNumPy(k.Env, shape, false); conflict == nil {
		return view
	}
	return newArray(k, shape, l.DType)
}

func axesOtherThan(l layout.Layout, axes []int) []int {
	return slices.DeleteFunc(layout.RowMajor(l.Rank()), func(d int) bool { return slices.Contains(axes, d) })
}

// withAxesLast moves some axes to the end.
func withAxesLast(l layout.Layout, axes ...int) layout.Layout {
	return l.Permute(append(axesOtherThan(l, axes), axes...))
}

// loopAxes returns the axes that a generalized ufunc loops over, which are all but the last few.
func loopAxes(l layout.Layout, coreRank int) layout.Layout {
	l.Axes = l.Axes[:l.Rank()-coreRank]
	return l
}

// afterGufunc is the result of a generalized ufunc. The loop axes broadcast and keep their order in memory, and the core
// axes are inside them in C order.
func afterGufunc(k *kernel.Call, dtype layout.DType, core []dim.Dim, loops ...layout.Layout) layout.Layout {
	batch := kernel.Must(k.Broadcast(loops...))
	shape := slices.Concat(batch, core)
	order := append(layout.IteratorOrder(k.Env, batch, loops...), layout.RowMajor(len(shape))[len(batch):]...)
	return layout.FreshNumPy(k.Env, shape, dtype, order)
}

// readInCOrder records the copy that a C routine makes of an array that is not C-contiguous. Some also copy a read-only one.
func readInCOrder(k *kernel.Call, o kernel.Operand, needsWriteable bool) {
	if needsWriteable && o.Tensor.ReadOnly && o.Contiguous(k.Env) {
		k.CopyTo(o, k.RowMajorLike(o), ops.Because(ops.AskedToCopy, "%s copies a read-only input", k.Op.Called()))
	}
	k.Contiguous(o, ops.ContiguousFormat)
}
