package text

import (
	"strings"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/picture"
	"github.com/tlayout/tlayout/internal/render/drawing"
	"github.com/tlayout/tlayout/internal/render/page"
)

// block is painted lines and the columns that the widest takes.
type block struct {
	lines  []string
	widths []int
}

func (b *block) add(painted string, width int) {
	b.lines, b.widths = append(b.lines, painted), append(b.widths, width)
}

func (b *block) width() int {
	widest := 0
	for _, width := range b.widths {
		widest = max(widest, width)
	}
	return widest
}

// beside returns b with another block to its right.
func (b *block) beside(right block, gap int) block {
	var joined block
	left := b.width() + gap
	for i := range max(len(b.lines), len(right.lines)) {
		line, width := "", 0
		if i < len(b.lines) {
			line, width = b.lines[i], b.widths[i]
		}
		if i < len(right.lines) {
			line, width = line+strings.Repeat(" ", left-width)+right.lines[i], left+right.widths[i]
		}
		joined.add(line, width)
	}
	return joined
}

func (b *block) stack(below block) {
	b.lines, b.widths = append(b.lines, below.lines...), append(b.widths, below.widths...)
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
			whole.stack(strip)
		}
		p.Verbatim(indent, whole.lines...)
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
		all.add("no elements", len("no elements"))
	}
	width := d.LabelWidth(p.labelWidth)
	for _, grid := range d.Grids {
		switch next := p.grid(grid, width); {
		case row.lines == nil:
			row = next
		case row.width()+gap+next.width() <= room:
			row = row.beside(next, gap)
		default:
			all.stack(row)
			row = next
		}
	}
	all.stack(row)
	return all
}

func (p *Page) grid(grid drawing.Grid, width int) block {
	var b block
	if grid.Title != "" {
		b.add(p.Paint(page.Faint, p.Clean(grid.Title)), p.labelWidth(grid.Title))
	}
	for _, row := range grid.Rows {
		var line strings.Builder
		for _, t := range row {
			line.WriteString(p.tile(t, width))
		}
		b.add(line.String(), len(row)*(width+1))
	}
	return b
}

// strip draws the storage, continued on further lines where it is too long for one.
func (p *Page) strip(d *drawing.Drawing, room int) block {
	var b block
	b.add(p.Paint(page.Faint, d.StripTitle), len(d.StripTitle))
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
		for _, line := range lines {
			b.add(line, used)
		}
	}
	return b
}
