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

// invocation is an op about to run, with its arguments as ops take them.
type invocation struct {
	graph.Call
	text     string
	place    graph.Place
	module   string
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
	span := in.place.Span
	for _, arg := range in.Args {
		if arg.Keyword == "" || arg.Span != err.Span || arg.Span.Start < span.Start || arg.Span.End > span.End {
			continue
		}
		if at := strings.LastIndex(in.place.Source.Text[span.Start:arg.Span.Start], arg.Keyword); at >= 0 {
			err.Span.Start = span.Start + at
		}
	}
	return err
}

// apply runs an op, and records it if it gives a tensor. A rejection is raised. The error is for a call that tlayout
// cannot follow.
func (m *machine) apply(in *invocation) (ops.Result, *diag.Error) {
	call, fault := m.bind(in)
	if fault != nil {
		return ops.Result{}, fault
	}
	result, err := call.Run()
	if why, rejected := err.(*ops.Reason); rejected && m.program.repairs && why.Code == ops.CannotMerge && !m.Guarded("", "Exception", "RuntimeError", "ValueError") {
		if reshape, isView := in.AllowingCopy(); isView && !m.inLayer {
			return m.repair(*in, reshape)
		}
	}
	if fault := m.checkOutcome(in, err); fault != nil {
		return ops.Result{}, fault
	}
	if in.Op.ReadsLayout {
		m.Escape(call.X, graph.LayoutRead)
	}
	if result.Tensor != nil {
		in.Args = append(in.Args, m.patternSizes...)
		m.record(in, &result)
	}
	if in.Op.Copies == ops.Computes && !in.Op.Elementwise {
		for _, written := range call.HiddenWrites() {
			m.forget(written)
		}
	}
	return result, nil
}

// repair runs a reshape in place of a view that was rejected.
func (m *machine) repair(view invocation, reshape graph.Call) (ops.Result, *diag.Error) {
	view.Call = reshape
	result, err := m.apply(&view)
	if err == nil && result.Tensor.Step != ops.Unnumbered {
		m.Steps[result.Tensor.Step].Repaired = true
	}
	return result, err
}

// checkOutcome raises an op's rejection. An overflow comes first, because a rejection that follows from it means nothing.
func (m *machine) checkOutcome(in *invocation, err error) *diag.Error {
	if limit := m.Env.Err(); limit != nil {
		m.Stop(graph.FailureIn(in.place.Source, graph.BeyondLimit(limit, in.place.Span), in.place.Span))
	}
	if in.Data = m.recorder.Data; err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		return fault
	}
	failure := graph.FailureIn(in.place.Source, err, in.place.Span)
	if failure.Call, failure.Receiver = in.Call, in.receiver; failure.Why == nil {
		m.Stop(failure)
	}
	if failure.Why.Code == ops.Autograd && m.gradIsUncertain {
		m.Refuse("whether autograd allows this depends on a branch on data")
	}
	m.reject(failure, classOfException(failure.Why.Exception(in.Op)))
	return nil
}

// record makes an op a step, or a part of the layer that is running. What the library does to weights alone is neither.
func (m *machine) record(in *invocation, result *ops.Result) {
	m.spendOnOp(workPerStep + 4*result.Tensor.Rank() + 20*len(result.Moves))
	if m.inLayer {
		m.parts = append(m.parts, graph.Part{Call: in.Call, Result: *result})
		return
	}
	inputs := m.InputsOf(in.Args)
	if len(inputs) > 0 || !m.Frame().Module.IsLibrary {
		m.add(&graph.Step{Result: *result, Call: in.Call, Text: in.text, Place: in.place, Module: in.module, Inputs: inputs})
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
	panic(&interp.Stopped{Err: fault, Place: interp.Place(in.place)})
}
