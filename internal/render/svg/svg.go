// Package svg draws pictures of steps as an SVG file.
package svg

import (
	"bytes"
	"fmt"
	"html"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/picture"
	"github.com/tlayout/tlayout/internal/render/drawing"
	"github.com/tlayout/tlayout/internal/render/page"
)

// Measures of the SVG, in pixels.
const (
	margin         = 20
	room           = 920 // the width at which grids, strips and the legend go on in a new row
	characterWidth = 8   // a little over the advance of a 13-pixel monospace font
	rowHeight      = 24
	gap            = 28
)

const (
	plainInk = "#1f2328"
	faintInk = "#59636e"
	errorInk = "#b3261e"
	copyInk  = "#a0209c"
)

// canvas collects shapes and how far they reach.
type canvas struct {
	shapes        bytes.Buffer
	right, bottom int
}

// Draw writes the pictures as a file. It has its own white background, so it reads on a dark page too.
func Draw(g *graph.Graph, pictures []picture.Picture, inBytes bool) []byte {
	var c canvas
	y := margin
	for i := range pictures {
		d := drawing.New(g, &pictures[i], inBytes)
		ink := plainInk
		if g.Steps[pictures[i].Step].Copied() {
			ink = copyInk
		}
		c.text(margin, y, d.Step+" "+d.Title, ink, ` font-weight="bold"`)
		y += rowHeight + 4
		right := c.grids(&d, y)
		if x := right + gap; x+stripWidth(&d) <= room {
			c.strip(&d, x, y)
		} else {
			c.strip(&d, margin, c.bottom+rowHeight/3)
		}
		y = c.bottom + rowHeight/2
	}
	if g.Failure != nil {
		y = c.paragraph(y, fmt.Sprintf("step %d is rejected: %s.", g.Failure.Step, g.Failure.Message()), errorInk)
	}
	c.paragraph(y, drawing.Legend, faintInk)

	width, height := c.right+margin, c.bottom+margin
	var file bytes.Buffer
	fmt.Fprintf(&file, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13">`+"\n", width, height)
	fmt.Fprintf(&file, "<title>%s</title>\n", escape(g.Source.Text))
	fmt.Fprintf(&file, `<rect width="%d" height="%d" fill="#ffffff"/>`+"\n%s</svg>\n", width, height, c.shapes.Bytes())
	return file.Bytes()
}

func escape(text string) string { return html.EscapeString(page.EscapeControls(text)) }

func (c *canvas) reach(right, bottom int) {
	c.right, c.bottom = max(c.right, right), max(c.bottom, bottom)
}

// text writes a line in the row that starts at y.
func (c *canvas) text(x, y int, text, ink, attributes string) {
	const baseline = 16
	fmt.Fprintf(&c.shapes, `<text x="%d" y="%d" fill="%s"%s>%s</text>`+"\n", x, y+baseline, ink, attributes, escape(text))
	c.reach(x+page.Width(text)*characterWidth, y+rowHeight)
}

func (c *canvas) centred(x, y, width int, text, ink string) {
	right := c.right
	c.text(x+width/2, y, text, ink, ` text-anchor="middle"`)
	c.right = max(right, x+width)
}

func (c *canvas) paragraph(y int, text, ink string) int {
	const leading, narrowest = 18, 60
	columns := max((c.right-margin)/characterWidth, narrowest)
	for _, line := range page.Wrap(text, columns, columns) {
		c.text(margin, y, line, ink, "")
		y += leading
	}
	return y + leading/2
}

func (c *canvas) tile(x, y, width int, t drawing.Tile, dimmed bool) {
	fill, opacity := "#eeeeee", ""
	if t.Holds.Known {
		fill = paletteColor(t.Shade())
	}
	if dimmed {
		opacity = ` fill-opacity="0.3" stroke-dasharray="2 2"`
	}
	if t.Label != drawing.Omission {
		fmt.Fprintf(&c.shapes, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s" stroke="#8c959f"%s/>`+"\n", x, y, width, rowHeight, fill, opacity)
	}
	c.centred(x, y, width, t.Label, plainInk)
}

// paletteColor returns a colour of the terminal palette's 6×6×6 cube.
func paletteColor(code uint8) string {
	const cubeStart = 16
	levels, i := [...]int{0, 95, 135, 175, 215, 255}, code-cubeStart
	return fmt.Sprintf("#%02x%02x%02x", levels[i/36], levels[i/6%6], levels[i%6])
}

func tileWidth(characters int) int { return max(characters, 2)*characterWidth + 12 }

// grids draws the slices from the left margin, and returns how far right they reach.
func (c *canvas) grids(d *drawing.Drawing, y int) (right int) {
	if len(d.Grids) == 0 {
		d.Grids = []drawing.Grid{{Title: "no elements"}}
	}
	width, x := tileWidth(d.LabelWidth(page.Width)), margin
	for _, grid := range d.Grids {
		across := page.Width(grid.Title) * characterWidth
		if len(grid.Rows) > 0 {
			across = max(across, len(grid.Rows[0])*width)
		}
		if x > margin && x+across > room {
			x, y = margin, c.bottom
		}
		top := y
		if grid.Title != "" {
			c.text(x, top, grid.Title, faintInk, "")
			top += rowHeight
		}
		for i, row := range grid.Rows {
			for j, t := range row {
				c.tile(x+j*width, top+i*rowHeight, width, t, false)
			}
		}
		right, x = max(right, x+across), x+across+gap/2
	}
	return right
}

const stripMargin = 7 * characterWidth

func columnWidth(s drawing.Column) int {
	return tileWidth(max(page.Width(s.Offset), page.Width(s.Holds.Label), page.Width(s.Read)))
}

func stripWidth(d *drawing.Drawing) int {
	width := stripMargin
	for _, column := range d.Strip {
		width += columnWidth(column)
	}
	return width
}

func (c *canvas) strip(d *drawing.Drawing, left, y int) {
	c.text(left, y, d.StripTitle, faintInk, "")
	y += rowHeight
	x := left
	for _, column := range d.Strip {
		width := columnWidth(column)
		if x+width > room {
			x, y = left, y+len(drawing.StripLabels)*rowHeight
		}
		if x == left {
			for i, label := range drawing.StripLabels {
				c.text(x, y+i*rowHeight, label, faintInk, "")
			}
			x += stripMargin
		}
		c.centred(x, y, width, column.Offset, faintInk)
		c.tile(x, y+rowHeight, width, column.Holds, column.Read == drawing.Unread)
		c.centred(x, y+2*rowHeight, width, column.Read, plainInk)
		x += width
	}
}
