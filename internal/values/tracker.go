// Package values follows the values of small tensors through a graph that is still growing, and prints them as
// PyTorch and NumPy do.
//
// A storage is modelled as bytes, each known or not, so views need no rules. Nothing is computed until a tensor is
// asked for, and then only the steps that it depends on. A value is known only if the framework gives exactly that
// value: one whose last bit depends on the kernel is unknown, and so is NaN.
package values

import (
	"cmp"
	"slices"
	"sort"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// MaxElements is the size of the largest storage, and of the largest view of one, whose values are followed.
const MaxElements = 4096

const (
	maxEffort    = 1 << 24  // of one question, which bounds its time and its memory
	stepEffort   = 32       // what a step costs besides its elements
	maxKeptBytes = 32 << 20 // between questions
	keepEvery    = 64       // one in so many versions survives the next write, so that going back is cheap
)

// Tracker answers questions about the values in one graph.
type Tracker struct {
	g         *graph.Graph
	indexed   int        // how many steps the histories cover
	histories []history  // by Storage.ID
	versions  []*version // of all storages, oldest first
	kept      []*version // those that may hold a memory
	keptBytes int
	question  int // counts the questions that needed work
	effort    int
	leaves    map[*ops.Tensor]bool // of autograd, as far as they were printed
}

// history lists the versions of a storage, oldest first. One that is too large has none.
type history struct {
	storage  *ops.Storage
	versions []*version
}

// version is what a storage holds from one write to the next.
type version struct {
	storage   int
	number    int  // its position in the history
	since     int  // the first step that reads it; the step before that one wrote it
	forgotten bool // no step wrote it, but code that the graph does not show
	tracked   bool // autograd has recorded this write or an earlier one
	done      bool
	memory    *memory // nil if nothing is known

	question int // the last one that needed it
	lastUse  int // the last step that reads it for that question
}

// New returns a tracker for a graph, which may go on growing.
func New(g *graph.Graph) *Tracker { return &Tracker{g: g, leaves: map[*ops.Tensor]bool{}} }

// Effort counts the elements handled so far.
func (tr *Tracker) Effort() int { return tr.effort }

// Elements returns a tensor's values after all steps so far, in row-major order: each a dim.Dim, an ops.Float or an
// ops.Bool. It returns nil unless all are known.
func (tr *Tracker) Elements(t *ops.Tensor) []ops.Value {
	at, ok := addressesOf(t.Placed())
	if !ok || t.Device == "meta" {
		return nil
	}
	elements := make([]ops.Value, len(at))
	if len(at) == 0 {
		return elements
	}
	v := tr.latest(t)
	defer tr.trim()
	if v == nil || t.Conjugated || !tr.compute(v) {
		return nil
	}
	tr.effort += len(at)
	for i, address := range at {
		c := v.memory.load(address, t.DType)
		if !c.known {
			return nil
		}
		elements[i] = c.value(t.DType)
	}
	return elements
}

// Forget notes that code which the graph does not show may just have written to a tensor's storage.
func (tr *Tracker) Forget(t *ops.Tensor) {
	tr.index()
	tr.forget(t.Storage, tr.indexed)
}

// Rewind notes that the graph was cut back to so many steps, which undoes their writes but not a Forget. Call it
// before any other method sees the shorter graph.
func (tr *Tracker) Rewind(steps int) {
	tr.indexed = min(tr.indexed, steps)
	var forgotten []*ops.Storage
	for last := len(tr.versions) - 1; last >= 0 && tr.versions[last].since > steps; last-- {
		v := tr.versions[last]
		h := &tr.histories[v.storage]
		v.memory, h.versions, tr.versions = nil, h.versions[:v.number], tr.versions[:last]
		if v.forgotten {
			forgotten = append(forgotten, h.storage)
		}
	}
	for _, s := range forgotten {
		tr.forget(s, steps)
	}
}

// index extends the histories to the steps added since it last ran.
func (tr *Tracker) index() {
	for ; tr.indexed < len(tr.g.Steps); tr.indexed++ {
		step := &tr.g.Steps[tr.indexed]
		t := step.Tensor
		if tr.g.Maker(t) == tr.indexed {
			for len(tr.histories) <= t.Storage.ID {
				tr.histories = append(tr.histories, history{})
			}
			tr.histories[t.Storage.ID] = history{storage: t.Storage}
			if bytes, ok := t.Storage.Bytes.Int(); ok && bytes <= MaxElements*t.DType.Size() {
				tr.addVersion(t.Storage.ID, tr.indexed+1)
			}
		} else if step.InPlace && !t.Scalar && tr.historyOf(t.Storage) != nil { // filling a NumPy scalar changes nothing
			v := tr.addVersion(t.Storage.ID, tr.indexed+1)
			v.tracked = v.tracked || t.RequiresGrad() && !step.NoGrad
		}
	}
}

func (tr *Tracker) addVersion(storage, since int) *version {
	h := &tr.histories[storage]
	v := &version{storage: storage, number: len(h.versions), since: since}
	v.tracked = v.number > 0 && h.versions[v.number-1].tracked
	h.versions, tr.versions = append(h.versions, v), append(tr.versions, v)
	return v
}

func (tr *Tracker) forget(s *ops.Storage, since int) {
	if versions := tr.historyOf(s); versions != nil && !versions[len(versions)-1].forgotten {
		v := tr.addVersion(s.ID, since)
		v.forgotten, v.done = true, true
	}
}

// historyOf returns a storage's versions. It has none if it is large, or belongs to no step of the graph.
func (tr *Tracker) historyOf(s *ops.Storage) []*version {
	if s.ID < 0 || s.ID >= len(tr.histories) || tr.histories[s.ID].storage != s || len(tr.histories[s.ID].versions) == 0 {
		return nil
	}
	return tr.histories[s.ID].versions
}

// versionAt returns what a step finds in a tensor's storage, or nil if that is not followed.
func (tr *Tracker) versionAt(t *ops.Tensor, step int) *version {
	versions := tr.historyOf(t.Storage)
	if n := sort.Search(len(versions), func(i int) bool { return versions[i].since > step }); n > 0 && t.Step != ops.Unnumbered {
		return versions[n-1]
	}
	return nil
}

func (tr *Tracker) latest(t *ops.Tensor) *version {
	tr.index()
	return tr.versionAt(t, tr.indexed)
}

// compute runs the steps that a version depends on, in order. It reports false if that takes too long.
func (tr *Tracker) compute(wanted *version) bool {
	tr.question++
	limit := tr.effort + maxEffort
	var missing []*version
	need := func(v *version, step int) {
		if v.question != tr.question {
			v.question, v.lastUse = tr.question, step
			if !v.done {
				missing = append(missing, v)
			}
		}
		v.lastUse = max(v.lastUse, step)
	}
	need(wanted, tr.indexed)
	for i := 0; i < len(missing); i++ {
		v := missing[i]
		if v.number > 0 {
			need(tr.previous(v), v.since-1)
		}
		for _, t := range inputsOf(&tr.g.Steps[v.since-1]) {
			if input := tr.versionAt(t, v.since-1); input != nil {
				need(input, v.since-1)
			}
		}
	}
	tr.effort += len(missing) * stepEffort
	slices.SortFunc(missing, func(a, b *version) int { return cmp.Compare(a.since, b.since) })
	for _, v := range missing {
		if tr.effort > limit {
			return false
		}
		tr.run(v)
	}
	return true
}

func (tr *Tracker) previous(v *version) *version { return tr.histories[v.storage].versions[v.number-1] }

// run computes a version, once all that it depends on is there.
func (tr *Tracker) run(v *version) {
	c := call{tr: tr, index: v.since - 1, step: &tr.g.Steps[v.since-1]}
	var writes []write
	// A negated tensor's bytes are not its values.
	if !c.step.Tensor.Conjugated && !slices.ContainsFunc(inputsOf(c.step), (*ops.Tensor).Negated) {
		writes = c.writes()
	}
	var before *memory
	if v.number > 0 {
		before = tr.previous(v).memory
	}
	v.done = true
	if writes == nil || before == nil && !slices.ContainsFunc(writes, write.anyKnown) {
		return
	}
	if before != nil && tr.previous(v).lastUse == c.index && v.number%keepEvery != 0 {
		v.memory, tr.previous(v).memory, tr.previous(v).done = before, nil, false
	} else {
		v.memory = newMemory(int(c.step.Tensor.Storage.Bytes.Number()), before)
		tr.effort += v.memory.size() / 8
		tr.keptBytes += v.memory.size()
	}
	tr.kept, tr.keptBytes = append(tr.kept, v), tr.keptBytes+8
	for _, w := range writes {
		tr.effort += len(w.at)
		v.memory.write(w, c.step.Tensor.DType)
	}
}

// trim drops the memories that were needed longest ago, once they take too much room. They can be computed again.
func (tr *Tracker) trim() {
	if tr.keptBytes <= maxKeptBytes {
		return
	}
	slices.SortFunc(tr.kept, func(a, b *version) int {
		return cmp.Or(cmp.Compare(b.question, a.question), cmp.Compare(b.lastUse, a.lastUse))
	})
	tr.keptBytes = 0
	tr.kept = slices.DeleteFunc(slices.Compact(tr.kept), func(v *version) bool {
		if v.memory != nil && tr.keptBytes < maxKeptBytes/2 {
			tr.keptBytes += v.memory.size()
		} else if v.memory != nil {
			v.memory, v.done = nil, false
		}
		return v.memory == nil
	})
}
