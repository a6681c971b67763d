package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// lowering runs the framework's ops that einops calls, and folds their results into that of one step.
// It keeps the first error and skips what follows.
type lowering struct {
	*Call
	result Result
	err    error
}

// lower runs the ops that einops turns a recipe into.
func (c *Call) lower(r *recipe) (Result, error) {
	l := lowering{Call: c, result: Result{Tensor: c.X.viewed(c.X.Layout), Effect: View}}
	elementary := r.left.axes()
	if r.left.regroups() {
		l.then("reshape", TupleOf(r.sizes(elementary)))
	}
	kept := slices.DeleteFunc(r.right.axes(), func(a patternAxis) bool { return !r.left.has(a.name) })
	reduced := r.left.onlyOn(&r.right)
	if len(reduced) > 0 && c.text("reduction") == "mean" && c.X.DType.Class() != layout.Floating {
		return Result{}, reject(wrongDType, "einops takes the mean of floats only, and this tensor is %s", c.X.DType)
	}
	order := placesOf(slices.Concat(kept, reduced), elementary)
	if !slices.IsSorted(order) {
		l.then(l.either("permute", "transpose"), tupleOfInts(order))
	}
	if len(reduced) > 0 {
		l.reduce(layout.RowMajor(len(elementary))[len(kept):])
	}
	if added := r.right.onlyOn(&r.left); len(added) > 0 {
		l.addAxes(placesOf(added, r.right.axes()), r.sizes(r.right.axes()))
	}
	if r.right.regroups() {
		l.then("reshape", TupleOf(r.resultShape()))
	}
	return l.result, l.err
}

func placesOf(some, among []patternAxis) []int {
	places := make([]int, len(some))
	for i, a := range some {
		places[i] = slices.Index(among, a)
	}
	return places
}

func tupleOfInts(numbers []int) Tuple {
	tuple := make(Tuple, len(numbers))
	for i, n := range numbers {
		tuple[i] = dim.Of(int64(n))
	}
	return tuple
}

func (l *lowering) either(torch, numpy string) string {
	if l.Op.Framework == NumPy {
		return numpy
	}
	return torch
}

func (l *lowering) then(op string, args ...Value) {
	if l.err != nil {
		return
	}
	before := l.result
	var next Result
	if next, l.err = l.delegate(op, before.Tensor, args...); l.err != nil {
		return
	}
	if next.Effect == View || next.Effect == Same {
		l.result.Tensor, l.result.Unowned = next.Tensor, before.Effect != View
		return
	}
	next.Hidden, next.Notes = append(before.Hidden, next.Hidden...), append(before.Notes, next.Notes...)
	switch {
	case next.Effect == Compute:
	case before.Effect == Compute:
		next.Hidden = append(next.Hidden, HiddenCopy{Operand: l.X, Bytes: next.Tensor.Bytes(), Why: next.Why})
		next.Effect, next.Why, next.Moves = Compute, nil, nil
	case before.Effect == Copy:
		// No view stands between two copies, so the second reads the first's elements in their order.
		next.Hidden = append(next.Hidden, HiddenCopy{Operand: l.X, Bytes: before.Tensor.Bytes(), Why: before.Why})
		next.Moves[0].From = before.Moves[0].From
		fallthrough
	default:
		next.Moves[0].Source = l.X
		next.Why = afterLowering(next.Why)
	}
	l.result = next
}

// afterLowering says that the dims in a reason are those of einops' intermediate tensor, not of the step's input.
func afterLowering(why *Reason) *Reason {
	if why.Merge == nil {
		return Because(why.Code, "einops lowers this to tile, and %v", why)
	}
	return Because(why.Code, "einops reorders the axes to shape %v and then reshapes; there, %v", Shape(why.Merge.In.Shape()), why)
}

// reduce removes the trailing dims, the way that einops does in each framework.
func (l *lowering) reduce(dims []int) {
	reduction := l.text("reduction")
	switch {
	case l.Op.Framework == NumPy || reduction == "sum" || reduction == "mean":
		l.then(reduction, tupleOfInts(dims))
	case reduction == "max" || reduction == "min":
		l.then("a"+reduction, tupleOfInts(dims))
	default:
		for _, d := range slices.Backward(dims) {
			l.then(reduction, dim.Of(int64(d)))
		}
	}
}

// addAxes inserts axes at rising places and stretches them to the shape: PyTorch expands, and NumPy tiles.
func (l *lowering) addAxes(places []int, shape []dim.Dim) {
	counts := withLeadingOnes(nil, len(shape))
	for _, place := range places {
		l.then(l.either("unsqueeze", "expand_dims"), dim.Of(int64(place)))
		counts[place] = shape[place]
	}
	if l.Op.Framework == NumPy {
		l.then("tile", TupleOf(counts))
	} else {
		l.then("expand", TupleOf(shape))
	}
}
