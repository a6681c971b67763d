package text

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// conditionalCopy says when a step copies. The example is a case in which it does.
func (p *Page) conditionalCopy(g, example *graph.Graph, i int) {
	step, when := &example.Steps[i], g.Named.StepCopiesWhen(i)
	lead, bytes := fmt.Sprintf("step %d copies", i), wording.Bytes(example.Env.Simplify(step.BytesCopied()))
	switch {
	case when.Always():
		p.Lead(page.Costly, lead, "%s at every size.", bytes)
	case step.Why == nil:
		p.Lead(page.Costly, lead, "%s of its operands if %v.", bytes, when)
	default:
		p.Lead(page.Costly, lead, "%s if %v; otherwise it %s.", bytes, when, otherwise(g, i))
	}
	if !when.Always() {
		p.smallestCase(when)
	}
	p.Detail(page.Strong, "why", "%s.", step.Reason().Message())
	p.cause(example, step.Reason(), step.ReasonArgs())
}

// otherwise says what a step does at the sizes where it does not copy.
func otherwise(g *graph.Graph, i int) string {
	if g.Named.StepFailsWhen(i).Never() {
		return "is a view"
	}
	return "is a view, or fails"
}

func (p *Page) smallestCase(when dim.Condition) {
	sizes, found := when.Smallest()
	if !found {
		return
	}
	miss := ""
	if needs := when.Needs(); len(needs) > 0 {
		miss = fmt.Sprintf(" A test at %s=1 would miss it.", needs[0])
	}
	p.Detail(page.Strong, "smallest case", "%v.%s", sizes, miss)
}

func (p *Page) conditionOfRejection(g *graph.Graph) {
	when := g.Named.StepFailsWhen(g.Failure.Step)
	if when.Always() {
		p.Detail(page.Strong, "when", "at every size.")
		return
	}
	p.Detail(page.Strong, "when", "%v; otherwise it works.", when)
	p.smallestCase(when)
}

// otherSizes lists the copies and rejections that the generic case, which the table shows, does not have.
func (p *Page) otherSizes(g *graph.Graph) {
	last := 0
	for _, other := range g.Named.All() {
		last = max(last, len(other.Steps))
	}
	for i, listed := 0, 0; i <= last && listed < mostListed; i++ {
		copies := func(g *graph.Graph) bool { return i < len(g.Steps) && g.Steps[i].Copied() }
		if example := g.Named.Example(copies); example != nil && example != g && !g.Named.StepCopiesWhen(i).Never() {
			p.Gap()
			p.conditionalCopy(g, example, i)
			listed++
		}
		fails := func(g *graph.Graph) bool { return g.Failure != nil && g.Failure.Step == i }
		if example := g.Named.Example(fails); example != nil && example != g && !g.Named.StepFailsWhen(i).Never() {
			when := g.Named.StepFailsWhen(i)
			p.Gap()
			p.Lead(page.Bad, fmt.Sprintf("step %d fails", i), "if %v.", when)
			p.smallestCase(when)
			p.Detail(page.Strong, "why", "%s.", example.Failure.Message())
			listed++
		}
	}
}

func (p *Page) namesAndAssumptions(g *graph.Graph) {
	p.Gap()
	holds := "every name is above 1"
	if assumes := g.Env.Assumes(); len(assumes) > 0 {
		holds += " and " + strings.Join(assumes, " and ")
	}
	p.Lead(page.Strong, "named sizes:", "%s. The table holds where %s.", strings.Join(g.Named.Names(), ", "), holds)
}
