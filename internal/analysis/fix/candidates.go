package fix

import (
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/analysis/fix/rewrite"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/indexmap/radix"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// approach is the way in which a candidate came about.
type approach uint8

const (
	reshaping  approach = iota // the user's ops, with reshape for a rejected view
	dropping                   // the user's ops, less some copies
	rewriting                  // new ops for the same elements
	reordering                 // the input stored in another order
)

// keepsOps reports whether a candidate is the user's own code with small edits.
func (a approach) keepsOps() bool { return a == reshaping || a == dropping }

// candidate is a guess at a fix. Nothing about it is trusted until it has been replayed.
type candidate struct {
	approach approach
	edits    []graph.Edit
	action   string // what to do, in words; if it is empty, that is read from the replay
}

// maxSingly bounds how many copies are dropped, and how many paths rewritten, one at a time.
const maxSingly = 6

// tryAll tries every kind of candidate, given the answer to whether the output could be a view. A new kind is one more
// call here that ends in try, which does the rest.
func (r *region) tryAll(view indexmap.View) {
	if failure := r.shown.Failure; failure != nil {
		if r.blocker = r.writtenView(); r.blocker != nil {
			return
		}
		action := "use reshape instead of view, so that it copies"
		if failure.Op.Framework == ops.NumPy {
			action = "leave out copy=False, so that it copies"
		}
		r.try(candidate{approach: reshaping, action: action})
	}
	if r.graph.Failure != nil {
		return // the code after the failure may need any tensor as it is
	}
	r.tryRewrites(r.path, r.path, view)
	r.tryAsIfContiguous()
	for _, p := range r.innerPaths() {
		r.tryRewrites(p, p, r.ViewOf(p))
	}
	if r.output == r.graph.Result || r.shown.Failure != nil {
		r.tryReordering()
	}
	r.tryDrops()
}

// writtenView finds a rejected view that no copy can stand for, because it or its input is written to later.
func (r *region) writtenView() *Blocker {
	g := r.graph
	for i := range r.output + 1 {
		if step := &g.Steps[i]; step.Repaired && max(g.LastWrite(step.Tensor.Storage), g.LastWrite(g.Steps[step.Inputs[0]].Tensor.Storage)) > i {
			return &Blocker{i, WriteIsLost}
		}
	}
	return nil
}

// innerPaths lists the paths with copies that lead to the region's computing steps.
func (r *region) innerPaths() (paths []indexmap.Path) {
	for _, i := range slices.Backward(r.steps) {
		if _, moves := indexmap.MovedFrom(r.graph, &r.graph.Steps[i]); moves {
			continue
		}
		for _, input := range r.graph.Steps[i].Inputs {
			if p := r.pathTo(input); len(p.Copies) > 0 && len(paths) < maxSingly {
				paths = append(paths, p)
			}
		}
	}
	return paths
}

// plainCopies lists the region's steps that copy a tensor and change nothing but its strides.
func (r *region) plainCopies() []int {
	return slices.DeleteFunc(slices.Clone(r.copies), func(i int) bool {
		step := &r.graph.Steps[i]
		parent, moves := indexmap.MovedFrom(r.graph, step)
		before, after := r.graph.Steps[parent].Tensor, step.Tensor
		return !moves || len(step.Moves) != 1 || !sameKind(r.Env, before, after) ||
			!step.Moves[0].From.SameStrides(r.Env, before.Layout) || !step.Moves[0].To.SameStrides(r.Env, after.Layout)
	})
}

// drops returns the edits that leave out some plain copies.
func (r *region) drops(copies []int) (edits []graph.Edit) {
	for _, i := range copies {
		parent, _ := indexmap.MovedFrom(r.graph, &r.graph.Steps[i])
		edits = append(edits, graph.Edit{Step: i, From: parent})
	}
	return edits
}

// viewsAsReshapes returns the edits that turn PyTorch's views after a step into reshapes, which cannot fail.
func (r *region) viewsAsReshapes(after int) (edits []graph.Edit) {
	for _, i := range r.steps {
		step := &r.graph.Steps[i]
		if reshape, isView := step.AllowingCopy(); isView && i > after && step.Op.Framework == ops.Torch {
			edits = append(edits, graph.Edit{Step: i, From: step.Inputs[0], Calls: []graph.Call{reshape}})
		}
	}
	return edits
}

// tryDrops leaves out all plain copies, all but the last, each alone, and then all that could go alone.
func (r *region) tryDrops() {
	copies := r.plainCopies()
	if len(copies) == 0 {
		return
	}
	all := r.tryDropping(copies)
	if len(copies) > 2 {
		r.tryDropping(copies[:len(copies)-1])
	}
	if len(copies) > 1 {
		alone := slices.DeleteFunc(slices.Clone(copies[:min(len(copies), maxSingly)]), func(i int) bool { return !r.tryDropping([]int{i}) })
		if !all && len(alone) > 1 && len(alone) < len(copies) {
			r.tryDropping(alone)
		}
	}
}

func (r *region) tryDropping(copies []int) bool {
	edits, action := r.drops(copies), "drop "+r.nameSteps(copies)
	if r.try(candidate{dropping, edits, action}) {
		return true
	}
	reshapes := r.viewsAsReshapes(copies[0])
	return reshapes != nil && r.try(candidate{dropping, append(edits, reshapes...), action + " and use reshape instead of view"})
}

// nameSteps writes "step 2 (contiguous)" or "steps 2 and 4".
func (r *region) nameSteps(steps []int) string {
	const maxNamed = 6
	switch {
	case len(steps) == 1:
		return fmt.Sprintf("step %d (%s)", steps[0], r.graph.Steps[steps[0]].Op.Name())
	case len(steps) > maxNamed:
		return fmt.Sprintf("the %d steps from %d to %d that only copy", len(steps), steps[0], steps[len(steps)-1])
	}
	return diag.Numbered("step", steps)
}

// tryRewrites replaces a path by new ops. They are made from the index map of a model, which is the path itself or
// the same steps on another layout.
func (r *region) tryRewrites(p, model indexmap.Path, view indexmap.View) {
	if !view.Known || len(p.Copies) == 0 {
		return
	}
	for _, calls := range rewrite.Calls(model, model.Start().Placed(), view.Elements) {
		// The steps with which both begin stay, so that the fix can be written over the program's name for one.
		kept := 0
		for kept < min(len(calls), len(p.Steps)-2) && calls[kept].Equal(withoutInput(r.graph.Steps[p.Steps[kept+1]].Call)) {
			kept++
		}
		r.try(candidate{approach: rewriting, edits: []graph.Edit{{Step: p.Steps[len(p.Steps)-1], From: p.Steps[kept], Calls: calls[kept:]}}})
	}
}

func withoutInput(c graph.Call) graph.Call {
	c.Args = append([]ops.Arg{{}}, c.Args[1:]...)
	return c
}

// tryAsIfContiguous serves an input whose dims interleave, so that an address does not tell its index. It follows the
// same steps on a contiguous input, where it does.
func (r *region) tryAsIfContiguous() {
	input := r.path.Start()
	if !r.path.FromInput() || !r.Interleaved(input) {
		return
	}
	contiguous := layout.PackedRowMajor(r.Env, input.Shape(), input.DType)
	if replay := r.graph.Replay([]graph.Edit{{Step: r.path.Steps[0], Layout: &contiguous}}); replay.Failure == nil {
		model := indexmap.PathTo(replay.Graph, replay.New[r.output])
		r.tryRewrites(r.path, model, r.ViewOf(model))
	}
}

// describeRewrite names what a rewrite does better than the original.
func (r *region) describeRewrite(v verified) string {
	step := v.edits[0].Step
	was, now := r.pathTo(step), indexmap.PathTo(v.replay.Graph, v.replay.New[step])
	stretches := radix.Stretched(r.Env, now.Result().Layout) && !radix.Stretched(r.Env, was.Result().Layout)
	switch {
	case stretches && now.Result().Framework == ops.NumPy:
		return "broadcast instead of repeating"
	case stretches:
		return "expand instead of repeating"
	case len(now.Copies) == 0:
		return "select the same elements with a view"
	case len(now.Copies) == 1 && len(was.Copies) > 1:
		return "combine the copies into one"
	case len(now.Copies) == 1 && r.Env.Less(v.replay.Steps[now.Copies[0]].Tensor.Count(), r.graph.Steps[was.Copies[0]].Tensor.Count()):
		return "slice before the copy"
	}
	return "take views first and copy last"
}
