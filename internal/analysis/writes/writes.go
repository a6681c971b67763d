// Package writes tells whether a write, seen or not, would reach other tensors once a change has made copies into views
// or views into copies.
package writes

import (
	"math"
	"slices"
	"sort"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// List is the points at which a graph's storages are, or may be, written to.
type List struct {
	Members map[*ops.Storage][]int // the steps of each storage

	g    *graph.Graph
	all  []write
	work int // steps and writes that were looked at
}

// StepsPerEffort is how many steps can be looked at in the time that one op takes to run.
const StepsPerEffort = 32

// TakeEffort returns the work since it was last called, in ops.
func (l *List) TakeEffort() (effort int) {
	effort, l.work = l.work/StepsPerEffort, 0
	return effort
}

// write is to a step's storage, after so many steps.
type write struct{ at, step int }

// anyCall is when unknown code, such as an optimizer's step, may write to what it was given earlier or can find itself.
const anyCall = graph.AnyTime - 1

// Unseen lists the writes that no step shows.
func Unseen(g *graph.Graph) *List {
	l := &List{g: g, Members: map[*ops.Storage][]int{}}
	for i := range g.Steps {
		step := &g.Steps[i]
		l.Members[step.Tensor.Storage] = append(l.Members[step.Tensor.Storage], i)
		if step.Escapes&graph.Passed != 0 {
			l.all = append(l.all, write{len(g.Steps), i}, write{i + 1, i})
		}
		if len(g.UnknownCalls) > 0 && (step.Op == nil || step.Effect == ops.Input || step.Escapes&(graph.Returned|graph.Passed) != 0) {
			l.all = append(l.all, write{anyCall, i})
		}
	}
	for _, w := range g.UnseenWrites {
		if members := l.Members[w.Storage]; members != nil {
			l.all = append(l.all, write{w.At, members[0]})
		}
	}
	return l
}

// Add adds a step that writes in place.
func (l *List) Add(step int) { l.all = append(l.all, write{step, step}) }

// Between reports whether the storage of one of the steps may be written to after one step, and no later than another.
func (l *List) Between(steps []int, after, until int) bool {
	return slices.ContainsFunc(l.all, func(w write) bool {
		isWritten := func(i int) bool { return l.g.Steps[i].Tensor.Storage == l.g.Steps[w.step].Tensor.Storage }
		return l.meets(w, []hazard{{step: after, until: until}}) >= 0 && slices.ContainsFunc(steps, isWritten)
	})
}

// Conflict finds a write that would newly reach or newly miss something that is read after it. It returns the step
// that is written to, and "tensors" or "elements" for what would differ, or "" if there is no such write. now gives a
// step's tensor after the change, with the graph's own storage if the same step still allocates that.
func (l *List) Conflict(now func(step int) *ops.Tensor) (written int, what string) {
	if len(l.all) == 0 {
		return 0, ""
	}
	isAffected, movedTo := map[*ops.Storage]bool{}, map[*ops.Storage][]int{}
	for i := range l.g.Steps {
		if was, is := l.g.Steps[i].Tensor.Storage, now(i).Storage; was != is {
			isAffected[was], isAffected[is], movedTo[is] = true, true, append(movedTo[is], i)
		}
	}
	known := map[[2]*ops.Storage][]hazard{}
	for _, w := range l.all {
		was, is := l.g.Steps[w.step].Tensor.Storage, now(w.step).Storage
		if !isAffected[was] && !isAffected[is] {
			continue
		}
		hazards, found := known[[2]*ops.Storage{was, is}]
		if !found {
			hazards = l.hazards(slices.Concat(l.Members[was], l.Members[is], movedTo[is]), now, was, is)
			known[[2]*ops.Storage{was, is}] = hazards
		}
		if k := l.meets(w, hazards); k >= 0 {
			return w.step, hazards[k].what
		}
	}
	return 0, ""
}

// hazard is a step that a write would treat differently, if that comes after it and no later than another step.
type hazard struct {
	step, until int
	what        string // would differ
}

// meets returns the index of a hazard that a write meets, or -1.
func (l *List) meets(w write, hazards []hazard) int {
	l.work++
	switch w.at {
	case graph.AnyTime:
		return slices.IndexFunc(hazards, func(h hazard) bool { return !l.g.AreOnOneLine(h.step, h.until) })
	case anyCall:
		return slices.IndexFunc(hazards, func(h hazard) bool {
			l.work++
			next, _ := slices.BinarySearch(l.g.UnknownCalls, max(h.step, w.step)+1)
			return next < len(l.g.UnknownCalls) && l.g.UnknownCalls[next] <= h.until
		})
	}
	if k := sort.Search(len(hazards), func(k int) bool { return hazards[k].until >= w.at }); k < len(hazards) && hazards[k].step < w.at {
		return k
	}
	return -1
}

// hazards lists those among some steps for a write to one storage that now goes to another, or still to the same.
// Each starts and ends later than the one before it.
func (l *List) hazards(steps []int, now func(int) *ops.Tensor, was, is *ops.Storage) (hazards []hazard) {
	l.work += len(steps)
	slices.Sort(steps)
	for _, i := range steps {
		before, after, h := l.g.Steps[i].Tensor, now(i), hazard{i, math.MaxInt, "tensors"}
		switch reached, reaches := before.Storage == was, after.Storage == is; {
		case (reached || reaches) && after != before && MayOverlap(l.g, after) != MayOverlap(l.g, before):
			h.what = "elements"
		case reached == reaches:
			continue
		case !reaches || !l.mayBeSaved(i): // Autograd may have saved a tensor for backward, which reads it at the very end.
			h.until = LastRead(l.g, i)
		}
		if len(hazards) == 0 || h.until > hazards[len(hazards)-1].until {
			hazards = append(hazards, h)
		}
	}
	return hazards
}

func (l *List) mayBeSaved(i int) bool {
	return slices.ContainsFunc(append([]int{i}, l.g.Users(i)...), func(k int) bool { return l.g.Steps[k].Tensor.Grad == ops.Derived && !l.g.Steps[k].NoGrad })
}

// MayOverlap reports whether a write to one of a tensor's elements may change another.
func MayOverlap(g *graph.Graph, t *ops.Tensor) bool {
	dims, decided := t.Overlap(g.Env)
	return dims != nil || !decided
}

// LastRead returns the last step that may read a step's values, or the step itself if none does.
func LastRead(g *graph.Graph, i int) int {
	if IsKept(g, i) {
		return math.MaxInt
	} else if users := g.Users(i); len(users) > 0 {
		return users[len(users)-1]
	}
	return i
}

// IsKept reports whether code that the graph does not show may read a step's tensor, as it must one that no op reads.
func IsKept(g *graph.Graph, i int) bool {
	step := &g.Steps[i]
	return step.Effect == ops.Input || step.Escapes != 0 || i == g.Result || len(g.Users(i)) == 0 && (step.Variable != "" || !step.InPlace)
}
