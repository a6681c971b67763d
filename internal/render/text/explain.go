package text

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// mostListed bounds the reasons and notes of a long program; the JSON has them all.
const mostListed = 12

// Explanation writes the answer first, then the reasons and notes. The caller reports any failure
// other than a rejection.
func (p *Page) Explanation(e *render.Explanation) {
	answered := e.Failure == nil || e.Rejected()
	if len(e.Steps) > 0 && (answered || e.Python) {
		p.steps(e.Graph)
	}
	if !answered {
		return
	}
	if e.Failure == nil {
		p.summary(e.Graph)
	}
	p.printed(e.Graph)
	p.copies(e.Graph)
	if e.Failure != nil {
		p.rejection(e.Graph)
	}
	if e.Advice != nil {
		p.advice(e.Graph, *e.Advice)
	}
	if e.Named != nil {
		p.otherSizes(e.Graph)
	}
	p.notes(e.Graph)
	p.analyses(e)
	if e.Named != nil {
		p.namesAndAssumptions(e.Graph)
	}
}

func (p *Page) analyses(e *render.Explanation) {
	if e.Verdicts != nil {
		p.verdicts(e.Verdicts, e.Named != nil)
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

func (p *Page) summary(g *graph.Graph) {
	count, bytes := g.Copies(len(g.Steps))
	style, verdict := page.Good, "No copies;"
	if count > 0 {
		style, verdict = page.Costly, fmt.Sprintf("%s, %s;", diag.Count(count, "copy"), wording.Bytes(g.Env.Simplify(bytes)))
	}
	writes := "Writes to the result do not reach the input."
	if g.SharesInput() && g.Final().Tensor.ReadOnly {
		writes = "The result shares the input's memory."
	} else if g.SharesInput() {
		writes = "Writes to the result reach the input."
	}
	peak := "peak " + wording.Bytes(g.Env.Simplify(g.Peak(len(g.Steps)))) + "."
	if page.Width(verdict+" "+peak+" "+writes) <= p.Width {
		p.Lead(style, verdict, "%s %s", peak, writes)
	} else {
		p.Lead(style, verdict, "%s", peak)
		p.Say("%s", writes)
	}
	if g.Result != len(g.Steps)-1 {
		p.Say("The result is step %d.", g.Result)
	}
}

func (p *Page) printed(g *graph.Graph) {
	if g.Printed != nil {
		p.Gap()
	}
	for _, line := range g.Printed {
		p.Lead(page.Strong, "print:", "%s", line)
	}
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
		if p.Gap(); g.Named != nil {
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

func (p *Page) rejection(g *graph.Graph) {
	failure := g.Failure
	p.Gap()
	lead := fmt.Sprintf("%s rejects step %d", failure.Raiser(), failure.Step)
	if source := failure.Place.Source; source.Name != "" || g.Python {
		lead += " " + locate(source, failure.Place.Span)
	}
	p.Lead(page.Bad, lead+":", "%s.", failure.Message())
	p.Excerpt(failure.Place.Source, failure.Place.Span)
	p.cause(g, failure.Why, failure.Args)
	if g.Named != nil {
		p.conditionOfRejection(g)
	}
}

func (p *Page) notes(g *graph.Graph) {
	notes := p.stepNotes(g)
	for _, note := range g.ResultNotes() {
		notes = append(notes, note.Message())
	}
	if g.InferredNumPy && len(g.Steps) > 0 && g.Steps[0].Place.Source != g.Source {
		notes = append(notes, "the bound tensors are NumPy arrays, because the code names NumPy; "+p.Flags[diag.Framework]+" torch overrides that")
	}
	if len(g.Unused) > 0 && g.Failure == nil {
		notes = append(notes, p.Unused(g.Unused))
	}
	for i, note := range notes {
		if i == 0 {
			p.Gap()
		}
		p.Lead(page.Strong, "note:", "%s.", note)
	}
}

// Unused words the note about bindings that nothing asked for.
func (p *Page) Unused(names []string) string {
	return "nothing uses " + p.Flags[diag.Binding] + " " + diag.Clip(strings.Join(names, ", "))
}

// stepNotes words each note once, with all the steps that it is about.
func (p *Page) stepNotes(g *graph.Graph) []string {
	var messages []string
	about := map[string][]int{}
	for i := range g.Steps {
		for _, note := range g.Steps[i].Notes {
			message := note.Message()
			if about[message] == nil {
				messages = append(messages, message)
			}
			about[message] = append(about[message], i)
		}
	}
	var notes []string
	for _, message := range messages[:min(len(messages), mostListed)] {
		steps := about[message]
		where := diag.Numbered("step", steps[:min(len(steps), mostListed)])
		if len(steps) == 1 {
			where += " (" + diag.Clip(g.Steps[steps[0]].Text) + ")"
		} else if len(steps) > mostListed {
			where += ", among others"
		}
		notes = append(notes, where+": "+message)
	}
	if len(messages) > mostListed {
		notes = append(notes, fmt.Sprintf("%d more notes on steps are in %s", len(messages)-mostListed, p.Flags[diag.JSON]))
	}
	return notes
}

// conditionalCopy says when a step copies. The example is a case in which it does.
func (p *Page) conditionalCopy(g, example *graph.Graph, i int) {
	step, when := &example.Steps[i], g.Named.StepCopiesWhen(i)
	lead, bytes := fmt.Sprintf("step %d copies", i), wording.Bytes(example.Env.Simplify(step.BytesCopied()))
	switch {
	case when.Always():
		p.Lead(page.Costly, lead, "%s at every size.", bytes)
	case step.Why == nil:
		p.Lead(page.Costly, lead, "%s of its operands if %v.", bytes, when)
	case g.Named.StepFailsWhen(i).Never():
		p.Lead(page.Costly, lead, "%s if %v; otherwise it is a view.", bytes, when)
	default:
		p.Lead(page.Costly, lead, "%s if %v; otherwise it is a view, or fails.", bytes, when)
	}
	if !when.Always() {
		p.smallestCase(when)
	}
	p.Detail(page.Strong, "why", "%s.", step.Reason().Message())
	p.cause(example, step.Reason(), step.ReasonArgs())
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
