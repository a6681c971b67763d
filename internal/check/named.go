package check

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/syntax"
)

// observation is what became of one assertion in one case of the named sizes.
type observation struct {
	state state
	err   *diag.Error
}

// sameAssertion matches by place, which is all that two runs have in common.
func sameAssertion(a, b *eval.Assertion) bool {
	return a.Source == b.Source && a.Rule.Span == b.Rule.Span
}

// observe returns the worst verdict: an assertion in a declared call is met once for each call.
func observe(report *eval.Report, wanted *eval.Assertion) (worst observation) {
	for i := range report.Assertions {
		if a := &report.Assertions[i]; sameAssertion(a, wanted) && worst.err == nil {
			state, err := stateOf(report, a)
			worst = observation{max(worst.state, state), err}
		}
	}
	return worst
}

// judgeAtEverySize explores the program for one assertion. Exploring for all at once would multiply their cases.
func (p *program) judgeAtEverySize(a *eval.Assertion) *Finding {
	observed := *p
	observed.Options.Observe = func(report *eval.Report) any { return observe(report, a) }
	report := observed.run()
	if err := report.Observed.(observation).err; err != nil {
		return errorAt(a, err)
	}
	at := Locate(a.Source, a.Rule.Span)
	if report.Named == nil {
		return undecidedAt(a.Rule.Name, at, report.Failure.Message(), report.Env.Names())
	}
	notProved, refuted := reaches(report.Named, undecided), reaches(report.Named, broken)
	if notProved.Never() {
		return nil
	}
	find := func(concrete *eval.Report) *Finding { return findingOf(concrete, a) }
	isExact := report.Named.Example(func(r *eval.Report) bool { return r.Observed.(observation).state == undecided }) == nil
	if finding := p.counterexample(notProved, find); finding != nil {
		if isExact {
			finding.When = refuted.String()
		}
		return finding
	}
	// Where algebra ends, numbers may still refute the assertion, or cover its ranges.
	trials, areAll := p.trials(report.Named.Names())
	for _, sizes := range trials {
		if finding := p.findAt(sizes, find); finding != nil {
			return finding
		}
	}
	if areAll {
		return nil
	}
	if finding := p.counterexample(refuted, find); finding != nil {
		return finding
	}
	return undecidedAt(a.Rule.Name, at, "it may fail if "+notProved.String(), report.Named.Names())
}

// reaches returns the sizes at which the observed assertion is in this state or a worse one.
func reaches(named *eval.Named, least state) dim.Condition {
	return named.When(func(r *eval.Report) dim.Truth {
		switch state := r.Observed.(observation).state; {
		case state == unreached:
			return dim.Either
		case state >= least:
			return dim.Yes
		}
		return dim.No
	})
}

func findingOf(report *eval.Report, wanted *eval.Assertion) *Finding {
	for i := range report.Assertions {
		if a := &report.Assertions[i]; sameAssertion(a, wanted) {
			if finding := judge(report, a); finding != nil {
				return finding
			}
		}
	}
	return nil
}

// counterexample runs the program with numbers, at the smallest of the sizes. That confirms the failure, and gives
// wanted and found values that the user can try. It returns nil if there is no finding at those sizes.
func (p *program) counterexample(suspects dim.Condition, find func(*eval.Report) *Finding) *Finding {
	sizes, found := suspects.Smallest()
	if !found {
		return nil
	}
	return p.findAt(sizes, find)
}

func (p *program) findAt(sizes dim.Assignment, find func(*eval.Report) *Finding) *Finding {
	concrete := *p
	concrete.Options.Lets = slices.Clip(p.Options.Lets)
	for name, size := range sizes.Map() {
		concrete.Options.Lets = append(concrete.Options.Lets, syntax.Let{Source: p.Source, Name: name, Value: &syntax.Int{Value: size}})
	}
	finding := find(concrete.run())
	if finding != nil {
		finding.Counterexample, finding.Message = sizes, "at "+sizes.String()+", "+finding.Message
	}
	return finding
}

func undecidedAt(rule string, at Location, why string, names []string) *Finding {
	finding := &Finding{Rule: rule, Message: "cannot decide this for every size: " + why, At: at, Undecided: true}
	finding.hint("bind " + strings.Join(names, " or ") + " to a number or a short range, as in --let " + names[0] + "=1..8")
	return finding
}

// failures returns the findings for a report without a result. With named sizes, there is one for each step that is
// rejected at some size.
func (p *program) failures(report *eval.Report) []Finding {
	if report.Named == nil {
		if report.Failure == nil {
			return nil
		}
		return []Finding{*failureFinding(report)}
	}
	var findings []Finding
	seen := map[eval.Place]bool{}
	for _, example := range report.Named.All() {
		if example.Failure != nil && !seen[example.Failure.Place] {
			seen[example.Failure.Place] = true
			findings = append(findings, *p.rejection(report.Named, example))
		}
	}
	return findings
}

// rejection describes the place at which one case fails. Sizes that fail earlier may fall on either side of its
// condition.
func (p *program) rejection(named *eval.Named, example *eval.Report) *Finding {
	place := example.Failure.Place
	failsHere := func(r *eval.Report) bool { return r.Rejected() && r.Failure.Place == place }
	when := named.When(func(r *eval.Report) dim.Truth {
		switch {
		case failsHere(r):
			return dim.Yes
		case r.Failure != nil && r.Failure.Step < example.Failure.Step:
			return dim.Either
		}
		return dim.No
	})
	finding := p.counterexample(when, func(concrete *eval.Report) *Finding {
		if !failsHere(concrete) {
			return nil
		}
		return failureFinding(concrete)
	})
	if finding == nil {
		return undecidedAt(Rejected, Locate(place.Source, place.Span), "it may be rejected if "+when.String(), named.Names())
	}
	finding.When = when.String()
	return finding
}
