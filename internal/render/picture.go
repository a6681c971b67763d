package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/picture"
)

// drawing is a picture with its labels worked out, the same for the terminal and for SVG.
type drawing struct {
	title      string
	grids      []grid
	stripTitle string
	strip      []stripColumn
}

type grid struct {
	title string // the index of the leading dims; empty up to rank 2
	rows  [][]tile
}

// tile is a label, on the colour of an input element if it holds one.
type tile struct {
	label string
	holds picture.Element
}

type stripColumn struct {
	offset, read string
	holds        tile
}

const (
	omission = "…"
	unread   = "·"

	pictureLegend = "Each grid shows where the tensor's elements are stored. In the strip, holds is the input element " +
		"at that offset (numbered row by row) and read is its turn when the tensor is read row by row; " +
		unread + " is a gap and ×2 is read twice. Colour follows the input element."
)

var stripLabels = [...]string{"offset", "holds", "read"}

// shades are pale colours of the 256-colour palette, to go under black text: a hue for each row of the input,
// deepening along it.
var shades = [...][4]uint8{
	{224, 217, 210, 203}, {195, 153, 117, 75}, {230, 229, 227, 220}, {194, 157, 120, 77},
	{225, 183, 177, 171}, {223, 216, 215, 208}, {159, 123, 87, 44},
}

func shadeOf(element picture.Element) uint8 {
	hue := shades[(element.Row+int64(3*element.Input))%int64(len(shades))]
	return hue[min(int(element.Along*float64(len(hue))), len(hue)-1)]
}

func labelled(g *graph.Graph, pic *picture.Picture, inBytes bool) drawing {
	step := &g.Steps[pic.Step]
	t, unit, units := step.Tensor, pic.Unit, ""
	if inBytes || unit != t.DType.Size() {
		unit, units = 1, ", offsets in bytes"
	}
	offset := func(address int64) string { return strconv.FormatInt(address/unit, 10) }
	d := drawing{
		title:      fmt.Sprintf("step %d: %s → %v, %s", pic.Step, diag.Clip(step.Text), ops.Shape(t.Shape()), strings.Join(memory(g.Env, step).Lines, " ")),
		stripTitle: fmt.Sprintf("storage %d%s", t.Storage.ID, units),
	}
	for _, slice := range pic.Slices {
		g := grid{}
		if slice.Before {
			g.title = omission + " "
		}
		if len(slice.Index) > 0 {
			g.title += indexText(slice.Index)
		}
		for _, cells := range slice.Rows {
			row := make([]tile, len(cells))
			for i, cell := range cells {
				if row[i] = (tile{offset(cell.Address), cell.Holds}); cell.Omitted {
					row[i].label = omission
				}
			}
			g.rows = append(g.rows, row)
		}
		d.grids = append(d.grids, g)
	}
	for _, slot := range pic.Strip {
		column := stripColumn{omission, omission, tile{label: omission}}
		if !slot.Omitted {
			column = stripColumn{offset(slot.Address), readText(slot.Reads), tile{elementText(slot.Holds), slot.Holds}}
		}
		d.strip = append(d.strip, column)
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
		return unread
	case reads.Count > 1:
		return fmt.Sprintf("%d×%d", reads.First, reads.Count)
	}
	return strconv.FormatInt(reads.First, 10)
}

// labelWidth returns the widest label in the grids.
func (d *drawing) labelWidth(width func(string) int) int {
	widest := 0
	for _, g := range d.grids {
		for _, row := range g.rows {
			for _, t := range row {
				widest = max(widest, width(t.label))
			}
		}
	}
	return widest
}
