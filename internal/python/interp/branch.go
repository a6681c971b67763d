package interp

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// A branch on an unknown value is followed by trying each side from the same state. The run goes on if one side only
// raises, or if both leave the same layouts. Plain values that differ become unknown.

// either follows a branch whose test is unknown.
func (th *Thread) either(test syntax.Expr, u *Unknown, then, otherwise func() outcome) outcome {
	f, mark := th.frame, th.Host.Mark()
	latest := f.Latest
	other := th.attempt(otherwise, mark)
	other.takeBack(mark)
	f.Latest = latest
	kept := th.attempt(then, mark)
	f.Node = test
	b := &branch{Thread: th, mark: mark, test: u, place: th.Place(), first: other.number}
	for _, t := range [...]*trial{kept, other} {
		if t.thrown != nil && (!t.thrown.Written || th.Handles(t.thrown.Object.class) || kept.thrown != nil && other.thrown != nil) {
			b.disagree("one side fails at line %d", t.thrown.Place.Source.LineNumber(t.thrown.Place.Span.Start))
		}
	}
	const oneSide = "this branch depends on data, and one side only raises an exception, so tlayout follows the other side"
	if kept.thrown != nil {
		kept.takeBack(mark)
		f.Latest = latest
		th.Host.Assume(th, oneSide)
		return otherwise()
	}
	if th.keep(kept); other.thrown != nil {
		th.Host.Assume(th, oneSide)
		return kept.out
	}
	return b.join(kept, other)
}

const traceAdvice = "to see the side that a real run takes, use tlayout trace"

// branch merges the two sides of a branch.
type branch struct {
	*Thread
	mark  Mark
	test  *Unknown
	place Place
	first int // the number of its first trial
}

func (b *branch) disagree(format string, args ...any) {
	why := "depends on data"
	if !b.test.Data {
		why = "depends on an unknown value (" + b.test.Err.Message + ")"
	}
	err := diag.Errorf(diag.Unsupported, "this branch "+why+", and "+format, args...).With(b.test.Err.Hint)
	if err.Hint.IsZero() {
		err.WithHint(traceAdvice)
	}
	panic(&Stopped{Err: err, Place: b.place})
}

func (b *branch) join(kept, other *trial) outcome {
	if kept.effects != other.effects {
		b.disagree("its sides differ in what they copy or print")
	}
	if kept.out.jump != other.out.jump {
		b.disagree("only one side leaves the block")
	}
	for _, m := range other.changed {
		if _, both := kept.before[m]; !both {
			b.changing(m, 0)
			b.mergeContents(m, other.after[m])
		}
	}
	for _, m := range kept.changed {
		theirs, both := other.after[m]
		if !both {
			theirs = kept.before[m]
		}
		b.mergeContents(m, theirs)
	}
	kept.out.value = b.merge(kept.out.value, other.out.value)
	b.mark.Close()
	return kept.out
}

// mergeContents merges what the other side left in a container into it.
func (b *branch) mergeContents(m mutable, theirs []entry) {
	ours := m.contents()
	d, isDict := m.(*Dict)
	if len(ours) != len(theirs) && (!isDict || d != b.frame.Module.Attrs) {
		b.disagree("its sides leave different items in a container")
	}
	b.Spend(4 * len(ours))
	placeOf := func(i int, e entry) any {
		if isDict {
			return e.hash()
		}
		return i
	}
	unmatched := map[any]entry{}
	for i, e := range theirs {
		unmatched[placeOf(i, e)] = e
	}
	for i, e := range ours {
		their, found := unmatched[placeOf(i, e)]
		if delete(unmatched, placeOf(i, e)); !found {
			their.value = unset{}
		}
		ours[i].value = b.merge(e.value, their.value)
	}
	for i, e := range theirs {
		if _, left := unmatched[placeOf(i, e)]; left {
			e.value = b.undecided(e.value)
			ours = append(ours, e)
		}
	}
	m.restore(ours)
}

// undecided returns a value that is one of several.
func (b *branch) undecided(options ...Value) *Unknown {
	isPlain := func(v Value) bool {
		unknown, isUnknown := v.(*Unknown)
		return IsNumber(v) || Is[Str](v) || Is[unset](v) || isUnknown && unknown.Data
	}
	err := diag.Errorf(diag.Unsupported, "a value depends on which side of this branch runs, and that is not known").WithHint(traceAdvice)
	return &Unknown{Err: err, Place: b.place, Data: b.test.Data && ops.Every(options, isPlain)}
}

func (b *branch) merge(kept, other Value) (merged Value) {
	switch {
	case Is[unset](other): // reading it on the other side would only raise
		return kept
	case Is[unset](kept) || Is[*Unknown](kept) || Is[*Unknown](other):
		return b.undecided(kept, other)
	}
	merged, isOwn, agree := b.mark.Merge(kept, other)
	switch {
	case isOwn && !agree:
		b.disagree("its sides give different layouts")
	case isOwn:
		return merged
	}
	switch ours := kept.(type) {
	case Tuple:
		if theirs, ok := other.(Tuple); ok && len(ours) == len(theirs) {
			return Tuple(b.mergeItems(ours, theirs))
		}
	case *List:
		if theirs, ok := other.(*List); ok && ours != theirs && len(ours.Items) == len(theirs.Items) {
			if max(ours.born, theirs.born) < b.first { // a change to the one that is chosen would reach neither
				b.disagree("its sides choose different lists")
			}
			return b.NewList(b.mergeItems(ours.Items, theirs.Items))
		}
	case Int:
		if theirs, ok := other.(Int); ok && dim.Identical(ours, theirs) {
			return kept
		}
		return b.undecided(kept, other)
	case Slice:
		if ops.Equal(kept, other) {
			return kept
		}
		return b.undecided(kept, other)
	case Float:
		if Is[Float](other) && kept != other {
			return UnknownFloat
		}
	}
	if !Is[Tuple](kept) && b.identityOf(kept) == b.identityOf(other) {
		return kept
	}
	return b.undecided(kept, other)
}

func (b *branch) mergeItems(ours, theirs []Value) []Value {
	items := make([]Value, len(ours))
	for i := range items {
		b.Nested(func() { items[i] = b.merge(ours[i], theirs[i]) })
	}
	return items
}

// jumps reports whether a block may leave the block around it.
func jumps(block []syntax.Statement) (found bool) {
	syntax.WalkAll(block, func(node syntax.Statement) bool {
		switch node.(type) {
		case *syntax.Return, *syntax.Break, *syntax.Continue:
			found = true
		case *syntax.Function:
			return false
		}
		return !found
	})
	return found
}

// onlyRaises reports whether a block ends in a raise.
func onlyRaises(block []syntax.Statement) bool {
	return len(block) > 0 && syntax.Is[*syntax.Raise](block[len(block)-1])
}
