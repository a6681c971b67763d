package render

import (
	"strings"

	"github.com/fatih/color"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/picture"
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

// Pictures draws each step as a grid beside its storage, or above it where the page is too narrow.
func (p *Page) Pictures(g *graph.Graph, pictures []picture.Picture) {
	const indent, gap = 2, 4
	for i := range pictures {
		if p.Gap(); i > 0 && pictures[i].Step > pictures[i-1].Step+1 {
			p.Say("Steps %d to %d are not drawn.", pictures[i-1].Step+1, pictures[i].Step-1)
			p.Gap()
		}
		d := labelled(g, &pictures[i], p.Bytes)
		lead, rest, _ := strings.Cut(d.title, ": ")
		p.Lead(Strong, lead+":", "%s", rest)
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
	p.Say("%s", pictureLegend)
}

func (p *Page) labelWidth(label string) int { return Width(p.Clean(label)) }

// padded right-aligns a label, with a space on its left that takes the tile's colour too.
func (p *Page) padded(label string, width int) string {
	return strings.Repeat(" ", width+1-p.labelWidth(label)) + p.Clean(label)
}

func (p *Page) tile(t tile, width int) string {
	if !t.holds.Known {
		return p.padded(t.label, width)
	}
	const black = 16
	return p.paintWith(p.padded(t.label, width), foreground, fromPalette, black, background, fromPalette, color.Attribute(shadeOf(t.holds)))
}

// grids lays the slices side by side, as many to a row as fit.
func (p *Page) grids(d *drawing, room int) block {
	const gap = 2
	var all, row block
	if len(d.grids) == 0 {
		all.add("no elements", len("no elements"))
	}
	width := d.labelWidth(p.labelWidth)
	for _, g := range d.grids {
		switch next := p.grid(g, width); {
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

func (p *Page) grid(g grid, width int) block {
	var b block
	if g.title != "" {
		b.add(p.Paint(Faint, p.Clean(g.title)), p.labelWidth(g.title))
	}
	for _, row := range g.rows {
		var line strings.Builder
		for _, t := range row {
			line.WriteString(p.tile(t, width))
		}
		b.add(line.String(), len(row)*(width+1))
	}
	return b
}

// strip draws the storage, continued on further lines where it is too long for one.
func (p *Page) strip(d *drawing, room int) block {
	var b block
	b.add(p.Paint(Faint, d.stripTitle), len(d.stripTitle))
	margin := len(stripLabels[0])
	for rest := d.strip; len(rest) > 0; {
		var lines [len(stripLabels)]string
		for i, label := range stripLabels {
			lines[i] = p.Paint(Faint, label) + strings.Repeat(" ", margin-len(label))
		}
		used := margin
		for ; len(rest) > 0; rest = rest[1:] {
			column := rest[0]
			width := max(2, p.labelWidth(column.offset), p.labelWidth(column.holds.label), p.labelWidth(column.read))
			if used+width+1 > room && used > margin {
				break
			}
			lines[0] += p.padded(column.offset, width)
			lines[1] += p.tile(column.holds, width)
			lines[2] += p.padded(column.read, width)
			used += width + 1
		}
		for _, line := range lines {
			b.add(line, used)
		}
	}
	return b
}
