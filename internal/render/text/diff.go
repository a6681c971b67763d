package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/diff"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// SideName returns "A" or "B", with the framework if the sides have different ones.
func SideName(c *diff.Comparison, side int) string {
	name := "AB"[side : side+1]
	if c.Sides[0].Framework != c.Sides[1].Framework {
		name += " (" + c.Sides[side].Framework.Title() + ")"
	}
	return name
}

// Diff writes a comparison: the two results side by side, the verdict, and then what lies behind it.
func (p *Page) Diff(c *diff.Comparison) {
	if p.DiffVerdict(c); c.Failed() {
		return
	}
	p.Table(p.diffTable(c))
	p.unit()
	p.Gap()
	p.diffShape(c)
	p.diffElements(c)
	p.diffLayout(c)
	p.diffNotes(c)
	p.DropTrailingGap()
}

func (p *Page) rejectedSides(c *diff.Comparison) {
	for side, g := range c.Sides {
		if g.Failure != nil {
			p.Gap()
			p.Lead(page.Bad, SideName(c, side)+" has no result,", "so there is nothing to compare.")
			p.rejection(g, false)
		}
	}
}

func (p *Page) diffTable(c *diff.Comparison) *page.Table {
	const narrowest = 16
	table := &page.Table{Columns: []page.Column{{}, {Title: SideName(c, 0), Narrowest: narrowest}, {Title: SideName(c, 1), Narrowest: narrowest}}}
	row := func(title string, cell func(*graph.Graph) page.Cell) {
		table.Rows = append(table.Rows, []page.Cell{plain(title), cell(c.Sides[0]), cell(c.Sides[1])})
	}
	row("shape", func(g *graph.Graph) page.Cell { return plain(tuple(g.Env, g.Final().Tensor.Shape())) })
	if !c.SameDType {
		row("dtype", func(g *graph.Graph) page.Cell { return plain(g.Final().Tensor.DType.String()) })
	}
	row(p.inUnit("strides"), func(g *graph.Graph) page.Cell { return plain(p.strides(g.Env, g.Final().Tensor.Layout, c.SetAside...)) })
	row(p.inUnit("offset"), func(g *graph.Graph) page.Cell { return plain(p.offset(g.Env, g.Final().Tensor.Layout)) })
	row("contiguous", func(g *graph.Graph) page.Cell { return plain(contiguityOf(g.Env, g.Final().Tensor).long) })
	row("copies", func(g *graph.Graph) page.Cell {
		if count, bytes := g.Copies(len(g.Steps)); count > 0 {
			return page.Text(page.Costly, atLeast(g)+diag.Count(count, "copy")+", "+wording.Bytes(g.Env.Simplify(bytes)))
		} else if g.MayCopyMore() {
			return plain("none known")
		}
		return page.Text(page.Good, "none")
	})
	row("peak", func(g *graph.Graph) page.Cell { return plain(peak(g)) })
	return table
}

// DiffVerdict writes only whether the sides are the same.
func (p *Page) DiffVerdict(c *diff.Comparison) {
	if c.Failed() {
		p.rejectedSides(c)
		return
	}
	var words []string
	for aspect, verdict := range wording.Aspects(c) {
		switch verdict.Same {
		case dim.Yes:
			words = append(words, "same "+aspect)
		case dim.No:
			words = append(words, "DIFFERENT "+aspect)
		default:
			words = append(words, "cannot compare "+aspect)
		}
	}
	everywhere := ""
	if c.Sides[0].Named != nil || c.Sides[1].Named != nil {
		everywhere = ", at every size where neither side raises an error"
	}
	switch summary := strings.Join(words, ", "); c.Same() {
	case dim.Yes:
		p.Lead(page.Good, "The same:", "%s%s.", summary, everywhere)
	case dim.No:
		p.Lead(page.Bad, "They differ:", "%s.", summary)
	default:
		p.Lead(page.Costly, "No answer:", "%s.", summary)
	}
}

func differsWhen(verdict diff.Verdict) string {
	if verdict.DiffersWhen == "" {
		return ""
	}
	return " if " + verdict.DiffersWhen
}

