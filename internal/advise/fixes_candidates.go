package advise

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// approach is the way in which a candidate came about.
type approach uint8

const (
	reshaping approach = iota // the user's ops, with reshape for a rejected view
	dropping                  // the user's ops, less some copies
	rewriting                 // new ops for the same elements
	restoring                 // the input stored in another order
)

// keepsOps reports whether a candidate is the user's own chain with small edits.
func (a approach) keepsOps() bool { return a == reshaping || a == dropping }

// candidate is a chain that may be a fix. Nothing about it is trusted until it has been replayed.
type candidate struct {
	approach approach
	input    layout.Layout
	stages   []string
	action   string // what to do, in words; a rewrite's depends on what its replay shows
	kept     int    // how many of the original's steps, from its root on, it leaves as they are
}

// tryAll tries every kind of candidate. The failure is nil unless the original stands for a rejected view.
func (s *search) tryAll(failure *graph.Failure, view viewing) {
	if s.original.leavesDevice() {
		return
	}
	if failure != nil {
		action := "write reshape for view, which copies"
		if failure.Op.Framework == ops.NumPy {
			action = "leave out copy=False, so that it copies"
		}
		s.try(candidate{reshaping, s.original.root().Layout, s.stages, action, len(s.original.steps)})
	}
	s.tryRewrites(s.original, view)
	s.tryUntangled()
	s.tryRestoring()
	s.tryDrops()
}

// mostSingleDrops bounds how many copies are tried one at a time.
const mostSingleDrops = 6

// plainCopies lists the steps after the base that copy a tensor and change nothing but its strides.
func (s *search) plainCopies() []int {
	return slices.DeleteFunc(slices.Clone(s.original.copies), func(i int) bool {
		step, before := s.original.step(i), s.original.step(i-1).Tensor
		after := step.Tensor
		if len(step.Moves) != 1 || after.DType != before.DType || after.Device != before.Device || !after.HasShape(s.env, before.Shape()) {
			return true
		}
		move := step.Moves[0]
		return !s.sameStrides(move.From, before.Layout) || !s.sameStrides(move.To, after.Layout)
	})
}

// without returns the user's stages less some steps. With loosen, later views become reshapes, which cannot fail.
func (s *search) without(dropped []int, loosen bool) (stages []string, loosened bool) {
	for i, stage := range s.stages {
		if _, drop := slices.BinarySearch(dropped, i+1); drop {
			continue
		}
		step := s.original.step(i + 1)
		if loosen && len(dropped) > 0 && i >= dropped[0] && step.Op.Name() == "view" && step.Tensor.DType == s.original.step(i).Tensor.DType {
			stage, loosened = strings.Replace(stage, "view", "reshape", 1), true
		}
		stages = append(stages, stage)
	}
	return stages, loosened
}

// tryDrops leaves out all plain copies, all but the last, and each alone.
func (s *search) tryDrops() {
	copies := s.plainCopies()
	if len(copies) == 0 {
		return
	}
	sets := [][]int{copies}
	if len(copies) > 2 {
		sets = append(sets, copies[:len(copies)-1])
	}
	if len(copies) > 1 {
		sets = slices.AppendSeq(sets, slices.Chunk(copies[:min(len(copies), mostSingleDrops)], 1))
	}
	for _, dropped := range sets {
		action := "drop " + s.nameSteps(dropped)
		stages, _ := s.without(dropped, false)
		if s.try(candidate{dropping, s.original.root().Layout, stages, action, dropped[0]}) {
			continue
		}
		if stages, loosened := s.without(dropped, true); loosened {
			s.try(candidate{dropping, s.original.root().Layout, stages, action + " and write reshape for view", dropped[0]})
		}
	}
}

// nameSteps writes "step 2 (contiguous)" or "steps 2 and 4".
func (s *search) nameSteps(steps []int) string {
	const mostNamed = 6
	numbers := make([]int, len(steps))
	for i, step := range steps {
		numbers[i] = s.original.steps[step]
	}
	switch {
	case len(steps) == 1:
		return fmt.Sprintf("step %d (%s)", numbers[0], s.original.step(steps[0]).Op.Name())
	case len(steps) > mostNamed:
		return fmt.Sprintf("the %d steps from %d to %d that only copy", len(steps), numbers[0], numbers[len(steps)-1])
	}
	return diag.Numbered("step", numbers)
}

// tryRewrites writes the result afresh from the map of a lineage's elements: the original's, or tryUntangled's.
func (s *search) tryRewrites(l lineage, v viewing) {
	if !v.known {
		return
	}
	g, reachable := goalOf(l, l.start().Placed(), v.elements).inResultItems()
	if !reachable {
		return
	}
	tried := s.stages[l.base:] // a rewrite is often the original itself, or the same both ways
	for _, ownStorage := range [...]bool{false, true} {
		if stages, ok := g.stages(ownStorage); ok && !slices.Equal(stages, tried) {
			whole := slices.Concat(s.stages[:l.base], stages)
			s.try(candidate{approach: rewriting, input: s.original.root().Layout, stages: whole, kept: 1 + s.sharedStages(whole)})
			tried = stages
		}
	}
}

// sharedStages counts the stages with which both the original and a candidate begin.
func (s *search) sharedStages(stages []string) (count int) {
	for count < min(len(stages), len(s.stages)) && stages[count] == s.stages[count] {
		count++
	}
	return count
}

// tryUntangled serves an input whose dims interleave, so that an address does not tell its index. It follows the
// same stages on a contiguous input, where it does.
func (s *search) tryUntangled() {
	l := s.original
	if !l.fromInput() || !s.positionsIn(l.root(), byElement).tangled() {
		return
	}
	source, _ := ops.SourceStage(l.root().Framework, layout.Packed(s.env, l.root().Shape(), l.root().DType, layout.RowMajor(l.root().Rank())))
	if twin, works := s.replay(joinStages(source, s.stages), l.root().Framework); works && twin.base == 0 {
		s.tryRewrites(twin, s.viewOfBase(twin))
	}
}

// describeRewrite names what a rewrite does better than the original.
func (s *search) describeRewrite(fix lineage) string {
	was, now := s.original.copies, fix.copies
	stretches := stretched(s.env, fix.result().Layout) && !stretched(s.env, s.original.result().Layout)
	switch {
	case stretches && fix.result().Framework == ops.NumPy:
		return "broadcast in place of repeating"
	case stretches:
		return "expand in place of repeating"
	case len(now) == 0:
		return "take the same elements as a view"
	case len(now) == 1 && len(was) > 1:
		return "join the copies into one"
	case len(now) == 1 && len(was) == 1 && s.env.Less(fix.step(now[0]).Tensor.Count(), s.original.step(was[0]).Tensor.Count()):
		return "slice before the copy"
	}
	return "take views first and copy last"
}
