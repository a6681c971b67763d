package advise

import (
	"slices"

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
}

func lineageOf(r *eval.Report, target int) lineage {
	steps, moving := []int{target}, -1
	for at := target; ; {
		parent, moves := movedFrom(r, &r.Steps[at])
		if !moves {
			if moving < 0 {
				moving = len(steps) - 1
			}
			step := &r.Steps[at]
			if len(step.Inputs) != 1 || step.InPlace || step.Effect == ops.Input || stageOf(step) == "" {
				break
			}
			parent = step.Inputs[0]
		}
		steps, at = append(steps, parent), parent
	}
	slices.Reverse(steps)
	return lineage{r, steps, len(steps) - 1 - moving}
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
		if move.Source.Storage != storage || move.Source.Scalar && move.From.DType != move.To.DType {
			return 0, false
		}
	}
	at := slices.IndexFunc(step.Inputs, func(i int) bool { return r.Steps[i].Tensor.Storage == storage })
	if at < 0 {
		return 0, false
	}
	parent = step.Inputs[at]
	// Parts of one storage may come through several views; the lineage goes on from the step that made it.
	for len(step.Inputs) > 1 && len(step.Moves) > 1 && r.Steps[parent].Effect != ops.Input {
		before := &r.Steps[parent]
		if before.InPlace || before.Effect != ops.View && before.Effect != ops.Same {
			break
		}
		parent = before.Inputs[0]
	}
	return parent, true
}

// stageOf writes a step as a stage of a chain, or returns nothing if a chain cannot say it.
func stageOf(step *eval.Step) string {
	if spelled, ok := step.Op.Spell(step.Args); ok {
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

// readsStorage reports whether a step addresses a storage itself, and so may reach what its input does not hold.
func (l lineage) readsStorage() bool {
	return slices.ContainsFunc(l.steps[l.base+1:], func(i int) bool { return l.report.Steps[i].Op.Name() == "as_strided" })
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
	for i := l.base; i < len(l.steps); i++ {
		step := l.step(i)
		_, whole := inElements(step.Tensor.Placed())
		if !whole || i > l.base && step.Effect != ops.Copy && step.Tensor.DType.Size() != l.step(i-1).Tensor.DType.Size() {
			return true
		}
		for _, move := range step.Moves {
			if _, whole := inElements(move.From); i > l.base && (!whole || move.From.DType.Size() != l.step(i-1).Tensor.DType.Size()) {
				return true
			}
		}
	}
	return false
}

// inElements returns a layout with its strides and offset counted in elements, if they are whole numbers of them.
func inElements(l layout.Layout) (layout.Layout, bool) {
	strides, wholeStrides := l.Strides()
	offset, wholeOffset := l.InElements(l.Offset)
	if !wholeStrides || !wholeOffset {
		return layout.Layout{}, false
	}
	return layout.Strided(l.Shape(), strides, offset, layout.Uint8), true
}
