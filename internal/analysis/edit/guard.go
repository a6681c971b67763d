package edit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// guard says whether the changes in a trial could alter what the program does.
//
// Each change gives the same values as the expression that it replaces, and so does each op that reads them, with three
// exceptions: an op may look at strides, a write may reach other tensors than before, and code may be out of sight.
type guard struct {
	*search
	members map[*ops.Storage][]int // the steps of each of the graph's storages
	writes  []write
}

// write is a point at which a step's storage is, or may be, written to.
type write struct{ at, step int }

func newGuard(s *search) *guard {
	gd := &guard{search: s, members: map[*ops.Storage][]int{}}
	for i := range s.g.Steps {
		step := &s.g.Steps[i]
		gd.members[step.Tensor.Storage] = append(gd.members[step.Tensor.Storage], i)
		if step.InPlace || writesInTraining(step) {
			gd.writes = append(gd.writes, write{i, i})
		} else if step.Escapes&graph.Passed != 0 {
			gd.writes = append(gd.writes, write{len(s.g.Steps), i}, write{i + 1, i})
		} else if step.Effect == ops.Input || step.Escapes&graph.Returned != 0 {
			for _, call := range s.g.UnknownCalls { // such as an optimizer's step
				if call > i && len(gd.writes) < graph.MaxSteps {
					gd.writes = append(gd.writes, write{call, i})
				}
			}
		}
	}
	return gd
}

// writesInTraining is true of dropout in place, even while it is switched off.
func writesInTraining(step *graph.Step) bool {
	inPlace := func(call graph.Call) bool {
		return call.Op != nil && call.Op.Random && slices.ContainsFunc(call.Args, func(arg ops.Arg) bool { return arg.Keyword == "inplace" && arg.Value == ops.Bool(true) })
	}
	return inPlace(step.Call) || slices.ContainsFunc(step.Parts, func(part graph.Part) bool { return inPlace(part.Call) })
}

// objection returns why the changes cannot be made, or "" if they can.
func (gd *guard) objection() string {
	var moved []int // to another storage
	for i := range gd.g.Steps {
		step := &gd.g.Steps[i]
		if gd.state[i].tensor.Storage != step.Tensor.Storage {
			moved = append(moved, i)
		}
		if gd.isChanged(i) || gd.state[i].change != nil || slices.ContainsFunc(step.Inputs, gd.isChanged) {
			if why := gd.objectionTo(i); why != "" {
				return why
			}
		}
	}
	_, unrun := gd.unrunCode()
	return cmp.Or(gd.objectionToWrites(moved), gd.objectionToSharing(moved), unrun)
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
	at := " at " + step.Place.Where()
	readsChanged := slices.ContainsFunc(step.Inputs, gd.isChanged)
	switch {
	case gd.isChanged(i) && step.Escapes&graph.LayoutRead != 0:
		return "the program checks the layout of the tensor" + at
	case gd.isChanged(i) && step.Escapes&graph.Passed != 0:
		return "the tensor" + at + " is passed to code that tlayout cannot see"
	case step.Op == nil && readsChanged, step.HasNote(ops.UnknownCopies) && slices.ContainsFunc(step.Inputs, gd.isLessContiguous):
		return "tlayout does not know what the op" + at + " does with another layout"
	case step.Op == nil:
		return ""
	case readsChanged && (step.Tensor.Framework == ops.NumPy || anyOp(step, func(op *ops.Op) bool { return op.ReadsStorage || op.Resizes })):
		return "the op" + at + " depends on the layout"
	case slices.ContainsFunc(step.Inputs, gd.isRestrided) && drawsRandomly(step):
		return "the op" + at + " would draw its random numbers in another order"
	case gd.mayLoseWrite(i):
		return "the " + nameOf(step) + at + " would copy at other sizes, and a write would then change only one of the two tensors"
	case step.Op.Name() == "Parameter" && gd.isLessContiguous(i):
		return "the parameter" + at + " would not be contiguous"
	case gd.keepsFormat[gd.sites[i]] != "" && gd.changesFormat(i):
		return gd.keepsFormat[gd.sites[i]]
	case !gd.MayChangeFormats && gd.changesFormat(i):
		return "the convolution" + at + " would get another memory format, which can be slower; tlayout fix -- COMMAND times that"
	}
	return gd.objectionOfAssertions(i)
}

// mayLoseWrite reports whether a write counts on a reshape being a view, which only a contiguous operand ensures.
func (gd *guard) mayLoseWrite(i int) bool {
	step := &gd.g.Steps[i]
	return step.Effect == ops.View && ops.HasWord("view view_as reshape reshape_as flatten ravel", nameOf(step)) &&
		gd.isLessContiguous(step.Inputs[0]) && gd.isWritten(step.Tensor.Storage) &&
		slices.ContainsFunc(gd.members[step.Tensor.Storage], func(k int) bool { return k < i && gd.isReadFrom(k, i+1) })
}

// anyOp tests a step's op, and the ops inside it.
func anyOp(step *graph.Step, test func(*ops.Op) bool) bool {
	return step.Op != nil && test(step.Op) || slices.ContainsFunc(step.Parts, func(part graph.Part) bool { return part.Op != nil && test(part.Op) })
}

// drawsRandomly is false for dropout that is switched off.
func drawsRandomly(step *graph.Step) bool {
	return step.Op.Random && step.Effect != ops.Same ||
		slices.ContainsFunc(step.Parts, func(part graph.Part) bool { return part.Op != nil && part.Op.Random && part.Effect != ops.Same })
}

