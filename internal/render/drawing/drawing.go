// Package drawing labels and colours a picture, the same for the terminal and for SVG.
package drawing

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/picture"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// Drawing is a picture with its labels.
type Drawing struct {
	Step, Title string // "step 2:", and what the step is
	Grids       []Grid
	StripTitle  string
	Strip       []Column
}

// Grid is the last two dims of a tensor.
type Grid struct {
	Title string // the index of the leading dims; empty up to rank 2
	Rows  [][]Tile
}

// Tile is a label, on the colour of an input element if it holds one.
type Tile struct {
	Label string
	Holds picture.Element
}

// Column is one slot of the strip that shows the storage.
type Column struct {
	Offset, Read string
	Holds        Tile
}

// The texts that every drawing shares.
const (
	Omission = "…"
	Unread   = "·"

	Legend = "Each grid shows where the tensor's elements are stored. In the strip, holds is the input element " +
		"at that offset (numbered row by row) and read is its turn when the tensor is read row by row; " +
		Unread + " is a gap and ×2 is read twice. Colour follows the input element."
)

// StripLabels name the rows of the strip.
var StripLabels = [...]string{"offset", "holds", "read"}

// shades are pale colours of the 256-colour palette, to go under black text: a hue for each row of the input,
// deepening along it.
var shades = [...][4]uint8{
	{224, 217, 210, 203}, {195, 153, 117, 75}, {230, 229, 227, 220}, {194, 157, 120, 77},
	{225, 183, 177, 171}, {223, 216, 215, 208}, {159, 123, 87, 44},
}

// Shade returns the colour of the element that the tile holds.
func (t Tile) Shade() uint8 {
	hue := shades[(t.Holds.Row+int64(3*t.Holds.Input))%int64(len(shades))]
	return hue[min(int(t.Holds.Along*float64(len(hue))), len(hue)-1)]
}

// New labels a picture.
func New(g *graph.Graph, pic *picture.Picture, inBytes bool) Drawing {
	step := &g.Steps[pic.Step]
	t, unit, units := step.Tensor, pic.Unit, ""
	if inBytes || unit != t.DType.Size() {
		unit, units = 1, ", offsets in bytes"
	}
	offset := func(address int64) string { return strconv.FormatInt(address/unit, 10) }
	d := Drawing{
		Step:       fmt.Sprintf("step %d:", pic.Step),
		Title:      fmt.Sprintf("%s → %v, %s", diag.Clip(step.Text), ops.Shape(t.Shape()), strings.Join(wording.Memory(g.Env, step).Lines, " ")),
		StripTitle: fmt.Sprintf("storage %d%s", t.Storage.ID, units),
	}
	for _, slice := range pic.Slices {
		var grid Grid
		if slice.Before {
			grid.Title = Omission + " "
		}
		if len(slice.Index) > 0 {
			grid.Title += wording.Index(slice.Index)
		}
		for _, cells := range slice.Rows {
			row := make([]Tile, len(cells))
			for i, cell := range cells {
				if row[i] = (Tile{offset(cell.Address), cell.Holds}); cell.Omitted {
					row[i].Label = Omission
				}
			}
			grid.Rows = append(grid.Rows, row)
		}
		d.Grids = append(d.Grids, grid)
	}
	for _, slot := range pic.Strip {
		column := Column{Omission, Omission, Tile{Label: Omission}}
		if !slot.Omitted {
			column = Column{offset(slot.Address), readText(slot.Reads), Tile{elementText(slot.Holds), slot.Holds}}
		}
		d.Strip = append(d.Strip, column)
	}
	return d
}

// elementText numbers an element; one of a later input has that input's step before it.
func elementText(element picture.Element) string {
	switch {
	case !element.Known:
		return "-"
	case element.Input > 0:
		return fmt.Sprintf("%d:%d", element.Input, element.Position)
	}
	return strconv.FormatInt(element.Position, 10)
}

func readText(reads picture.Reads) string {
	switch {
	case reads.Partial && reads.Count > 1:
		return "many"
	case reads.Partial:
		return "?"
	case reads.Count == 0:
		return Unread
	case reads.Count > 1:
		return fmt.Sprintf("%d×%d", reads.First, reads.Count)
	}
	return strconv.FormatInt(reads.First, 10)
}

// LabelWidth returns the widest label in the grids.
func (d *Drawing) LabelWidth(width func(string) int) int {
	widest := 0
	for _, grid := range d.Grids {
		for _, row := range grid.Rows {
			for _, t := range row {
				widest = max(widest, width(t.Label))
			}
		}
	}
	return widest
}
