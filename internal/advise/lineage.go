package advise

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// lineage is the steps that lead from one tensor, the root, to another, each reading the one before it.
// The steps after the base only move elements. The base is the root, unless a step on the way makes new values.
type lineage struct {
	report *eval.Report
	steps  []int // the root first
	base   int   // an index into steps
	memo   *memo
}

// memo keeps what a search would otherwise work out again for each candidate.
type memo struct {
	splits    *bool
	addresses map[grain]trail
}

func lineageOf(r *eval.Report, target int) lineage {
	steps, moving := []int{target}, -1
	for at := target; ; {
		parent, moves := movedFrom(r, &r.Steps[at])
		if !moves {
			if moving < 0 {
				moving = len(steps) - 1
			}
			if !canRepeat(r, &r.Steps[at]) {
				break
			}
			parent = r.Steps[at].Inputs[0]
		}
		steps, at = append(steps, parent), parent
	}
	slices.Reverse(steps)
	return lineage{r, steps, len(steps) - 1 - moving, new(memo)}
}

// canRepeat reports whether a fix can include a step that makes new values.
func canRepeat(r *eval.Report, step *eval.Step) bool {
	return len(step.Inputs) == 1 && !step.InPlace && step.Op != nil && step.Effect != ops.Input && stageOf(r.Env, step) != ""
}

// movedFrom returns the one step whose elements a step holds, if it only moves them.
func movedFrom(r *eval.Report, step *eval.Step) (parent int, ok bool) {
	storage := step.Tensor.Storage
	switch {
	case step.InPlace || len(step.Inputs) == 0:
		return 0, false
	case step.Effect == ops.Copy && step.Moves != nil:
		storage = r.Steps[step.Inputs[0]].Tensor.Storage
	case step.Effect != ops.View && step.Effect != ops.Same:
		return 0, false
	}
	for _, move := range step.Moves {
		// A NumPy scalar is copied before it is viewed as another dtype, which would look like a conversion.
		disguised := move.Source.Scalar && move.From.DType != move.To.DType
		if disguised || move.Source.Storage != storage || move.From.DType != step.Moves[0].From.DType {
			return 0, false
		}
	}
	at := slices.IndexFunc(step.Inputs, func(i int) bool { return r.Steps[i].Tensor.Storage == storage })
	if at < 0 {
		return 0, false
	}
	return step.Inputs[at], true
}

// spell writes a step as a chain's stage and as Python, if a chain can say it.
func spell(env *dim.Env, step *eval.Step) (ops.Spelled, bool) {
	op := *step.Op
	if op.Copies == ops.Computes {
		// Functions that treat layouts alike share a row, as exp and log do, so only the text tells which one this is.
		call := step.Text[:strings.IndexAny(step.Text+" ", " (")]
		op.Names = call[strings.LastIndexByte(call, '.')+1:]
		if !slices.Contains(strings.Fields(step.Op.Names), op.Names) || !unicode.IsLetter(rune(op.Names[0])) {
			return ops.Spelled{}, false
		}
	}
	return op.Spell(env, step.Args)
}

// stageOf returns a step's stage, or nothing if a chain cannot say it.
func stageOf(env *dim.Env, step *eval.Step) string {
	if spelled, ok := spell(env, step); ok {
		return spelled.Stage
	}
	return ""
}

func (l lineage) step(i int) *eval.Step { return &l.report.Steps[l.steps[i]] }
func (l lineage) root() *ops.Tensor     { return l.step(0).Tensor }
func (l lineage) start() *ops.Tensor    { return l.step(l.base).Tensor }
func (l lineage) result() *ops.Tensor   { return l.step(len(l.steps) - 1).Tensor }

// fromInput reports whether the steps only move the elements of an input.
func (l lineage) fromInput() bool { return l.step(l.base).Effect == ops.Input }

// copies lists the steps after the base that copy, as indices into steps.
func (l lineage) copies() []int {
	var copies []int
	for i := l.base + 1; i < len(l.steps); i++ {
		if l.step(i).Copied() {
			copies = append(copies, i)
		}
	}
	return copies
}

func (l lineage) bytesCopied() (bytes dim.Dim) {
	for i := 1; i < len(l.steps); i++ {
		bytes = bytes.Add(l.step(i).BytesCopied())
	}
	return bytes
}

// overwritten reports whether another step of the program writes into a storage that the elements pass through.
func (l lineage) overwritten() bool {
	var written []bool // by storage
	for i := l.steps[l.base] + 1; i < len(l.report.Steps); i++ {
		if step := &l.report.Steps[i]; step.InPlace {
			if written == nil {
				written = make([]bool, len(l.report.Steps))
			}
			written[step.Tensor.Storage.ID] = true
		}
	}
	return written != nil && slices.ContainsFunc(l.steps[l.base:], func(i int) bool { return written[l.report.Steps[i].Tensor.Storage.ID] })
}

const asStrided = "as_strided"

// readsStorage reports whether a step addresses a storage itself, and so may reach what its input does not hold.
func (l lineage) readsStorage() bool {
	return slices.ContainsFunc(l.steps[l.base+1:], func(i int) bool { return l.report.Steps[i].Op.Name() == asStrided })
}

// detaches reports whether a step after the base takes the tensor out of autograd.
func (l lineage) detaches() bool {
	return slices.ContainsFunc(l.steps[l.base+1:], func(i int) bool {
		step := &l.report.Steps[i]
		forced := step.Op.Name() == "numpy" && len(step.Args) > 1
		return forced || step.Op.Name() == "detach" || step.Op.Name() == "data"
	})
}

// leavesDevice reports whether the root is off the CPU and moves, which a chain, starting on the CPU, cannot replay.
func (l lineage) leavesDevice() bool {
	device := l.root().Device
	return device != "" && slices.ContainsFunc(l.steps, func(i int) bool { return l.report.Steps[i].Tensor.Device != device })
}

// conversion is a copy that changes the dtype or the device.
type conversion struct {
	from, to layout.DType
	device   string
	travels  bool
}

func (l lineage) conversions() []conversion {
	var conversions []conversion
	for _, i := range l.copies() {
		from, to := l.step(i-1).Tensor, l.step(i).Tensor
		if moves := l.step(i).Moves; len(moves) > 0 {
			from = moves[0].Source
		}
		if from.DType != to.DType || from.Device != to.Device {
			conversions = append(conversions, conversion{from.DType, to.DType, to.Device, from.Device != to.Device})
		}
	}
	return conversions
}

// splitsElements reports whether some view reads an element's bytes otherwise than as one element.
func (l lineage) splitsElements() bool {
	if l.memo.splits == nil {
		l.memo.splits = new(l.findSplit())
	}
	return *l.memo.splits
}

func (l lineage) findSplit() bool {
	for i := l.base + 1; i < len(l.steps); i++ {
		step := l.step(i)
		read := step.Tensor.Layout
		if len(step.Moves) > 0 {
			read = step.Moves[0].From
		}
		if read.DType.Size() != l.step(i-1).Tensor.DType.Size() || step.Op.Name() == asStrided && !aligned(read) {
			return true
		}
	}
	return false
}

// aligned reports whether a layout's strides and offset are whole numbers of elements.
func aligned(l layout.Layout) bool {
	_, wholeStrides := l.Strides()
	_, wholeOffset := l.InElements(l.Offset)
	return wholeStrides && wholeOffset
}
