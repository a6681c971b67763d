package eval

import (
	"cmp"
	"strings"
	"sync"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
	"github.com/tlayout/tlayout/internal/python/lib"
	"github.com/tlayout/tlayout/internal/syntax"
	"github.com/tlayout/tlayout/internal/values"
)

// Value is a value of the interpreter. The ops take other forms of some; see forOps.
type Value = interp.Value

// machine is one run of a program. It is the interpreter's host.
type machine struct {
	*interp.Thread
	*graph.Graph
	Env     *dim.Env
	program *Program
	options Options
	main    *interp.Module
	modules map[string]*interp.Module // the library's by name, and the user's by path

	// own holds what Thread and main point to, so that they need no allocations.
	own struct {
		thread  interp.Thread
		main    interp.Module
		globals interp.Dict
	}

	bindings
	layers
	output   strings.Builder // of print
	printed  Value           // the first tensor that the current statement gave to print
	tracker  *values.Tracker // nil until a value is asked for
	recorder graph.Recorder
	// patternSizes holds the program's sizes that the current einops pattern refers to.
	patternSizes []ops.Arg
	// uncertain holds the storages that a branch on data may have replaced by others.
	uncertain map[*ops.Storage]bool
	// lastUnknown is the result of the latest unknown call that was given a tensor, and effectOnly of the latest, such as
	// plt.show(), that was not.
	lastUnknown, effectOnly *interp.Unknown
	ramps                   map[*ops.Storage]ramp
	importing               int              // how many of the user's files are being imported
	last                    syntax.Statement // of the main text
	noGrad, inInference     bool
	// What unknown calls may have done: written a checkpoint, or changed how tensors print.
	mayHaveSaved, mayPrintOtherwise bool
	saidLittleEndian                bool // newbyteorder has made a native dtype
	autocast                        autocast
	saved                           map[any]Value // what torch.save wrote, by path or by buffer
	// gradChanges counts the changes to a tensor's requires_grad. After one in a branch on data, that of all is uncertain.
	gradChanges     int
	gradIsUncertain bool
	backwards       int // how often backward has run
	backwardHooks   []Value
}

// hostOf returns the machine that a thread belongs to.
func hostOf(th *interp.Thread) *machine { return th.Host.(host).machine }

func (p *Program) newMachine(env *dim.Env) *machine {
	if p.Tree.AsChain != nil {
		p.Tree = reading(p.Tree, p.Options.Lets)
	}
	tree, options := p.Tree, p.Options
	inferred := options.Framework == "" && tree.Framework == string(ops.NumPy)
	options.Framework = cmp.Or(options.Framework, ops.Framework(tree.Framework), ops.Torch)
	steps := 0
	if tree.Chain != nil {
		steps = len(tree.Chain.Stages) + 1
	}
	g := graph.New(steps)
	g.Source, g.Framework, g.Python, g.InferredNumPy, g.Env, g.Result = p.Source, options.Framework, p.IsPython(), inferred, env, ops.Unnumbered
	m := machines.Get().(*machine)
	m.Graph, m.Env, m.program, m.options = g, env, p, options
	m.Thread, m.main = &m.own.thread, &m.own.main
	m.Thread.Env, m.Host, m.Library = env, host{m}, lib.Library{}
	m.main.Name, m.main.Attrs = "__main__", &m.own.globals
	return m
}

// machines holds machines for reuse, which a batch of short chains gains from.
var machines = sync.Pool{New: func() any { return new(machine) }}

// finish returns the graph, and gives up the machine.
func (m *machine) finish() *graph.Graph {
	g := m.Graph
	clear(m.modules)
	*m = machine{modules: m.modules}
	machines.Put(m)
	return g
}

func (m *machine) run() {
	defer m.Close()
	m.Within(m.main, m.Source, func() {
		if err := m.Run(m.findResult); err != nil {
			m.Failure = m.failureOf(err)
		}
	})
	if m.Failure != nil {
		m.Failure.Step = len(m.Steps)
	}
	if len(m.Steps) > 0 {
		m.Framework = m.Steps[0].Tensor.Framework
	}
	if m.main.Attrs.Count()+len(m.models) > 0 { // what the variables and the models still lead to is alive at the end
		eachReachable(append(m.models, m.main.Attrs), func(t *tensor) { m.Hold(t.now()) })
	}
	m.Unused = m.unusedLets()
	for line := range strings.Lines(m.output.String()) {
		m.Printed = append(m.Printed, strings.TrimSuffix(line, "\n"))
	}
}

func (m *machine) findResult() {
	m.bindLets()
	if chain := m.program.Tree.Chain; chain == nil {
		m.runPython()
	} else if m.options.Calls != nil || m.options.Target != "" {
		m.Stop(diag.Errorf(diag.Syntax, "only Python code can be called, and this input is a chain"))
	} else if result, rejection := m.runChain(chain); rejection != nil {
		m.Failure = rejection
	} else {
		m.Result = result.Step
		m.assertAtEnd(graph.Assertion{Subject: m.Result})
	}
}

// here returns what the user's code is doing.
func (m *machine) here() graph.Place { return graph.Place(m.Place()) }

// remark returns something to say about the present place.
func (m *machine) remark(err *diag.Error) graph.Remark {
	const cost = 100
	m.Spend(cost)
	return graph.Remark{Message: err.Message, Hint: err.Hint, Place: m.here(), Steps: len(m.Steps)}
}

func (m *machine) assume(format string, args ...any) {
	m.Assumed = append(m.Assumed, m.remark(diag.Errorf(diag.Unsupported, format, args...)))
}

// values returns what follows the elements of small tensors.
func (m *machine) values() *values.Tracker {
	if m.tracker == nil {
		m.tracker = values.New(m.Graph)
	}
	return m.tracker
}

// Elements implements ops.Scope.
func (m *machine) Elements(t *ops.Tensor) []ops.Value {
	before := m.values().Effort()
	elements := m.tracker.Elements(t)
	m.Spend(m.tracker.Effort() - before + len(elements))
	return elements
}

// forget notes that a tensor's storage may have been written to in a way that the graph does not show.
func (m *machine) forget(t *ops.Tensor) {
	delete(m.ramps, t.Storage)
	if t.Storage.Overwritten(); t.Storage.ID != ops.Unnumbered {
		m.values().Forget(t)
		m.Overwrite(t.Storage)
		m.Steps[m.Maker(t)].Tensor.Literal = nil
		m.Steps[m.Maker(t)].Escapes |= graph.Passed // or a fix could let the write reach another tensor
	}
}
