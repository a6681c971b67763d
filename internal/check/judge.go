package check

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// maxAssertions is the most that one chain or program may have. With named sizes, each is explored on its own.
const maxAssertions = 1000

// program is a parsed chain or Python program, with what it is run with.
type program struct {
	Source  *diag.Source
	Tree    *syntax.Program
	Options eval.Options
}

// Verdict is what became of one assertion.
type Verdict struct {
	Rule    string // its name
	Text    string // as typed
	At      Location
	Step    int      // the step whose tensor it speaks of
	Finding *Finding // nil if it holds
}

func (p *program) run() *eval.Report { return eval.Run(p.Source, p.Tree, p.Options) }

// HasAssertions reports whether a run reached an assertion, at any size.
func HasAssertions(report *eval.Report) bool { return len(furthest(report).Assertions) > 0 }

// Verdicts judges the assertions of a report that was run with these options. A fault in one is an *eval.Failure.
func Verdicts(report *eval.Report, options eval.Options) ([]Verdict, error) {
	p := &program{Source: report.Source, Options: options}
	if report.Named != nil {
		p.Tree, _ = syntax.Parse(report.Source.Text) // it has been run
		report = p.run()                             // so that assertions in bindings have the places of these options
	}
	verdicts := p.verdicts(report)
	for _, verdict := range verdicts {
		if f := verdict.Finding; f != nil && f.Error {
			return nil, eval.FailureAt(f.At.Source, f.asError())
		}
	}
	return verdicts, nil
}

// verdicts judges the assertions that a report of the program reached, at any size.
func (p *program) verdicts(report *eval.Report) []Verdict {
	report = furthest(report)
	verdicts := make([]Verdict, len(report.Assertions))
	for i := range report.Assertions {
		a := &report.Assertions[i]
		verdicts[i] = Verdict{Rule: a.Rule.Name, Text: textOf(a), At: Locate(a.Source, a.Rule.Span), Step: a.Subject}
		switch {
		case i == maxAssertions:
			verdicts[i].Finding = errorAt(a, diag.Errorf(diag.Limit, "more than %d assertions, the limit for one chain or program", maxAssertions))
			return verdicts[:i+1]
		case len(report.Env.Names()) > 0:
			verdicts[i].Finding = p.judgeAtEverySize(a)
		default:
			verdicts[i].Finding = judge(report, a)
		}
	}
	return verdicts
}

// furthest returns the first of the cases that reach the most assertions.
func furthest(report *eval.Report) *eval.Report {
	if report.Named == nil {
		return report
	}
	return slices.MaxFunc(report.Named.All(), func(a, b *eval.Report) int { return len(a.Assertions) - len(b.Assertions) })
}

func errorAt(a *eval.Assertion, err *diag.Error) *Finding {
	return new(ErrorFinding(a.Source, err.At(a.Rule.Span)))
}

// chainRule reads an assertion of a chain or program.
func chainRule(a *eval.Assertion) (Rule, *diag.Error) {
	rule, err := readRule(a)
	if err == nil {
		err = rule.refuseInChain()
	}
	return rule, err
}

func (k *Kind) refuseInChain() *diag.Error {
	if k.About == AboutWaste {
		return diag.Errorf(diag.Unsupported, "%s speaks of a checkpoint file, not of a chain", k.Name).WithHint("use it with tlayout inspect --assert")
	}
	return nil
}

// stateOf judges an assertion in one case, and asks no more about the sizes than the verdict needs.
func stateOf(report *eval.Report, a *eval.Assertion) (state, *diag.Error) {
	if isPythonAssert(a) {
		return holdsIf(a.Value == ops.Bool(true)), nil
	}
	rule, err := chainRule(a)
	switch {
	case err != nil:
		return undecided, err
	case rule.About == AboutTensor:
		return rule.test(report.Env, rule, report.Steps[a.Subject].Tensor), nil
	}
	return holdsIf(rule.allows(report, a.Steps)), nil
}

// amount returns what the rule limits, over the first n steps.
func (r Rule) amount(report *eval.Report, n int) dim.Dim {
	if r.About == AboutPeak {
		return report.Peak(n)
	}
	count, bytes := report.Copies(n)
	if r.About == AboutCopies {
		return dim.Of(int64(count))
	}
	return bytes
}

func (r Rule) allows(report *eval.Report, n int) bool {
	return report.Env.LessEq(r.amount(report, n), r.number)
}

// judge returns the finding of an assertion over numbers, or nil if it holds.
func judge(report *eval.Report, a *eval.Assertion) *Finding {
	state, err := stateOf(report, a)
	if limit := report.Env.Err(); limit != nil && err == nil && report.Failure == nil {
		err = diag.Errorf(diag.Limit, "%v", limit)
	}
	if err != nil {
		return errorAt(a, err)
	}
	if state == holds {
		return nil
	}
	finding := describeFailure(report, a)
	finding.At = Locate(a.Source, a.Rule.Span)
	return finding
}

func describeFailure(report *eval.Report, a *eval.Assertion) *Finding {
	if isPythonAssert(a) {
		return describePythonAssert(report, a)
	}
	rule, _ := readRule(a) // stateOf has read it
	if rule.About == AboutTensor {
		return describeTensor(report, rule, a.Subject)
	}
	count, bytes := report.Copies(a.Steps)
	found := exactBytes(rule.amount(report, a.Steps))
	if rule.About == AboutCopies {
		found = diag.Count(count, "copy") + " of " + exactBytes(bytes)
	}
	finding := rule.failure(found)
	finding.Notes = blameAmount(report, rule, a.Steps)
	return finding
}

func describeTensor(report *eval.Report, rule Rule, subject int) *Finding {
	finding := rule.Judge(report.Env, report.Steps[subject].Tensor)
	if !finding.Undecided {
		finding.Notes = []Note{blameLayout(report, rule, subject)}
	}
	return finding
}

// describePythonAssert can say what was found where the test is about one variable's tensor.
func describePythonAssert(report *eval.Report, a *eval.Assertion) *Finding {
	finding := &Finding{Rule: eval.PythonAssert, Message: diag.Clip(a.Rule.Text) + " is false", Wanted: "True", Found: "False"}
	if a.Subject >= len(report.Steps) {
		return finding
	}
	step := &report.Steps[a.Subject]
	switch test, isAboutStep := strings.CutPrefix(a.Rule.Text, step.Variable+"."); {
	case !isAboutStep || strings.Contains(step.Variable, "."):
	case test == "is_contiguous()" && !step.Tensor.Contiguous(report.Env):
		finding = describeTensor(report, Rule{Kind: kindNamed(contiguous)}, a.Subject)
		finding.Rule = eval.PythonAssert
	default:
		found := step.Variable + " has " + foundLayout(report.Env, Rule{}, step.Tensor)
		finding.Notes = []Note{{Label: "found", Message: found}, stepNote(report, a.Subject, "made it")}
	}
	return finding
}

// failureFinding returns the finding for why a report has no result.
func failureFinding(report *eval.Report) *Finding {
	failure := report.Failure
	finding := &Finding{Rule: string(failure.Kind), Message: failure.Message(), At: Locate(failure.Place.Source, failure.Place.Span)}
	finding.Error = !report.Rejected()
	if report.Rejected() {
		finding.Message = failure.Raiser() + " rejects this: " + finding.Message
		finding.Notes = causeNotes(report, failure.Why, failure.Args)
	}
	finding.hint(failure.Hint)
	return finding
}
