package eval

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Options are what a chain or program is run with.
type Options struct {
	// Framework is that of sources and bound tensors. If it is empty, Python that names one decides, else PyTorch.
	Framework ops.Framework
	Lets      []syntax.Let
	// Load finds a tensor in a checkpoint file, for a source such as model.pt:fc.weight. The name may be empty.
	// It returns a new tensor on each call, made with ops.Allocate.
	Load func(path, name string) (*ops.Tensor, error)
	// Observe is called on the report of each case of the named sizes, or on the one report if there are none.
	// What it asks of the report's Env splits cases further, so its result is exact for each.
	Observe func(*Report) any
}

// Explain parses and runs one chain or program. Faults in it come back as the report's Failure.
func Explain(source *diag.Source, options Options) *Report {
	program, err := syntax.Parse(source.Text)
	if err != nil {
		return unparsed(source, program, err, options)
	}
	return Run(source, program, options)
}

// Run runs a program that was parsed from the source.
func Run(source *diag.Source, program *syntax.Program, options Options) *Report {
	once := func(env *dim.Env) *Report {
		report := newMachine(source, program, options, env).run(program)
		if options.Observe != nil {
			report.Observed = options.Observe(report)
		}
		return report
	}
	report := once(new(dim.Env))
	if len(report.Env.Names()) == 0 || report.Failure != nil && !report.Rejected() {
		return report
	}
	return explore(report, options.Lets, once)
}

// unparsed reports a syntax error. The steps of a chain before it are run, so that they can be shown.
func unparsed(source *diag.Source, program *syntax.Program, err *diag.Error, options Options) *Report {
	m := newMachine(source, program, options, new(dim.Env))
	if program.Chain != nil && err.Kind != diag.Limit {
		m.run(program)
	}
	m.fail(err)
	return m.Report
}

// Unrun returns the report of an input that failed before it could run.
func Unrun(source *diag.Source, options Options, failure *Failure) *Report {
	report := newMachine(source, &syntax.Program{}, options, new(dim.Env)).Report
	report.Failure = failure
	return report
}

// Abandon turns the report into one without an answer, because an analysis of it could not be done.
func (r *Report) Abandon(err error) {
	r.Failure, r.Named = failureIn(r.Source, err, diag.Span{}), nil
	r.Failure.Step = len(r.Steps)
}

// ExplainWithin is Explain for the one case of the named sizes that env stands for. Called from Options.Observe
// with the report's Env, it runs a second text at the same sizes as the first.
func ExplainWithin(env *dim.Env, source *diag.Source, options Options) *Report {
	program, err := syntax.Parse(source.Text)
	if err != nil {
		return unparsed(source, program, err, options)
	}
	return newMachine(source, program, options, env).run(program)
}
