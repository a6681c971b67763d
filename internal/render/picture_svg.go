package render

import (
	"bytes"
	"fmt"
	"html"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/picture"
)

// Measures of the SVG, in pixels.
const (
	svgMargin    = 20
	svgRoom      = 920 // the width at which grids, strips and the legend go on in a new row
	svgCharacter = 8   // a little over the advance of a 13-pixel monospace font
	svgRow       = 24
	svgGap       = 28
)

const (
	svgInk    = "#1f2328"
	svgFaint  = "#59636e"
	svgAlarm  = "#b3261e"
	svgCostly = "#a0209c"
)

// canvas collects shapes and how far they reach.
type canvas struct {
	shapes        bytes.Buffer
	right, bottom int
}

// SVG draws the pictures as a file. It has its own white ground, so it reads on a dark page too.
func SVG(g *graph.Graph, pictures []picture.Picture, inBytes bool) []byte {
	var c canvas
	y := svgMargin
	for i := range pictures {
		d := labelled(g, &pictures[i], inBytes)
		ink := svgInk
		if g.Steps[pictures[i].Step].Copied() {
			ink = svgCostly
		}
		c.text(svgMargin, y, d.title, ink, ` font-weight="bold"`)
		y += svgRow + 4
		right := c.grids(&d, y)
		if x := right + svgGap; x+stripWidth(&d) <= svgRoom {
			c.strip(&d, x, y)
		} else {
			c.strip(&d, svgMargin, c.bottom+svgRow/3)
		}
		y = c.bottom + svgRow/2
	}
	if g.Failure != nil {
		y = c.paragraph(y, fmt.Sprintf("step %d is rejected: %s.", g.Failure.Step, g.Failure.Message()), svgAlarm)
	}
	c.paragraph(y, pictureLegend, svgFaint)

	width, height := c.right+svgMargin, c.bottom+svgMargin
	var file bytes.Buffer
	fmt.Fprintf(&file, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img" `+
		`font-family="ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="13">`+"\n", width, height)
	fmt.Fprintf(&file, "<title>%s</title>\n", svgText(g.Source.Text))
	fmt.Fprintf(&file, `<rect width="%d" height="%d" fill="#ffffff"/>`+"\n%s</svg>\n", width, height, c.shapes.Bytes())
	return file.Bytes()
}

func svgText(text string) string { return html.EscapeString(escapeControls(text)) }

func (c *canvas) reach(right, bottom int) {
	c.right, c.bottom = max(c.right, right), max(c.bottom, bottom)
}

// text writes a line in the row that starts at y.
func (c *canvas) text(x, y int, text, ink, attributes string) {
	const baseline = 16
	fmt.Fprintf(&c.shapes, `<text x="%d" y="%d" fill="%s"%s>%s</text>`+"\n", x, y+baseline, ink, attributes, svgText(text))
	c.reach(x+Width(text)*svgCharacter, y+svgRow)
}

func (c *canvas) centred(x, y, width int, text, ink string) {
	right := c.right
	c.text(x+width/2, y, text, ink, ` text-anchor="middle"`)
	c.right = max(right, x+width)
}

func (c *canvas) paragraph(y int, text, ink string) int {
	const leading, narrowest = 18, 60
	columns := max((c.right-svgMargin)/svgCharacter, narrowest)
	for _, line := range wrap(text, columns, columns) {
		c.text(svgMargin, y, line, ink, "")
		y += leading
	}
	return y + leading/2
}

func (c *canvas) tile(x, y, width int, t tile, dimmed bool) {
	fill, opacity := "#eeeeee", ""
	if t.holds.Known {
		fill = paletteColor(shadeOf(t.holds))
	}
	if dimmed {
		opacity = ` fill-opacity="0.3" stroke-dasharray="2 2"`
	}
	if t.label != omission {
		fmt.Fprintf(&c.shapes, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s" stroke="#8c959f"%s/>`+"\n", x, y, width, svgRow, fill, opacity)
	}
	c.centred(x, y, width, t.label, svgInk)
}

// paletteColor returns a colour of the terminal palette's 6×6×6 cube.
func paletteColor(code uint8) string {
	const cubeStart = 16
	levels, i := [...]int{0, 95, 135, 175, 215, 255}, code-cubeStart
	return fmt.Sprintf("#%02x%02x%02x", levels[i/36], levels[i/6%6], levels[i%6])
}

func tileWidth(characters int) int { return max(characters, 2)*svgCharacter + 12 }

// grids draws the slices from the left margin, and returns how far right they reach.
func (c *canvas) grids(d *drawing, y int) (right int) {
	if len(d.grids) == 0 {
		d.grids = []grid{{title: "no elements"}}
	}
	width, x := tileWidth(d.labelWidth(Width)), svgMargin
	for _, g := range d.grids {
		across := Width(g.title) * svgCharacter
		if len(g.rows) > 0 {
			across = max(across, len(g.rows[0])*width)
		}
		if x > svgMargin && x+across > svgRoom {
			x, y = svgMargin, c.bottom
		}
		top := y
		if g.title != "" {
			c.text(x, top, g.title, svgFaint, "")
			top += svgRow
		}
		for i, row := range g.rows {
			for j, t := range row {
				c.tile(x+j*width, top+i*svgRow, width, t, false)
			}
		}
		right, x = max(right, x+across), x+across+svgGap/2
	}
	return right
}

const svgStripMargin = 7 * svgCharacter

func (s stripColumn) width() int {
	return tileWidth(max(Width(s.offset), Width(s.holds.label), Width(s.read)))
}

func stripWidth(d *drawing) int {
	width := svgStripMargin
	for _, column := range d.strip {
		width += column.width()
	}
	return width
}

func (c *canvas) strip(d *drawing, left, y int) {
	c.text(left, y, d.stripTitle, svgFaint, "")
	y += svgRow
	x := left
	for _, column := range d.strip {
		width := column.width()
		if x+width > svgRoom {
			x, y = left, y+len(stripLabels)*svgRow
		}
		if x == left {
			for i, label := range stripLabels {
				c.text(x, y+i*svgRow, label, svgFaint, "")
			}
			x += svgStripMargin
		}
		c.centred(x, y, width, column.offset, svgFaint)
		c.tile(x, y+svgRow, width, column.holds, column.read == unread)
		c.centred(x, y+2*svgRow, width, column.read, svgInk)
		x += width
	}
}
