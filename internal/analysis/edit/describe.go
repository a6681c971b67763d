package edit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// mostGroups bounds how often describe weighs the changes that are left and asks the guard, which reads the whole graph.
const mostGroups = 64

// describe turns changes into edits, the largest saving first, and returns the change that each edit is part of.
func (s *search) describe(changes []*change) (edits []Edit, owners []*change) {
	// A view that only a part of the changes would break stays as it is.
	s.start(changes)
	toReshape, noted := map[*site]bool{}, map[string]bool{}
	for _, view := range s.viewsToReshape() {
		toReshape[view] = true
	}
	s.start(nil)
	for left := slices.Clone(changes); len(left) > 0; {
		// A change that works, pays or is safe only with another comes right before that one, and shares its saving.
		var group []*change
		mark := len(s.log)
		for len(left) > 0 && (group == nil || !s.makeAll(group) || weigh(s.savedSince(mark)) <= 0 || s.guard.objection() != "") {
			best := s.best(left, groupSize(len(changes), len(changes)-len(left)))
			group, left = append(group, best...), slices.DeleteFunc(left, func(c *change) bool { return slices.Contains(best, c) })
		}
		s.makeAll(group)
		first := len(edits)
		for _, c := range slices.Backward(group) {
			edits = append(edits, c.edits()...)
			owners = append(owners, slices.Repeat([]*change{c}, len(c.patches))...)
		}
		main := &edits[first]
		main.Serves, main.BytesSaved = false, s.savedSince(mark)
		for _, c := range group {
			main.AlsoSaves = append(main.AlsoSaves, c.alsoSaves...)
		}
		main.Reaches = each.Map(s.touched(mark), func(i int) graph.Place { return s.g.Steps[i].Place })
		for _, note := range s.notes() {
			if !noted[note] {
				noted[note], main.Notes = true, append(main.Notes, note)
			}
		}
		for _, view := range s.viewsToReshape() {
			if toReshape[view] {
				e := reshapeAt(view)
				e.Message, e.Serves, toReshape[view] = e.Message+", since the tensor may no longer be contiguous", true, false
				edits, owners = append(edits, e), append(owners, owners[first])
			}
		}
	}
	return edits, owners
}

// groupSize returns how many changes to describe next. Of very many, the largest stand alone and the rest share groups.
func groupSize(all, done int) int {
	const alone = mostGroups / 2
	if done < alone {
		return 1
	}
	return (all - 1) / alone
}

// best returns so many of the changes, those that gain the most.
func (s *search) best(changes []*change, most int) []*change {
	moves := s.byGain(changes, func(*change) bool { return true })
	return each.Map(moves[:min(len(moves), most)], func(m move) *change { return m.changes[0] })
}

// makeAll makes those of the changes that are not made yet, the last first, and reports whether they all work.
func (s *search) makeAll(changes []*change) bool {
	works := true
	for _, c := range slices.Backward(changes) {
		works = (s.isMade(c) || s.make(c)) && works
	}
	return works
}

// edits returns an edit for each patch, as one that serves another.
func (c *change) edits() []Edit {
	edits := each.Map(c.patches, func(p patch) Edit {
		return Edit{Place: c.file.at(p.Span), Text: p.text, Message: "part of the previous edit", Serves: true, Continues: true}
	})
	edits[0].Message, edits[0].Continues = c.message, false
	return edits
}

func reshapeAt(view *site) Edit {
	_, callee := view.method()
	name := strings.Replace(view.name(), "view", "reshape", 1)
	return Edit{Place: view.file.at(callee.Name.Span), Text: name, Message: "write " + name + " in place of " + view.name()}
}

// viewsToReshape lists the views that the changes may break, at these sizes or at others. A tensor can be contiguous
// only thanks to a dim of size 1, so what counts is whether it has the strides of a new one.
func (s *search) viewsToReshape() (views []*site) {
	exposed := make([]bool, len(s.g.Steps))
	for i := range s.g.Steps {
		step, now, c := &s.g.Steps[i], s.state[i].tensor, s.state[i].change
		inherits := slices.ContainsFunc(step.Inputs, func(input int) bool { return exposed[input] })
		if s.reshapes[i] && exposed[step.Inputs[0]] {
			views = append(views, s.sites[i])
		}
		if isCopy := c == nil && is(step, "contiguous") || c != nil && c.adds; !isCopy && (inherits || c != nil || s.isChanged(i)) {
			fresh := now.WithLayout(layout.PackedRowMajor(s.g.Env, now.Shape(), now.DType))
			exposed[i] = !identicalStrides(now, fresh) && (c != nil || !identicalStrides(now, step.Tensor) || now.Contiguous(s.g.Env))
		}
	}
	unrun, _ := s.guard.unrunCode()
	return append(views, unrun...)
}

// notes says what the changes in the trial alter for code that the graph does not show.
func (s *search) notes() (notes []string) {
	for _, r := range s.guard.readFunctions() {
		if f := r.function; f.def != nil && len(r.results) > 0 && r.returns&laidOut != 0 {
			notes = append(notes, fmt.Sprintf("%s() at %s then returns a tensor with different strides.", f.name(), f.file.Where(f.def.Name.Span)))
		}
	}
	for i := range s.g.Steps {
		step := &s.g.Steps[i]
		switch {
		case s.MayChangeFormats && s.guard.changesFormat(i):
			notes = append(notes, "A convolution then gets another memory format, which can be faster or slower.")
		case !s.isChanged(i):
		case i == s.g.Result && s.g.Program != nil && s.guard.isRestrided(i):
			notes = append(notes, fmt.Sprintf("The result then has strides %s instead of %s.", s.stridesOf(s.state[i].tensor), s.stridesOf(step.Tensor)))
		case s.g.Steps[i].InInit && s.state[i].change != nil && s.guard.isLessContiguous(i):
			notes = append(notes, "The constant is then not contiguous, so safetensors needs contiguous() to save it.")
		}
	}
	return notes
}

func (s *search) stridesOf(t *ops.Tensor) ops.Shape {
	strides, _ := t.Strides()
	for d := range strides {
		strides[d] = s.g.Env.Simplify(strides[d])
	}
	return strides
}

// withheld lists the changes that would save the most beyond those in the trial, each with what forbids it.
func (s *search) withheld() (advice []Advice) {
	const most, leastShare = 3, 0.02
	total, effort := weigh(s.bytesBefore()), s.effort
	for _, c := range s.changes {
		if s.isMade(c) || s.effort < effort-QuickEffort {
			continue
		}
		s.try([]*change{c}, func(mark int) bool {
			saved := s.savedSince(mark)
			if weigh(saved) <= leastShare*total {
				return false
			}
			if why := cmp.Or(s.banned[c], s.guard.objection()); why != "" {
				place := c.file.at(diag.Span{Start: c.patches[0].Start, End: c.expr.Where().End})
				if place.Span.Start >= place.Span.End {
					place = c.file.at(c.expr.Where())
				}
				advice = append(advice, Advice{place, "tlayout does not " + c.message + ", because " + why, saved, true})
			}
			return false
		})
	}
	s.effort = effort
	slices.SortStableFunc(advice, largerFirst)
	// Changes with the same saving are nearly always ways to avoid the same copies.
	advice = slices.CompactFunc(advice, func(a, b Advice) bool { return dim.Identical(a.Bytes, b.Bytes) })
	return advice[:min(len(advice), most)]
}
