package eval

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Named holds the outcome at every size of a program's names.
type Named struct {
	*dim.Cases[*Report]
}

const (
	maxNamedSteps = 200_000 // over all cases, which are all kept in memory
	// A program that is long, or handles much, counts as steps even if it has few.
	textPerStep  = 50
	itemsPerStep = 1000
)

// explore runs a program once for each case of its named sizes, and returns the generic case.
func explore(first *Report, lets []syntax.Let, once func(*dim.Env) *Report) *Report {
	ranges := map[string]dim.Range{}
	for _, let := range lets {
		delete(ranges, let.Name) // the last binding of a name counts
		if let.Range != nil {
			ranges[let.Name] = dim.Range(*let.Range)
		}
	}
	work := 0
	cases, err := dim.Explore(ranges, func(env *dim.Env) *Report {
		if work > maxNamedSteps {
			return first
		}
		report := once(env)
		work += max(len(report.Steps), len(report.Source.Text)/textPerStep, report.handled/itemsPerStep)
		return report
	})
	if work > maxNamedSteps {
		err = fmt.Errorf("the cases of the named sizes take more than %d steps in all; bind %s with --let", maxNamedSteps, first.Env.Names()[0])
	}
	if err != nil {
		first.Abandon(beyondLimit(err, diag.Span{}))
		return first
	}
	generic := cases.Generic()
	for _, report := range cases.All() {
		// A case without an answer would make every condition a guess.
		if failure := report.Failure; failure != nil && !report.Rejected() {
			if report != generic {
				failure.message = "at some sizes, " + failure.Message()
				failure.Hint = "bind " + strings.Join(cases.Names(), " or ") + " with --let"
			}
			generic.Failure = failure
			return generic
		}
	}
	generic.Named = &Named{cases}
	return generic
}

// CopiesWhen returns the sizes at which some step copies. It may say either where the program fails.
func (n *Named) CopiesWhen() dim.Condition {
	return n.When(func(r *Report) dim.Truth {
		if r.Failure != nil {
			return dim.Either
		}
		count, _ := r.Copies(len(r.Steps))
		return dim.TruthOf(count > 0)
	})
}

// FailsWhen returns the sizes at which the framework would raise.
func (n *Named) FailsWhen() dim.Condition {
	return n.When(func(r *Report) dim.Truth { return dim.TruthOf(r.Failure != nil) })
}

// StepCopiesWhen returns the sizes at which a step copies. It may say either where the step does not succeed.
func (n *Named) StepCopiesWhen(step int) dim.Condition {
	return n.When(func(r *Report) dim.Truth {
		if step >= len(r.Steps) {
			return dim.Either
		}
		return dim.TruthOf(r.Steps[step].Copied())
	})
}

// StepFailsWhen returns the sizes at which a step is rejected. It may say either where an earlier one is.
func (n *Named) StepFailsWhen(step int) dim.Condition {
	return n.When(func(r *Report) dim.Truth {
		if r.Failure != nil && r.Failure.Step < step {
			return dim.Either
		}
		return dim.TruthOf(r.Failure != nil && r.Failure.Step == step)
	})
}

// Example returns the most generic case that has the property, or nil.
func (n *Named) Example(has func(*Report) bool) *Report {
	for _, report := range n.All() {
		if has(report) {
			return report
		}
	}
	return nil
}