func isConvolution(step *graph.Step) bool {
	return anyOp(step, func(op *ops.Op) bool { return strings.HasPrefix(op.Name(), "conv") })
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
	for k := range gd.g.Assertions {
		a := &gd.g.Assertions[k]
		copiesMore := a.From <= i && i < a.Steps && gd.state[i].cost > gd.unchanged(i).cost
		if a.Rule.Name != graph.PythonAssert && (a.Subject == i && gd.isChanged(i) || copiesMore) && check.Holds(gd.g, a) {
			return "the assertion at " + a.Source.Where(a.Rule.Span) + " might no longer hold"
		}
	}
	return ""
}

// objectionToWrites finds a tensor that is read after a write, and that the write would newly reach or newly miss.
func (gd *guard) objectionToWrites(moved []int) string {
	affected := map[*ops.Storage]bool{}
	for _, i := range moved {
		affected[gd.g.Steps[i].Tensor.Storage], affected[gd.state[i].tensor.Storage] = true, true
	}
	for _, w := range gd.writes {
		was, now := gd.g.Steps[w.step].Tensor.Storage, gd.state[w.step].tensor.Storage
		if !affected[was] && !affected[now] {
			continue
		}
		for _, i := range slices.Concat(gd.members[was], gd.members[now], moved) {
			reached, reaches := gd.g.Steps[i].Tensor.Storage == was, gd.state[i].tensor.Storage == now
			if i < w.at && (reached || reaches) && gd.isChanged(i) && gd.overlaps(gd.state[i].tensor) != gd.overlaps(gd.g.Steps[i].Tensor) {
				return "a write to the tensor at " + gd.g.Steps[w.step].Place.Where() + " would change different elements than it does now"
			}
			// Autograd may have saved a tensor for backward, which reads it at the very end.
			if i < w.at && reached != reaches && (gd.isReadFrom(i, w.at) || reaches && gd.mayBeSaved(i)) {
				return "a write to the tensor at " + gd.g.Steps[w.step].Place.Where() + " would change different tensors than it does now"
			}
		}
	}
	return ""
}

func (gd *guard) overlaps(t *ops.Tensor) bool {
	dims, decided := t.Overlap(gd.g.Env)
	return dims != nil || !decided
}

// isReadFrom reports whether a step's values may be read at or after another step.
func (gd *guard) isReadFrom(i, from int) bool {
	users := gd.g.Users(i)
	return gd.isReachable(i) || len(users) > 0 && users[len(users)-1] >= from
}

func (gd *guard) isReachable(i int) bool { return isKept(gd.g, i) }

// isKept reports whether code that the graph does not show may read a step's tensor. Printing one makes no step, so
// a variable that no op reads counts too.
func isKept(g *graph.Graph, i int) bool {
	step := &g.Steps[i]
	return step.Effect == ops.Input || step.Escapes != 0 || i == g.Result || step.Variable != "" && len(g.Users(i)) == 0
}

func (gd *guard) mayBeSaved(i int) bool {
	return slices.ContainsFunc(append([]int{i}, gd.g.Users(i)...), func(k int) bool { return gd.g.Steps[k].Tensor.Grad == ops.Derived && !gd.g.Steps[k].NoGrad })
}

// isWritten reports whether a storage is written to after __init__.
func (gd *guard) isWritten(storage *ops.Storage) bool {
	return slices.ContainsFunc(gd.members[storage], func(i int) bool { return gd.g.Steps[i].InPlace && !gd.g.Steps[i].InInit })
}

// wasCopy reports whether a step's storage came from an expression that no longer promises a tensor of its own.
func (gd *guard) wasCopy(i int) bool {
	maker := gd.state[gd.g.Maker(gd.g.Steps[i].Tensor)].change
	return maker != nil && maker.wasCopy
}

// objectionToSharing looks at the tensors that were copies, and are now views.
func (gd *guard) objectionToSharing(moved []int) string {
	for _, i := range moved {
		step, now := &gd.g.Steps[i], gd.state[i].tensor
		at, others := " at "+step.Place.Where(), gd.members[now.Storage]
		if len(others) == 0 {
			continue
		}
		changesAutograd := func(user int) bool {
			reader := &gd.g.Steps[user]
			return step.NoGrad && !reader.NoGrad || !reader.InPlace && strings.HasSuffix(nameOf(reader), "_") || nameOf(reader) == "Parameter"
		}
		switch source := gd.g.Steps[others[0]].Tensor; {
		case gd.wasCopy(i) && gd.isReachable(i) && (slices.ContainsFunc(others, gd.isReachable) || gd.overlaps(now)):
			return "the tensor" + at + " is kept or returned, and would share its memory"
		case gd.wasCopy(i) && (gd.isWritten(now.Storage) || gd.isWritten(step.Tensor.Storage)): // Another round or caller may tell them apart.
			return "the program writes to the tensor" + at + " or to its original, and the two would share their memory"
		case slices.ContainsFunc(gd.g.Users(i), changesAutograd), step.Tensor.RequiresGrad() != source.RequiresGrad() && gd.isReachable(i) && step.NoGrad,
			step.Tensor.Grad == ops.Leaf && gd.g.Maker(step.Tensor) == i && !source.RequiresGrad():
			return "autograd would treat the tensor" + at + " differently"
		}
	}
	return ""
}
