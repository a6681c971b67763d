package graph

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// MaxSteps is the most steps that a graph has after its first.
const MaxSteps = 100_000

// released holds graphs for reuse, which spares a batch a quarter of its garbage.
var released = sync.Pool{New: func() any { return &Graph{Arena: new(ops.Arena)} }}

// New returns an empty graph with room for so many steps.
func New(steps int) *Graph {
	g := released.Get().(*Graph)
	arena, stepRoom, storageRoom := g.Arena, slices.Grow(g.Steps[:0], steps), slices.Grow(g.storages[:0], steps)
	*g = Graph{}
	g.Arena, g.Steps, g.storages = arena, stepRoom, storageRoom
	return g
}

// Release gives up a graph once nothing refers to it, or to any of its tensors and arguments.
func (g *Graph) Release() {
	g.Arena.Reset()
	released.Put(g)
}

// Append adds a step, and numbers its tensor and storage. It fails only at a limit.
func (g *Graph) Append(step *Step) error {
	t, index := step.Tensor, len(g.Steps)
	isNew := t.Storage.ID == ops.Unnumbered
	if err := g.checkLimits(step, isNew); err != nil {
		return err
	}
	if isNew {
		t.Storage.ID = len(g.storages)
		g.storages = append(g.storages, storageUse{maker: index})
	}
	t.Step = index
	for d := range t.Axes {
		if stride := t.Axes[d].Stride; !stride.IsNumber() {
			if short := g.Env.Shorten(stride); !dim.Identical(short, stride) {
				t.Layout = t.WithAxis(d, t.Axes[d].Size, short)
			}
		}
	}
	g.lastEdge = t.NumberNewEdges(g.lastEdge)
	if step.InPlace {
		g.storages[t.Storage.ID].lastWrite = index
		step.Notes = append(step.Notes, g.warnOfLostWrite(t)...)
		if maker := g.Maker(t); !isNew {
			g.Steps[maker].Tensor.Literal = nil // its values are no longer those written in the text
		}
	}
	g.markUntested(step)
	if len(g.Steps) == cap(g.Steps) { // append would grow it by only a quarter, and steps are large
		g.Steps = slices.Grow(g.Steps, max(1, min(len(g.Steps), MaxSteps+1-len(g.Steps))))
	}
	g.Steps = g.Steps[:index+1]
	g.Steps[index] = *step // append would copy it twice
	g.storages[t.Storage.ID].heldUntil = index
	for _, input := range step.Inputs {
		g.storages[g.Steps[input].Tensor.Storage.ID].heldUntil = index
	}
	return nil
}

func (g *Graph) checkLimits(step *Step, allocates bool) error {
	t, span := step.Tensor, step.Place.Span
	if t.Rank() > layout.MaxRank {
		return ops.TooManyDims(t.Rank()).At(span)
	}
	if len(g.Steps) > MaxSteps {
		return diag.Errorf(diag.Limit, "more than %d steps, the limit for one program", MaxSteps).
			WithHint("run fewer iterations of the loop; one is enough to show the layouts").At(span)
	}
	if allocates {
		g.allocated = g.allocated.Add(t.Storage.Bytes)
	}
	for _, hidden := range step.Hidden {
		g.allocated = g.allocated.Add(hidden.Bytes)
	}
	if err := t.Err(); err != nil {
		return BeyondLimit(err, span)
	}
	switch err := g.allocated.Err(); {
	case err == nil:
		return nil
	case errors.Is(err, dim.ErrOverflow):
		return diag.Errorf(diag.Limit, "the bytes allocated so far do not fit in 64 bits").At(span)
	default:
		return BeyondLimit(err, span)
	}
}

// LostWrite is the code of the note on a write into a copy.
const LostWrite ops.Code = "lost-write"

