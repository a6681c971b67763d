package text

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// steps draws the table of a graph's steps, in the widest arrangement that fits. Unless all is set, a long one is
// abridged, and there are no layers in it.
func (p *Page) steps(g *graph.Graph, all bool) {
	elsewhere := func(step graph.Step) bool { return step.Place.Source != g.Source && step.Place.Source.IsFile() }
	places := placeColumns{
		files:  g.Python && (all || g.Source.Cells != nil || slices.ContainsFunc(g.Steps, elsewhere)),
		lines:  g.Python && slices.ContainsFunc(g.Steps, func(step graph.Step) bool { return g.LineOf(&step) > 1 }),
		layers: all && slices.ContainsFunc(g.Steps, func(step graph.Step) bool { return step.Module != "" }),
	}
	places.folder, _ = filepath.Split(g.Source.Name)
	offset, memory := page.Column{Title: p.inUnit("offset"), Right: true, Narrowest: 10}, page.Column{Title: "memory", Narrowest: 10}
	shown := shownSteps(g, all)
	if !all && g.Python && len(shown) > longestUnfolded {
		shown = slices.DeleteFunc(shown, func(i int) bool { return makesParameter(g, i) })
	}
	layouts := each.Map(shown, func(i int) layoutRow { return p.stepRow(g, i) })
	p.tensorTable(func(way arrangement) *page.Table {
		var rows []layoutRow
		next := 0
		for k, i := range shown {
			if next < i {
				what := fmt.Sprint(i-next, " more")
				if len(g.Steps) <= longestWhole {
					what = diag.Count(i-next, "step") + " for parameters"
				}
				rows = append(rows, layoutRow{before: places.cells(way, plain("…"), plain(what), "", "")})
			}
			row := layouts[k]
			if places.underOp(way) && row.hasOffset {
				row.strides, row.hasOffset = row.strides+" offset "+row.offset, false
			}
			row.before = places.cells(way, plain(strconv.Itoa(i)), describeOp(g, i), places.lineOf(g, &g.Steps[i]), g.Steps[i].Module)
			rows, next = append(rows, row), i+1
		}
		return p.layoutTable(way, rows, places.columns(way), offset, memory)
	})
}

const (
	longestUnfolded = 20  // a longer table leaves out the making of parameters
	longestWhole    = 200 // of a longer table, the two ends and the first copies are kept
)

// makesParameter reports whether a step is one of the two in nn.Parameter(torch.ones(n)), and there is no more to it.
func makesParameter(g *graph.Graph, i int) bool {
	if users := g.Users(i); g.Steps[i].Effect == ops.Input && len(users) == 1 {
		i = users[0]
	}
	step := &g.Steps[i]
	if step.Op == nil || step.Op.Name() != "Parameter" || len(step.Inputs) != 1 || i == g.Result || i == len(g.Steps)-1 {
		return false
	}
	data := step.Inputs[0]
	return g.Steps[data].Effect == ops.Input && len(g.Users(data)) == 1 && step.Tensor.Contiguous(g.Env)
}

func shownSteps(g *graph.Graph, all bool) (shown []int) {
	const kept = 50
	copies := 0
	for i := range g.Steps {
		if g.Steps[i].Copied() {
			copies++
		}
		if all || len(g.Steps) <= longestWhole || i < kept || i >= len(g.Steps)-kept || g.Steps[i].Copied() && copies <= kept {
			shown = append(shown, i)
		}
	}
	return shown
}

// placeColumns is what a table says of where its steps are. In a narrow one, files and layers go under the op, and
// offsets with the strides.
type placeColumns struct {
	files, lines, layers bool
	folder               string // that of the main file, which is left out
}

func (c placeColumns) underOp(way arrangement) bool { return c.files && way == stacked }

func (c placeColumns) lineOf(g *graph.Graph, step *graph.Step) string {
	if c.files {
		return strings.TrimPrefix(step.Place.Where(), c.folder)
	} else if line := g.LineOf(step); line > 0 {
		return strconv.Itoa(line)
	}
	return ""
}

func (c placeColumns) columns(way arrangement) []page.Column {
	number, op := page.Column{Title: "#", Right: true}, page.Column{Title: "op", Narrowest: 12}
	if c.underOp(way) {
		return []page.Column{number, {Title: "op / where", Narrowest: 20}}
	}
	return choose(c, number, page.Column{Title: "line", Right: !c.files}, page.Column{Title: "layer"}, op)
}

func (c placeColumns) cells(way arrangement, number, op page.Cell, line, layer string) []page.Cell {
	if c.underOp(way) {
		if line = line[strings.LastIndexByte(line, '/')+1:]; c.layers {
			line += inLayer(layer)
		}
		if line == "" {
			return []page.Cell{number, op}
		}
		return []page.Cell{number, plain(append(op.Lines, "at "+line)...)}
	}
	return choose(c, number, plain(line), plain(layer), op)
}

