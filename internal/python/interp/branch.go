package interp

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// A branch on an unknown value is followed by trying each side from the same state. The run goes on if one side only
// raises, or if both leave the same layouts. Plain values that differ become unknown.

// Mark is a point in the host's history.
type Mark interface {
	// Effects sums up what happened since, and must be equal for two sides that agree.
	Effects() string
	// Rewind undoes what happened since.
	Rewind()
	// Merge returns one value for what two sides left in a variable, if it is the host's. It reports whether it is, and
	// whether they agree.
	Merge(kept, other Value) (merged Value, isOwn, agree bool)
	// Close ends the branch, after both sides were merged.
	Close()
}

// mutable is a list, a dict or a frame.
type mutable interface {
	// contents returns a copy of what it holds, which restore takes.
	contents() []entry
	restore([]entry)
}

// trial is one side of a branch.
type trial struct {
	number  int // of the thread's trials; what was born before it is restored
	changed []mutable
	before  map[mutable][]entry
	after   map[mutable][]entry // once it is undone
	undo    []func()
	out     outcome
	thrown  *Exception
	effects string
}

func (l *List) contents() []entry  { return entriesOf(l.Items) }
func (l *List) restore(e []entry)  { l.Items = valuesOf(e) }
func (f *Frame) contents() []entry { return entriesOf(f.slots) }
func (f *Frame) restore(e []entry) { f.slots = valuesOf(e) }
func (d *Dict) restore(e []entry)  { d.reset(slices.Clone(e)) }

func (d *Dict) contents() []entry {
	return slices.DeleteFunc(slices.Clone(d.entries), func(e entry) bool { return e.hash == nil })
}

func entriesOf(values []Value) []entry {
	entries := make([]entry, len(values))
	for i, v := range values {
		entries[i] = entry{hash: i, value: v}
	}
	return entries
}

func valuesOf(entries []entry) []Value {
	values := make([]Value, len(entries))
	for i, e := range entries {
		values[i] = e.value
	}
	return values
}

// changing saves something that is about to change, if a trial may have to restore it.
func (th *Thread) changing(m mutable, born int) {
	if t := th.trial; t != nil && born < t.number {
		if _, saved := t.before[m]; !saved {
			t.changed, t.before[m] = append(t.changed, m), m.contents()
			th.Spend(2 * len(t.before[m]))
		}
	}
}

// OnRewind has undo called if the side of a branch that is running is taken back.
func (th *Thread) OnRewind(undo func()) {
	if th.trial != nil {
		th.trial.undo = append(th.trial.undo, undo)
	}
}

// Irreversibly announces a change to something of this age that cannot be taken back. It stops the run in a trial.
func (th *Thread) Irreversibly(age int, what string) {
	if th.trial != nil && age < th.trial.number {
		th.Refuse("tlayout cannot follow both sides of a branch on data when one %s", what)
	}
}

// Age returns the age of something that is made now, for Irreversibly.
func (th *Thread) Age() int { return th.trials }

// Settled runs body, which must change only what it makes, so that no branch takes it back. It is for loading a module.
func (th *Thread) Settled(body func()) {
	trial, trials := th.trial, th.trials
	th.trial = nil
	defer func() { th.trial, th.trials = trial, max(trials, th.trials) }()
	body()
}

func (th *Thread) attempt(side func() outcome, mark Mark) *trial {
	th.trials++
	outer, t := th.trial, &trial{number: th.trials, before: map[mutable][]entry{}}
	th.trial = t
	defer func() { th.trial = outer }()
	t.thrown = th.Catch(BaseException, func() { t.out = side() })
	t.effects = mark.Effects()
	return t
}

func (t *trial) takeBack(mark Mark) {
	t.after = map[mutable][]entry{}
	for _, m := range t.changed {
		t.after[m] = m.contents()
		m.restore(t.before[m])
	}
	for _, undo := range slices.Backward(t.undo) {
		undo()
	}
	mark.Rewind()
}

// keep hands a trial's changes to the trial around it.
func (th *Thread) keep(t *trial) {
	outer := th.trial
	if outer == nil {
		return
	}
	for _, m := range t.changed {
		if _, saved := outer.before[m]; !saved {
			outer.changed, outer.before[m] = append(outer.changed, m), t.before[m]
		}
	}
	outer.undo = append(outer.undo, t.undo...)
}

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
	switch {
	case kept.thrown != nil:
		kept.takeBack(mark)
		f.Latest = latest
		th.Host.Assume(th, "this branch depends on data, and one side only raises; the other is followed")
		return otherwise()
	case other.thrown != nil:
		th.keep(kept)
		th.Host.Assume(th, "this branch depends on data, and one side only raises; the other is followed")
		return kept.out
	}
	th.keep(kept)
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
	if d, isDict := m.(*Dict); len(ours) != len(theirs) && (!isDict || d != b.frame.Module.Attrs) {
		b.disagree("its sides leave different items in a container")
	}
	b.Spend(4 * len(ours))
	unmatched := map[any]entry{}
	for _, e := range theirs {
		unmatched[e.hash] = e
	}
	for i, e := range ours {
		their, found := unmatched[e.hash]
		if delete(unmatched, e.hash); !found {
			their.value = unset{}
		}
		ours[i].value = b.merge(e.value, their.value)
	}
	for _, e := range theirs {
		if _, left := unmatched[e.hash]; left {
			ours = append(ours, entry{e.hash, e.key, b.undecided(e.value)})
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
