package fix

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/ops"
)

// LineFix is advice on one line of a long program. Its words name lines, not steps. The zero value is none.
type LineFix struct {
	Action     string
	Changes    []string
	BytesSaved dim.Dim
	// Rewrite is set if the line needs new code, which was verified for just one of the times that the line runs.
	// Otherwise a copy is dropped, every time.
	Rewrite *Fix
}

const (
	maxReplayedForLines = 150_000 // steps, over all the lines of one program
	costOfNames         = 5       // how many times longer a step takes with named sizes
)

// FindByLine is Find for a reader who sees no numbers of steps.
func FindByLine(g *graph.Graph) Advice { return find(g, true) }

// ForLines looks for one fix to each line, given as its steps that copy. The graph must have a result. With named
// sizes, the fixes are verified for the generic case.
func ForLines(g *graph.Graph, lines [][]int) []LineFix {
	fixes := make([]LineFix, len(lines))
	left := maxReplayedForLines
	if g.Named != nil {
		left /= costOfNames
	}
	if len(lines) == 0 || len(g.Steps) > left/2 {
		return fixes
	}
	s, _, ok := newSearch(g, true)
	for i := 0; ok && i < len(lines) && left > 0; i++ {
		s.replayed, s.compared = 0, 0
		if fixes[i] = s.dropFromLine(lines[i]); fixes[i].Action == "" {
			fixes[i] = s.rewriteLine(lines[i][0])
		}
		left -= s.replayed + s.compared
	}
	return fixes
}

// dropFromLine leaves out a plain copy wherever its place runs, as editing the line would.
func (s *search) dropFromLine(copies []int) LineFix {
	r := &region{search: s, output: s.graph.Result}
	r.addCopies(copies)
	if copies = r.plainCopies(); len(copies) == 0 || s.graph.Steps[copies[0]].ViaLayer {
		return LineFix{}
	}
	first := &s.graph.Steps[copies[0]]
	dropped := s.stepsAt(first.Place)
	r.copies = slices.DeleteFunc(slices.Clone(dropped), func(i int) bool { return s.graph.Steps[i].Effect == ops.Same })
	if len(r.plainCopies()) < len(r.copies) {
		return LineFix{} // at other times it does more than copy
	}
	edits, action := r.drops(dropped), "drop "+first.Op.Name()
	fix := r.tryOnLine(edits, action)
	for _, user := range s.graph.Users(copies[0]) {
		if _, isView := s.graph.Steps[user].AllowingCopy(); isView && fix.Action == "" {
			r.steps = s.stepsAt(s.graph.Steps[user].Place)
			return r.tryOnLine(append(edits, r.viewsAsReshapes(0)...), action+", and write reshape for "+s.nameStep(user))
		}
	}
	return fix
}

func (s *search) stepsAt(place graph.Place) (steps []int) {
	for i := range s.graph.Steps {
		if s.graph.Steps[i].Place == place {
			steps = append(steps, i)
		}
	}
	return steps
}

// tryOnLine keeps edits if they copy less, and are right both alone and with those for earlier lines.
func (r *region) tryOnLine(edits []graph.Edit, action string) LineFix {
	r.replayed += len(r.graph.Steps)
	v := verified{replay: r.graph.Replay(edits)}
	_, v.bytesCopied = v.replay.Copies(len(v.replay.Steps))
	if v.replay.Failure != nil || !r.Env.Less(v.bytesCopied, r.bytesCopied) || r.verify(v.replay, edits) != nil {
		return LineFix{}
	}
	if r.replayed += min(len(r.offered), 1) * len(r.graph.Steps); !r.verifyTogether(edits, r.offered) {
		return LineFix{}
	}
	r.offered = append(r.offered, edits...)
	return LineFix{Action: action, Changes: r.describeChanges(v), BytesSaved: r.forShown(r.bytesCopied.Sub(v.bytesCopied))}
}

// rewriteLine looks for cheaper ops that give the last tensor which the moves after a copy lead to.
func (s *search) rewriteLine(output int) LineFix {
	for users := s.graph.Users(output); len(users) == 1; users = s.graph.Users(output) {
		next := &s.graph.Steps[users[0]]
		if _, moves := indexmap.MovedFrom(s.graph, next); !moves || next.Module != s.graph.Steps[output].Module {
			break
		}
		output = users[0]
	}
	r := s.regionOf(output)
	r.tryRewrites(r.path, r.path, s.ViewOf(r.path))
	for _, v := range r.choose(1) {
		fix := r.describe(v)
		varies := func(step int) bool { return step > fix.Operand.Step && s.variesAtItsPlace(step) }
		if fix.Operand.Own && !slices.ContainsFunc(r.path.Steps, varies) {
			s.offered = append(s.offered, v.edits...)
			return LineFix{fix.Action, fix.Changes, fix.BytesSaved, &fix}
		}
	}
	return LineFix{}
}

// variesAtItsPlace reports whether a step's code also runs with other arguments or layouts. New code has this step's
// sizes and indices written out, so it would be wrong at those times.
func (s *search) variesAtItsPlace(step int) bool {
	call := func(i int) graph.Call {
		return s.graph.Steps[i].Map(func(v ops.Value) ops.Value {
			if t, isTensor := v.(*ops.Tensor); isTensor {
				return ops.Tuple{t.DType, ops.TupleOf(t.Shape()), ops.TupleOf(t.ByteStrides())}
			}
			return v
		})
	}
	first := call(step)
	return slices.ContainsFunc(s.stepsAt(s.graph.Steps[step].Place), func(i int) bool { return !call(i).Equal(first) })
}
