package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// mostListed bounds the reasons and notes of a long program; the JSON has them all.
const mostListed = 12

// Explanation writes what the program printed, the answer, and then the reasons and notes. The caller reports any
// failure that leaves no answer.
func (p *Page) Explanation(e *render.Explanation) {
	if e.Pasted != nil {
		p.pastedError(e.Pasted)
		return
	}
	if p.printed(e.Graph); len(e.Steps) > 0 && e.Answered() && !e.Long() && !e.OnlyPrints() {
		p.Gap()
		p.answer(e)
	}
	namesSteps := !e.Long() || e.Access != nil || e.Pictures != nil
	if len(e.Steps) > 0 && (e.Answered() || e.Python) && (e.AllSteps || namesSteps) {
		if e.Long() || !e.Answered() {
			p.Gap()
		}
		p.steps(e.Graph, e.AllSteps)
	}
	switch {
	case !e.Answered():
		return
	case e.OnlyPrints():
		p.unknown(e.Graph)
	case e.Long():
		p.model(e)
	default:
		p.stepByStep(e)
	}
	p.notes(e.Graph, e.Long())
	p.analyses(e)
	if e.Named != nil {
		p.namesAndAssumptions(e)
	}
}

// Summary writes only the answer, and the assertions that fail.
func (p *Page) Summary(e *render.Explanation) {
	p.answer(e)
	for _, verdict := range e.Verdicts {
		if verdict.Finding != nil {
			p.Lead(page.Bad, "assert "+diag.Clip(verdict.Text), "FAILS: %s.", verdict.Finding.Message)
		}
	}
}

func (p *Page) answer(e *render.Explanation) {
	switch {
	case e.Pasted != nil:
		p.Say("%s", e.Pasted.Summary)
	case e.OnlyPrints():
		p.printed(e.Graph)
	case e.Rejected():
		p.Lead(page.Bad, e.Failure.Raiser()+" raises an error", "at %s.", diag.Clip(strings.Join(strings.Fields(e.Failure.Place.Source.Slice(e.Failure.Place.Span)), " ")))
	case e.Failure == nil:
		p.totals(e.Graph, true)
	}
}

// stepByStep writes what goes under the table.
func (p *Page) stepByStep(e *render.Explanation) {
	if e.Failure == nil && e.Result != len(e.Steps)-1 {
		p.Say("The result is step %d.", e.Result)
	}
	p.unknown(e.Graph)
	p.copies(e.Graph)
	if e.Failure != nil {
		p.rejection(e.Graph, false)
	}
	// Edits suit a file best, and expressions suit what was typed. Each stands in where the other has nothing.
	hasExpressions := e.Advice != nil && len(e.Advice.Fixes)+len(e.Advice.Elsewhere) > 0
	if e.Plan != nil && len(e.Plan.Edits) > 0 && (e.Source.IsFile() || !hasExpressions) {
		p.suggestedEdits(e.Plan, applyEdits(e.Graph))
	} else if e.Advice != nil {
		if p.advice(e.Graph, *e.Advice, e.AllFixes); e.Plan != nil {
			p.adviceList(slices.DeleteFunc(slices.Clone(e.Plan.Advice), func(a edit.Advice) bool { return a.Withheld }))
		}
	}
	if e.Named.Exact() {
		p.otherSizes(e.Graph)
	}
}

func (p *Page) analyses(e *render.Explanation) {
	if e.Verdicts != nil {
		p.verdicts(e)
	}
	if e.Access != nil {
		p.access(e.Graph, e.Access)
	}
	if e.Kernel != nil {
		p.kernel(e.Graph, e.Kernel)
	}
	if e.Location != nil {
		p.location(e.Graph, e.Location)
	}
	if e.Pictures != nil {
		p.pictures(e.Graph, e.Pictures)
	}
}

