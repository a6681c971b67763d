package values

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
	"github.com/tlayout/tlayout/internal/syntax"
)

// rule returns the elements of a step's tensor in row-major order and in its dtype, or nil if none is known.
// The rule of an op also serves its in-place form.
type rule func(*call) []cell

// rules finds a rule by any name that an op is called by. The tables list several names in one key.
var rules = sync.OnceValue(func() map[string]rule {
	all := map[string]rule{}
	for _, table := range []map[string]rule{sourceRules(), elementwiseRules(), reductionRules(), indexRules(), searchRules(), rearrangeRules()} {
		maps.Copy(all, byName(table))
	}
	return all
})

func byName(table map[string]rule) map[string]rule {
	named := map[string]rule{}
	for names, r := range table {
		for name := range strings.FieldsSeq(names) {
			named[name] = r
		}
	}
	return named
}

// nameOf returns the name of a step's op, without the mark of an in-place form. It is empty unless the op is from the
// catalog.
func nameOf(step *graph.Step) string {
	op := step.Op
	if op == nil {
		return ""
	}
	if listed := catalog.Find(op.Framework, op.Called(), op.Forms); listed == nil || listed.Names != op.Names || listed.Family != op.Family {
		return ""
	}
	if name := op.Called(); slices.Contains([]string{"==", "!=", "<=", ">=", setItem}, name) {
		return name
	}
	return strings.TrimRight(op.Called(), "_=")
}

// inputsOf returns the tensors whose values a step may need.
func inputsOf(step *graph.Step) []*ops.Tensor {
	if name := nameOf(step); name == "" || name != setItem && step.Moves == nil && rules()[name] == nil {
		return nil
	}
	return tensorsIn(step.Args)
}

func tensorsIn(args []ops.Arg) []*ops.Tensor {
	var tensors []*ops.Tensor
	for _, arg := range args {
		graph.EachTensor(arg.Value, func(t *ops.Tensor) { tensors = append(tensors, t) })
	}
	return tensors
}

// updatedStatistics returns the running statistics that a norm may write to, which no step shows.
func updatedStatistics(step *graph.Step) []*ops.Tensor {
	if step.Op == nil || !strings.Contains(step.Op.Signature, "running_mean") || nameOf(step) == "" {
		return nil
	}
	c, err := step.Bind(nil)
	if err != nil {
		return tensorsIn(step.Args)
	}
	return tensorsIn([]ops.Arg{{Value: c.Value("running_mean")}, {Value: c.Value("running_var")}})
}

// call is a step whose values are being computed. Its ops.Call has no Env, so that it can add no assumption to the graph.
type call struct {
	*ops.Call
	tr    *Tracker
	index int
	step  *graph.Step
	name  string
	shape []int        // of the result
	dtype layout.DType // of the result

	readsTarget bool // the rule has read the tensor that it writes to
}

// writes returns what the step puts into its tensor's storage, or nil if nothing is known of the storage afterwards.
func (c *call) writes() []write {
	t := c.step.Tensor
	target, ok := gridOf(t.Placed())
	if !ok || count(target.shape) > MaxElements {
		return nil
	}
	c.name, c.shape, c.dtype = nameOf(c.step), target.shape, t.DType
	if c.name != "" && c.name != syntax.IndexOp && c.step.Moves != nil && !c.step.InPlace {
		return c.moves()
	}
	if c.name == setItem && c.bind() {
		if w, ok := c.assignment(); ok {
			return []write{w}
		}
	}
	var cells []cell
	if r := rules()[c.name]; r != nil && isFollowed(c.dtype) && c.bind() {
		cells = r(c)
	}
	if len(cells) != count(c.shape) {
		cells = nil
	}
	if !c.step.InPlace && cells == nil {
		return nil
	}
	w := write{target.addresses(), cells}
	if c.step.InPlace && (c.overwritesItself(w) || !c.isNumPy() && c.overwritesOperand(w, c.shape)) {
		w.cells = nil
	}
	return []write{w}
}

// bind reports false if an argument is a named size.
func (c *call) bind() bool {
	plain := true
	c.step.Map(func(v ops.Value) ops.Value {
		c.tr.effort++
		plain = plain && (!ops.Is[dim.Dim](v) || ops.IsConstantInt(v))
		return v
	})
	if plain {
		c.Call, _ = c.step.Bind(nil)
	}
	return c.Call != nil
}

