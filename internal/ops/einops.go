package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
)

func einopsOps() []Op {
	return []Op{
		{Names: "rearrange", Signature: "x, pattern: str, **lengths: lengths", Forms: Einops, Copies: May, Run: einops(keepsAxes),
			Help: `Split, reorder and merge dims by a pattern, such as "b t (h d) -> b h t d" h=12.`},
		{Names: "repeat", Signature: "x, pattern: str, **lengths: lengths", Forms: Einops, Copies: May, Run: einops(addsAxes),
			Help: `As rearrange, with new axes, such as "h w -> h w c" c=3.`},
		{Names: "reduce", Signature: "x, pattern: str, reduction: str, **lengths: lengths", Forms: Einops, Copies: Computes, Run: einops(dropsAxes),
			Help: "As rearrange, with the axes left out reduced by sum, mean, max, min, prod, any or all."},
	}
}

// recipe is a pattern applied to one tensor: both sides with "..." spelled out, and every axis's length.
type recipe struct {
	left, right patternSide
	lengths     map[string]dim.Dim
}

// axisChange is what an op's pattern may do beyond regrouping and reordering.
type axisChange uint8

const (
	keepsAxes axisChange = iota
	addsAxes
	dropsAxes
)

func einops(change axisChange) func(*Call) (Result, error) {
	return func(c *Call) (Result, error) {
		r, err := c.recipe(change)
		if err != nil {
			return Result{}, err
		}
		return c.lower(r)
	}
}

func (r *recipe) sizes(axes []patternAxis) []dim.Dim {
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

func (c *Call) recipe(change axisChange) (*recipe, error) {
	r := &recipe{lengths: map[string]dim.Dim{}}
	var err error
	if r.left, r.right, err = parsePattern(c.text("pattern")); err != nil {
		return nil, err
	}
	if err := c.checkSides(&r.left, &r.right, change); err != nil {
		return nil, err
	}
	if spare := c.X.Rank() - len(r.left.groups) + 1; r.left.ellipsis && spare >= 0 {
		r.left.spellOutEllipsis(spare)
		r.right.spellOutEllipsis(spare)
	}
	if len(r.left.groups) != c.X.Rank() {
		return nil, reject(wrongRank, "the pattern's left side has %s, and the tensor has %d", diag.Count(len(r.left.groups), "dim"), c.X.Rank())
	}
	return r, c.findLengths(r)
}

func (c *Call) checkSides(left, right *patternSide, change axisChange) error {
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
	case c.Has("reduction") && !hasWord("sum mean max min prod any all", c.text("reduction")):
		return reject(badArgument, "einops has no reduction %q", diag.Clip(c.text("reduction")))
	}
	return nil
}

func (c *Call) findLengths(r *recipe) error {
	for _, a := range slices.Concat(r.left.axes(), r.right.axes()) {
		if a.length > 0 {
			r.lengths[a.name] = dim.Of(a.length)
		}
	}
	for _, given := range c.lengths {
		if !r.left.has(given.Keyword) && !r.right.has(given.Keyword) {
			return reject(badArgument, "%s= names no axis of the pattern", given.Keyword)
		}
		r.lengths[given.Keyword], _ = given.Value.(dim.Dim)
		if err := c.checkSizes([]dim.Dim{r.lengths[given.Keyword]}); err != nil {
			return err
		}
	}
	for d, group := range r.left.groups {
		if err := c.splitDim(r, group, c.X.Axes[d].Size); err != nil {
			return err
		}
	}
	for _, a := range r.right.axes() {
		if _, known := r.lengths[a.name]; !known && !c.borrowLength(r, a, true) {
			return reject(badArgument, "the new axis %v needs a length, as in %v=2", a, a)
		}
	}
	return nil
}

// open lists the axes of a group that have no length yet.
func (r *recipe) open(group []patternAxis) []patternAxis {
	return slices.DeleteFunc(slices.Clone(group), func(a patternAxis) bool {
		_, known := r.lengths[a.name]
		return known
	})
}

// borrowLength takes an axis's length from the named size of the same name.
func (c *Call) borrowLength(r *recipe, a patternAxis, declare bool) bool {
	if c.Scope == nil {
		return false
	}
	length, ok := c.Scope.SizeNamed(a.name, declare)
	if ok {
		r.lengths[a.name] = length
	}
	return ok
}

// splitDim checks a group against its dim, and works out the one length that it may leave open.
func (c *Call) splitDim(r *recipe, group []patternAxis, size dim.Dim) error {
	open := r.open(group)
	for _, declare := range [...]bool{false, true} {
		for _, a := range open {
			if len(r.open(group)) > 1 {
				c.borrowLength(r, a, declare)
			}
		}
		open = r.open(group)
	}
	known := dim.Product(r.sizes(slices.DeleteFunc(slices.Clone(group), func(a patternAxis) bool { return slices.Contains(open, a) })))
	switch {
	case len(open) > 1:
		return reject(badArgument, "the lengths of both %v and %v are open; give one, as in %v=2", open[0], open[1], open[0])
	case len(open) == 0 && !c.Env.NeedEq(known, size):
		return reject(shapeMismatch, "the pattern gives length %v to a dim of size %v", known, size)
	case len(open) == 1 && (c.isZero(known) || !c.Env.NeedDivisible(size, known)):
		return reject(shapeMismatch, "a dim of size %v does not split into %v and a factor of %v", size, open[0], known)
	case len(open) == 1:
		r.lengths[open[0].name] = size.FloorDiv(known)
	}
	return nil
}
