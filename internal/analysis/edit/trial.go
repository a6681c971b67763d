package edit

import (
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/dim/poly"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// trial is a graph with some changes made. Unlike a graph.Replay, it runs only the steps that a change reaches, and can
// take a change back, so a search can try thousands.
type trial struct {
	g     *graph.Graph
	state []stepState
	// reshapes marks the views that may become reshapes, so that they cannot fail.
	reshapes []bool
	// cost is the bytes copied, and layoutCost those of them that only change a layout.
	cost, layoutCost float64
	made             int // changes
	log              []logEntry
	waiting          []bool
	effort           int // ops that may still be run
}

type stepState struct {
	tensor           *ops.Tensor // the step's own, if nothing about it has changed
	change           *change
	bytes            dim.Dim
	cost, layoutCost float64
}

type logEntry struct {
	step int
	was  stepState
}

func newTrial(g *graph.Graph, effort int) *trial {
	n := len(g.Steps)
	t := &trial{g: g, state: make([]stepState, n), reshapes: make([]bool, n), waiting: make([]bool, n), effort: effort}
	for i := range g.Steps {
		t.set(i, t.unchanged(i))
	}
	t.log = nil
	return t
}

func (t *trial) unchanged(i int) stepState {
	state := stepState{tensor: t.g.Steps[i].Tensor}
	t.addCopies(i, &state, &t.g.Steps[i].Result)
	return state
}

func (t *trial) addCopies(i int, state *stepState, result *ops.Result) {
	if t.g.Steps[i].InInit || !result.Copied() {
		return
	}
	state.bytes = state.bytes.Add(result.BytesCopied())
	state.cost += weigh(result.BytesCopied())
	if result.Effect == ops.Copy && result.Why.IsAboutLayout() {
		state.layoutCost += weigh(result.Tensor.Bytes())
	}
	for _, hidden := range result.Hidden {
		if hidden.Why.IsAboutLayout() {
			state.layoutCost += weigh(hidden.Bytes)
		}
	}
}

func (t *trial) set(i int, state stepState) {
	was := t.state[i]
	t.log, t.state[i] = append(t.log, logEntry{i, was}), state
	t.cost, t.layoutCost = t.cost+state.cost-was.cost, t.layoutCost+state.layoutCost-was.layoutCost
	t.made += state.change.startsAt(i) - was.change.startsAt(i)
}

// startsAt returns 1 for a change's first step, so that each change is counted once. c may be nil.
func (c *change) startsAt(step int) int {
	if c != nil && c.steps[0] == step {
		return 1
	}
	return 0
}

// undo takes back all that happened since the log had this length.
func (t *trial) undo(mark int) {
	for _, entry := range slices.Backward(t.log[mark:]) {
		t.set(entry.step, entry.was)
	}
	t.log = t.log[:mark]
}

func (t *trial) isMade(c *change) bool { return t.state[c.steps[0]].change == c }

// toggle makes a change, or takes it out. It reports false, and does nothing, if a step would fail.
func (t *trial) toggle(c *change) bool {
	mark, to := len(t.log), c
	if t.isMade(c) {
		to = nil
	}
	waiting, works := 0, true
	wait := func(steps []int) {
		for _, i := range steps {
			if !t.waiting[i] {
				t.waiting[i], waiting = true, waiting+1
			}
		}
	}
	for _, i := range c.steps {
		state := t.state[i]
		state.change = to
		t.set(i, state)
	}
	wait(c.steps)
	for i := slices.Min(c.steps); waiting > 0; i++ {
		if !t.waiting[i] {
			continue
		}
		if t.waiting[i], waiting = false, waiting-1; works {
			was := t.state[i].tensor
			if works = t.run(i); works && !sameTensor(was, t.state[i].tensor) {
				wait(t.g.Users(i))
			}
		}
	}
	if !works {
		t.undo(mark)
	}
	return works
}

func (t *trial) isChanged(i int) bool { return t.state[i].tensor != t.g.Steps[i].Tensor }

// run runs a step on its operands as they are now.
func (t *trial) run(i int) bool {
	step, c := &t.g.Steps[i], t.state[i].change
	if c == nil && (step.Op == nil || !slices.ContainsFunc(step.Inputs, t.isChanged)) {
		t.set(i, t.unchanged(i))
		return true
	}
	own := step.Call
	if t.reshapes[i] {
		own, _ = own.AllowingCopy()
	}
	calls := []graph.Call{own}
	if c != nil {
		calls = c.rewrite(i, own)
	}
	state := stepState{change: c}
	if len(step.Inputs) > 0 {
		state.tensor = t.state[step.Inputs[0]].tensor
	}
	for k, call := range calls {
		if call = call.Map(t.current); k > 0 {
			call.Args[0].Value = state.tensor
		} else if call.Op != own.Op {
			call.Args[0].Value = t.current(own.Args[0].Value)
		}
		call.NoGrad = step.NoGrad
		t.effort -= 1 + len(call.Parts)
		result, err := call.Run(t.g.Env)
		if err != nil || result.Tensor == nil {
			return false
		}
		state.tensor = result.Tensor
		t.addCopies(i, &state, &result)
	}
	now, was := *state.tensor, step.Tensor
	if now.DType != was.DType && len(calls) > 0 || !slices.EqualFunc(now.Shape(), was.Shape(), t.g.Env.Eq) {
		return false
	}
	// A step that allocates keeps its storage from run to run, so that only a real change spreads to its users.
	if now.Step, now.Grad = i, was.Grad; now.Storage.ID == ops.Unnumbered && !t.isOperandsStorage(step, now.Storage) {
		if old := t.state[i].tensor.Storage; t.g.Maker(was) == i {
			now.Storage = was.Storage
		} else if !t.isOperandsStorage(step, old) && old.ID == ops.Unnumbered {
			now.Storage = old
		}
	}
	if state.tensor = &now; sameTensor(&now, was) {
		state.tensor = was
	}
	t.set(i, state)
	return true
}

func (t *trial) isOperandsStorage(step *graph.Step, storage *ops.Storage) bool {
	return slices.ContainsFunc(step.Inputs, func(input int) bool { return t.state[input].tensor.Storage == storage })
}

func (t *trial) current(v ops.Value) ops.Value {
	if tensor, ok := v.(*ops.Tensor); ok && tensor.Step != ops.Unnumbered {
		return t.state[tensor.Step].tensor
	}
	return v
}

func sameTensor(a, b *ops.Tensor) bool {
	return a == b || a.Storage == b.Storage && a.Conjugated == b.Conjugated && dim.Identical(a.Offset, b.Offset) && identicalStrides(a, b)
}

func identicalStrides(a, b *ops.Tensor) bool {
	return slices.EqualFunc(a.Axes, b.Axes, func(x, y layout.Axis) bool { return dim.Identical(x.Stride, y.Stride) })
}

// touched lists the steps that were run since the log had this length.
func (t *trial) touched(mark int) []int {
	steps := each.Map(t.log[mark:], func(entry logEntry) int { return entry.step })
	slices.Sort(steps)
	return slices.Compact(steps)
}

// weigh turns bytes into a number to compare. A named size counts as one that is typical of a model.
func weigh(bytes dim.Dim) float64 {
	const typical = 64
	number, fits := poly.Evaluate(bytes, func(*poly.Variable) (int64, bool) { return typical, true })
	if !fits {
		return math.MaxInt64
	}
	return float64(number)
}
