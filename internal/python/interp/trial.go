package interp

import "slices"

// This file runs code on trial, so that its effects can be taken back.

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
func (f *Frame) contents() []entry { return entriesOf(f.keep().slots) }
func (f *Frame) restore(e []entry) { f.slots = valuesOf(e) }
func (d *Dict) restore(e []entry)  { d.reset(slices.Clone(e)) }

func (d *Dict) contents() []entry {
	return slices.DeleteFunc(slices.Clone(d.entries), func(e entry) bool { return e.isRemoved() })
}

func entriesOf(values []Value) []entry {
	entries := make([]entry, len(values))
	for i, v := range values {
		entries[i] = entry{value: v}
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

// OnTrial reports whether the running code is one side of a branch on data.
func (th *Thread) OnTrial() bool { return th.trial != nil }

// Settled runs body, which must change only what it makes, so that no branch takes it back. It is for loading a module.
func (th *Thread) Settled(body func()) {
	defer func(outer *trial) { th.trial = outer }(th.trial)
	th.trial = nil
	body()
}

// Probe runs code that the real program may not run, with a share of the work that is left, and takes back what it did.
// An exception or a refusal only ends that code.
func (th *Thread) Probe(body func()) {
	mark := th.Host.Mark()
	th.attempt(func() outcome {
		held := (MaxWork - th.work) / 4 * 3
		th.work += held
		_ = th.Run(body)
		th.work -= held
		return outcome{}
	}, mark).takeBack(mark)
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
