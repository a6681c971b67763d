package values

import (
	"slices"
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/dim"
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
		for names, r := range table {
			for name := range strings.FieldsSeq(names) {
				all[name] = r
			}
		}
	}
	return all
})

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
	if r := rules()[c.name]; r != nil && isFollowed(c.dtype) && c.bind() && !slices.ContainsFunc([]string{"where", "initial", "_casting"}, c.Given) {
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

// generate returns the result's elements, given each one's row-major position.
func (c *call) generate(element func(i int) cell) []cell {
	cells := make([]cell, count(c.shape))
	for i := range cells {
		cells[i] = element(i)
	}
	return cells
}