func (c *call) isNumPy() bool { return c.step.Tensor.Framework == ops.NumPy }

// output returns which of an op's outputs the step holds.
func (c *call) output(outputs int) int { return (c.Int("pick")%outputs + outputs) % outputs }

// dimName is the parameter that chooses a dim.
func (c *call) dimName() string { return ops.ByFramework(c.Op.Framework, "dim", "axis") }

func (c *call) moves() []write {
	var writes []write
	for _, move := range c.step.Moves {
		m := c.memoryOf(move.Source)
		if m == nil || c.name == "view" { // the view of a NumPy scalar is a copy, but no conversion
			continue
		}
		from, smallSource := addressesOf(move.From)
		to, smallResult := addressesOf(move.To)
		if smallSource && smallResult && len(from) == len(to) {
			writes = append(writes, write{to, c.load(m, from, move.From.DType, c.dtype)})
		}
	}
	return writes
}

// memoryOf returns a tensor's storage as the step finds it.
func (c *call) memoryOf(t *ops.Tensor) *memory {
	if v := c.tr.versionAt(t, c.index); v != nil {
		return v.memory
	}
	return nil
}

// isBlank reports whether a value is a tensor with elements, none of which can be known.
func (c *call) isBlank(v ops.Value) bool {
	t, ok := v.(*ops.Tensor)
	return ok && c.memoryOf(t) == nil && !dim.Identical(t.Count(), dim.Of(0))
}

func (c *call) load(m *memory, at []int, from, to layout.DType) []cell {
	c.tr.effort += len(at)
	cells := make([]cell, len(at))
	for i, address := range at {
		cells[i] = m.load(address, from).cast(from, to)
	}
	return cells
}

// read returns the elements of a grid in a tensor's storage, converted to a dtype. It is nil if they are too many.
func (c *call) read(t *ops.Tensor, g grid, dtype layout.DType) []cell {
	if count(g.shape) > MaxElements {
		return nil
	}
	c.readsTarget = c.readsTarget || t == c.X
	return c.load(c.memoryOf(t), g.addresses(), t.DType, dtype)
}

// elements returns a tensor's own shape and elements. They are nil if it has a named size or is too large.
func (c *call) elements(t *ops.Tensor, dtype layout.DType) ([]int, []cell) {
	g, ok := gridOf(t.Placed())
	if !ok {
		return nil, nil
	}
	return g.shape, c.read(t, g, dtype)
}

// spread converts a tensor, a number or nested lists to a dtype, and broadcasts it to a shape. It may return nil.
func (c *call) spread(v ops.Value, shape []int, dtype layout.DType) []cell {
	if t, isTensor := v.(*ops.Tensor); isTensor {
		g, plain := gridOf(t.Placed())
		if g, fits := g.broadcastTo(shape); plain && fits {
			return c.read(t, g, dtype)
		}
		return nil
	}
	own, cells := c.literal(v, dtype)
	g, fits := rowMajor(own).broadcastTo(shape)
	if !fits || cells == nil {
		return nil
	}
	return pick(cells, g.addresses())
}

// literal returns the shape and the elements of a number, a tensor or nested lists of those. It may return nil.
func (c *call) literal(v ops.Value, dtype layout.DType) (shape []int, cells []cell) {
	if t, isTensor := v.(*ops.Tensor); isTensor {
		return c.elements(t, dtype)
	}
	items, isSequence := ops.Items(v)
	if !isSequence {
		return nil, []cell{numberAs(v, dtype)}
	}
	cells = []cell{}
	for i, item := range items {
		own, part := c.literal(item, dtype)
		if part == nil || i > 0 && !slices.Equal(own, shape) || len(cells)+len(part) > MaxElements {
			return nil, nil
		}
		shape, cells = own, append(cells, part...)
	}
	return slices.Insert(slices.Clone(shape), 0, len(items)), cells
}

func pick[T any](items []T, positions []int) []T {
	return each.Map(positions, func(position int) T { return items[position] })
}

// generate returns the result's elements, given each one's row-major position.
func (c *call) generate(element func(i int) cell) []cell {
	cells := make([]cell, count(c.shape))
	for i := range cells {
		cells[i] = element(i)
	}
	return cells
}