// choose keeps those of a row's first items that the table has.
func choose[T any](c placeColumns, number, line, layer, op T) []T {
	items := []T{number}
	if c.files || c.lines {
		items = append(items, line)
	}
	if c.layers {
		items = append(items, layer)
	}
	return append(items, op)
}

func (p *Page) stepRow(g *graph.Graph, i int) layoutRow {
	step := &g.Steps[i]
	t := step.Tensor
	row := layoutRow{
		shape: tuple(g.Env, t.Shape()), contiguous: contiguityOf(g.Env, t), memory: wording.Memory(g.Env, step),
		strides: p.strides(g.Env, t.Layout), offset: p.offset(g.Env, t.Layout), hasOffset: !dim.Identical(g.Env.Simplify(t.Offset), dim.Of(0)),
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

// describeOp writes a step as in "y = x.T", and says which steps it reads unless that is just the one above.
func describeOp(g *graph.Graph, i int) page.Cell {
	step := &g.Steps[i]
	text, obvious := step.Text, len(step.Inputs) == 0 || slices.Equal(step.Inputs, []int{i - 1})
	if g.Python {
		text = diag.Clip(text)
	}
	if receiver := receiverOf(g, i); receiver != "" {
		text, obvious = receiver+text, obvious || len(step.Inputs) == 1
	}
	if step.Variable != "" && !step.InPlace {
		text = step.Variable + " = " + text
	}
	if !obvious {
		return plain(text, "reads "+diag.Numbered("step", step.Inputs))
	}
	return plain(text)
}

// receiverOf returns the "x." before a step's method or attribute, if the program has a variable there.
func receiverOf(g *graph.Graph, i int) string {
	step := &g.Steps[i]
	if !g.Python || len(step.Inputs) == 0 {
		return ""
	}
	name := g.Steps[step.Inputs[0]].Variable
	before, found := strings.CutSuffix(step.Place.Source.Text[:step.Place.Span.Start], name+".")
	if last, _ := utf8.DecodeLastRuneInString(before); name == "" || !found || last == '.' || last == '_' || unicode.In(last, unicode.Letter, unicode.Digit) {
		return ""
	}
	return name + "."
}

// arrangement is a way to lay out a table of tensors. Each after the first gives up something to be narrower.
type arrangement int

const (
	wide    arrangement = iota
	compact             // short words, and no offsets if all are 0
	stacked             // the strides under the shape
)

// either picks between the long and the short form of some words.
func (way arrangement) either(long, short string) string {
	if way == wide {
		return long
	}
	return short
}

// tensorTable draws a table in the first arrangement that fits the page, or else in the narrowest.
func (p *Page) tensorTable(arrange func(arrangement) *page.Table) {
	table := arrange(wide)
	for way := compact; way <= stacked && !p.Fits(table); way++ {
		table = arrange(way)
	}
	p.Table(table)
	p.unit()
}

// layoutRow is a row of a table of tensors: what names the tensor, its layout, and its memory.
type layoutRow struct {
	before                 []page.Cell
	shape, strides, offset string
	contiguous             contiguity
	hasOffset              bool
	memory                 page.Cell
}

// layoutTable arranges the rows. The caller gives the columns before and after those of the layout.
func (p *Page) layoutTable(way arrangement, rows []layoutRow, before []page.Column, offset, memory page.Column) *page.Table {
	table := &page.Table{Columns: before, Rows: each.Map(rows, func(row layoutRow) []page.Cell { return row.before })}
	add := func(column page.Column, cell func(*layoutRow) page.Cell) {
		table.Columns = append(table.Columns, column)
		for i := range rows {
			table.Rows[i] = append(table.Rows[i], cell(&rows[i]))
		}
	}
	if way == stacked {
		add(page.Column{Title: "shape / " + p.inUnit("strides"), Narrowest: 22}, func(r *layoutRow) page.Cell { return plain(r.shape, r.strides) })
	} else {
		add(page.Column{Title: "shape"}, func(r *layoutRow) page.Cell { return plain(r.shape) })
		add(page.Column{Title: p.inUnit("strides")}, func(r *layoutRow) page.Cell { return plain(r.strides) })
	}
	if way == wide || slices.ContainsFunc(rows, func(r layoutRow) bool { return r.hasOffset }) {
		add(offset, func(r *layoutRow) page.Cell { return plain(r.offset) })
	}
	add(page.Column{Title: way.either("contiguous", "contig")}, func(r *layoutRow) page.Cell { return plain(way.either(r.contiguous.long, r.contiguous.short)) })
	add(memory, func(r *layoutRow) page.Cell {
		if way == stacked && len(r.memory.Lines) == 1 { // the row has two lines anyway
			return page.Cell{Lines: strings.SplitN(r.memory.Lines[0], " ", 2), Style: r.memory.Style}
		}
		return r.memory
	})
	return table
}
