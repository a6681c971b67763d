package fix

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/analysis/writes"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/ops"
)

// Blocker is the step for whose sake a change cannot be made.
type Blocker struct {
	Step   int
	Reason Reason
}

// Reason is what a change would do to a step.
type Reason uint8

const (
	Fails          Reason = iota
	ValuesChange          // or it could not be shown that they do not
	ReachesUnknown        // unknown code would get another layout, or could write to another tensor
	LayoutIsRead          // the program would get another answer about its layout
	ObjectIsUsed          // the program could tell that it is another Python object
	WriteIsLost           // it is a rejected view, and a write in place needs it to be one
	BreaksAssert          // an assertion about it would no longer hold
)

// verifier compares a graph with its replays.
type verifier struct {
	indexmap.Solver
	graph    *graph.Graph
	unseen   *writes.List
	paths    map[int]indexmap.Path // kept, because a path remembers its index map
	compared int                   // steps of paths, toward maxReplayed
}

func newVerifier(g *graph.Graph) *verifier {
	return &verifier{Solver: indexmap.Solver{Env: g.Env}, graph: g, unseen: writes.Unseen(g), paths: map[int]indexmap.Path{}}
}

func (v *verifier) pathTo(step int) indexmap.Path {
	if _, found := v.paths[step]; !found {
		v.paths[step] = indexmap.PathTo(v.graph, step)
	}
	return v.paths[step]
}

// verifyTogether reports whether a user can take a fix together with those for other regions.
func (v *verifier) verifyTogether(edits, others []graph.Edit) bool {
	all, edited := slices.Concat(others, edits), map[int]bool{}
	for _, edit := range all {
		if edited[edit.Step] {
			return false
		}
		edited[edit.Step] = true
	}
	return len(others) == 0 || v.verify(v.graph.Replay(all), all) == nil
}

// verify returns nil if every step of a replay has the values that it had before, and nothing else can tell the two apart.
//
// It goes by induction over the steps. One that computes gets the same values from the same values, whatever their
// layout. One that moves elements may not, since as_strided and order='K' look at strides, and since a write can reach
// a view where it did not reach a copy. So each path of moves is compared as a whole, at its end.
func (v *verifier) verify(r *graph.Replay, edits []graph.Edit) *Blocker {
	g := v.graph
	if r.Failure != nil {
		return &Blocker{r.Failure.Step, Fails}
	}
	changed := make([]bool, len(g.Steps))
	for _, edit := range edits {
		changed[edit.Step] = true
	}
	for i, now := range r.New {
		if g.Steps[i].Tensor.Storage.Pinned && g.Steps[i].Effect == ops.Copy && (now == graph.Removed || !r.Steps[now].Tensor.Storage.Pinned) {
			return &Blocker{i, ValuesChange} // that copy is what pin_memory is for
		}
		if now == graph.Removed {
			continue
		}
		step, was, is := &g.Steps[i], g.Steps[i].Tensor, r.Steps[now].Tensor
		sameLayout := identicalLayouts(was, is)
		parent, moves := indexmap.MovedFrom(g, step)
		changed[i] = changed[i] || !sameLayout || moves && changed[parent]
		switch {
		case !sameKind(g.Env, was, is) || was.Scalar != is.Scalar && (i != g.Result || len(g.Users(i)) > 0):
			return &Blocker{i, ValuesChange}
		case step.Escapes&graph.LayoutRead != 0 && changed[i]:
			return &Blocker{i, LayoutIsRead}
		case step.Escapes&graph.Identified != 0 && changed[i],
			step.Escapes&graph.Returned != 0 && i != g.Result && was.Grad == ops.Derived && is.Grad == ops.Leaf: // a layer would adopt a parameter
			return &Blocker{i, ObjectIsUsed}
		case step.Escapes&graph.Passed != 0 && !sameLayout:
			return &Blocker{i, ReachesUnknown}
		case (changed[i] || readsChanged(step, changed)) && endsPath(g, r, i):
			if blocker := v.verifyPath(r, i); blocker != nil {
				return blocker
			}
		}
	}
	return cmp.Or(v.unseenWrite(r), brokenAssertion(g, r))
}

