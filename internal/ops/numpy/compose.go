package numpy

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// This file has the steps that NumPy builds its products, transforms and linear algebra from, as functions of layouts.

// uncountedOp returns the row of an op whose copies inside are not counted.
func uncountedOp(names, signature string, forms ops.Form, rule kernel.LayoutRule, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: forms, Copies: ops.Computes, Help: help,
		Run: kernel.Compute(func(k *kernel.Call) (layout.Layout, error) {
			k.MayCopyInside()
			return rule(k)
		})}
}

// givingArray is for an op that returns a view of what it computed, so that even a 0-d result is no scalar.
func givingArray(op ops.Op) ops.Op {
	run := op.Run
	op.Run = func(c *ops.Call) (ops.Result, error) {
		result, err := run(c)
		if err == nil {
			result.Tensor.Scalar, result.Unowned = false, true
		}
		return result, err
	}
	return op
}

// strongPair returns the first argument and the one named other, as np.asarray leaves them: a number's dtype counts in full.
func strongPair(k *kernel.Call) (left, right kernel.Operand) {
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

// afterMultiply is a * b.
func afterMultiply(k *kernel.Call, a, b layout.Layout) (layout.Layout, error) {
	return ufunc{takes: kernel.AnyDType}.apply(k, kernel.Operand{Layout: a}, kernel.Operand{Layout: b})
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
func afterGufunc(k *kernel.Call, dtype layout.DType, core []dim.Dim, loops ...layout.Layout) (layout.Layout, error) {
	batch, err := k.Broadcast(loops...)
	if err != nil {
		return layout.Layout{}, err
	}
	shape := slices.Concat(batch, core)
	order := append(layout.IteratorOrder(k.Env, batch, loops...), layout.RowMajor(len(shape))[len(batch):]...)
	return layout.FreshNumPy(k.Env, shape, dtype, order), nil
}

// checkPaired rejects two sizes that a product sums over together, unless they are equal.
func checkPaired(k *kernel.Call, a, b dim.Dim) error {
	if !k.Env.NeedEq(a, b) {
		return ops.Reject(ops.ShapeMismatch, "the axes that %s pairs have sizes %v and %v, which must be equal", k.Op.Called(), a, b)
	}
	return nil
}

// checkChoice rejects a string argument that is none of some words.
func checkChoice(c *ops.Call, name, words string) error {
	if c.Has(name) && !ops.HasWord(words, c.Str(name)) {
		return ops.Reject(ops.BadArgument, "%s must be one of %s, not %v", name, strings.ReplaceAll(words, " ", ", "), c.Value(name))
	}
	return nil
}

// isTrue is Python's truth of a flag that may be of any type. It is right if checkFlags passes.
func isTrue(c *ops.Call, name string) bool {
	items, _ := ops.Items(c.Value(name))
	number, _ := ops.AsFloat(c.Value(name))
	return number != 0 || len(items) > 0
}

func checkFlags(c *ops.Call, names ...string) error {
	for _, name := range names {
		if _, known := ops.AsFloat(c.Value(name)); c.Has(name) && !known && !ops.IsSequence(c.Value(name)) {
			return ops.NoRule("this value of "+name, "write True or False")
		}
	}
	return nil
}
