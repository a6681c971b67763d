package eval

import (
	"errors"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// machine is one run of a program.
type machine struct {
	*Report
	options    Options
	current    *diag.Source // the text being run: the main one, or a binding's
	variables  map[string]ops.Value
	calls      map[string]*syntax.Let // what --let 'f()=…' declared
	lastEdge   layout.Edge
	listsInUse []ops.List      // read by the statement being run, which may still hold them
	output     strings.Builder // of print
	// allocated sums all storages and copies. It bounds every total, so only it is checked for overflow.
	allocated dim.Dim

	sizesAreNamed bool // some source has names in its shape, so ops may bring in more
	declaring     bool // an unbound name, here, is a named size
	inShape       bool
	noGrad        bool
}

func newMachine(source *diag.Source, program *syntax.Program, options Options, env *dim.Env) *machine {
	python := program.Chain == nil && program.Statements != nil
	inferred := options.Framework == "" && program.Framework == string(ops.NumPy)
	if options.Framework == "" {
		options.Framework = ops.Framework(program.Framework)
	}
	if options.Framework == "" {
		options.Framework = ops.Torch
	}
	report := &Report{Source: source, Framework: options.Framework, Python: python, InferredNumPy: inferred, Env: env, Result: ops.Unnumbered}
	if program.Chain != nil {
		report.Steps = make([]Step, 0, len(program.Chain.Stages)+1)
	}
	return &machine{Report: report, options: options, current: source}
}

func (m *machine) run(program *syntax.Program) *Report {
	err := m.bindLets()
	if err == nil && m.Python {
		err = m.runStatements(program.Statements)
	} else if err == nil && program.Chain != nil {
		var result *ops.Tensor
		if result, err = m.runChain(program.Chain); err == nil {
			m.Result = result.Step
		}
	}
	if err == nil && len(m.Steps) == 0 {
		err = diag.Errorf(diag.Syntax, "there is no tensor here").WithHint("make one, as in torch.zeros(3, 4), or bind one, as in --let x=3x4")
	}
	if err != nil {
		m.fail(err)
	} else if m.Result == ops.Unnumbered {
		m.Result = len(m.Steps) - 1
	}
	if len(m.Steps) > 0 {
		m.Framework = m.Steps[0].Tensor.Framework
	}
	for name, value := range m.variables {
		m.hold(value)
		if waiting, ok := value.(pending); ok && waiting.let.Source != m.Source {
			m.Unused = append(m.Unused, name)
		}
	}
	slices.Sort(m.Unused)
	for line := range strings.Lines(m.output.String()) {
		m.Printed = append(m.Printed, strings.TrimSuffix(line, "\n"))
	}
	return m.Report
}

func (m *machine) fail(err error) {
	m.Failure = m.failure(err, diag.Span{})
	m.Failure.Step = len(m.Steps)
}

// failure places an error of any layer in the text being run.
func (m *machine) failure(err error, span diag.Span) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	failure := &Failure{Kind: diag.Unsupported, Place: Place{m.current, span}}
	switch err := err.(type) {
	case *ops.Reason:
		failure.Kind, failure.Why = diag.Rejected, err
	case *diag.Error:
		return FailureAt(m.current, err.At(span))
	default:
		failure.message = err.Error()
	}
	return failure
}

// pythonRaises is an error that Python itself would raise, such as unpacking too few values.
func pythonRaises(span diag.Span, format string, args ...any) error {
	return diag.Errorf(diag.Rejected, format, args...).At(span)
}

func (m *machine) assert(rules []syntax.Rule, subject *ops.Tensor) {
	for _, rule := range rules {
		assertion := Assertion{Rule: rule, Source: m.current, Subject: subject.Step, Steps: len(m.Steps)}
		if rule.Value != nil {
			value, err := m.evaluate(rule.Value)
			assertion.Value, assertion.ValueErr = forOps(value), err
		} else if rule.Text != "" {
			assertion.ValueErr = diag.Errorf(diag.Syntax, "%s is no number or tuple", diag.Clip(rule.Text))
		}
		m.Assertions = append(m.Assertions, assertion)
	}
}
