package text

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// nameInTable names a step of any case by its number in the table, or by its line if the table lacks it.
func nameInTable(g *graph.Graph, site graph.Site, place graph.Place) string {
	if step, done := g.Named.StepAt(g, site); done {
		return fmt.Sprint("step ", step)
	} else if g.Failure != nil && g.Named.SiteOf(g, len(g.Steps)) == site {
		return fmt.Sprint("step ", len(g.Steps))
	}
	return place.Where()
}

// conditionalCopy says when a step copies. The example is a case in which it does, and i is its step there.
func (p *Page) conditionalCopy(g, example *graph.Graph, i int) {
	step, site := &example.Steps[i], g.Named.SiteOf(example, i)
	when, bytes := g.Named.CopiesAt(site), wording.Bytes(example.Env.Simplify(step.BytesCopied()))
	lead := fmt.Sprintf("step %d copies", i)
	if g.Python {
		lead = nameInTable(g, site, step.Place) + " copies"
	}
	switch {
	case when.Always():
		p.Lead(page.Costly, lead, "%s at every size.", bytes)
	case step.Why == nil:
		p.Lead(page.Costly, lead, "%s of its operands if %v.", bytes, when)
	case g.Named.Skips(site):
		p.Lead(page.Costly, lead, "%s if %v.", bytes, when)
	case g.Named.FailsAt(site).Never():
		p.Lead(page.Costly, lead, "%s if %v; otherwise it is a view.", bytes, when)
	default:
		p.Lead(page.Costly, lead, "%s if %v; otherwise it is a view, or fails.", bytes, when)
	}
	if !when.Always() {
		p.smallestCase(when)
	}
	p.Detail(page.Strong, "why", "%s.", step.Reason().Message())
	if cause, found := example.CauseOf(step.Reason(), step.ReasonArgs()); found {
		parter, name := &example.Steps[cause.Step], fmt.Sprint("step ", cause.Step)
		if g.Python {
			name = nameInTable(g, g.Named.SiteOf(example, cause.Step), parter.Place)
		}
		p.Detail(page.Strong, "cause", "%s (%s) %s.", name, diag.Clip(parter.Text), cause.Did)
	}
}

func (p *Page) smallestCase(when dim.Condition) {
	sizes, found := when.Smallest()
	if !found {
		return
	}
	miss := ""
	if needs := when.Needs(); len(needs) > 0 {
		miss = fmt.Sprintf(" This does not happen when %s=1, so a test with that size would not catch it.", needs[0])
	}
	p.Detail(page.Strong, "example", "the smallest sizes at which this happens are %v.%s", sizes, miss)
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
	departures := g.Named.Departures()
	for _, d := range departures[:min(len(departures), mostListed)] {
		switch p.Gap(); {
		case !d.Fails():
			p.conditionalCopy(g, d.Case, d.Step)
		case g.Python:
			p.conditionalFailure(g, d, nameInTable(g, d.Site, d.Case.Failure.Place))
		default:
			p.conditionalFailure(g, d, fmt.Sprint("step ", d.Step))
		}
	}
}

func (p *Page) conditionalFailure(g *graph.Graph, d graph.Departure, name string) {
	when := g.Named.FailsAt(d.Site)
	p.Lead(page.Bad, name+" fails", "if %v.", when)
	p.smallestCase(when)
	p.Detail(page.Strong, "why", "%s.", d.Case.Failure.Message())
}

// aboveOne says which names the generic case takes to be above 1. A size from data may have no room for that.
func aboveOne(env *dim.Env) (conditions []string) {
	for _, name := range env.Names() {
		if trial := *env; !env.IsDataSize(name) || trial.Less(dim.Of(1), env.Name(name)) { // what it assumes is thrown away
			conditions = append(conditions, name+" > 1")
		}
	}
	if len(conditions) == len(env.Names()) {
		return []string{"every named size is greater than 1"}
	}
	return conditions
}

func (p *Page) namesAndAssumptions(e *render.Explanation) {
	p.Gap()
	what := "table"
	if e.Long() || e.OnlyPrints() {
		what = "answer"
	}
	holds := strings.Join(append(aboveOne(e.Env), e.Env.Assumes()...), " and ")
	p.Lead(page.Strong, "named sizes:", "%s. The %s is valid when %s.", strings.Join(e.Named.Names(), ", "), what, holds)
	if e.Named.GenericOnly() {
		p.Lead(page.Costly, "Other sizes were not checked:", "%s. At those sizes the code may copy, fail, or break an assert statement.", e.Named.Unexplored)
		p.hint(diag.Bind("to test them, set some of the named sizes to numbers or short ranges"))
	}
}
