package rules

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/syntax"
)

// IndexOp returns the row of x[index].
func IndexOp(run ops.Rule) ops.Op {
	return ops.Op{Names: syntax.IndexOp, Signature: "x, index: any", Forms: ops.Builtin, Syntax: "x[…]", Copies: ops.May, Run: run,
		Help: "Written [0, 1:, ::2, None, ...]. Integers, slices, None and ... give a view; lists and tensors copy."}
}

// SetItemOp returns the row of x[index] = value.
func SetItemOp(rule kernel.Rule) ops.Op {
	return ops.Op{Names: "[]=", Signature: "x, index: any, value: any", Forms: ops.Builtin, Syntax: "x[…] = value", Copies: ops.Computes,
		Run: kernel.Run(rule), Help: "Written x[index] = value."}
}

// IndexItems returns the parts of a subscript.
func IndexItems(c *ops.Call) []ops.Value {
	if items, isTuple := c.Value("index").(ops.Tuple); isTuple {
		return items
	}
	return []ops.Value{c.Value("index")}
}

// readArrays returns a subscript's index arrays, and how many dims all its items leave for "..." to stand for.
func readArrays(c *ops.Call, items []ops.Value) (arrays []IndexArray, skipped int, err error) {
	indexed, added, ellipses, uncounted := 0, 0, 0, 0
	for _, item := range items {
		switch item.(type) {
		case ops.Ellipsis:
			ellipses++
		case nil:
			added++
		case dim.Dim, ops.Slice:
			indexed++
		default:
			a, err := toIndexArray(c, item)
			if err != nil {
				return nil, 0, err
			}
			arrays, indexed = append(arrays, a), indexed+1
			if a.IsMask() {
				indexed += a.Rank() - 1
			}
			if a.IsMask() && a.Rank() > 1 && c.Op.Framework == ops.Torch && !ops.Is[*ops.Tensor](item) { // PyTorch counts a list as one dim
				uncounted += a.Rank() - 1
			}
		}
	}
	switch {
	case uncounted > 0 && (slices.ContainsFunc(items[:len(items)-1], ops.Is[ops.Ellipsis]) || indexed > c.X.Rank() && indexed-uncounted <= c.X.Rank()):
		err = ops.NoRule("a nested list as a mask in this place", "make it a tensor")
	case indexed > c.X.Rank():
		err = ops.Raise(ops.IndexError, ops.WrongRank, "the index covers %s, but the tensor has only %d", diag.Count(indexed, "dim"), c.X.Rank())
	case added > layout.MaxRank:
		err = ops.TooManyDims(added)
	case ellipses > 1 && c.Op.Framework == ops.NumPy:
		err = ops.Raise(ops.IndexError, ops.BadArgument, "an index may hold only one ...")
	}
	return arrays, c.X.Rank() - indexed, err
}

// IndexRule applies an integer, a slice or None at dim d, and returns the dim for the next item.
type IndexRule func(c *ops.Call, l layout.Layout, d int, item ops.Value) (layout.Layout, int, error)

// Select removes dim d at an index that may count from the end.
func Select(c *ops.Call, l layout.Layout, d int, index dim.Dim) (layout.Layout, error) {
	size, position := l.Axes[d].Size, index
	if c.Env.IsNegative(index) {
		position = index.Add(size)
	}
	if !c.AtLeast(position, 0) || !c.Env.NeedLessEq(position, size.Sub(dim.Of(1))) {
		return l, ops.Raise(ops.IndexError, ops.OutOfRange, "index %v is out of range for a dim of size %v", index, size)
	}
	return l.Select(d, position), nil
}

// AssignedValue reads the right side of an assignment. Leading dims of size 1 are dropped, as both frameworks do.
func AssignedValue(k *kernel.Call, targetRank int) (kernel.Operand, error) {
	v := k.Value("value")
	if ops.IsSequence(v) && k.Op.Framework == ops.NumPy {
		made, err := FromData(k.Call, v)
		if err != nil {
			return kernel.Operand{}, err
		}
		v = made.Tensor
	}
	if !ops.IsNumber(v) && !ops.Is[*ops.Tensor](v) {
		return kernel.Operand{}, ops.Raise(ops.ByFramework(k.Op.Framework, ops.TypeError, ops.ValueError), ops.BadArgument, "%s cannot be assigned to a tensor's elements", diag.Clip(ops.Repr(v)))
	}
	value := k.Operand(v, "the value")
	for value.Rank() > targetRank && k.Env.IsOne(value.Size(0)) {
		value.Layout = value.Select(0, dim.Of(0))
	}
	return value, nil
}

// IndexArray is a list or a tensor in a subscript.
type IndexArray struct {
	layout.Layout
	Values []ops.Value // in row-major order; nil if unknown
	tensor *ops.Tensor // nil for the indices that a mask stands for
}

