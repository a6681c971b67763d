package graph

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Edit replaces one step of a graph.
type Edit struct {
	Step int
	// Calls run one after another, starting from the tensor of the earlier step From. Each has a placeholder for the
	// tensor as its first argument. With no calls, the step's users read that tensor itself.
	From  int
	Calls []Call
	// Layout, if set, is a packed layout for the step, which must be an input. Then there are no calls.
	Layout *layout.Layout
}

// Removed stands for a step that an edit has left without users.
const Removed = -1

// Replay is a graph that was run again with edits.
type Replay struct {
	*Graph
	New []int // for each step of the original, the step that now holds its tensor, or Removed
	Old []int // for each step, the original one that it repeats or helps to replace

	original *Graph
}

// Replay runs every step again with the edits, so that each user of a tensor sees its new layout. If a step fails, the
// replay has a Failure whose Step is that of the original. A view or copy that only led to an edited step is left out.
// The replay does not tell whether values are still the same; package indexmap does.
func (g *Graph) Replay(edits []Edit) *Replay {
	r := &Replay{
		Graph: &Graph{Source: g.Source, Framework: g.Framework, Python: g.Python, Env: g.Env, lastEdge: g.lastEdge},
		New:   slices.Repeat([]int{Removed}, len(g.Steps)), original: g,
	}
	editOf := make([]*Edit, len(g.Steps))
	for i := range edits {
		editOf[edits[i].Step] = &edits[i]
	}
	stepsBefore := make([]int, len(g.Steps)+1)
	for i, needed := range g.neededSteps(editOf) {
		if needed {
			if err := r.replayStep(i, editOf[i]); err != nil {
				r.Failure = FailureIn(g.Steps[i].Place.Source, err, g.Steps[i].Place.Span)
				r.Failure.Step = i
				return r
			}
		}
		stepsBefore[i+1] = len(r.Steps)
	}
	for i, now := range r.New {
		if now != Removed { // it escapes as before, and a variable holds it for as long
			r.Steps[now].Escapes |= g.Steps[i].Escapes
			held := &r.storages[r.Steps[now].Tensor.Storage.ID].heldUntil
			*held = max(*held, stepsBefore[g.storages[g.Steps[i].Tensor.Storage.ID].heldUntil+1]-1)
		}
	}
	for _, a := range g.Assertions {
		if len(g.Steps) > 0 {
			a.Subject, a.Steps, a.From = r.New[a.Subject], stepsBefore[a.Steps], stepsBefore[a.From]
		}
		r.Assertions = append(r.Assertions, a)
	}
	r.Result = len(r.Steps) - 1
	if g.Failure == nil {
		r.Result = r.New[g.Result]
	}
	return r
}

// neededSteps marks all steps but the views and copies whose every user the edits take away.
func (g *Graph) neededSteps(editOf []*Edit) []bool {
	needed, wasUsed := make([]bool, len(g.Steps)), make([]bool, len(g.Steps))
	for i := len(g.Steps) - 1; i >= 0; i-- {
		step := &g.Steps[i]
		onlyMoves := !step.InPlace && step.Effect != ops.Input && step.Effect != ops.Compute
		needed[i] = needed[i] || !wasUsed[i] || !onlyMoves || step.Escapes != 0 || i == g.Result
		for _, input := range step.Inputs {
			wasUsed[input] = true
			needed[input] = needed[input] || needed[i] && editOf[i] == nil
		}
		if edit := editOf[i]; needed[i] && edit != nil && edit.Layout == nil {
			needed[edit.From] = true
			for _, call := range edit.Calls {
				for _, input := range InputsOf(call.Args) {
					needed[input] = true
				}
			}
		}
	}
	return needed
}

func (r *Replay) replayStep(i int, edit *Edit) error {
	was := &r.original.Steps[i]
	switch {
	case edit != nil && edit.Layout == nil:
		r.New[i] = r.New[edit.From]
		for _, call := range edit.Calls {
			call = call.Map(r.currentTensor)
			call.Args[0].Value, call.NoGrad = r.Steps[r.New[i]].Tensor, was.NoGrad
			if err := r.run(i, call); err != nil {
				return err
			}
		}
		return nil
	case edit == nil && was.Op != nil:
		return r.run(i, was.Map(r.currentTensor))
	}
	// There is no op to run, so the tensor is as declared.
	t := *was.Tensor
	if t.Storage = r.storageFor(i, &t); edit != nil {
		t.Layout, t.Storage, t.Borrowed = *edit.Layout, &ops.Storage{ID: ops.Unnumbered, Bytes: edit.Layout.Bytes()}, nil
	}
	inputs := each.Map(was.Inputs, func(input int) int { return r.New[input] })
	return r.add(i, Step{Result: ops.Result{Tensor: &t, Effect: was.Effect}, Inputs: inputs})
}

// storageFor returns what stands for the storage of one of the original's tensors at step i.
func (r *Replay) storageFor(i int, t *ops.Tensor) *ops.Storage {
	if maker := r.original.Maker(t); maker < i && r.New[maker] != Removed { // a second view of one weight
		return r.Steps[r.New[maker]].Tensor.Storage
	}
	return &ops.Storage{ID: ops.Unnumbered, Bytes: t.Storage.Bytes}
}

// currentTensor replaces a tensor of the original by the one that stands for it now.
func (r *Replay) currentTensor(v ops.Value) ops.Value {
	if t, ok := v.(*ops.Tensor); ok && t.Step != ops.Unnumbered {
		return r.Steps[r.New[t.Step]].Tensor
	}
	return v
}

func (r *Replay) run(i int, call Call) error {
	result, err := call.Run(r.Env)
	if err = cmp.Or(r.Env.Err(), err); err != nil {
		return err
	}
	if s := result.Tensor.Storage; s.ID != ops.Unnumbered && (s.ID >= len(r.storages) || r.Steps[r.storages[s.ID].maker].Tensor.Storage != s) {
		result.Tensor.Storage = r.storageFor(i, result.Tensor) // a view of a tensor that is no step
	}
	if result.Effect == ops.Input {
		result.Tensor.Grad = r.original.Steps[i].Tensor.Grad // the program may have set requires_grad later
	}
	return r.add(i, Step{Result: result, Call: call, Inputs: InputsOf(call.Args)})
}

func (r *Replay) add(i int, step Step) error {
	was := &r.original.Steps[i]
	step.Text, step.Place = was.Text, was.Place
	r.New[i], r.Old = len(r.Steps), append(r.Old, i)
	return r.Append(&step)
}
