package einops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// lowering runs the framework's ops that einops would call, and combines their results into one. It keeps the first error
// and skips what follows.
type lowering struct {
	*ops.Call
	result ops.Result
	err    error
}

// lower runs the ops that einops turns a recipe into.
func lower(c *ops.Call, r *recipe) (ops.Result, error) {
	l := lowering{Call: c, result: ops.Result{Tensor: c.X.WithLayout(c.X.Layout), Effect: ops.View}}
	elementary := r.left.axes()
	if r.left.regroups() {
		l.call("reshape", ops.TupleOf(r.sizes(elementary)))
	}
	kept := slices.DeleteFunc(r.right.axes(), func(a axis) bool { return !r.left.has(a.name) })
	reduced := r.left.onlyOn(&r.right)
	if len(reduced) > 0 && c.Str("reduction") == "mean" && c.X.DType.Class() != layout.Floating {
		return ops.Result{}, ops.Reject(ops.WrongDType, "einops takes the mean of floats only, and this tensor is %s", c.X.DType)
	}
	order := positions(slices.Concat(kept, reduced), elementary)
	if !slices.IsSorted(order) {
		l.call(l.byFramework("permute", "transpose"), tupleOfInts(order))
	}
	if len(reduced) > 0 {
		l.reduce(layout.RowMajor(len(elementary))[len(kept):])
	}
	if added := r.right.onlyOn(&r.left); len(added) > 0 {
		l.addAxes(positions(added, r.right.axes()), r.sizes(r.right.axes()))
	}
	if r.right.regroups() {
		l.call("reshape", ops.TupleOf(r.resultShape()))
	}
	return l.result, l.err
}

func positions(some, among []axis) []int {
	places := make([]int, len(some))
	for i, a := range some {
		places[i] = slices.Index(among, a)
	}
	return places
}

func tupleOfInts(numbers []int) ops.Tuple {
	tuple := make(ops.Tuple, len(numbers))
	for i, n := range numbers {
		tuple[i] = dim.Of(int64(n))
	}
	return tuple
}

func (l *lowering) byFramework(torch, numpy string) string {
	if l.Op.Framework == ops.NumPy {
		return numpy
	}
	return torch
}

func (l *lowering) call(op string, args ...ops.Value) {
	if l.err != nil {
		return
	}
	before := l.result
	var next ops.Result
	if next, l.err = l.Delegate(op, before.Tensor, args...); l.err != nil {
		return
	}
	if next.Effect == ops.View || next.Effect == ops.Same {
		l.result.Tensor, l.result.Unowned = next.Tensor, before.Effect != ops.View
		return
	}
	next.Hidden, next.Notes = append(before.Hidden, next.Hidden...), append(before.Notes, next.Notes...)
	switch {
	case next.Effect == ops.Compute:
	case before.Effect == ops.Compute:
		next.Hidden = append(next.Hidden, ops.HiddenCopy{Operand: l.X, Bytes: next.Tensor.Bytes(), Why: next.Why})
		next.Effect, next.Why, next.Moves = ops.Compute, nil, nil
	case before.Effect == ops.Copy:
		// There is no view between the two copies, so the second reads the first's elements in order.
		next.Hidden = append(next.Hidden, ops.HiddenCopy{Operand: l.X, Bytes: before.Tensor.Bytes(), Why: before.Why})
		next.Moves[0].From = before.Moves[0].From
		fallthrough
	default:
		next.Moves[0].Source = l.X
		next.Why = afterLowering(next.Why)
	}
	l.result = next
}

// afterLowering says that the dims in a reason are those of einops' intermediate tensor, not of the step's input.
func afterLowering(why *ops.Reason) *ops.Reason {
	if why.Merge == nil {
		return ops.Because(why.Code, "einops lowers this to tile, and %v", why)
	}
	return ops.Because(why.Code, "einops reorders the axes to shape %v and then reshapes; there, %v", ops.Shape(why.Merge.In.Shape()), why)
}

// reduce removes the trailing dims, the way that einops does in each framework.
func (l *lowering) reduce(dims []int) {
	reduction := l.Str("reduction")
	switch {
	case l.Op.Framework == ops.NumPy || reduction == "sum" || reduction == "mean":
		l.call(reduction, tupleOfInts(dims))
	case reduction == "max" || reduction == "min":
		l.call("a"+reduction, tupleOfInts(dims))
	default:
		for _, d := range slices.Backward(dims) {
			l.call(reduction, dim.Of(int64(d)))
		}
	}
}

// addAxes inserts axes at the given ascending positions and repeats along them: PyTorch expands, and NumPy tiles.
func (l *lowering) addAxes(places []int, shape []dim.Dim) {
	counts := ops.WithLeadingOnes(nil, len(shape))
	for _, place := range places {
		l.call(l.byFramework("unsqueeze", "expand_dims"), dim.Of(int64(place)))
		counts[place] = shape[place]
	}
	if l.Op.Framework == ops.NumPy {
		l.call("tile", ops.TupleOf(counts))
	} else {
		l.call("expand", ops.TupleOf(shape))
	}
}