// unseenWrite finds a tensor through which unknown code could write to other tensors than before.
func (v *verifier) unseenWrite(r *graph.Replay) *Blocker {
	g := v.graph
	written, what := v.unseen.Conflict(func(i int) *ops.Tensor {
		if r.New[i] == graph.Removed {
			return g.Steps[i].Tensor
		}
		t := *r.Steps[r.New[i]].Tensor
		if maker := r.Old[r.Maker(&t)]; g.Maker(g.Steps[maker].Tensor) == maker {
			t.Storage = g.Steps[maker].Tensor.Storage
		}
		return &t
	})
	if what == "" {
		return nil
	}
	return &Blocker{written, ReachesUnknown}
}

func readsChanged(step *graph.Step, changed []bool) bool {
	return slices.ContainsFunc(step.Inputs, func(i int) bool { return changed[i] })
}

func sameKind(env *dim.Env, a, b *ops.Tensor) bool {
	return a.DType == b.DType && a.Framework == b.Framework && a.Device == b.Device && a.RequiresGrad() == b.RequiresGrad() &&
		a.HasShape(env, b.Shape())
}

func identicalLayouts(a, b *ops.Tensor) bool {
	return slices.EqualFunc(a.ByteStrides(), b.ByteStrides(), dim.Identical) && dim.Identical(a.Offset, b.Offset) && a.ReadOnly == b.ReadOnly
}

// endsPath reports whether a step's values matter by themselves, and not only to the moves that continue from it.
func endsPath(g *graph.Graph, r *graph.Replay, i int) bool {
	continued := false
	for _, user := range g.Users(i) {
		if parent, moves := indexmap.MovedFrom(g, &g.Steps[user]); !moves || parent != i {
			return true
		}
		continued = continued || r.New[user] != graph.Removed
	}
	return !continued || g.Steps[i].Escapes != 0 || i == g.Result
}

// verifyPath returns nil if the replay moves the same elements to the same places on the path to a step.
func (v *verifier) verifyPath(r *graph.Replay, step int) *Blocker {
	was, now := v.pathTo(step), indexmap.PathTo(r.Graph, r.New[step])
	v.compared += len(was.Steps) - 1 + v.unseen.TakeEffort()
	skipsHooks := func(i int) bool {
		return v.graph.Steps[i].Escapes&graph.Identified != 0 && !slices.Contains(now.Steps, r.New[i])
	}
	switch {
	case len(was.Steps) == 1 && len(now.Steps) == 1:
		return nil
	case now.Steps[0] != r.New[was.Steps[0]] || v.compared > maxReplayed || v.stopsGradients(was) || slices.ContainsFunc(was.Steps, skipsHooks):
		return &Blocker{step, ValuesChange}
	case v.isSnapshot(was):
		return &Blocker{was.Steps[0], ReachesUnknown}
	case v.SameElements(was, now).Same != dim.Yes:
		return &Blocker{step, ValuesChange}
	}
	return nil
}

// isSnapshot reports whether unknown code may write to memory on a path between its first copy and the last op that
// reads its end, to which pasting a fix would move that copy.
func (v *verifier) isSnapshot(p indexmap.Path) bool {
	until := p.Steps[len(p.Steps)-1]
	for _, user := range v.graph.Users(until) {
		if v.graph.Steps[user].Op != nil {
			until = user
		}
	}
	return len(p.Copies) > 0 && v.unseen.Between(p.Steps, p.Copies[0], until)
}

// stopsGradients reports whether a path does something to autograd that other ops on its base would not repeat: it
// leaves no_grad or inference_mode, or joins a detached part of a tensor to another part.
func (v *verifier) stopsGradients(p indexmap.Path) bool {
	for k, i := range p.Steps[1:] {
		step, parent := &v.graph.Steps[i], &v.graph.Steps[p.Steps[k]]
		detached := func(input int) bool {
			other := v.pathTo(input)
			return other.Detaches() || v.graph.Steps[input].NoGrad != step.NoGrad
		}
		if parent.NoGrad && !step.NoGrad || len(step.Inputs) > 1 && slices.ContainsFunc(step.Inputs, detached) {
			return true
		}
	}
	return false
}

func brokenAssertion(g *graph.Graph, r *graph.Replay) *Blocker {
	later := map[diag.Span]*graph.Assertion{}
	for i := len(r.Assertions) - 1; i >= 0; i-- {
		was, now := &g.Assertions[i], &r.Assertions[i]
		if next := later[was.Rule.Span]; next != nil && check.Implies(next, was) {
			continue
		}
		later[was.Rule.Span] = was
		if now.Subject != graph.Removed && check.Holds(g, was) && !check.Holds(r.Graph, now) {
			return &Blocker{was.Subject, BreaksAssert}
		}
	}
	return nil
}
