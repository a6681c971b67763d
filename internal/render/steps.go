package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// stepRow is the text of one step, before it is arranged in columns.
type stepRow struct {
	number, line, op, shape, strides, offset, contiguous string
	memory                                               Cell
}

// arrangement is a way to lay the steps out. Each after the first gives up something to be narrower.
type arrangement int

const (
	roomy   arrangement = iota
	terse               // short words, and no offsets if all are 0
	stacked             // the strides under the shape
)

// Steps draws the table of a report's steps, in the roomiest arrangement that fits.
func (p *Page) Steps(r *eval.Report) {
	rows := p.stepRows(r)
	table := p.stepTable(rows, roomy, r.Python)
	for way := terse; way <= stacked && !p.Fits(table); way++ {
		table = p.stepTable(rows, way, r.Python)
	}
	p.Table(table)
}

func (p *Page) stepRows(r *eval.Report) []stepRow {
	const longest, kept = 200, 50 // of a longer table, the two ends and the first copies are kept
	var rows []stepRow
	skipped, copies := 0, 0
	for i := range r.Steps {
		if r.Steps[i].Copied() {
			copies++
		}
		if len(r.Steps) > longest && i >= kept && i < len(r.Steps)-kept && !(r.Steps[i].Copied() && copies <= kept) {
			skipped++
			continue
		}
		if skipped > 0 {
			rows, skipped = append(rows, stepRow{number: "…", op: fmt.Sprintf("%d more", skipped), memory: Text(Plain, "")}), 0
		}
		rows = append(rows, p.stepRow(r, i))
	}
	return rows
}

func (p *Page) stepRow(r *eval.Report, i int) stepRow {
	step := &r.Steps[i]
	t := step.Tensor
	row := stepRow{number: strconv.Itoa(i), op: describeOp(r, i), shape: tuple(r.Env, t.Shape()), contiguous: contiguity(r.Env, t), memory: memory(r.Env, step)}
	row.strides, row.offset = p.StridesAndOffset(r.Env, t.Layout)
	if step.Place.Source == r.Source {
		row.line = strconv.Itoa(r.Source.LineNumber(step.Place.Span.Start))
	}
	expected := t.Framework.DefaultDType()
	if len(step.Inputs) > 0 {
		expected = r.Steps[step.Inputs[0]].Tensor.DType
	}
	if t.DType != expected && !hasWord(step.Text, t.DType.String()) {
		row.shape += " " + t.DType.String()
	}
	return row
}

func hasWord(text, word string) bool {
	return slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(` .,=()"'`, r) }), word)
}

func describeOp(r *eval.Report, i int) string {
	step := &r.Steps[i]
	text := step.Text
	if step.Variable != "" && !step.InPlace {
		text = step.Variable + " = " + text
	}
	if len(step.Inputs) > 0 && !slices.Equal(step.Inputs, []int{i - 1}) {
		text += " ←" + strings.ReplaceAll(strings.Trim(fmt.Sprint(step.Inputs), "[]"), " ", ",")
	}
	return text
}

func tuple(env *dim.Env, sizes []dim.Dim) string {
	for i, size := range sizes {
		sizes[i] = env.Simplify(size)
	}
	return ops.Shape(sizes).String()
}

// StridesAndOffset writes them in the page's unit. What is no whole number of elements is marked as bytes.
func (p *Page) StridesAndOffset(env *dim.Env, l layout.Layout) (strides, offset string) {
	strides, offset = tuple(env, l.ByteStrides()), env.Simplify(l.Offset).String()
	if p.Bytes {
		return strides, offset
	}
	strides, offset = strides+" B", offset+" B"
	if elements, whole := l.Strides(); whole {
		strides = tuple(env, elements)
	}
	if elements, whole := l.InElements(l.Offset); whole {
		offset = env.Simplify(elements).String()
	}
	return strides, offset
}

func contiguity(env *dim.Env, t *ops.Tensor) string {
	switch {
	case t.Contiguous(env):
		return "yes"
	case t.Framework == ops.Torch && t.ChannelsLast(env):
		return "no (channels_last)"
	case t.FContiguous(env):
		return "no (F)"
	}
	return "no"
}

func memory(env *dim.Env, step *eval.Step) Cell {
	size := func(bytes dim.Dim) string { return Bytes(env.Simplify(bytes)) }
	cell := Text(Good, string(step.Effect))
	switch {
	case step.Effect == ops.Input:
		return Text(Plain, "input "+size(step.Tensor.Storage.Bytes))
	case step.Effect == ops.Copy:
		return Text(Costly, "COPY "+size(step.BytesCopied()))
	case step.InPlace:
		cell = Text(Plain, "in place")
	case step.Effect == ops.Compute:
		cell = Text(Plain, "new "+size(step.Tensor.Storage.Bytes))
	}
	if step.Copied() {
		cell = Cell{append(cell.Lines, "+ COPY "+size(step.BytesCopied())), Costly}
	}
	return cell
}

func (p *Page) stepTable(rows []stepRow, way arrangement, python bool) *Table {
	unit := ""
	if p.Bytes {
		unit = "byte "
	}
	hasOffsets := way == roomy || slices.ContainsFunc(rows, func(r stepRow) bool { return r.offset != "0" && r.offset != "" })
	hasLines := python && slices.ContainsFunc(rows, func(r stepRow) bool { return r.line != "" && r.line != "1" })

	table := &Table{Rows: make([][]Cell, len(rows))}
	add := func(shown bool, column Column, cell func(*stepRow) Cell) {
		if !shown {
			return
		}
		table.Columns = append(table.Columns, column)
		for i := range rows {
			table.Rows[i] = append(table.Rows[i], cell(&rows[i]))
		}
	}
	add(true, Column{Title: "#", Right: true}, func(r *stepRow) Cell { return Text(Plain, r.number) })
	add(hasLines, Column{Title: "line", Right: true}, func(r *stepRow) Cell { return Text(Plain, r.line) })
	add(true, Column{Title: "op", Narrowest: 12}, func(r *stepRow) Cell { return Text(Plain, r.op) })
	add(way < stacked, Column{Title: "shape"}, func(r *stepRow) Cell { return Text(Plain, r.shape) })
	add(way < stacked, Column{Title: unit + "strides"}, func(r *stepRow) Cell { return Text(Plain, r.strides) })
	add(way == stacked, Column{Title: "shape / " + unit + "strides", Narrowest: 22}, func(r *stepRow) Cell { return Cell{Lines: []string{r.shape, r.strides}} })
	add(hasOffsets, Column{Title: unit + "offset", Right: true, Narrowest: 10}, func(r *stepRow) Cell { return Text(Plain, r.offset) })
	add(true, Column{Title: way.contiguity("contiguous")}, func(r *stepRow) Cell { return Text(Plain, way.contiguity(r.contiguous)) })
	add(true, Column{Title: "memory", Narrowest: 10}, func(r *stepRow) Cell {
		if effect, size, found := strings.Cut(r.memory.Lines[0], " "); found && way == stacked && len(r.memory.Lines) == 1 {
			return Cell{[]string{effect, size}, r.memory.Style} // the row has two lines anyway
		}
		return r.memory
	})
	return table
}
