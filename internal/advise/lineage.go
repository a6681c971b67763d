package advise

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// lineage is the steps that lead from one tensor, the root, to another, each reading the one before it.
// The steps after the base only move elements. The base is the root, unless a step on the way makes new values.
type lineage struct {
	g      *graph.Graph
	steps  []int // the root first
	base   int   // an index into steps
	copies []int // the steps after the base that copy, as indices into steps
	// splitsElements is set if some view reads an element's bytes otherwise than as one element.
	splitsElements bool
	addresses      map[grain]trail // what addressesOf has found, which a search asks for with each candidate
}

// lineageOf walks back from a step: over those that move elements, and then over those that a fix can repeat.
func lineageOf(g *graph.Graph, target int) lineage {
	steps := appendMovers([]int{target}, g)
	afterBase := len(steps) - 1
	for {
		first := &g.Steps[steps[len(steps)-1]]
		if !canRepeat(g, first) {
			break
		}
		steps = appendMovers(append(steps, first.Inputs[0]), g)
	}
	slices.Reverse(steps)
	l := lineage{g: g, steps: steps, base: len(steps) - 1 - afterBase, addresses: map[grain]trail{}}
	for i := l.base + 1; i < len(steps); i++ {
		if l.step(i).Copied() {
			l.copies = append(l.copies, i)
		}
		l.splitsElements = l.splitsElements || splitsElements(l.step(i), l.step(i-1).Tensor)
	}
	return l
}

// appendMovers extends a list of steps, latest first, for as long as its last only moves the elements of another.
func appendMovers(steps []int, g *graph.Graph) []int {
	for {
		parent, moves := movedFrom(g, &g.Steps[steps[len(steps)-1]])
		if !moves {
			return steps
		}
		steps = append(steps, parent)
	}
}

// canRepeat reports whether a fix can include a step that makes new values.
func canRepeat(g *graph.Graph, step *graph.Step) bool {
	return len(step.Inputs) == 1 && !step.InPlace && step.Op != nil && step.Effect != ops.Input && stageOf(g.Env, step) != ""
}

// movedFrom returns the one step whose elements a step holds, if it only moves them.
func movedFrom(g *graph.Graph, step *graph.Step) (parent int, ok bool) {
	storage := step.Tensor.Storage
	switch {
	case step.InPlace || len(step.Inputs) == 0:
		return 0, false
	case step.Effect == ops.Copy && step.Moves != nil:
		storage = g.Steps[step.Inputs[0]].Tensor.Storage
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
	at := slices.IndexFunc(step.Inputs, func(i int) bool { return g.Steps[i].Tensor.Storage == storage })
	if at < 0 {
		return 0, false
	}
	return step.Inputs[at], true
}

// splitsElements reports whether a step reads its input's bytes otherwise than as whole elements.
func splitsElements(step *graph.Step, input *ops.Tensor) bool {
	read := step.Tensor.Layout
	if len(step.Moves) > 0 {
		read = step.Moves[0].From
	}
	return read.DType.Size() != input.DType.Size() || step.Op.ReadsStorage && !aligned(read)
}

// aligned reports whether a layout's strides and offset are whole numbers of elements.
func aligned(l layout.Layout) bool {
	_, wholeStrides := l.Strides()
	_, wholeOffset := l.InElements(l.Offset)
	return wholeStrides && wholeOffset
}

func (l lineage) step(i int) *graph.Step { return &l.g.Steps[l.steps[i]] }
func (l lineage) root() *ops.Tensor      { return l.step(0).Tensor }
func (l lineage) start() *ops.Tensor     { return l.step(l.base).Tensor }
func (l lineage) result() *ops.Tensor    { return l.step(len(l.steps) - 1).Tensor }

// fromInput reports whether the steps only move the elements of an input.
func (l lineage) fromInput() bool { return l.step(l.base).Effect == ops.Input }

func (l lineage) bytesCopied() (bytes dim.Dim) {
	for i := 1; i < len(l.steps); i++ {
		bytes = bytes.Add(l.step(i).BytesCopied())
	}
	return bytes
}

// overwritten reports whether another step of the program writes into a storage that the elements pass through.
func (l lineage) overwritten() bool {
	written := map[*ops.Storage]bool{}
	for i := l.steps[l.base] + 1; i < len(l.g.Steps); i++ {
		if step := &l.g.Steps[i]; step.InPlace {
			written[step.Tensor.Storage] = true
		}
	}
	return slices.ContainsFunc(l.steps[l.base:], func(i int) bool { return written[l.g.Steps[i].Tensor.Storage] })
}

// readsStorage reports whether a step addresses a storage itself, and so may reach what its input does not hold.
func (l lineage) readsStorage() bool {
	return slices.ContainsFunc(l.steps[l.base+1:], func(i int) bool { return l.g.Steps[i].Op.ReadsStorage })
}

// detaches reports whether a step after the base takes the tensor out of autograd.
func (l lineage) detaches() bool {
	return slices.ContainsFunc(l.steps[l.base+1:], func(i int) bool { return l.g.Steps[i].Detaches })
}

// leavesDevice reports whether the root is off the CPU and moves, which a chain, starting on the CPU, cannot replay.
func (l lineage) leavesDevice() bool {
	device := l.root().Device
	return device != "" && slices.ContainsFunc(l.steps, func(i int) bool { return l.g.Steps[i].Tensor.Device != device })
}

// conversion is a copy that changes the dtype or the device.
type conversion struct {
	from, to layout.DType
	device   string
	travels  bool
}

func (l lineage) conversions() []conversion {
	var conversions []conversion
	for _, i := range l.copies {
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

// retypings lists the conversions that change the dtype, and so perhaps a value.
func (l lineage) retypings() []conversion {
	return slices.DeleteFunc(l.conversions(), func(c conversion) bool { return c.from == c.to })
}
