// Package einops has rearrange, repeat and reduce. As einops does, it turns a pattern into calls of the input's framework.
package einops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

func Ops() []ops.Op {
	return []ops.Op{
		{Names: "rearrange", Signature: "x, pattern: str, **lengths: lengths", Forms: ops.Einops, Copies: ops.May, Run: rule(keepsAxes),
			Help: `Split, reorder and merge dims by a pattern, such as "b t (h d) -> b h t d" h=12.`},
		{Names: "repeat", Signature: "x, pattern: str, **lengths: lengths", Forms: ops.Einops, Copies: ops.May, Run: rule(addsAxes),
			Help: `As rearrange, with new axes, such as "h w -> h w c" c=3.`},
		{Names: "reduce", Signature: "x, pattern: str, reduction: str, **lengths: lengths", Forms: ops.Einops, Copies: ops.Computes, Run: rule(dropsAxes),
			Help: "As rearrange, with the axes left out reduced by sum, mean, max, min, prod, any or all."},
	}
}

// recipe is a pattern applied to one tensor: both sides with "..." expanded, and the length of every axis.
type recipe struct {
	left, right side
	lengths     map[string]dim.Dim
}

// axisChange is what an op's pattern may do beyond regrouping and reordering.
type axisChange uint8

const (
	keepsAxes axisChange = iota
	addsAxes
	dropsAxes
)

func rule(change axisChange) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		r, err := newRecipe(c, change)
		if err != nil {
			return ops.Result{}, err
		}
		return lower(c, r)
	}
}

func (r *recipe) sizes(axes []axis) []dim.Dim {
	sizes := make([]dim.Dim, len(axes))
	for i, a := range axes {
		sizes[i] = r.lengths[a.name]
	}
	return sizes
}

func (r *recipe) resultShape() []dim.Dim {
	shape := make([]dim.Dim, len(r.right.groups))
	for i, group := range r.right.groups {
		shape[i] = dim.Product(r.sizes(group))
	}
	return shape
}

func newRecipe(c *ops.Call, change axisChange) (*recipe, error) {
	r := &recipe{lengths: map[string]dim.Dim{}}
	var err error
	if r.left, r.right, err = parsePattern(c.Str("pattern")); err != nil {
		return nil, err
	}
	if err := checkSides(c, &r.left, &r.right, change); err != nil {
		return nil, err
	}
	if count := c.X.Rank() - len(r.left.groups) + 1; r.left.ellipsis && count >= 0 {
		r.left.expandEllipsis(count)
		r.right.expandEllipsis(count)
	}
	if len(r.left.groups) != c.X.Rank() {
		return nil, ops.Reject(ops.WrongRank, "the pattern's left side has %s, and the tensor has %d", diag.Count(len(r.left.groups), "dim"), c.X.Rank())
	}
	return r, findLengths(c, r)
}

func checkSides(c *ops.Call, left, right *side, change axisChange) error {
	dropped, added := left.onlyOn(right), right.onlyOn(left)
	switch {
	case left.ellipsisInGroup:
		return badPattern("... cannot stand in parentheses on the left")
	case right.ellipsis && !left.ellipsis:
		return badPattern("... stands only on the right")
	case len(dropped) > 0 && change != dropsAxes:
		return badPattern("%v stands only on the left; reduce is the op that drops axes", dropped[0])
	case len(added) > 0 && change != addsAxes:
		return badPattern("%v stands only on the right; repeat is the op that adds axes", added[0])
	case c.Has("reduction") && !ops.HasWord("sum mean max min prod any all", c.Str("reduction")):
		return ops.Reject(ops.BadArgument, "einops has no reduction %q", diag.Clip(c.Str("reduction")))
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
			return ops.Reject(ops.BadArgument, "%s= names no axis of the pattern", given.Keyword)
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
			return ops.Reject(ops.BadArgument, "the new axis %v needs a length, as in %v=2", a, a)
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
	unknown := r.unknownAxes(group)
	for _, declare := range [...]bool{false, true} {
		for _, a := range unknown {
			if len(r.unknownAxes(group)) > 1 {
				lengthFromScope(c, r, a, declare)
			}
		}
		unknown = r.unknownAxes(group)
	}
	known := dim.Product(r.sizes(slices.DeleteFunc(slices.Clone(group), func(a axis) bool { return slices.Contains(unknown, a) })))
	switch {
	case len(unknown) > 1:
		return ops.Reject(ops.BadArgument, "the lengths of both %v and %v are open; give one, as in %v=2", unknown[0], unknown[1], unknown[0])
	case len(unknown) == 0 && !c.Env.NeedEq(known, size):
		return ops.Reject(ops.ShapeMismatch, "the pattern gives length %v to a dim of size %v", known, size)
	case len(unknown) == 1 && (c.IsZero(known) || !c.Env.NeedDivisible(size, known)):
		return ops.Reject(ops.ShapeMismatch, "a dim of size %v does not split into %v and a factor of %v", size, unknown[0], known)
	case len(unknown) == 1:
		r.lengths[unknown[0].name] = size.FloorDiv(known)
	}
	return nil
}
