package render

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
)

// conditionalCopy says when a step copies. The example is a case in which it does.
func (p *Page) conditionalCopy(r, example *eval.Report, i int) {
	step, when := &example.Steps[i], r.Named.StepCopiesWhen(i)
	lead, bytes := fmt.Sprintf("step %d copies", i), Bytes(example.Env.Simplify(step.BytesCopied()))
	switch {
	case when.Always():
		p.Lead(Costly, lead, "%s at every size.", bytes)
	case step.Why == nil:
		p.Lead(Costly, lead, "%s of its operands if %v.", bytes, when)
	default:
		p.Lead(Costly, lead, "%s if %v; otherwise it %s.", bytes, when, otherwise(r, i))
	}
	if !when.Always() {
		p.smallestCase(when)
	}
	p.Detail(Strong, "why", "%s.", step.Reason().Message())
	p.cause(example, step.Reason(), step.ReasonArgs())
}

// otherwise says what a step does at the sizes where it does not copy.
func otherwise(r *eval.Report, i int) string {
	if r.Named.StepFailsWhen(i).Never() {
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
	p.Detail(Strong, "smallest case", "%v.%s", sizes, miss)
}

func (p *Page) conditionOfRejection(r *eval.Report) {
	when := r.Named.StepFailsWhen(r.Failure.Step)
	if when.Always() {
		p.Detail(Strong, "when", "at every size.")
		return
	}
	p.Detail(Strong, "when", "%v; otherwise it works.", when)
	p.smallestCase(when)
}

// otherSizes lists the copies and rejections that the generic case, which the table shows, does not have.
func (p *Page) otherSizes(r *eval.Report) {
	last := 0
	for _, other := range r.Named.All() {
		last = max(last, len(other.Steps))
	}
	for i, listed := 0, 0; i <= last && listed < mostListed; i++ {
		copies := func(r *eval.Report) bool { return i < len(r.Steps) && r.Steps[i].Copied() }
		if example := r.Named.Example(copies); example != nil && example != r && !r.Named.StepCopiesWhen(i).Never() {
			p.Gap()
			p.conditionalCopy(r, example, i)
			listed++
		}
		fails := func(r *eval.Report) bool { return r.Failure != nil && r.Failure.Step == i }
		if example := r.Named.Example(fails); example != nil && example != r && !r.Named.StepFailsWhen(i).Never() {
			when := r.Named.StepFailsWhen(i)
			p.Gap()
			p.Lead(Bad, fmt.Sprintf("step %d fails", i), "if %v.", when)
			p.smallestCase(when)
			p.Detail(Strong, "why", "%s.", example.Failure.Message())
			listed++
		}
	}
}

func (p *Page) namesAndAssumptions(r *eval.Report) {
	p.Gap()
	holds := "every name is above 1"
	if assumes := r.Env.Assumes(); len(assumes) > 0 {
		holds += " and " + strings.Join(assumes, " and ")
	}
	p.Lead(Strong, "named sizes:", "%s. The table holds where %s.", strings.Join(r.Named.Names(), ", "), holds)
}
