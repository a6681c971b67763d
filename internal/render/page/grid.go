package page

import (
	"github.com/olekukonko/ll"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
)

// drawGrid draws borders around rows whose cells are already wrapped and painted. The first row is the heading.
func (p *Page) drawGrid(columns []Column, rows [][][]string) {
	grid := p.newGridWriter(columns, rows)
	grid.rule(tw.LevelHeader, tw.LocationFirst)
	for i, row := range rows {
		if grid.row(row); i == 0 && len(rows) > 1 {
			grid.rule(tw.LevelBody, tw.LocationMiddle)
		}
	}
	grid.rule(tw.LevelFooter, tw.LocationEnd)
}

// gridWriter drives tablewriter's renderer directly. Its Table would wrap and reformat cells that are already laid
// out.
type gridWriter struct {
	renderer *renderer.Blueprint
	cells    map[int]tw.CellContext
	widths   tw.Mapper[int, int]
}

func (p *Page) newGridWriter(columns []Column, rows [][][]string) *gridWriter {
	twwidth.SetEastAsian(false) // or borders are halved under such a locale
	style := tw.StyleLight
	if p.ASCII {
		style = tw.StyleASCII
	}
	g := &gridWriter{renderer.NewBlueprint(tw.Rendition{Symbols: tw.NewSymbols(style)}), map[int]tw.CellContext{}, tw.NewMapper[int, int]()}
	g.renderer.Logger(ll.New("").Suspend()) // a logger that is only disabled still formats every message
	_ = g.renderer.Start(&p.text)           // it only keeps the writer
	for i, column := range columns {
		cell := tw.CellContext{Align: tw.AlignLeft, Padding: tw.PaddingDefault}
		if column.Right {
			cell.Align = tw.AlignRight
		}
		for _, row := range rows {
			for _, line := range row[i] {
				cell.Width = max(cell.Width, twwidth.Width(line)+len("  "))
			}
		}
		g.cells[i], g.widths[i] = cell, cell.Width
	}
	return g
}

func (g *gridWriter) context(level tw.Level, location tw.Location) tw.Formatting {
	row := tw.RowContext{Position: tw.Row, Location: location, Current: g.cells, Widths: g.widths}
	return tw.Formatting{Row: row, Level: level, NormalizedWidths: g.widths}
}

func (g *gridWriter) rule(level tw.Level, location tw.Location) {
	g.renderer.Line(g.context(level, location))
}

func (g *gridWriter) row(cells [][]string) {
	for line, more := 0, true; more; line++ {
		more = false
		for i, lines := range cells {
			cell := g.cells[i]
			if cell.Data = ""; line < len(lines) {
				cell.Data = lines[line]
			}
			g.cells[i], more = cell, more || line+1 < len(lines)
		}
		g.renderer.Row(nil, g.context(tw.LevelBody, tw.LocationMiddle))
	}
}
