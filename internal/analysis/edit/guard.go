package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/analysis/writes"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// guard says whether the changes in a trial could alter what the program does.
//
// Each change gives the same values as the expression that it replaces, and so does each op that reads them, with three
// exceptions: an op may look at strides, a write may reach other tensors than before, and code may be out of sight.
type guard struct {
	*search
	*writes.List
	// isWritten has the storages that are written to after __init__.
	isWritten map[*ops.Storage]bool
	// writeEnds has where the expressions that wrote in place end, in order.
	writeEnds map[*diag.Source][]int
	// rules has the assertions other than Python's own, and rulesOn those about each step.
	rules   []*graph.Assertion
	rulesOn map[int][]*graph.Assertion
}

func newGuard(s *search) *guard {
	gd := &guard{search: s, List: writes.Unseen(s.g), isWritten: map[*ops.Storage]bool{}}
	gd.writeEnds, gd.rulesOn = map[*diag.Source][]int{}, map[int][]*graph.Assertion{}
	for i := range s.g.Steps {
		step := &s.g.Steps[i]
		if storage := step.Tensor.Storage; step.InPlace {
			gd.isWritten[storage] = gd.isWritten[storage] || !step.InInit
			gd.writeEnds[step.Place.Source] = append(gd.writeEnds[step.Place.Source], step.Place.Span.End)
		}
		if step.InPlace || writesInTraining(step) {
			gd.Add(i)
		}
	}
	for _, ends := range gd.writeEnds {
		slices.Sort(ends)
	}
	for k := range s.g.Assertions {
		if a := &s.g.Assertions[k]; a.Rule.Name != graph.PythonAssert {
			gd.rules, gd.rulesOn[a.Subject] = append(gd.rules, a), append(gd.rulesOn[a.Subject], a)
		}
	}
	return gd
}

// writesInTraining is true of dropout in place, even while it is switched off.
func writesInTraining(step *graph.Step) bool {
	inPlace := func(arg ops.Arg) bool { return arg.Keyword == "inplace" && arg.Value == ops.Bool(true) }
	return anyPart(step, func(part graph.Part) bool { return part.Op.Random && slices.ContainsFunc(part.Args, inPlace) })
}

// objection returns why the changes cannot be made, or "" if they can.
func (gd *guard) objection() string {
	gd.effort -= len(gd.g.Steps) / writes.StepsPerEffort
	for i := range gd.g.Steps {
		if gd.isChanged(i) || gd.state[i].change != nil || slices.ContainsFunc(gd.g.Steps[i].Inputs, gd.isChanged) {
			if why := gd.objectionTo(i); why != "" {
				return why
			}
		}
	}
	why := cmp.Or(gd.objectionToWrites(), gd.objectionToSharing())
	if why == "" {
		_, why = gd.unrunCode()
	}
	return why
}

func (gd *guard) isRestrided(i int) bool {
	return gd.isChanged(i) && !gd.state[i].tensor.SameStrides(gd.g.Env, gd.g.Steps[i].Tensor.Layout)
}

// isLessContiguous reports whether a step has new strides that are not those of a contiguous tensor.
func (gd *guard) isLessContiguous(i int) bool {
	return gd.isRestrided(i) && !gd.state[i].tensor.Contiguous(gd.g.Env)
}

