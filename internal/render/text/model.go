package text

import (
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/analysis/summary"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// whereFrom names a place to a reader who is at another.
func whereFrom(reader, place graph.Place) string {
	if at := place.Position(); place.Source == reader.Source && !place.Source.IsFlag && at.Cell == reader.Position().Cell {
		return fmt.Sprint("line ", at.Line)
	}
	return place.Where()
}

func inLayer(path string) string {
	if path == "" {
		return ""
	}
	return " in " + path
}

// model writes the summary of a long program. It speaks of lines and layers, since the reader sees no table.
func (p *Page) model(e *render.Explanation) {
	g := e.Graph
	if p.Gap(); g.Failure != nil {
		p.rejection(g, true)
		p.stepsBeforeRejection(g)
	} else {
		p.totals(g, g.SharesInput())
		p.Lead(page.Strong, "result:", "%s.", p.describeTensor(g.Env, g.Final().Tensor))
	}
	p.unknown(g)
	if g.Failure == nil {
		p.lines(e)
	}
	if e.Plan != nil {
		p.suggestedEdits(e.Plan, applyEdits(g))
	}
	if g.Named.Exact() {
		p.otherSizesByLine(g)
	}
	if p.Gap(); !e.AllSteps {
		p.Lead(page.Faint, diag.Count(len(g.Steps), "step")+" ran;", "%s shows them all.", p.Flags[diag.AllSteps])
	}
	p.DropTrailingGap()
}

func (p *Page) describeTensor(env *dim.Env, t *ops.Tensor) string {
	text := fmt.Sprintf("%s %s, %s %s", tuple(env, t.Shape()), t.DType, p.inUnit("strides"), p.strides(env, t.Layout))
	if !dim.Identical(env.Simplify(t.Offset), dim.Of(0)) {
		text += ", " + p.inUnit("offset") + " " + p.offset(env, t.Layout)
	}
	return text + ", " + contiguityOf(env, t).inProse
}

// lines explains the largest copies, and sums up the rest.
func (p *Page) lines(e *render.Explanation) {
	g := e.Graph
	_, total := g.Copies(len(g.Steps))
	var rest dim.Dim
	for i, line := range e.Lines {
		if i >= render.MostLines {
			rest = rest.Add(line.Bytes)
			continue
		}
		p.line(g, line, amount(g.Env, line.Bytes, total))
	}
	if more := len(e.Lines) - render.MostLines; more > 0 {
		p.Gap()
		p.Lead(page.Costly, diag.Count(more, "smaller line")+":", "%s in all.", amount(g.Env, rest, total))
	}
}

// amount writes some bytes with their share of the total, if that is a number.
func amount(env *dim.Env, bytes, total dim.Dim) string {
	text := wording.Bytes(env.Simplify(bytes))
	part, partKnown := bytes.Int()
	whole, wholeKnown := total.Int()
	if !partKnown || !wholeKnown || whole == 0 {
		return text
	}
	return text + " (" + percent(float64(part), float64(whole)) + ")"
}

func (p *Page) line(g *graph.Graph, line summary.Line, amount string) {
	const mostOps = 3
	largest := &g.Steps[line.Ops[0]]
	layer, layers := summary.Layers(g, line.Steps)
	steps := ""
	if len(line.Steps) > layers {
		steps = ", in " + diag.Count(len(line.Steps), "step")
	}
	p.Gap()
	p.Lead(page.Costly, amount, "at %s%s", largest.Place.Where(), steps)
	p.Excerpt(largest.Place.Source, largest.Place.Span)
	if layers > 1 {
		p.Detail(page.Strong, "layer", "%s ×%d", layer, layers)
	} else if layer != "" {
		p.Detail(page.Strong, "layer", "%s", layer)
	}
	if g.Named.Exact() {
		if when := g.Named.CopiesAt(each.Map(line.Steps, func(i int) graph.Site { return g.Named.SiteOf(g, i) })...); !when.Always() {
			p.Detail(page.Strong, "when", "%v.", when)
		}
	}
	for _, i := range line.Ops[:min(len(line.Ops), mostOps)] {
		p.reasons(g, &g.Steps[i], len(line.Ops) > 1)
	}
}

// reasons says why a step copies, and then what caused that.
func (p *Page) reasons(g *graph.Graph, step *graph.Step, withOp bool) {
	const most = 2
	var reasons, causes []string
	add := func(why *ops.Reason, args []ops.Arg) {
		if why != nil && len(reasons) < most && !slices.Contains(reasons, why.Message()) {
			reasons, causes = append(reasons, why.Message()), append(causes, causeByLine(g, why, args, step.Place, step.Module))
		}
	}
	add(step.Why, step.Args)
	for i := range step.Hidden {
		add(step.Hidden[i].Why, step.ArgsOf(&step.Hidden[i]))
	}
	for i, reason := range reasons {
		if withOp {
			reason = "in " + diag.Clip(step.Text) + ", " + reason
		}
		p.Detail(page.Strong, "why", "%s.", reason)
		if causes[i] != "" && !slices.Contains(causes[i+1:], causes[i]) {
			p.Detail(page.Strong, "cause", "%s.", causes[i])
		}
	}
}

// causeByLine words the cause of a copy or rejection at a place in a layer, if it is known. It leaves out the file
// and the layer if they are the same.
func causeByLine(g *graph.Graph, why *ops.Reason, args []ops.Arg, place graph.Place, layer string) string {
	cause, found := g.Blame(why, args)
	if !found {
		return ""
	}
	step := &g.Steps[cause.Step]
	at := whereFrom(place, step.Place)
	if step.Module != layer {
		at += inLayer(step.Module)
	}
	return fmt.Sprintf("%s: %s %s", at, diag.Clip(step.Text), cause.Did)
}

// otherSizesByLine lists the lines that copy or fail only outside the generic case.
func (p *Page) otherSizesByLine(g *graph.Graph) {
	type key struct {
		copies summary.Key
		fails  graph.Place
	}
	lines := each.Group(g.Named.Departures(), func(d graph.Departure) key {
		if d.Fails() {
			return key{fails: d.Case.Failure.Place}
		}
		return key{copies: summary.KeyOf(d.Case.Steps[d.Step].Place, d.Case.Steps[d.Step].Module)}
	})
	for _, line := range lines[:min(len(lines), render.MostLines)] {
		first := line[0]
		if p.Gap(); first.Fails() {
			p.conditionalFailure(g, first, first.Case.Failure.Place.Where())
			continue
		}
		step, sites := &first.Case.Steps[first.Step], each.Map(line, func(d graph.Departure) graph.Site { return d.Site })
		p.Lead(page.Costly, step.Place.Where(), "also copies if %v.", g.Named.CopiesAt(sites...))
		p.Excerpt(step.Place.Source, step.Place.Span)
		p.reasons(first.Case, step, false)
	}
}