func (p *Page) totals(g *graph.Graph, withWrites bool) {
	count, bytes := g.Copies(len(g.Steps))
	style, verdict := page.Good, "No copies;"
	if count > 0 {
		style, verdict = page.Costly, wording.Capitalized(fmt.Sprintf("%s%s, %s;", atLeast(g), diag.Count(count, "copy"), wording.Bytes(g.Env.Simplify(bytes))))
	} else if g.MayCopyMore() {
		style, verdict = page.Strong, "No known copy;"
	}
	writes := "Writes to the result do not reach the input."
	if g.SharesInput() && g.Final().Tensor.ReadOnly {
		writes = "The result shares the input's memory."
	} else if g.SharesInput() {
		writes = "Writes to the result reach the input."
	}
	peak := "peak " + peak(g) + "."
	if !withWrites {
		p.Lead(style, verdict, "%s", peak)
	} else if page.Width(verdict+" "+peak+" "+writes) <= p.Width {
		p.Lead(style, verdict, "%s %s", peak, writes)
	} else {
		p.Lead(style, verdict, "%s", peak)
		p.Say("%s", writes)
	}
}

// atLeast goes before a total.
func atLeast(g *graph.Graph) string {
	if g.MayCopyMore() {
		return "at least "
	}
	return ""
}

func peak(g *graph.Graph) string {
	const longest = 100
	switch size, largestOf := render.Peak(g); {
	case largestOf == "":
		return atLeast(g) + wording.Bytes(g.Env.Simplify(size))
	case len(largestOf) <= longest:
		return atLeast(g) + largestOf + " bytes"
	}
	return "depends on the sizes"
}

// printed writes the program's output as Python would, and then its last value.
func (p *Page) printed(g *graph.Graph) {
	lines := slices.Clone(g.Printed)
	if g.Value != "" {
		lines = append(lines, strings.Split(g.Value, "\n")...)
	}
	if lines != nil {
		p.Verbatim(0, each.Map(lines, page.EscapeControlsButTabs)...)
	}
}

// unknown lists the calls that could not be followed.
func (p *Page) unknown(g *graph.Graph) {
	calls := wording.OncePerPlace(g.Unknown)
	if len(calls) == 0 {
		return
	}
	p.Gap()
	lead := "The totals are lower bounds:"
	if g.Failure != nil {
		lead = "On the way,"
	}
	p.Lead(page.Costly, lead, "tlayout could not follow %s.", diag.Count(len(calls), "call"))
	for _, call := range calls[:min(len(calls), mostListed)] {
		p.Item("%s: %s.", call.Place.Where(), call.Message)
	}
	if len(calls) > mostListed {
		p.Item("%d more are in %s.", len(calls)-mostListed, p.Flags[diag.JSON])
	}
	p.hint(calls[0].Hint)
}

func (p *Page) copies(g *graph.Graph) {
	listed := 0
	for i := range g.Steps {
		step := &g.Steps[i]
		if !step.Copied() {
			continue
		}
		if listed++; listed > mostListed {
			continue
		}
		if p.Gap(); g.Named.Exact() {
			p.conditionalCopy(g, g, i)
			continue
		}
		if step.Why != nil {
			p.Lead(page.Costly, fmt.Sprintf("step %d copies:", i), "%s.", step.Why.Message())
			p.cause(g, step.Why, step.Args)
		}
		for j := range step.Hidden {
			hidden := &step.Hidden[j]
			p.Lead(page.Costly, fmt.Sprintf("step %d copies %s:", i, describeHidden(g, hidden)), "%s.", hidden.Why.Message())
			p.cause(g, hidden.Why, step.ArgsOf(hidden))
		}
	}
	if listed > mostListed {
		p.Gap()
		p.Say("%d more steps copy; %s has every reason.", listed-mostListed, p.Flags[diag.JSON])
	}
}

func describeHidden(g *graph.Graph, hidden *ops.HiddenCopy) string {
	bytes := wording.Bytes(g.Env.Simplify(hidden.Bytes))
	if hidden.Operand == nil || hidden.Operand.Step == ops.Unnumbered {
		return bytes + " inside"
	}
	return fmt.Sprintf("its operand from step %d (%s)", hidden.Operand.Step, bytes)
}

func (p *Page) cause(g *graph.Graph, why *ops.Reason, args []ops.Arg) {
	if cause, found := g.CauseOf(why, args); found {
		p.Detail(page.Strong, "cause", "step %d (%s) %s.", cause.Step, diag.Clip(g.Steps[cause.Step].Text), cause.Did)
	}
}