func (p *Page) diffShape(c *diff.Comparison) {
	switch {
	case c.SameOrder:
		p.Lead(page.Bad, "shape:", "read in row-major order, both hold the same elements, so a reshape would make them equal.")
	case c.Shape.DiffersWhen != "":
		p.Lead(page.Bad, "shape:", "it differs%s.", differsWhen(c.Shape))
	}
}

func (p *Page) diffElements(c *diff.Comparison) {
	d := c.Difference
	switch {
	case c.Doubt != "":
		p.Lead(page.Costly, "elements:", "they cannot be compared, because %s.", c.Hint.After(c.Doubt, p.Flags))
	case d != nil:
		p.difference(c, d)
	case c.Elements.Same == dim.No && c.Shape.Same == dim.Yes && !c.SameDType:
		p.Lead(page.Bad, "elements:", "they differ in dtype.")
	}
}

func (p *Page) difference(c *diff.Comparison, d *diff.Difference) {
	where := "differ at " + wording.Index(d.Index)
	if d.First {
		where = "first " + where
	}
	if d.Sizes == nil {
		p.Lead(page.Bad, "elements:", "they %s.", where)
	} else {
		p.Lead(page.Bad, "elements:", "they differ%s.", differsWhen(c.Elements))
		p.Detail(page.Strong, "smallest case", "%v, where they %s.", d.Sizes, where)
	}
	for side, held := range d.Held {
		p.Detail(page.Strong, "in "+"AB"[side:side+1], "%s", describeHeld(c.Sides[side], held))
	}
}

func describeHeld(g *graph.Graph, held diff.Held) string {
	switch {
	case held.Index == nil:
		return "no element of the input"
	case g.Steps[held.Step].Variable != "":
		return g.Steps[held.Step].Variable + wording.Index(held.Index)
	case held.Step == 0:
		return "input" + wording.Index(held.Index)
	}
	return fmt.Sprintf("element %s of step %d", wording.Index(held.Index), held.Step)
}

func (p *Page) diffLayout(c *diff.Comparison) {
	switch {
	case c.Layout.Same != dim.No || c.Shape.Same == dim.No:
	case c.OtherStrides != nil:
		p.Lead(page.Bad, "layout:", "the strides of %s differ%s.", diag.Numbered("dim", c.OtherStrides), differsWhen(c.Layout))
	case !c.SameDType && c.Layout.DiffersWhen == "":
		p.Lead(page.Bad, "layout:", "the dtypes differ; counted in elements, the strides do not.")
	default:
		p.Lead(page.Bad, "layout:", "the strides differ%s.", differsWhen(c.Layout))
	}
}

func (p *Page) diffNotes(c *diff.Comparison) {
	note := func(applies bool, format string, args ...any) {
		if applies {
			p.Lead(page.Strong, "note:", format, args...)
		}
	}
	a, b := c.Sides[0], c.Sides[1]
	const ignored = "the strides marked ~ differ, but are ignored: "
	note(c.SetAside != nil && a.Final().Tensor.Empty(a.Env), ignored+"an empty tensor never uses them.")
	note(c.SetAside != nil && !a.Final().Tensor.Empty(a.Env), ignored+"a dim of size 1 never uses its stride.")
	note(c.Layout.Same == dim.Yes && !c.SameOffset, "the offsets differ, but that does not count as a different layout.")
	note(c.Layout.Same == dim.Yes && !c.SameDType, "the dtypes differ between the frameworks, so the strides are compared in elements.")
	note(c.Renumbered && c.Doubt == "", "the inputs differ in shape, so their elements are matched by row-major position.")
	if a.SharesInput() != b.SharesInput() {
		note(true, "only %s shares the input's memory.", SideName(c, slices.IndexFunc(c.Sides[:], (*graph.Graph).SharesInput)))
	}
	for side, g := range c.Sides {
		if g.Named.Exact() && !g.Named.FailsWhen().Never() {
			note(true, "%s fails if %v.", SideName(c, side), g.Named.FailsWhen())
		}
	}
}
