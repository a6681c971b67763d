package eval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// machine is one run of a program.
type machine struct {
	*graph.Graph
	options      Options
	current      *diag.Source // the text being run: the main one, or a binding's
	variables    map[string]ops.Value
	calls        map[string]*syntax.Let // what --let 'f()=…' declared
	listsInUse   []ops.List             // lists that the current statement has read, and may still refer to
	output       strings.Builder        // of print
	handled      int                    // items evaluated so far; see maxHandled
	patternSizes []ops.Arg              // the program's sizes that the current einops pattern refers to

	sizesAreNamed bool // some shape has a named size, so ops may introduce more
	declaring     bool // an unbound name here declares a named size
	inShape       bool // the shape at the start of a chain is being evaluated
	noGrad        bool
	repairs       bool // a rejected view is run as a reshape
}

func (p *Program) newMachine(env *dim.Env) *machine {
	source, program, options := p.Source, p.Tree, p.Options
	python := program.Chain == nil && program.Statements != nil
	inferred := options.Framework == "" && program.Framework == string(ops.NumPy)
	options.Framework = cmp.Or(options.Framework, ops.Framework(program.Framework), ops.Torch)
	steps := 0
	if program.Chain != nil {
		steps = len(program.Chain.Stages) + 1
	}
	g := graph.New(graph.Graph{Source: source, Framework: options.Framework, Python: python, InferredNumPy: inferred, Env: env, Result: ops.Unnumbered}, steps)
	return &machine{Graph: g, options: options, current: source, repairs: p.repairs}
}

func (m *machine) run(program *syntax.Program) {
	if err := m.findResult(program); err != nil {
		m.Abandon(err)
	}
	if len(m.Steps) > 0 {
		m.Framework = m.Steps[0].Tensor.Framework
	}
	for name, value := range m.variables {
		m.Hold(value)
		if waiting, ok := value.(pending); ok && waiting.let.Source != m.Source {
			m.Unused = append(m.Unused, name)
		}
	}
	slices.Sort(m.Unused)
	for line := range strings.Lines(m.output.String()) {
		m.Printed = append(m.Printed, strings.TrimSuffix(line, "\n"))
	}
}

func (m *machine) findResult(program *syntax.Program) error {
	if err := m.bindLets(); err != nil {
		return err
	}
	if program.Chain != nil {
		result, err := m.runChain(program.Chain)
		if err == nil {
			m.Result = result.Step
		}
		return err
	}
	if err := m.runStatements(program.Statements); err != nil {
		return err
	}
	if len(m.Steps) == 0 {
		return diag.Errorf(diag.Syntax, "there is no tensor here").With(diag.Bind("make one, as in torch.zeros(3, 4), or bind one", "x=3x4"))
	}
	if m.Result == ops.Unnumbered {
		m.Result = len(m.Steps) - 1
	}
	return nil
}

func (m *machine) assert(rules []syntax.Rule, subject *ops.Tensor) {
	for _, rule := range rules {
		assertion := graph.Assertion{Rule: rule, Source: m.current, Subject: subject.Step, Steps: len(m.Steps)}
		if rule.Value != nil {
			value, err := m.evaluate(rule.Value)
			assertion.Value, assertion.ValueErr = forOps(value), err
		} else if rule.Text != "" {
			assertion.ValueErr = diag.Errorf(diag.Syntax, "%s is not a number or a tuple", diag.Clip(rule.Text))
		}
		m.Assertions = append(m.Assertions, assertion)
	}
}