// warnOfLostWrite warns of a write into a copy that the user may have taken for a view.
func (g *Graph) warnOfLostWrite(t *ops.Tensor) []*ops.Reason {
	index := g.Maker(t)
	if index == len(g.Steps) { // the tensor belonged to no step until this write
		return nil
	}
	maker := &g.Steps[index]
	if maker.Effect != ops.Copy || maker.Op.Copies != ops.May || len(maker.Inputs) == 0 ||
		g.Steps[maker.Inputs[0]].Tensor.DType != maker.Tensor.DType {
		return nil
	}
	return []*ops.Reason{ops.Because(LostWrite, "this write does not change the original tensor: it goes to the copy that step %d (%s) made",
		index, diag.Clip(maker.Text))}
}

// InputsOf lists the steps whose tensors are among the arguments.
func InputsOf(args []ops.Arg) []int { return appendInputs(nil, args) }

// InputsOf is the function of that name, for a step of this graph.
func (g *Graph) InputsOf(args []ops.Arg) []int { return appendInputs(g.Arena.Ints.Make(1)[:0], args) }

func appendInputs(inputs []int, args []ops.Arg) []int {
	const mostSearched = 32
	var later map[int]bool // those past mostSearched, as in a cat of thousands
	add := func(t *ops.Tensor) {
		if slices.Contains(inputs[:min(len(inputs), mostSearched)], t.Step) || later != nil && later[t.Step] {
			return
		}
		if inputs = append(inputs, t.Step); len(inputs) == mostSearched {
			later = map[int]bool{}
		} else if later != nil {
			later[t.Step] = true
		}
	}
	for i := range args {
		if !ops.Is[dim.Dim](args[i].Value) {
			EachTensor(args[i].Value, add)
		}
	}
	return inputs
}

// Hold notes that the storages in a value are in use up to the latest step.
func (g *Graph) Hold(v ops.Value) {
	EachTensor(v, func(t *ops.Tensor) { g.storages[t.Storage.ID].heldUntil = len(g.Steps) - 1 })
}

// EachTensor visits the tensors in a value that belong to steps.
func EachTensor(v ops.Value, visit func(*ops.Tensor)) {
	if t, ok := v.(*ops.Tensor); ok && t.Step != ops.Unnumbered {
		visit(t)
	}
	items, _ := ops.Items(v)
	for _, item := range items {
		if !ops.Is[dim.Dim](item) {
			EachTensor(item, visit)
		}
	}
}

// Escape notes that the tensors in a value reach code that the graph does not show.
func (g *Graph) Escape(v ops.Value, how Escape) {
	EachTensor(v, func(t *ops.Tensor) { g.Steps[t.Step].Escapes |= how })
}

// Write is a change to a storage, or to a tensor in it, after so many steps.
type Write struct {
	Storage *ops.Storage
	At      int // or AnyTime
}

// AnyTime is when a write may come to memory that NumPy shares with a traced program: between any two lines.
const AnyTime = -1

// AreOnOneLine reports whether one line made two steps, and all those between them.
func (g *Graph) AreOnOneLine(first, last int) bool {
	at := g.Steps[first].Place
	return at.Source != nil && last < len(g.Steps) && !slices.ContainsFunc(g.Steps[first:last+1], func(step Step) bool {
		return step.Place.Source != at.Source || step.Place.Where() != at.Where()
	})
}

// Overwrite notes that code which the graph does not show may change a storage, or a tensor in it, now.
func (g *Graph) Overwrite(s *ops.Storage) {
	w := Write{s, len(g.Steps)}
	if n := len(g.UnseenWrites); s.ID != ops.Unnumbered && (n == 0 || g.UnseenWrites[n-1] != w) {
		g.UnseenWrites = append(g.UnseenWrites, w)
	}
}

// Enter adds a call to Entered.
func (g *Graph) Enter(call Place) {
	if g.Entered == nil {
		g.Entered = map[Place]bool{}
	}
	g.Entered[call] = true
}

// Assign notes a variable's new value, which is nil if it is deleted.
func (g *Graph) Assign(name string, v ops.Value) {
	step := ops.Unnumbered
	if t, ok := v.(*ops.Tensor); ok && t.Step != ops.Unnumbered {
		step = t.Step
		g.Steps[step].Variable = cmp.Or(g.Steps[step].Variable, name)
	}
	g.Assignments = append(g.Assignments, Assignment{name, step, len(g.Steps)})
}
