// Package picture computes what a drawing of a step shows: the tensor as a grid of offsets, its storage as a
// strip, and which input element each cell holds. Large tensors are shown by their corners, at no extra cost.
package picture

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// mostSteps is how many steps are drawn. Of a longer program, they are the first and the last ones.
const mostSteps = 24

// Picture is one step.
type Picture struct {
	Step   int
	Unit   int64   // the bytes in one slot of the strip: the item size, unless strides are not multiples of it
	Slices []Slice // none if the tensor is empty
	Strip  []Slot
}

// Slice is the matrix of the last two dims at some index of the others.
type Slice struct {
	Index  []int64
	Rows   [][]Cell // an omitted stretch of rows is a row of omitted cells
	Before bool     // slices before this one are omitted
}

// Cell is one element of the tensor.
type Cell struct {
	Omitted bool
	Address int64 // in bytes
	Holds   Element
}

// Slot is one place in the storage.
type Slot struct {
	Cell
	Reads Reads
}

// Element identifies an element of an input. The zero value is none: a computed value, or one outside the input.
type Element struct {
	Known    bool
	Input    int   // the step
	Position int64 // in the input's row-major order
	// Row and Along place it for colouring: which row of the input, and how far along it, from 0 up to 1.
	Row   int64
	Along float64
}

// Of returns the pictures of a graph's steps.
func Of(g *graph.Graph) ([]Picture, error) {
	if names := g.Env.Names(); len(names) > 0 {
		return nil, diag.Errorf(diag.Unsupported, "a picture needs numbers for %s", strings.Join(names, ", ")).
			With(diag.Bind("bind small sizes", names[0]+"=2"))
	}
	pictures := []Picture{}
	for i := range g.Steps {
		if i < mostSteps/2 || i >= len(g.Steps)-mostSteps/2 {
			d := drawer{g: g, step: i, tensor: g.Steps[i].Tensor.Placed()}
			pictures = append(pictures, Picture{Step: i, Unit: unitOf(d.tensor), Slices: d.slices(), Strip: d.strip()})
		}
	}
	return pictures, nil
}

type drawer struct {
	g      *graph.Graph
	step   int
	tensor layout.Layout
}

// omitted stands, in a list of indices to show, for those that are left out between two stretches.
const omitted = -1

// stretch is the indices from start up to end.
type stretch struct{ start, end int64 }

// picks lists, once each, the indices below size in some stretches, which are sorted by their starts.
func picks(size int64, stretches ...stretch) []int64 {
	var shown []int64
	next := int64(0)
	for _, s := range stretches {
		for i := max(s.start, next); i < min(s.end, size); i++ {
			if i > next {
				shown = append(shown, omitted)
			}
			shown, next = append(shown, i), i+1
		}
	}
	return shown
}

// corners lists the indices of a dim to show: all, or if there are more than most, a few at each end.
func corners(size, most, atEachEnd int64) []int64 {
	if size <= most {
		return picks(size, stretch{0, size})
	}
	return picks(size, stretch{0, atEachEnd}, stretch{size - atEachEnd, size})
}

func (d *drawer) slices() []Slice {
	if d.tensor.Empty(nil) {
		return nil
	}
	const mostSlices, mostRows, smallMatrix = 6, 8, 32
	leading := layout.Layout{Axes: d.tensor.Axes[:max(d.tensor.Rank()-2, 0)]}
	matrix := ops.WithLeadingOnes(d.tensor.Shape()[leading.Rank():], 2)
	mostColumns := d.columnsThatFit()
	rows := corners(matrix[0].Number(), mostRows, 2)
	columns := corners(matrix[1].Number(), mostColumns, min(3, (mostColumns-1)/2))

	count := leading.Count().Number()
	shown := corners(count, mostSlices, 2)
	if len(rows)*len(columns) > smallMatrix {
		shown = corners(count, 2, 1)
	}
	var matrices []Slice
	for i, position := range shown {
		if position == omitted {
			continue
		}
		slice := Slice{Index: leading.IndexAt(position), Before: i > 0 && shown[i-1] == omitted}
		for _, row := range rows {
			cell := func(column int64) Cell { return d.cell(slice.Index, row, column) }
			slice.Rows = append(slice.Rows, each.Map(columns, cell))
		}
		matrices = append(matrices, slice)
	}
	return matrices
}

// columnsThatFit returns how many offsets of this storage fit in a line of a narrow terminal.
func (d *drawer) columnsThatFit() int64 {
	const line, most = 76, 16
	digits := len(d.g.Steps[d.step].Tensor.Storage.Bytes.String())
	return int64(min(line/(digits+1), most))
}

func (d *drawer) cell(leading []int64, row, column int64) Cell {
	if row == omitted || column == omitted {
		return Cell{Omitted: true}
	}
	index := append(slices.Clip(leading), row, column)
	index = index[len(index)-d.tensor.Rank():]
	return Cell{Address: addressOf(d.tensor, index), Holds: elementAt(d.g, d.step, index)}
}

func elementAt(g *graph.Graph, step int, index []int64) Element {
	input, inputIndex, ok := indexmap.Origin(g, step, index)
	if !ok {
		return Element{}
	}
	source, element := g.Steps[input].Tensor, Element{Known: true, Input: input}
	for d, a := range source.Axes {
		element.Position = element.Position*a.Size.Number() + inputIndex[d]
	}
	switch rank := source.Rank(); {
	case rank == 1: // a vector has no rows, so it is coloured in stretches
		const stretches = 6
		place := float64(element.Position) / float64(source.Count().Number()) * stretches
		element.Row = int64(place)
		element.Along = place - float64(element.Row)
	case rank > 1:
		width := source.Axes[rank-1].Size.Number()
		element.Row, element.Along = element.Position/width, float64(inputIndex[rank-1])/float64(width)
	}
	return element
}

func (d *drawer) strip() []Slot {
	t := d.g.Steps[d.step].Tensor
	maker := d.g.Maker(t)
	filled := d.g.Steps[maker].Tensor.Placed()
	unit := unitOf(d.tensor)
	var strip []Slot
	for _, shown := range d.slotsToShow(t.Storage.Bytes.Number()/unit, unit) {
		if shown == omitted {
			strip = append(strip, Slot{Cell: Cell{Omitted: true}})
			continue
		}
		slot := Slot{Cell: Cell{Address: shown * unit}, Reads: readsOf(d.tensor, shown*unit)}
		if slot.Reads.Count > 0 {
			slot.Holds = elementAt(d.g, d.step, d.tensor.IndexAt(slot.Reads.First))
		} else if written := readsOf(filled, slot.Address); written.Count > 0 {
			slot.Holds = elementAt(d.g, maker, filled.IndexAt(written.First))
		}
		strip = append(strip, slot)
	}
	return strip
}

// slotsToShow lists all slots of a small storage; of a large one, its ends and those of the part that is read.
func (d *drawer) slotsToShow(slots, unit int64) []int64 {
	const most, opening, closing = 64, 8, 3
	if slots <= most {
		return picks(slots, stretch{0, slots})
	}
	first, end := d.tensor.Extent(nil)
	from, to := first.Number()/unit, end.Number()/unit
	return picks(slots, stretch{0, 1}, stretch{from, from + opening}, stretch{to - closing, to}, stretch{slots - 1, slots})
}
