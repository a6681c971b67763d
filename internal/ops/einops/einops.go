// Package einops has rearrange, repeat and reduce. As einops does, it turns a pattern into calls of the input's framework.
package einops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Ops returns the rows, which both frameworks list.
func Ops() []ops.Op {
	return []ops.Op{
		{Names: "rearrange", Signature: "x, pattern: str, **lengths: lengths", Forms: ops.Einops, Copies: ops.May, Run: lower,
			Help: `Split, reorder and merge dims by a pattern, such as "b t (h d) -> b h t d" h=12.`},
		{Names: "repeat", Signature: "x, pattern: str, **lengths: lengths", Forms: ops.Einops, Copies: ops.May, Run: lower,
			Help: `As rearrange, with new axes, such as "h w -> h w c" c=3.`},
		{Names: "reduce", Signature: "x, pattern: str, reduction: str, **lengths: lengths", Forms: ops.Einops, Copies: ops.Computes,
			Run: lower, Help: "As rearrange, with the axes left out reduced by sum, mean, max, min, prod, any or all."},
	}
}

// recipe is a pattern applied to one tensor: both sides with "..." expanded, and the length of every axis.
type recipe struct {
	left, right side
	lengths     map[string]dim.Dim
}

func (r *recipe) sizes(axes []axis) []dim.Dim {
	return each.Map(axes, func(a axis) dim.Dim { return r.lengths[a.name] })
}

func (r *recipe) resultShape() []dim.Dim {
	return each.Map(r.right.groups, func(group []axis) dim.Dim { return dim.Product(r.sizes(group)) })
}

func newRecipe(c *ops.Call) (*recipe, error) {
	r := &recipe{lengths: map[string]dim.Dim{}}
	var err error
	if r.left, r.right, err = parsePattern(c.Str("pattern")); err != nil {
		return nil, err
	}
	if err := checkSides(c, &r.left, &r.right); err != nil {
		return nil, err
	}
	if count := c.X.Rank() - len(r.left.groups) + 1; r.left.has(ellipsis) && count >= 0 {
		r.left.expandEllipsis(count)
		r.right.expandEllipsis(count)
	}
	if len(r.left.groups) != c.X.Rank() {
		return nil, ops.Raise(ops.EinopsError, ops.WrongRank, "the pattern's left side has %s, and the tensor has %d", diag.Count(len(r.left.groups), "dim"), c.X.Rank())
	}
	return r, findLengths(c, r)
}

func checkSides(c *ops.Call, left, right *side) error {
	dropped, added := left.onlyOn(right), right.onlyOn(left)
	switch {
	case left.ellipsisInGroup:
		return badPattern("... cannot be in parentheses on the left")
	case right.has(ellipsis) && !left.has(ellipsis):
		return badPattern("... appears only on the right")
	case len(dropped) > 0 && c.Op.Name() != "reduce":
		return badPattern("%v appears only on the left; reduce is the op that drops axes", dropped[0])
	case len(added) > 0 && c.Op.Name() != "repeat":
		return badPattern("%v appears only on the right; repeat is the op that adds axes", added[0])
	case c.Has("reduction") && !ops.HasWord("sum mean max min prod any all", c.Str("reduction")):
		return ops.Raise(ops.EinopsError, ops.BadArgument, "einops has no reduction %q", diag.Clip(c.Str("reduction")))
	}
	return nil
}

func findLengths(c *ops.Call, r *recipe) error {
	for _, a := range slices.Concat(r.left.axes(), r.right.axes()) {
		if a.length > 0 {
			r.lengths[a.name] = dim.Of(a.length)
		}
	}
	for _, given := range c.Lengths {
		if !r.left.has(given.Keyword) && !r.right.has(given.Keyword) {
			return ops.Raise(ops.EinopsError, ops.BadArgument, "%s= names no axis of the pattern", given.Keyword)
		}
		r.lengths[given.Keyword], _ = given.Value.(dim.Dim)
		if err := c.CheckSizes([]dim.Dim{r.lengths[given.Keyword]}); err != nil {
			return err
		}
	}
	for d, group := range r.left.groups {
		if err := splitDim(c, r, group, c.X.Axes[d].Size); err != nil {
			return err
		}
	}
	for _, a := range r.right.axes() {
		if _, known := r.lengths[a.name]; !known && !lengthFromScope(c, r, a, true) {
			return ops.Raise(ops.EinopsError, ops.BadArgument, "the new axis %v needs a length, as in %v=2", a, a)
		}
	}
	return nil
}