// IsScalar reports whether the array is a NumPy integer scalar, which counts as a plain integer.
func (a IndexArray) IsScalar() bool { return a.tensor.Scalar && !a.IsMask() }

func (a IndexArray) IsMask() bool { return a.DType == layout.Bool }

// DimIndex is the index array for one dim.
type DimIndex struct {
	IndexArray
	Dim int
}

// Subscript is a view, with the basic items applied, and the index arrays that select from it. There may be none.
type Subscript struct {
	View     layout.Layout
	Indices  []DimIndex // in the order of the view's dims
	Adjacent bool       // the index arrays' dims stay in place in the result, and do not move to the front
	MaskRank int        // the rank of the last mask, if there is one
	ByteMask bool       // that mask is of uint8, and has dims
	// countUnknown is set if a write goes through a mask of unknown values. Its Indices then have size 1, which needs no name.
	countUnknown bool
	Next         int // the dim of the view that the next item applies to
}

// toIndexArray reads a list, a bool or a tensor.
func toIndexArray(c *ops.Call, item ops.Value) (IndexArray, error) {
	t, isTensor := item.(*ops.Tensor)
	if !isTensor {
		if !ops.IsSequence(item) && !ops.Is[ops.Bool](item) {
			exception := ops.IndexError
			if ops.Is[ops.Str](item) && c.Op.Framework == ops.Torch { // it tries to make a tensor of the letters
				exception = ops.TypeError
			}
			return IndexArray{}, ops.Raise(exception, ops.BadArgument, "%s cannot be an index", diag.Clip(ops.Repr(item)))
		}
		made, err := FromData(c, item)
		if err != nil {
			return IndexArray{}, err
		}
		if t = made.Tensor; t.Empty(c.Env) {
			t.Layout = layout.PackedRowMajor(c.Env, t.Shape(), layout.Int64)
		}
	}
	if t.DType.Inexact() {
		return IndexArray{}, ops.Raise(ops.IndexError, ops.WrongDType, "an index must hold integers or bools, not %s", t.DType)
	}
	a := IndexArray{t.Layout, c.Elements(t), t}
	if c.Op.Framework == ops.Torch && a.DType == layout.Uint8 { // an older kind of mask
		a.DType = layout.Bool
	}
	return a, nil
}

// AddInteger applies an index array that counts as a plain integer. If its value is unknown, the position is a new
// named size.
func AddInteger(c *ops.Call, s Subscript, a IndexArray, apply IndexRule) (_ Subscript, err error) {
	position, value := dim.Of(0), c.Tensor("value")
	switch {
	case a.Values != nil:
		position = a.Values[0].(dim.Dim)
	case s.Next >= s.View.Rank() || c.Env.IsZero(s.View.Axes[s.Next].Size): // every position is rejected
	case c.Has("value") && (value == nil || value.Storage != c.X.Storage): // a write is the same at every position
	default:
		if position, err = c.DataSize("the position that the index picks", s.View.Axes[s.Next].Size.Plus(-1)); err != nil {
			return s, err
		}
	}
	s.View, s.Next, err = apply(c, s.View, s.Next, position)
	return s, err
}

// ReadSubscript goes through a subscript with a framework's rules for a basic item and for an index array.
func ReadSubscript(c *ops.Call, items []ops.Value, apply IndexRule, add func(*ops.Call, Subscript, IndexArray) (Subscript, error)) (Subscript, error) {
	s := Subscript{View: c.X.Layout}
	arrays, skipped, err := readArrays(c, items)
	for i := 0; i < len(items) && err == nil; i++ {
		switch item := items[i]; {
		case ops.Is[ops.Ellipsis](item):
			s.Next += skipped
		case ops.IsBasicIndex(item):
			s.View, s.Next, err = apply(c, s.View, s.Next, item)
		default:
			s, err = add(c, s, arrays[0])
			arrays = arrays[1:]
		}
	}
	return s, err
}

