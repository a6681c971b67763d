package advise

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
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

// candidate is a chain that may be a fix. Nothing about it is trusted until it has been replayed.
type candidate struct {
	approach approach
	input    layout.Layout
	stages   []string
	action   string // what to do, in words; a rewrite's depends on what its replay shows
}

// mostSingleDrops bounds how many copies are tried one at a time.
const mostSingleDrops = 6

// stagesOf writes the steps after the root as stages. Those that a chain cannot say are empty.
func stagesOf(l lineage) []string {
	stages := make([]string, len(l.steps)-1)
	for i := range stages {
		stages[i] = stageOf(l.report.Env, l.step(i+1))
	}
	return stages
}

// plainCopies lists the steps after the base that copy a tensor and change nothing but its strides.
func (s *search) plainCopies() []int {
	return slices.DeleteFunc(s.original.copies(), func(i int) bool {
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
	sets := [][]int{copies}
	if len(copies) > 2 {
		sets = append(sets, copies[:len(copies)-1])
	}
	for i := 0; len(copies) > 1 && i < min(len(copies), mostSingleDrops); i++ {
		sets = append(sets, copies[i:i+1])
	}
	for _, dropped := range sets {
		if len(dropped) == 0 {
			continue
		}
		action := "drop " + s.nameSteps(dropped)
		stages, _ := s.without(dropped, false)
		if s.try(candidate{dropping, s.original.root().Layout, stages, action}) {
			continue
		}
		if stages, loosened := s.without(dropped, true); loosened {
			s.try(candidate{dropping, s.original.root().Layout, stages, action + " and write reshape for view"})
		}
	}
}

// nameSteps writes "step 2 (contiguous)" or "steps 2 and 4".
func (s *search) nameSteps(steps []int) string {
	const mostNamed = 6
	if len(steps) == 1 {
		return fmt.Sprintf("step %d (%s)", s.original.steps[steps[0]], s.original.step(steps[0]).Op.Name())
	}
	if len(steps) > mostNamed {
		first, last := s.original.steps[steps[0]], s.original.steps[steps[len(steps)-1]]
		return fmt.Sprintf("the %d steps from %d to %d that only copy", len(steps), first, last)
	}
	numbers := make([]string, len(steps))
	for i, step := range steps {
		numbers[i] = strconv.Itoa(s.original.steps[step])
	}
	last := len(numbers) - 1
	return "steps " + strings.Join(numbers[:last], ", ") + " and " + numbers[last]
}

func goalOf(l lineage, base layout.Layout, elements piece) goal {
	return goal{
		env: l.report.Env, base: base, framework: l.start().Framework, detached: l.detaches(),
		elements: elements, result: l.result(), conversions: l.conversions(),
	}
}

// tryRewrites writes the result afresh from the map of the elements of a lineage: the original, or its twin.
func (s *search) tryRewrites(l lineage, v viewing) {
	if !v.known {
		return
	}
	g, reachable := goalOf(l, l.start().Placed(), v.elements).inResultItems()
	if !reachable {
		return
	}
	for _, ownStorage := range [...]bool{false, true} {
		if stages, ok := g.stages(ownStorage); ok {
			s.try(candidate{approach: rewriting, input: s.original.root().Layout, stages: slices.Concat(s.stages[:l.base], stages)})
		}
	}
}

// tryUntangled serves an input whose dims interleave, so that an address does not tell its index. It follows the
// same stages on a contiguous input, where it does.
func (s *search) tryUntangled() {
	l := s.original
	if !l.fromInput() || !s.positionsIn(l.root(), byElement).tangled() {
		return
	}
	source, _ := ops.SourceStage(l.root().Framework, layout.Packed(s.env, l.root().Shape(), l.root().DType, layout.RowMajor(l.root().Rank())))
	if twin, works := s.run(joinStages(source, s.stages), l.root().Framework); works && twin.base == 0 {
		s.tryRewrites(twin, s.viewOfBase(twin))
	}
}

// tryRestoring stores the input in the order in which the result reads it.
func (s *search) tryRestoring() {
	l := s.original
	if !l.fromInput() || l.splitsElements() || l.readsStorage() || l.result().Empty(s.env) || l.root().Empty(s.env) {
		return
	}
	order, found := s.nestingFor(l)
	if overlap, _ := l.root().Overlap(s.env); !found || overlap != nil {
		return
	}
	input := layout.Packed(s.env, l.root().Shape(), l.root().DType, order)
	if s.sameStrides(input, l.root().Layout) {
		return
	}
	action := describeOrder(s.env, input, order, l.root().Framework)
	stages, _ := s.without(s.plainCopies(), true)
	if s.try(candidate{restoring, input, stages, action}) && isZero(s.env, s.found[len(s.found)-1].BytesCopied) {
		return
	}
	addresses := layer{walk(s.env, input)}
	if elements, known := s.follow(l, byElement, addresses, s.positionsIn(l.root(), byElement)).single(); known {
		if stages, ok := goalOf(l, input, elements).stages(false); ok {
			s.try(candidate{restoring, input, stages, action})
		}
	}
}

func describeOrder(env *dim.Env, l layout.Layout, order layout.Order, framework ops.Framework) string {
	switch {
	case l.Contiguous(env):
		return "store the input contiguously"
	case l.Rank() == 2:
		return "store the input by columns"
	case framework == ops.Torch && l.ChannelsLast(env):
		return "store the input channels-last"
	case l.FContiguous(env):
		return "store the input in Fortran order"
	}
	dims := make([]string, len(order))
	for i, d := range order {
		dims[i] = strconv.Itoa(d)
	}
	return "store the input with its dims nested in the order " + strings.Join(dims, ", ")
}

// describeRewrite names what a rewrite does better than the original.
func (s *search) describeRewrite(fix lineage) string {
	was, now := s.original.copies(), fix.copies()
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