func (gd *guard) objectionTo(i int) string {
	step := &gd.g.Steps[i]
	at := func() string { return " at " + step.Place.Where() }
	readsChanged := slices.ContainsFunc(step.Inputs, gd.isChanged)
	switch {
	case gd.isChanged(i) && step.Escapes&graph.LayoutRead != 0:
		return "the program checks the layout of the tensor" + at()
	case gd.state[i].tensor.Storage != step.Tensor.Storage && step.Escapes&graph.Identified != 0:
		return "the program uses the identity, attributes or hooks of the tensor" + at()
	case gd.isChanged(i) && step.Escapes&graph.Passed != 0:
		return "the tensor" + at() + " is passed to code that tlayout cannot see"
	case step.Op == nil && readsChanged, step.HasNote(ops.UnknownCopies) && slices.ContainsFunc(step.Inputs, gd.isLessContiguous):
		return "tlayout does not know what the op" + at() + " does with another layout"
	case step.Op == nil:
		return ""
	case readsChanged && (step.Tensor.Framework == ops.NumPy || anyPart(step, readsStorage)):
		return "the op" + at() + " depends on the layout"
	case slices.ContainsFunc(step.Inputs, gd.isRestrided) && anyPart(step, drawsRandomly):
		return "the op" + at() + " would draw its random numbers in another order"
	case gd.mayLoseWrite(i):
		return "the " + nameOf(step) + at() + " would copy at other sizes, and a write would then change only one of the two tensors"
	case step.Op.Name() == "Parameter" && gd.isLessContiguous(i):
		return "the parameter" + at() + " would not be contiguous"
	case gd.keepsFormat[gd.sites[i]] != "" && gd.changesFormat(i):
		return gd.keepsFormat[gd.sites[i]]
	case !gd.MayChangeFormats && gd.changesFormat(i):
		return "the convolution" + at() + " would get another memory format, which can be slower; tlayout fix -- COMMAND times that"
	}
	return gd.objectionOfAssertions(i)
}

// mayLoseWrite reports whether a write counts on a reshape being a view, which only a contiguous operand ensures.
func (gd *guard) mayLoseWrite(i int) bool {
	step := &gd.g.Steps[i]
	return step.Effect == ops.View && ops.HasWord("view view_as reshape reshape_as flatten ravel", nameOf(step)) &&
		gd.isLessContiguous(step.Inputs[0]) && gd.isWritten[step.Tensor.Storage] &&
		slices.ContainsFunc(gd.Members[step.Tensor.Storage], func(k int) bool { return k < i && writes.LastRead(gd.g, k) > i })
}

// anyPart tests a step's op, and the ops inside it.
func anyPart(step *graph.Step, test func(graph.Part) bool) bool {
	passes := func(part graph.Part) bool { return part.Op != nil && test(part) }
	return passes(graph.Part{Call: step.Call, Result: step.Result}) || slices.ContainsFunc(step.Parts, passes)
}

func readsStorage(part graph.Part) bool { return part.Op.ReadsStorage || part.Op.Resizes }

// drawsRandomly is false for dropout that is switched off.
func drawsRandomly(part graph.Part) bool { return part.Op.Random && part.Effect != ops.Same }

func isConvolution(step *graph.Step) bool {
	return anyPart(step, func(part graph.Part) bool { return strings.HasPrefix(part.Op.Name(), "conv") })
}

func (gd *guard) changesFormat(i int) bool {
	step := &gd.g.Steps[i]
	if c := gd.state[i].change; isConvolution(step) && c != nil && c.convertsInput {
		return ops.SuggestFormat(gd.g.Env, gd.g.Steps[step.Inputs[0]].Tensor.Layout) != ops.ContiguousFormat
	}
	return isConvolution(step) && slices.ContainsFunc(step.Inputs, func(input int) bool {
		return gd.isChanged(input) && ops.SuggestFormat(gd.g.Env, gd.state[input].tensor.Layout) != ops.SuggestFormat(gd.g.Env, gd.g.Steps[input].Tensor.Layout)
	})
}

// objectionOfAssertions keeps a tensor that an assertion is about as it is, and adds no copy where one counts them.
func (gd *guard) objectionOfAssertions(i int) string {
	copiesMore, rules := gd.state[i].cost > gd.unchanged(i).cost, gd.rulesOn[i]
	if copiesMore {
		rules = gd.rules
	}
	for _, a := range rules {
		if (a.Subject == i && gd.isChanged(i) || copiesMore && a.From <= i && i < a.Steps) && check.Holds(gd.g, a) {
			return "the assertion at " + a.Source.Where(a.Rule.Span) + " might no longer hold"
		}
	}
	return ""
}
