package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// longestIndexTuple is the length from which PyTorch no longer takes a list of lists for a tuple of indices.
const longestIndexTuple = 32

func torchGatherOps() []Op {
	return []Op{
		{Names: "index_select", Signature: "x, dim: int, index: tensor", Forms: Method | Function, Copies: Always, Run: running(torchIndexSelect),
			Help: "Take the listed entries of a dim; row-major."},
		{Names: "gather", Signature: "x, dim: int, index: tensor", Forms: Method | Function, Copies: Always, Run: running(torchGather),
			Help: "Take one element along a dim for each index; row-major, in the index's shape."},
	}
}

// torchSelection applies integers, slices and None first, and keeps the index arrays for the dims that are left.
func (c *Call) torchSelection(items []Value) (selection, error) {
	if list, ok := c.Value("index").(List); ok && len(list) < longestIndexTuple && !all(list, isNumber) {
		items = list
	}
	items, spare, err := c.readIndexArrays(items)
	s, d := selection{view: c.X.Layout}, 0
	for i := 0; i < len(items) && err == nil; i++ {
		switch item := items[i].(type) {
		case Ellipsis:
			d += spare
		case indexArray:
			d, err = c.torchPick(&s, d, item)
		default:
			s.view, d, err = c.torchIndexItem(s.view, d, item)
		}
	}
	s.adjacent = len(s.pickers) > 0 && s.pickers[len(s.pickers)-1].dim-s.pickers[0].dim == len(s.pickers)-1
	return s, err
}

func (c *Call) torchPick(s *selection, d int, a indexArray) (int, error) {
	var err error
	switch {
	case a.DType == layout.Uint8:
		return d, unsupportedForm("a uint8 tensor as a mask", "convert it with .bool()")
	case a.Rank() == 0 && !a.isMask() && a.values == nil:
		return d, dependsOnData("the offset of the view that a 0-d index gives")
	case a.Rank() == 0 && !a.isMask():
		s.view, d, err = c.torchIndexItem(s.view, d, indexOf(a.values[0]))
		return d, err
	case !a.isMask():
		if err := checkIndexDType(operand{Layout: a.Layout, role: "an index"}); err != nil {
			return d, err
		}
	}
	return c.pick(s, d, a)
}

// torchBlock returns the block's shape. PyTorch checks indices as it reads them, and an empty result reads none.
func (c *Call) torchBlock(s selection) ([]dim.Dim, error) {
	block, err := c.block(s)
	if err != nil || slices.ContainsFunc(block, c.isZero) {
		return block, err
	}
	if !slices.ContainsFunc(s.pickers, func(p picker) bool { return c.isZero(s.view.Axes[p.dim].Size) }) && s.view.Empty(c.Env) {
		return block, nil
	}
	return block, c.checkBounds(s)
}

// torchAdvancedIndex allocates as an elementwise op would over the source and the index arrays, each spread over
// the result's dims.
func torchAdvancedIndex(c *Call, items []Value) (Result, error) {
	s, err := c.torchSelection(items)
	if err != nil {
		return Result{}, err
	}
	if len(s.pickers) == 0 {
		return c.view(s.view)
	}
	block, err := c.torchBlock(s)
	if err != nil {
		return Result{}, err
	}
	from, place := s.rest()
	spread := slices.Concat(withLeadingOnes(nil, place), block, withLeadingOnes(nil, from.Rank()-place))
	for _, size := range slices.Backward(block) {
		from = from.Insert(place, size, dim.Of(0))
	}
	operands := []layout.Layout{from}
	for _, p := range s.pickers {
		indices := p.Layout
		if !indices.HasShape(c.Env, block) {
			indices = c.expanded(indices, block)
		}
		if indices.DType != layout.Int64 {
			indices = indices.Preserved(c.Env, layout.Int64)
		}
		indices, _ = indices.ViewTorch(c.Env, spread)
		operands = append(operands, indices)
	}
	return c.gathered(s, block, layout.ElementwiseTorch(c.Env, from.Shape(), c.X.DType, operands...))
}

