package text

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/picture"
	"github.com/tlayout/tlayout/internal/render/drawing"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// block is painted lines.
type block []string

func (b block) width() int { return page.PaintedWidth(b...) }

// beside returns b with another block to its right.
func (b block) beside(right block, gap int) block {
	joined, left := make(block, max(len(b), len(right))), b.width()+gap
	copy(joined, b)
	for i, line := range right {
		joined[i] += strings.Repeat(" ", left-page.PaintedWidth(joined[i])) + line
	}
	return joined
}

// pictures draws each step as a grid beside its storage, or above it where the page is too narrow.
func (p *Page) pictures(g *graph.Graph, pictures []picture.Picture) {
	const indent, gap = 2, 4
	for i := range pictures {
		if p.Gap(); i > 0 && pictures[i].Step > pictures[i-1].Step+1 {
			p.Say("Steps %d to %d are not drawn.", pictures[i-1].Step+1, pictures[i].Step-1)
			p.Gap()
		}
		d := drawing.New(g, &pictures[i], p.Bytes)
		p.Lead(page.Strong, d.Step, "%s", d.Title)
		room := p.Width - indent
		whole, strip := p.grids(&d, room), p.strip(&d, room)
		if whole.width()+gap+strip.width() <= room {
			whole = whole.beside(strip, gap)
		} else {
			whole = append(whole, strip...)
		}
		p.Verbatim(indent, whole...)
	}
	p.Gap()
	p.Say("%s", drawing.Legend)
}

func (p *Page) labelWidth(label string) int { return page.Width(p.Clean(label)) }

// padded right-aligns a label, with a space on its left that takes the tile's colour too.
func (p *Page) padded(label string, width int) string {
	return strings.Repeat(" ", width+1-p.labelWidth(label)) + p.Clean(label)
}

func (p *Page) tile(t drawing.Tile, width int) string {
	if !t.Holds.Known {
		return p.padded(t.Label, width)
	}
	return p.PaintOn(t.Shade(), p.padded(t.Label, width))
}

// grids lays the slices side by side, as many to a row as fit.
func (p *Page) grids(d *drawing.Drawing, room int) block {
	const gap = 2
	var all, row block
	if len(d.Grids) == 0 {
		return block{"no elements"}
	}
	width := d.LabelWidth(p.labelWidth)
	for _, grid := range d.Grids {
		switch next := p.grid(grid, width); {
		case row == nil:
			row = next
		case row.width()+gap+next.width() <= room:
			row = row.beside(next, gap)
		default:
			all, row = append(all, row...), next
		}
	}
	return append(all, row...)
}

func (p *Page) grid(grid drawing.Grid, width int) block {
	var b block
	if grid.Title != "" {
		b = append(b, p.Paint(page.Faint, p.Clean(grid.Title)))
	}
	for _, row := range grid.Rows {
		var line strings.Builder
		for _, t := range row {
			line.WriteString(p.tile(t, width))
		}
		b = append(b, line.String())
	}
	return b
}

// strip draws the storage, continued on further lines where it is too long for one.
func (p *Page) strip(d *drawing.Drawing, room int) block {
	b := block{p.Paint(page.Faint, d.StripTitle)}
	margin := len(drawing.StripLabels[0])
	for rest := d.Strip; len(rest) > 0; {
		var lines [len(drawing.StripLabels)]string
		for i, label := range drawing.StripLabels {
			lines[i] = p.Paint(page.Faint, label) + strings.Repeat(" ", margin-len(label))
		}
		used := margin
		for ; len(rest) > 0; rest = rest[1:] {
			column := rest[0]
			width := max(2, p.labelWidth(column.Offset), p.labelWidth(column.Holds.Label), p.labelWidth(column.Read))
			if used+width+1 > room && used > margin {
				break
			}
			lines[0] += p.padded(column.Offset, width)
			lines[1] += p.tile(column.Holds, width)
			lines[2] += p.padded(column.Read, width)
			used += width + 1
		}
		b = append(b, lines[:]...)
	}
	return b
}

func (p *Page) location(g *graph.Graph, at *picture.Location) {
	t := g.Final().Tensor
	unit, word, inBytes := t.ItemSize(), "offset", fmt.Sprintf(" (byte %v)", at.Address)
	if p.Bytes || !t.WholeElements() {
		unit, word, inBytes = dim.Of(1), "byte", ""
	}
	terms := []string{t.Offset.FloorDiv(unit).String()}
	for d, i := range at.Index {
		terms = append(terms, ops.Factor(i)+"×"+ops.Factor(t.Axes[d].Stride.FloorDiv(unit)))
	}
	p.Gap()
	p.Lead(page.Strong, "result"+ops.Repr(ops.List(ops.TupleOf(at.Index))), "is at %s %s = %v%s of storage %d.",
		word, strings.Join(terms, " + "), at.Address.FloorDiv(unit), inBytes, t.Storage.ID)
	switch {
	case g.Named != nil:
		p.Detail(page.Strong, "holds", "to see which input element, give the named sizes values with %s.", p.Flags[diag.Binding])
	case !at.Known:
		p.Detail(page.Strong, "holds", "no single element of an input that tlayout can follow.")
	case g.SharesInput():
		p.Detail(page.Strong, "holds", "%s%s itself.", inputName(g, at.Input), wording.Index(at.InputIndex))
	default:
		p.Detail(page.Strong, "holds", "a copy of %s%s.", inputName(g, at.Input), wording.Index(at.InputIndex))
	}
}

func inputName(g *graph.Graph, step int) string {
	switch {
	case g.Steps[step].Variable != "":
		return g.Steps[step].Variable
	case step > 0:
		return fmt.Sprintf("step %d's input", step)
	}
	return "input"
}
