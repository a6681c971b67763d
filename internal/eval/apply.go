package eval

import (
	"errors"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// What ops cost of the interpreter's limit. With named sizes they take several times as long.
const (
	workPerCall   = 20
	workPerTensor = 10 // among the arguments; each of its dims counts too
	workPerStep   = 100
	namedFactor   = 3
)

// invocation is a step in the making: an op about to run, with its arguments as ops take them.
type invocation struct {
	graph.Step
	receiver diag.Span // of a method
}

// bind checks an op's arguments. The error is for a call that tlayout cannot follow.
func (m *machine) bind(in *invocation) (*ops.Call, *diag.Error) {
	var first *ops.Tensor
	for i := range in.Args {
		t, ok := in.Args[i].Value.(*ops.Tensor)
		switch {
		case !ok || in.Op.Copies == ops.Creates:
		case t.Framework != in.Op.Framework:
			return nil, diag.Errorf(diag.Unsupported, "%s takes a %s value, but this one belongs to %s", in.Op.Called(), in.Op.Framework.Title(), t.Framework.Title()).
				With(diag.Set("convert it with .numpy() or torch.from_numpy, or choose the framework of the tensors that you pass in", diag.Framework))
		case first == nil:
			first = t
		case in.Op.Copies == ops.Computes && t.Step != ops.Unnumbered && t.Device != first.Device && t.Rank() > 0 && first.Rank() > 0:
			return nil, diag.Errorf(diag.Unsupported, "these tensors are on different devices, which few ops allow").
				With(diag.Bind("move one with .to(…); a tensor that you pass in starts on the CPU"))
		}
	}
	call, err := in.BindIn(m.Arena, m.Env)
	if err != nil {
		return nil, in.withKeyword(err)
	}
	m.recorder, m.patternSizes = graph.Recorder{Data: in.Data, Program: m}, nil
	call.Scope = &m.recorder
	return call, nil
}

// withKeyword widens an error about a keyword argument from the value to the whole of keyword=value.
func (in *invocation) withKeyword(err *diag.Error) *diag.Error {
	span := in.Place.Span
	for _, arg := range in.Args {
		if arg.Keyword == "" || arg.Span != err.Span || arg.Span.Start < span.Start || arg.Span.End > span.End {
			continue
		}
		if at := strings.LastIndex(in.Place.Source.Text[span.Start:arg.Span.Start], arg.Keyword); at >= 0 {
			err.Span.Start = span.Start + at
		}
	}
	return err
}

// apply runs an op, and records it if it gives a tensor. A rejection is raised. The error is for a call that tlayout
// cannot follow.
func (m *machine) apply(in *invocation) *diag.Error { return m.raising(m.attempt(in)) }

// raising raises an error that is a rejection, and returns any other.
func (m *machine) raising(err error) *diag.Error {
	if rejection, ok := err.(*graph.Failure); ok {
		m.reject(rejection, classOfException(rejection.Why.Exception(rejection.Op)))
	}
	fault, _ := err.(*diag.Error)
	return fault
}

// attempt is apply, but it returns a rejection, as a *graph.Failure.
func (m *machine) attempt(in *invocation) error {
	call, fault := m.bind(in)
	if fault != nil {
		return fault
	}
	err := call.RunInto(&in.Result)
	if why, rejected := err.(*ops.Reason); rejected && m.program.repairs && why.Code == ops.CannotMerge && !m.Guarded("", "Exception", "RuntimeError", "ValueError") {
		if reshape, isView := in.AllowingCopy(); isView && !m.inLayer {
			in.Call, in.Repaired = reshape, true
			return m.attempt(in)
		}
	}
	if err := m.checkOutcome(in, err); err != nil {
		return err
	}
	if in.Op.ReadsLayout {
		m.Escape(call.X, graph.LayoutRead)
	}
	if in.Tensor != nil {
		if m.patternSizes != nil {
			in.Args = append(in.Args, m.patternSizes...)
		}
		m.record(&in.Step)
	}
	if in.Op.Copies == ops.Computes && !in.Op.Elementwise {
		for _, written := range call.HiddenWrites() {
			m.forget(written)
		}
	}
	return nil
}

// checkOutcome turns a rule's error into a *diag.Error or a rejection. An overflow comes first, because a rejection that
// follows from it means nothing.
func (m *machine) checkOutcome(in *invocation, err error) error {
	if limit := m.Env.Err(); limit != nil {
		m.Stop(graph.FailureIn(in.Place.Source, graph.BeyondLimit(limit, in.Place.Span), in.Place.Span))
	}
	if in.Data = m.recorder.Data; err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		return fault
	}
	failure := graph.FailureIn(in.Place.Source, err, in.Place.Span)
	if failure.Call, failure.Receiver = in.Call, in.receiver; failure.Why == nil {
		m.Stop(failure)
	}
	if failure.Why.Code == ops.Autograd && m.gradIsUncertain {
		m.Refuse("whether autograd allows this depends on a branch on data")
	}
	return failure
}

// record adds a step to the graph, or to the layer that is running. What the library does to weights alone goes to neither.
func (m *machine) record(step *graph.Step) {
	m.spendOnOp(workPerStep + 4*step.Tensor.Rank() + 20*len(step.Moves))
	if m.inLayer {
		m.parts = append(m.parts, graph.Part{Call: step.Call, Result: step.Result})
	} else if step.Inputs = m.InputsOf(step.Args); len(step.Inputs) > 0 || !m.Frame().Module.IsLibrary {
		m.add(step)
	}
}

func (m *machine) spendOnOp(work int) {
	if len(m.Env.Names()) > 0 {
		work *= namedFactor
	}
	m.Spend(work)
}

func (m *machine) add(step *graph.Step) {
	step.InInference = m.inInference
	step.InInit = m.Python && len(m.running) == 0 && m.IsWithin("__init__")
	if err := m.Append(step); err != nil {
		m.Stop(graph.FailureIn(step.Place.Source, err, step.Place.Span))
	}
}

// stopAt ends the run with an error about a call.
func (m *machine) stopAt(in *invocation, fault *diag.Error) {
	panic(&interp.Stopped{Err: fault, Place: interp.Place(in.Place)})
}
