package text

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// stepRow is the text of one step, before it is arranged in columns.
type stepRow struct {
	number, line, op, shape, strides, offset, contiguous string
	memory                                               page.Cell
}

// steps draws the table of a report's steps, in the roomiest arrangement that fits.
func (p *Page) steps(g *graph.Graph) {
	rows := p.stepRows(g)
	_, table := p.roomiest(func(way arrangement) *page.Table { return p.stepTable(rows, way, g.Python) })
	p.Table(table)
}

func (p *Page) stepRows(g *graph.Graph) []stepRow {
	const longest, kept = 200, 50 // of a longer table, the two ends and the first copies are kept
	var rows []stepRow
	skipped, copies := 0, 0
	for i := range g.Steps {
		if g.Steps[i].Copied() {
			copies++
		}
		if len(g.Steps) > longest && i >= kept && i < len(g.Steps)-kept && !(g.Steps[i].Copied() && copies <= kept) {
			skipped++
			continue
		}
		if skipped > 0 {
			rows, skipped = append(rows, stepRow{number: "…", op: fmt.Sprintf("%d more", skipped), memory: plain("")}), 0
		}
		rows = append(rows, p.stepRow(g, i))
	}
	return rows
}

func (p *Page) stepRow(g *graph.Graph, i int) stepRow {
	step := &g.Steps[i]
	t := step.Tensor
	row := stepRow{number: strconv.Itoa(i), op: describeOp(g, i), shape: tuple(g.Env, t.Shape()), contiguous: contiguity(g.Env, t), memory: wording.Memory(g.Env, step)}
	row.strides, row.offset = p.stridesAndOffset(g.Env, t.Layout)
	if step.Place.Source == g.Source {
		row.line = strconv.Itoa(g.Source.LineNumber(step.Place.Span.Start))
	}
	expected := t.Framework.DefaultDType()
	if len(step.Inputs) > 0 {
		expected = g.Steps[step.Inputs[0]].Tensor.DType
	}
	if t.DType != expected && !hasWord(step.Text, t.DType.String()) {
		row.shape += " " + t.DType.String()
	}
	return row
}

func hasWord(text, word string) bool {
	return slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(` .,=()"'`, r) }), word)
}

func describeOp(g *graph.Graph, i int) string {
	step := &g.Steps[i]
	text := step.Text
	if step.Variable != "" && !step.InPlace {
		text = step.Variable + " = " + text
	}
	if len(step.Inputs) > 0 && !slices.Equal(step.Inputs, []int{i - 1}) {
		text += " ←" + wording.JoinNumbers(step.Inputs, ",")
	}
	return text
}

func (p *Page) stepTable(rows []stepRow, way arrangement, python bool) *page.Table {
	table := newTableOf(rows)
	table.add(page.Column{Title: "#", Right: true}, func(r *stepRow) page.Cell { return plain(r.number) })
	if python && slices.ContainsFunc(rows, func(r stepRow) bool { return r.line != "" && r.line != "1" }) {
		table.add(page.Column{Title: "line", Right: true}, func(r *stepRow) page.Cell { return plain(r.line) })
	}
	table.add(page.Column{Title: "op", Narrowest: 12}, func(r *stepRow) page.Cell { return plain(r.op) })
	if way == stacked {
		table.add(page.Column{Title: "shape / " + p.inUnit("strides"), Narrowest: 22}, func(r *stepRow) page.Cell { return plain(r.shape, r.strides) })
	} else {
		table.add(page.Column{Title: "shape"}, func(r *stepRow) page.Cell { return plain(r.shape) })
		table.add(page.Column{Title: p.inUnit("strides")}, func(r *stepRow) page.Cell { return plain(r.strides) })
	}
	if way == roomy || slices.ContainsFunc(rows, func(r stepRow) bool { return r.offset != "0" && r.offset != "" }) {
		table.add(page.Column{Title: p.inUnit("offset"), Right: true, Narrowest: 10}, func(r *stepRow) page.Cell { return plain(r.offset) })
	}
	table.add(page.Column{Title: way.contiguity("contiguous")}, func(r *stepRow) page.Cell { return plain(way.contiguity(r.contiguous)) })
	table.add(page.Column{Title: "memory", Narrowest: 10}, func(r *stepRow) page.Cell {
		if way == stacked && len(r.memory.Lines) == 1 {
			return page.Cell{Lines: strings.SplitN(r.memory.Lines[0], " ", 2), Style: r.memory.Style} // the row has two lines anyway
		}
		return r.memory
	})
	return table.Table
}
