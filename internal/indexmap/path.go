// Package indexmap follows elements through views and copies, and so tells which input element each output element is.
//
// A [Path] is a run of steps that only move elements. A [Solver] composes their index maps by algebra, and tries single
// elements where algebra leaves several maps. It answers whether two paths give the same elements, and whether a
// path's result could be a view. Either answer may stay undecided.
//
// Everything runs in one case of the named sizes, whose dim.Env answers each comparison. Only trying single elements
// needs numbers.
package indexmap

import (
	"slices"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Path is the steps that lead from one tensor, the base, to another, each moving the elements of the one before it.
type Path struct {
	Graph  *graph.Graph
	Steps  []int // the base first
	Copies []int // those after the base that copy
	// SplitsElements is set if some view reads an element's bytes otherwise than as one element.
	SplitsElements bool
	addresses      map[unit]composition // caches addressesOf, since a search compares one path with many
}

// PathTo walks back from a step for as long as the steps only move elements.
func PathTo(g *graph.Graph, last int) Path {
	p := Path{Graph: g, addresses: map[unit]composition{}}
	for at, moves := last, true; moves; at, moves = MovedFrom(g, &g.Steps[at]) {
		p.Steps = append(p.Steps, at)
	}
	slices.Reverse(p.Steps)
	for i := 1; i < len(p.Steps); i++ {
		if p.step(i).Copied() {
			p.Copies = append(p.Copies, p.Steps[i])
		}
		p.SplitsElements = p.SplitsElements || splitsElements(p.step(i), p.step(i-1).Tensor)
	}
	return p
}

// MovedFrom returns the one step whose elements a step holds, if it only moves them.
func MovedFrom(g *graph.Graph, step *graph.Step) (parent int, ok bool) {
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
	// A view that flips the flag holds other values. A copy clears it, and holds the same.
	if at < 0 || step.Effect != ops.Copy && step.Tensor.Conjugated != g.Steps[step.Inputs[at]].Tensor.Conjugated {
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
	return read.DType.Size() != input.DType.Size() || step.Op.ReadsStorage && !read.WholeElements()
}

func (p Path) step(i int) *graph.Step { return &p.Graph.Steps[p.Steps[i]] }

// Base returns the first step.
func (p Path) Base() *graph.Step { return p.step(0) }

// Start returns the base's tensor.
func (p Path) Start() *ops.Tensor { return p.Base().Tensor }

// Result returns the last step's tensor.
func (p Path) Result() *ops.Tensor { return p.step(len(p.Steps) - 1).Tensor }

// FromInput reports whether the base is an input of the program.
func (p Path) FromInput() bool { return p.Base().Effect == ops.Input }

// Overwritten reports whether a step after the base writes into a storage that the elements pass through.
func (p Path) Overwritten() bool {
	return slices.ContainsFunc(p.Steps, func(i int) bool { return p.Graph.LastWrite(p.Graph.Steps[i].Tensor.Storage) > p.Steps[0] })
}

// ReadsStorage reports whether a step addresses a storage itself, and so may reach what its input does not hold.
func (p Path) ReadsStorage() bool {
	return slices.ContainsFunc(p.Steps[1:], func(i int) bool { return p.Graph.Steps[i].Op.ReadsStorage })
}

// Detaches reports whether a step after the base takes the tensor out of autograd.
func (p Path) Detaches() bool {
	return slices.ContainsFunc(p.Steps[1:], func(i int) bool { return p.Graph.Steps[i].Detaches })
}

// Conversion is a copy that changes the dtype or the device.
type Conversion struct {
	From, To  layout.DType
	Device    string
	Transfers bool // to another device
}

// Conversions lists the conversions along the path.
func (p Path) Conversions() []Conversion {
	var conversions []Conversion
	for _, i := range p.Copies {
		step := &p.Graph.Steps[i]
		parent, _ := MovedFrom(p.Graph, step)
		from, to := p.Graph.Steps[parent].Tensor, step.Tensor
		if len(step.Moves) > 0 {
			from = step.Moves[0].Source
		}
		if from.DType != to.DType || from.Device != to.Device {
			conversions = append(conversions, Conversion{from.DType, to.DType, to.Device, from.Device != to.Device})
		}
	}
	return conversions
}

// casts lists the conversions that change the dtype, and so perhaps a value.
func (p Path) casts() []Conversion {
	return slices.DeleteFunc(p.Conversions(), func(c Conversion) bool { return c.From == c.To })
}