// unknownAxes lists the axes of a group that have no length yet.
func (r *recipe) unknownAxes(group []axis) []axis {
	return slices.DeleteFunc(slices.Clone(group), func(a axis) bool {
		_, known := r.lengths[a.name]
		return known
	})
}

// lengthFromScope takes an axis's length from the named size of the same name.
func lengthFromScope(c *ops.Call, r *recipe, a axis, declare bool) bool {
	if c.Scope == nil {
		return false
	}
	length, ok := c.Scope.SizeNamed(a.name, declare)
	if ok {
		r.lengths[a.name] = length
	}
	return ok
}

// splitDim checks a group of axes against the size of its dim. It infers at most one unknown length.
func splitDim(c *ops.Call, r *recipe, group []axis, size dim.Dim) error {
	for _, declare := range [...]bool{false, true} {
		for _, a := range r.unknownAxes(group) {
			if len(r.unknownAxes(group)) > 1 {
				lengthFromScope(c, r, a, declare)
			}
		}
	}
	unknown := r.unknownAxes(group)
	known := dim.Product(r.sizes(slices.DeleteFunc(slices.Clone(group), func(a axis) bool { return slices.Contains(unknown, a) })))
	switch {
	case len(unknown) > 1:
		return ops.Raise(ops.EinopsError, ops.BadArgument, "the lengths of both %v and %v are unknown; give one, as in %v=2", unknown[0], unknown[1], unknown[0])
	case len(unknown) == 0 && !c.Env.NeedEq(known, size):
		return ops.Raise(ops.EinopsError, ops.ShapeMismatch, "the pattern gives length %v to a dim of size %v", known, size)
	case len(unknown) == 1 && c.Env.IsZero(known):
		return ops.Raise(ops.ZeroDivisionError, ops.ShapeMismatch, "the length of %v cannot be inferred, because the others multiply to 0", unknown[0])
	case len(unknown) == 1 && !c.Env.NeedDivisible(size, known):
		return ops.Raise(ops.EinopsError, ops.ShapeMismatch, "a dim of size %v does not split into %v and a factor of %v", size, unknown[0], known)
	case len(unknown) == 1:
		r.lengths[unknown[0].name] = size.FloorDiv(known)
	}
	return nil
}

// lowering runs the framework's ops that einops would call, and combines their results into one. It keeps the first error
// and skips what follows.
type lowering struct {
	*ops.Call
	result ops.Result
	err    error
}

// lower runs the ops that einops turns a pattern into.
func lower(c *ops.Call) (ops.Result, error) {
	r, err := newRecipe(c)
	if err != nil {
		return ops.Result{}, err
	}
	l := lowering{Call: c, result: ops.Result{Tensor: c.X.WithLayout(c.X.Layout), Effect: ops.View}}
	elementary := r.left.axes()
	if r.left.regroups() {
		l.call("reshape", ops.TupleOf(r.sizes(elementary)))
	}
	kept := slices.DeleteFunc(r.right.axes(), func(a axis) bool { return !r.left.has(a.name) })
	reduced := r.left.onlyOn(&r.right)
	if len(reduced) > 0 && c.Str("reduction") == "mean" && c.X.DType.Class() != layout.Floating {
		return ops.Result{}, ops.Raise(ops.NotImplementedError, ops.WrongDType, "einops takes the mean of floats only, and this tensor is %s", c.X.DType)
	}
	order := positions(slices.Concat(kept, reduced), elementary)
	if !slices.IsSorted(order) {
		l.call(ops.ByFramework(l.Op.Framework, "permute", "transpose"), tupleOfInts(order))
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
	return each.Map(some, func(a axis) int { return slices.Index(among, a) })
}

func tupleOfInts(numbers []int) ops.Tuple {
	return each.Map(numbers, func(n int) ops.Value { return dim.Of(int64(n)) })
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
		return ops.Because(why.Code, "einops runs this as tile, and %v", why)
	}
	lowered := ops.Because(why.Code, "einops reorders the axes to shape %v and then reshapes that tensor, in which %v", ops.Shape(why.Merge.In.Shape()), why)
	lowered.Merge = why.Merge
	return lowered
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
		l.call(ops.ByFramework(l.Op.Framework, "unsqueeze", "expand_dims"), dim.Of(int64(place)))
		counts[place] = shape[place]
	}
	if l.Op.Framework == ops.NumPy {
		l.call("tile", ops.TupleOf(counts))
	} else {
		l.call("expand", ops.TupleOf(shape))
	}
}