// expanded is expand, to a shape that l is known to broadcast to.
func (c *Call) expanded(l layout.Layout, shape []dim.Dim) layout.Layout {
	result, _ := c.delegate("expand", c.X.viewed(l), TupleOf(shape))
	return result.Tensor.Layout
}

func torchAssign(k *kernel) (Result, error) {
	items, _ := k.indexItems()
	if k.Value("index") == Bool(false) { // PyTorch returns before it looks at the value
		return k.written()
	}
	s, err := k.torchSelection(items)
	if err != nil {
		return Result{}, err
	}
	if len(s.pickers) == 0 {
		err = k.checkTorchAssignToView(s.view)
	} else {
		err = k.checkTorchScatter(s)
	}
	if k.X.DType.Integer() { // unlike in fill_, a float that is too large becomes infinite
		err = cmp.Or(err, checkTorchHolds(k.Value("value"), k.X.DType))
	}
	if err != nil {
		return Result{}, err
	}
	return k.written()
}

func (k *kernel) checkTorchAssignToView(view layout.Layout) error {
	value, err := k.assignedValue(view.Rank())
	if err != nil {
		return err
	}
	if value.tensor != nil && !value.HasShape(k.Env, view.Shape()) && k.checkStretches(value, view.Shape()) == nil {
		value.tensor = value.tensor.viewed(k.expanded(value.Layout, view.Shape()))
	}
	return k.checkTorchCopy(k.X.viewed(view), value)
}

func (k *kernel) checkTorchScatter(s selection) error {
	block, err := k.torchBlock(s)
	if err != nil {
		return err
	}
	value, err := k.checkScatter(s, block)
	if err != nil || value.number != nil {
		return err
	}
	// One value under one mask is a masked_fill_, which converts.
	if len(s.pickers) == s.maskRank && k.isOne(value.Count()) {
		return nil
	}
	return checkSameDType(k.operandOf(k.X, "the tensor"), value)
}

func (k *kernel) taken(shape []dim.Dim) (Result, error) {
	why := Because(AskedToCopy, "%s always copies the elements that it takes", k.Op.Name())
	return Result{Tensor: k.fresh(layout.PackedRowMajor(k.Env, shape, k.X.DType)), Effect: Copy, Why: why}, nil
}

func torchIndexSelect(k *kernel) (Result, error) {
	index, shape := k.named("index"), k.X.Shape()
	d, err := axis(k.integer("dim"), k.torchRank())
	if err = cmp.Or(err, checkRank(index, 0, 1), checkIndexDType(index)); err != nil {
		return Result{}, err
	}
	if len(shape) == 0 {
		if !k.isOne(index.Count()) {
			return Result{}, reject(shapeMismatch, "a 0-d tensor takes exactly one index")
		}
		return k.taken(nil)
	}
	if k.isZero(shape[d]) && !index.Empty(k.Env) {
		return Result{}, reject(outOfRange, "a dim of size 0 has no element to index")
	}
	shape[d] = index.Count()
	return k.taken(shape)
}

func torchGather(k *kernel) (Result, error) {
	index := k.named("index")
	d, err := axis(k.integer("dim"), k.torchRank())
	if err != nil {
		return Result{}, err
	}
	if index.Empty(k.Env) {
		return k.taken(index.Shape())
	}
	if err := cmp.Or(checkIndexDType(index), k.checkIndexWithin(k.input(), d)); err != nil {
		return Result{}, err
	}
	return k.taken(index.Shape())
}

// checkIndexWithin checks that the index has an operand's rank, and is no larger in any dim but the free ones.
func (k *kernel) checkIndexWithin(o operand, free ...int) error {
	index := k.named("index")
	have, want := withLeadingOnes(o.Shape(), 1), withLeadingOnes(index.Shape(), 1)
	if len(have) != len(want) {
		return reject(wrongRank, "the index must have as many dims as %s, %d, and has %d", o.role, o.Rank(), index.Rank())
	}
	for d := range have {
		if isFree := slices.Contains(free, d); isFree && k.isZero(have[d]) || !isFree && !k.Env.NeedLessEq(want[d], have[d]) {
			return reject(shapeMismatch, "the index, %v, is larger than %s, %v, in dim %d", Shape(want), o.role, Shape(have), d)
		}
	}
	return nil
}
