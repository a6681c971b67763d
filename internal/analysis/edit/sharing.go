package edit

import (
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// objectionToWrites finds a tensor that is read after a write, and that the write would newly reach or newly miss.
func (gd *guard) objectionToWrites(moved []int) string {
	isAffected, movedTo := map[*ops.Storage]bool{}, map[*ops.Storage][]int{}
	for _, i := range moved {
		now := gd.state[i].tensor.Storage
		isAffected[gd.g.Steps[i].Tensor.Storage], isAffected[now], movedTo[now] = true, true, append(movedTo[now], i)
	}
	known := map[[2]*ops.Storage][]hazard{}
	for _, w := range gd.writes {
		was, now := gd.g.Steps[w.step].Tensor.Storage, gd.state[w.step].tensor.Storage
		if !isAffected[was] && !isAffected[now] {
			continue
		}
		hazards, found := known[[2]*ops.Storage{was, now}]
		if !found {
			hazards = gd.hazards(slices.Concat(gd.members[was], gd.members[now], movedTo[now]), was, now)
			known[[2]*ops.Storage{was, now}] = hazards
		}
		if k := gd.hazardAt(hazards, w.at); k >= 0 {
			return "a write to the tensor at " + gd.g.Steps[w.step].Place.Where() + " would change different " + hazards[k].what + " than it does now"
		}
	}
	return ""
}

// hazard is a step that a write would treat differently, if that comes after it and no later than another step.
type hazard struct {
	step, until int
	what        string // would differ
}

// hazardAt returns the index of a hazard that a write at some point meets, or -1.
func (gd *guard) hazardAt(hazards []hazard, at int) int {
	if at == graph.AnyTime {
		return slices.IndexFunc(hazards, func(h hazard) bool { return !gd.g.AreOnOneLine(h.step, h.until) })
	}
	if k := sort.Search(len(hazards), func(k int) bool { return hazards[k].until >= at }); k < len(hazards) && hazards[k].step < at {
		return k
	}
	return -1
}

// hazards lists those among some steps for a write to one storage that now goes to another, or still to the same.
// Each starts and ends later than the one before it.
func (gd *guard) hazards(steps []int, was, now *ops.Storage) (hazards []hazard) {
	gd.effort -= len(steps) / stepsPerEffort
	slices.Sort(steps)
	for _, i := range steps {
		before, after, h := gd.g.Steps[i].Tensor, gd.state[i].tensor, hazard{i, math.MaxInt, "tensors"}
		switch reached, reaches := before.Storage == was, after.Storage == now; {
		case (reached || reaches) && gd.isChanged(i) && gd.overlaps(after) != gd.overlaps(before):
			h.what = "elements"
		case reached == reaches:
			continue
		case !reaches || !gd.mayBeSaved(i): // Autograd may have saved a tensor for backward, which reads it at the very end.
			h.until = lastRead(gd.g, i)
		}
		if len(hazards) == 0 || h.until > hazards[len(hazards)-1].until {
			hazards = append(hazards, h)
		}
	}
	return hazards
}

func (gd *guard) overlaps(t *ops.Tensor) bool {
	dims, decided := t.Overlap(gd.g.Env)
	return dims != nil || !decided
}

// lastRead returns the last step that may read a step's values, or the step itself if none does.
func lastRead(g *graph.Graph, i int) int {
	if isKept(g, i) {
		return math.MaxInt
	} else if users := g.Users(i); len(users) > 0 {
		return users[len(users)-1]
	}
	return i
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

// wasCopy reports whether a step's storage came from an expression that no longer promises a tensor of its own.
func (gd *guard) wasCopy(i int) bool {
	maker := gd.state[gd.g.Maker(gd.g.Steps[i].Tensor)].change
	return maker != nil && maker.wasCopy
}

// objectionToSharing looks at the tensors that were copies, and are now views.
func (gd *guard) objectionToSharing(moved []int) string {
	for _, i := range moved {
		step, now := &gd.g.Steps[i], gd.state[i].tensor
		at, others := func() string { return " at " + step.Place.Where() }, gd.members[now.Storage]
		if len(others) == 0 {
			continue
		}
		changesAutograd := func(user int) bool {
			reader := &gd.g.Steps[user]
			return step.NoGrad && !reader.NoGrad || !reader.InPlace && strings.HasSuffix(nameOf(reader), "_") || nameOf(reader) == "Parameter"
		}
		switch source := gd.g.Steps[others[0]].Tensor; {
		case gd.wasCopy(i) && gd.isReachable(i) && (slices.ContainsFunc(others, gd.isReachable) || gd.overlaps(now)):
			return "the tensor" + at() + " is kept or returned, and would share its memory"
		case gd.wasCopy(i) && (gd.isWritten[now.Storage] || gd.isWritten[step.Tensor.Storage]): // Another round or caller may tell them apart.
			return "the program writes to the tensor" + at() + " or to its original, and the two would share their memory"
		case gd.g.Steps[others[0]].InInference && !step.InInference:
			return "the tensor" + at() + " would be one from inference mode, which autograd cannot use"
		case slices.ContainsFunc(gd.g.Users(i), changesAutograd), step.Tensor.RequiresGrad() != source.RequiresGrad() && gd.isReachable(i) && step.NoGrad,
			step.Tensor.Grad == ops.Leaf && gd.g.Maker(step.Tensor) == i && !source.RequiresGrad():
			return "autograd would treat the tensor" + at() + " differently"
		}
	}
	return ""
}
