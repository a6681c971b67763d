package render

import (
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"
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

// Table is a grid with a heading.
type Table struct {
	Columns []Column
	Rows    [][]Cell
}

func (p *Page) columnWidths(t *Table) []int {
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

// excess returns by how much a table with these columns is wider than the page.
func (p *Page) excess(widths []int) int {
	total := len("|")
	for _, width := range widths {
		total += width + len("  |")
	}
	return total - p.Width
}

// Fits reports whether the table needs no wrapping.
func (p *Page) Fits(t *Table) bool { return p.Markdown || p.excess(p.columnWidths(t)) <= 0 }

// fit narrows the columns that have the most to spare until the table fits or none can give.
func (p *Page) fit(t *Table) []int {
	widths := p.columnWidths(t)
	for i, column := range t.Columns {
		if column.Narrowest > 0 {
			widths[i] = min(widths[i], p.Width)
		}
	}
	for p.excess(widths) > 0 {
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
	if p.Markdown {
		p.markdownTable(t)
		return
	}
	widths := p.fit(t)
	titles := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		titles[i] = p.Paint(Strong, column.Title)
	}
	writer := p.newTableWriter(t.Columns)
	writer.Header(titles)
	for _, row := range t.Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = p.drawCell(cell, widths[i])
		}
		_ = writer.Append(cells) // it fails only for types other than strings
	}
	_ = writer.Render() // it fails only if a write does, and the page is a buffer
}

func (p *Page) drawCell(cell Cell, width int) string {
	var drawn []string
	for _, line := range cell.Lines {
		for i, piece := range wrap(p.Clean(line), width, width-len(" ")) {
			drawn = append(drawn, " "[:min(i, 1)]+p.Paint(cell.Style, piece))
		}
	}
	return strings.Join(drawn, "\n")
}

// newTableWriter turns off all that would change a cell: its wrapping splits tuples badly, and East Asian widths
// would halve the borders under such a locale.
func (p *Page) newTableWriter(columns []Column) *tablewriter.Table {
	style := tw.StyleLight
	if p.ASCII {
		style = tw.StyleASCII
	}
	alignment := tw.CellAlignment{PerColumn: make([]tw.Align, len(columns))}
	for i, column := range columns {
		if alignment.PerColumn[i] = tw.AlignLeft; column.Right {
			alignment.PerColumn[i] = tw.AlignRight
		}
	}
	return tablewriter.NewTable(&p.text,
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{Symbols: tw.NewSymbols(style)})),
		tablewriter.WithEastAsian(tw.Off),
		tablewriter.WithTrimSpace(tw.Off),
		tablewriter.WithHeaderAutoFormat(tw.Off),
		tablewriter.WithHeaderAutoWrap(tw.WrapNone),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithHeaderAlignmentConfig(alignment),
		tablewriter.WithRowAlignmentConfig(alignment),
	)
}

// markdownTable is written here because tablewriter's Markdown leaves | and * unescaped.
func (p *Page) markdownTable(t *Table) {
	p.Gap()
	titles, rules := make([]Cell, len(t.Columns)), make([]string, len(t.Columns))
	for i, column := range t.Columns {
		if titles[i], rules[i] = Text(Plain, column.Title), "---"; column.Right {
			rules[i] = "--:"
		}
	}
	for i, row := range slices.Concat([][]Cell{titles}, t.Rows) {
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
