package page

import (
	"slices"
	"strings"

	"github.com/olekukonko/ll"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/tlayout/tlayout/internal/each"
)

// Column is one column of a Table.
type Column struct {
	Title string
	Right bool // aligned to the right, as numbers are
	// Narrowest is how far the column may be narrowed, by wrapping its cells, to fit the page. Zero means not at all.
	Narrowest int
}

// Cell is one or more lines of unescaped text.
type Cell struct {
	Lines []string
	Style Style
}

// Text returns a cell of one line.
func Text(style Style, text string) Cell { return Cell{[]string{text}, style} }

// Lines returns a cell without a style.
func Lines(lines ...string) Cell { return Cell{lines, Plain} }

// Table is a grid with a heading.
type Table struct {
	Columns []Column
	Rows    [][]Cell
}

// ColumnWidths returns the widths at which no cell wraps.
func (p *Page) ColumnWidths(t *Table) []int {
	widths := make([]int, len(t.Columns))
	for i, column := range t.Columns {
		widths[i] = Width(column.Title)
		for _, row := range t.Rows {
			for _, line := range row[i].Lines {
				widths[i] = max(widths[i], Width(p.Clean(line)))
			}
		}
	}
	return widths
}

// Excess returns by how much a table with these columns is wider than the page.
func (p *Page) Excess(widths []int) int {
	total := len("|")
	for _, width := range widths {
		total += width + len("  |")
	}
	return total - p.Width
}

// Fits reports whether the table needs no wrapping.
func (p *Page) Fits(t *Table) bool { return p.Markdown || p.Excess(p.ColumnWidths(t)) <= 0 }

// fit narrows the columns that have the most to spare until the table fits or none can be narrowed.
func (p *Page) fit(t *Table) []int {
	widths := p.ColumnWidths(t)
	for i, column := range t.Columns {
		if column.Narrowest > 0 {
			widths[i] = min(widths[i], p.Width)
		}
	}
	for p.Excess(widths) > 0 {
		widest, most := -1, 0
		for i, column := range t.Columns {
			if spare := widths[i] - max(column.Narrowest, Width(column.Title)); column.Narrowest > 0 && spare > most {
				widest, most = i, spare
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return widths
}

// Table draws a table as wide as the page allows.
func (p *Page) Table(t *Table) {
	titles := each.Map(t.Columns, func(column Column) Cell { return Text(Strong, column.Title) })
	rows := slices.Concat([][]Cell{titles}, t.Rows)
	if p.Markdown {
		p.markdownTable(t.Columns, rows)
		return
	}
	widths := p.fit(t)
	p.drawGrid(t.Columns, each.Map(rows, func(row []Cell) [][]string { return p.wrapRow(row, widths) }))
}

// wrapRow returns the painted lines of each cell.
func (p *Page) wrapRow(row []Cell, widths []int) [][]string {
	cells := make([][]string, len(row))
	for column, cell := range row {
		for _, line := range cell.Lines {
			for i, piece := range Wrap(p.Clean(line), widths[column], widths[column]-len(" ")) {
				cells[column] = append(cells[column], " "[:min(i, 1)]+p.Paint(cell.Style, piece))
			}
		}
	}
	return cells
}

// markdownTable is written here because tablewriter's Markdown leaves | and * unescaped.
func (p *Page) markdownTable(columns []Column, rows [][]Cell) {
	p.Gap()
	rules := make([]string, len(columns))
	for i, column := range columns {
		if rules[i] = "---"; column.Right {
			rules[i] = "--:"
		}
	}
	for i, row := range rows {
		cells := make([]string, len(row))
		for j, cell := range row {
			if cells[j] = EscapeMarkdown(p.Clean(strings.Join(cell.Lines, " "))); cell.Style == Costly || cell.Style == Bad {
				cells[j] = "**" + cells[j] + "**"
			}
		}
		if p.line("| " + strings.Join(cells, " | ") + " |"); i == 0 {
			p.line("| " + strings.Join(rules, " | ") + " |")
		}
	}
	p.Gap()
}

// PaintedWidth returns the Width of the widest of some lines, which may have colours.
func PaintedWidth(lines ...string) (widest int) {
	for _, line := range lines {
		widest = max(widest, twwidth.Width(line))
	}
	return widest
}

// drawGrid draws borders around rows whose cells are already wrapped and painted. The first row is the heading.
// It drives tablewriter's renderer directly, because its Table would wrap and reformat the cells again.
func (p *Page) drawGrid(columns []Column, rows [][][]string) {
	style := tw.StyleLight
	if p.ASCII {
		style = tw.StyleASCII
	}
	grid := renderer.NewBlueprint(tw.Rendition{Symbols: tw.NewSymbols(style)})
	grid.Logger(ll.New("").Suspend()) // a logger that is only disabled still formats every message
	_ = grid.Start(&p.text)           // it only keeps the writer
	cells, widths := measureColumns(columns, rows)
	at := func(level tw.Level, location tw.Location) tw.Formatting {
		row := tw.RowContext{Position: tw.Row, Location: location, Current: cells, Widths: widths}
		return tw.Formatting{Row: row, Level: level, NormalizedWidths: widths}
	}
	grid.Line(at(tw.LevelHeader, tw.LocationFirst))
	for i, row := range rows {
		if i == 1 {
			grid.Line(at(tw.LevelBody, tw.LocationMiddle))
		}
		for line := range len(slices.MaxFunc(row, func(a, b []string) int { return len(a) - len(b) })) {
			for column, cell := range cells {
				if cell.Data = ""; line < len(row[column]) {
					cell.Data = row[column][line]
				}
				cells[column] = cell
			}
			grid.Row(nil, at(tw.LevelBody, tw.LocationMiddle))
		}
	}
	grid.Line(at(tw.LevelFooter, tw.LocationEnd))
}

// measureColumns returns an empty cell of each column, and the columns' widths, as the renderer takes them.
func measureColumns(columns []Column, rows [][][]string) (map[int]tw.CellContext, tw.Mapper[int, int]) {
	cells, widths := map[int]tw.CellContext{}, tw.NewMapper[int, int]()
	for i, column := range columns {
		cell := tw.CellContext{Align: tw.AlignLeft, Padding: tw.PaddingDefault}
		if column.Right {
			cell.Align = tw.AlignRight
		}
		for _, row := range rows {
			cell.Width = max(cell.Width, PaintedWidth(row[i]...)+len("  "))
		}
		cells[i], widths[i] = cell, cell.Width
	}
	return cells, widths
}
