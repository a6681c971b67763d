package render

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
)

// Explanation is a report with what the analyses have to add to it.
type Explanation struct {
	*eval.Report
	Sections []Section
}

// Section is one analysis's part of an explanation. Any of its fields may be nil.
type Section struct {
	Advice     func(*Page)        // written right under the reasons for the copies or the rejection
	Prose      func(*Page)        // written at the end
	SVG        func() []byte      // the whole output of --format svg
	Fields     any                // a struct or map whose fields join the JSON report
	StepFields func(step int) any // likewise for each step
	Failed     bool               // the answer is no, as when an assertion fails
}

// mostListed bounds the reasons and notes of a long program; the JSON has them all.
const mostListed = 12

// Explanation writes the answer first, then only what there is to say. A failure other than a rejection is no
// answer, and is left to the caller.
func (p *Page) Explanation(e *Explanation) {
	if e.Failure != nil && !e.Rejected() {
		if e.Python && len(e.Steps) > 0 {
			p.steps(e.Report)
		}
		return
	}
	if len(e.Steps) > 0 {
		p.steps(e.Report)
	}
	if e.Failure == nil {
		p.summary(e.Report)
	}
	p.printed(e.Report)
	p.copies(e.Report)
	if e.Failure != nil {
		p.rejection(e.Report)
	}
	for _, section := range e.Sections {
		if section.Advice != nil {
			section.Advice(p)
		}
	}
	if e.Named != nil {
		p.otherSizes(e.Report)
	}
	p.notes(e.Report)
	for _, section := range e.Sections {
		if section.Prose != nil {
			section.Prose(p)
		}
	}
	if e.Named != nil {
		p.namesAndAssumptions(e.Report)
	}
}

func (p *Page) summary(r *eval.Report) {
	count, bytes := r.Copies(len(r.Steps))
	style, verdict := Good, "No copies;"
	if count > 0 {
		style, verdict = Costly, fmt.Sprintf("%s, %s;", diag.Count(count, "copy"), Bytes(r.Env.Simplify(bytes)))
	}
	writes := "Writes to the result do not reach the input."
	if r.SharesInput() && r.Final().Tensor.ReadOnly {
		writes = "The result shares the input's memory."
	} else if r.SharesInput() {
		writes = "Writes to the result reach the input."
	}
	peak := "peak " + Bytes(r.Env.Simplify(r.Peak(len(r.Steps)))) + "."
	if Width(verdict+" "+peak+" "+writes) <= p.Width {
		p.Lead(style, verdict, "%s %s", peak, writes)
	} else {
		p.Lead(style, verdict, "%s", peak)
		p.Say("%s", writes)
	}
	if r.Result != len(r.Steps)-1 {
		p.Say("The result is step %d.", r.Result)
	}
}

func (p *Page) printed(r *eval.Report) {
	if r.Printed != nil {
		p.Gap()
	}
	for _, line := range r.Printed {
		p.Lead(Strong, "print:", "%s", line)
	}
}

func (p *Page) copies(r *eval.Report) {
	listed := 0
	for i := range r.Steps {
		step := &r.Steps[i]
		if !step.Copied() {
			continue
		}
		if listed++; listed > mostListed {
			continue
		}
		if p.Gap(); r.Named != nil {
			p.conditionalCopy(r, r, i)
			continue
		}
		if step.Why != nil {
			p.Lead(Costly, fmt.Sprintf("step %d copies:", i), "%s.", step.Why.Message())
			p.cause(r, step.Why, step.Args)
		}
		for j := range step.Hidden {
			hidden := &step.Hidden[j]
			p.Lead(Costly, fmt.Sprintf("step %d copies %s:", i, describeHidden(r, hidden)), "%s.", hidden.Why.Message())
			p.cause(r, hidden.Why, step.ArgsOf(hidden))
		}
	}
	if listed > mostListed {
		p.Gap()
		p.Say("%d more steps copy; --json has every reason.", listed-mostListed)
	}
}

func describeHidden(r *eval.Report, hidden *ops.HiddenCopy) string {
	bytes := Bytes(r.Env.Simplify(hidden.Bytes))
	if hidden.Operand == nil || hidden.Operand.Step == ops.Unnumbered {
		return bytes + " inside"
	}
	return fmt.Sprintf("its operand from step %d (%s)", hidden.Operand.Step, bytes)
}

func (p *Page) cause(r *eval.Report, why *ops.Reason, args []ops.Arg) {
	if cause, found := r.CauseOf(why, args); found {
		p.Detail(Strong, "cause", "step %d (%s) %s.", cause.Step, diag.Clip(r.Steps[cause.Step].Text), cause.Did)
	}
}

func (p *Page) rejection(r *eval.Report) {
	failure := r.Failure
	p.Gap()
	lead := fmt.Sprintf("%s rejects step %d", failure.Raiser(), failure.Step)
	if source := failure.Place.Source; source.Name != "" || r.Python {
		lead += " " + locate(source, failure.Place.Span)
	}
	p.Lead(Bad, lead+":", "%s.", failure.Message())
	p.excerpt(failure.Place.Source, failure.Place.Span)
	p.cause(r, failure.Why, failure.Args)
	if r.Named != nil {
		p.conditionOfRejection(r)
	}
}

func (p *Page) notes(r *eval.Report) {
	notes := stepNotes(r)
	for _, note := range r.ResultNotes() {
		notes = append(notes, note.Message())
	}
	if r.InferredNumPy && len(r.Steps) > 0 && r.Steps[0].Place.Source != r.Source {
		notes = append(notes, "the bound tensors are NumPy arrays, because the code names NumPy; --framework torch overrides that")
	}
	if len(r.Unused) > 0 && r.Failure == nil {
		notes = append(notes, "nothing uses --let "+diag.Clip(strings.Join(r.Unused, ", ")))
	}
	for i, note := range notes {
		if i == 0 {
			p.Gap()
		}
		p.Lead(Strong, "note:", "%s.", note)
	}
}

// stepNotes words each note once, with all the steps that it is about.
func stepNotes(r *eval.Report) []string {
	var messages []string
	about := map[string][]int{}
	for i := range r.Steps {
		for _, note := range r.Steps[i].Notes {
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
			where += " (" + diag.Clip(r.Steps[steps[0]].Text) + ")"
		} else if len(steps) > mostListed {
			where += ", among others"
		}
		notes = append(notes, where+": "+message)
	}
	if len(messages) > mostListed {
		notes = append(notes, fmt.Sprintf("%d more notes on steps are in --json", len(messages)-mostListed))
	}
	return notes
}

// SVG returns the drawing that a section made, or nil.
func (e *Explanation) SVG() []byte {
	for _, section := range e.Sections {
		if section.SVG != nil {
			return section.SVG()
		}
	}
	return nil
}
