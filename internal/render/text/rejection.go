package text

import (
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render/page"
)

// rejection says where and why the framework raises. If byLine is set, the reader sees no numbers of steps.
func (p *Page) rejection(g *graph.Graph, byLine bool) {
	failure := g.Failure
	p.Gap()
	lead := fmt.Sprintf("%s rejects step %d", failure.Raiser(), failure.Step)
	if failure.Op == nil && failure.Why == nil {
		lead = "Python raises an error" // no op was rejected, so a step's number would mean nothing to the reader
	}
	if source := failure.Place.Source; byLine {
		lead = failure.Raiser() + " rejects " + failure.Place.Where() + inLayer(failure.Module)
		if layer := g.Steps[len(g.Steps)-1].Module; layer != "" && failure.Op == nil {
			lead += ", after a step in " + layer
		}
	} else if source.Name != "" || g.Python {
		lead += " " + locate(source, failure.Place.Span) + inLayer(failure.Module)
	}
	p.Lead(page.Bad, lead+":", "%s.", failure.Message())
	p.Excerpt(failure.Place.Source, failure.Place.Span)
	if !byLine {
		p.cause(g, failure.Why, failure.Args)
	} else if cause := causeByLine(g, failure.Why, failure.Args, failure.Place, failure.Module); cause != "" {
		p.Detail(page.Strong, "cause", "%s.", cause)
	}
	if g.Named.Exact() {
		p.conditionOfRejection(g)
	}
}

// stepsBeforeRejection shows how the rejected op's operands came about.
func (p *Page) stepsBeforeRejection(g *graph.Graph) {
	const most = 5
	var shown []int
	waiting := graph.InputsOf(g.Failure.Args)
	if len(waiting) == 0 {
		waiting = []int{len(g.Steps) - 1}
	}
	for ; len(waiting) > 0 && len(shown) < most; waiting = waiting[1:] {
		if i := waiting[0]; !slices.Contains(shown, i) {
			shown, waiting = append(shown, i), append(waiting, g.Steps[i].Inputs...)
		}
	}
	slices.Sort(shown)
	p.Gap()
	p.Lead(page.Strong, "The steps that led to it:", "")
	for _, i := range shown {
		step := &g.Steps[i]
		p.Item("%s%s: %s", whereFrom(g.Failure.Place, step.Place), inLayer(step.Module), describeOp(g, i).Lines[0])
		p.Detail(page.Plain, "", "%s", p.describeTensor(g.Env, step.Tensor))
	}
}