// AddIndex adds an index array at the next dim of the view.
func AddIndex(c *ops.Call, s Subscript, a IndexArray) (Subscript, error) {
	d := s.Next
	if !a.IsMask() {
		if d >= s.View.Rank() {
			return s, ops.Raise(ops.IndexError, ops.WrongRank, "the index runs past the tensor's last dim")
		}
		s.Indices, s.Next = append(s.Indices, DimIndex{a, d}), d+1
		return s, nil
	}
	if a.Rank() == 0 && d <= s.View.Rank() { // a bool adds a dim of size 1, and masks that
		s.View, a.Layout = Unsqueeze(s.View, d), Unsqueeze(a.Layout, 0)
	}
	covered := s.View.Shape()[min(d, s.View.Rank()):min(d+a.Rank(), s.View.Rank())]
	fits := func(own, size dim.Dim) bool {
		return c.Op.Framework == ops.NumPy && c.Env.IsZero(own) || c.Env.NeedEq(own, size)
	}
	if a.Rank() == 0 || !slices.EqualFunc(a.Shape(), covered, fits) {
		return s, ops.Raise(ops.IndexError, ops.ShapeMismatch, "a mask of shape %v does not match dims of sizes %v", ops.Shape(a.Shape()), ops.Shape(covered))
	}
	s.MaskRank, s.ByteMask, s.Next = a.Rank(), a.tensor.DType == layout.Uint8 && a.tensor.Rank() > 0, d+a.Rank()
	found, err := Positions{Count: dim.Of(1)}, error(nil)
	if a.Values == nil && c.Given("value") && !a.Empty(c.Env) {
		s.countUnknown = true
	} else if a.Values == nil && c.Given("value") {
		found.Count = dim.Of(0)
	} else {
		found, err = Nonzero(c, a.tensor)
	}
	s.Indices = append(s.Indices, found.unravel(c, a.Layout, d)...)
	return s, err
}

// Layouts returns those of the index arrays. Other functions here take the shape that they broadcast to as indexShape.
func (s Subscript) Layouts() []layout.Layout {
	return each.Map(s.Indices, func(p DimIndex) layout.Layout { return p.Layout })
}

// Subspace returns the view without the indexed dims, and the position at which the index arrays' dims go.
func (s Subscript) Subspace() (layout.Layout, int) {
	rest := s.View
	for _, p := range slices.Backward(s.Indices) {
		rest = rest.Select(p.Dim, dim.Of(0))
	}
	if s.Adjacent {
		return rest, s.Indices[0].Dim
	}
	return rest, 0
}

// Shape returns the shape of the selected elements.
func (s Subscript) Shape(indexShape []dim.Dim) []dim.Dim {
	rest, place := s.Subspace()
	return slices.Insert(rest.Shape(), place, indexShape...)
}

// CheckBounds checks the indices whose values are known. The index arrays must not be empty.
func CheckBounds(c *ops.Call, s Subscript) error {
	for _, p := range s.Indices {
		if c.Env.IsZero(s.View.Axes[p.Dim].Size) {
			return ops.Raise(ops.IndexError, ops.OutOfRange, "a dim of size 0 has no element to index")
		}
		for _, v := range p.Values {
			if _, err := Select(c, s.View, p.Dim, v.(dim.Dim)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Gather is the result of copying the selected elements into a layout.
func Gather(c *ops.Call, s Subscript, indexShape []dim.Dim, to layout.Layout) ops.Result {
	why := ops.Because(ops.AskedToCopy, "an index with lists, masks or tensors always copies; integers and slices give views")
	return ops.Result{Tensor: c.NewTensor(to), Effect: ops.Copy, Why: why, Moves: gatherMoves(c, s, indexShape, to)}
}

// gatherMoves returns a move for each index, or nil if the indices are unknown or too many.
func gatherMoves(c *ops.Call, s Subscript, indexShape []dim.Dim, to layout.Layout) []ops.Move {
	count, known := dim.Product(indexShape).Int()
	if to.Empty(c.Env) {
		return []ops.Move{}
	}
	if !known || count > maxMoves || slices.ContainsFunc(s.Indices, func(p DimIndex) bool { return p.Values == nil }) {
		return nil
	}
	_, place := s.Subspace()
	moves := make([]ops.Move, count)
	for position := range count {
		m, at := ops.Move{Source: c.X, From: c.X.WithLayout(s.View).Placed(), To: to}, layout.PackedRowMajor(c.Env, indexShape, layout.Int64).IndexAt(position)
		for _, index := range at {
			m.To = m.To.Select(place, dim.Of(index))
		}
		for _, p := range slices.Backward(s.Indices) {
			m.From, _ = Select(c, m.From, p.Dim, p.at(at))
		}
		moves[position] = m
	}
	return moves
}

// at returns one element of the array, after broadcasting it.
func (a IndexArray) at(index []int64) dim.Dim {
	var position int64
	for d, own := range a.Axes {
		size := own.Size.Number()
		position = position*size + index[len(index)-a.Rank()+d]%size
	}
	return a.Values[position].(dim.Dim)
}

// CheckAssignment checks that the assigned value broadcasts to the selected elements. Where a mask selects an unknown
// number of them, it accepts any size.
func CheckAssignment(k *kernel.Call, s Subscript, indexShape []dim.Dim) (kernel.Operand, error) {
	shape := s.Shape(indexShape)
	value, err := AssignedValue(k, len(shape))
	if err != nil {
		return value, err
	}
	_, place := s.Subspace()
	if fromEnd := place + len(indexShape) - 1 - len(shape); s.countUnknown && value.Rank() >= -fromEnd {
		shape[len(shape)+fromEnd] = value.Size(fromEnd)
	}
	return value, k.CheckBroadcastsTo(value, shape)
}
