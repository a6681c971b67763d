package eval

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// invocation is an op about to run.
type invocation struct {
	graph.Call
	text     string
	span     diag.Span
	receiver diag.Span // of a method
}

func invoke(op *ops.Op, args []ops.Arg, spelling ops.Spelling, text string, span diag.Span) invocation {
	return invocation{Call: graph.Call{Op: op, Args: args, Spelling: spelling}, text: text, span: span}
}

func (m *machine) bind(in *invocation) (*ops.Call, error) {
	var first *ops.Tensor
	for i := range in.Args {
		arg := &in.Args[i]
		if in.Op.Copies == ops.Computes && !in.Op.TakesSizes() {
			arg.Value = asOperandOf(in.Op.Framework, arg.Value)
		}
		arg.Value = forOps(arg.Value)
		t, ok := arg.Value.(*ops.Tensor)
		switch {
		case !ok || in.Op.Copies == ops.Creates:
		case t.Framework != in.Op.Framework:
			return nil, diag.Errorf(diag.Unsupported, "%s takes a %s value, but this one belongs to %s", in.Op.Called(), in.Op.Framework.Title(), t.Framework.Title()).
				With(diag.Set("convert it with .numpy() or torch.from_numpy, or choose the framework of bound tensors", diag.Framework)).At(in.span)
		case first == nil:
			first = t
		case in.Op.Copies == ops.Computes && t.Step != ops.Unnumbered && t.Device != first.Device && t.Rank() > 0 && first.Rank() > 0:
			return nil, diag.Errorf(diag.Unsupported, "these tensors are on different devices, which few ops allow").
				With(diag.Bind("move one with .to(…); a tensor is on the CPU if you bind it")).At(in.span)
		}
	}
	in.NoGrad = m.noGrad
	call, err := in.Bind(m.Env)
	if err != nil {
		return nil, m.withKeyword(err, in).At(in.span)
	}
	call.Scope, m.patternSizes = m, nil
	return call, nil
}

// withKeyword widens an error about a keyword argument from the value to the whole of keyword=value.
func (m *machine) withKeyword(err *diag.Error, in *invocation) *diag.Error {
	for _, arg := range in.Args {
		if arg.Keyword == "" || arg.Span != err.Span || arg.Span.Start < in.span.Start || arg.Span.End > in.span.End {
			continue
		}
		if at := strings.LastIndex(m.current.Text[in.span.Start:arg.Span.Start], arg.Keyword); at >= 0 {
			err.Span.Start = in.span.Start + at
		}
	}
	return err
}

// apply runs an op, and adds it as a step if it gives a tensor.
func (m *machine) apply(in invocation) (ops.Value, error) {
	call, err := m.bind(&in)
	if err != nil {
		return nil, err
	}
	result, err := call.Run()
	if why, rejected := err.(*ops.Reason); rejected && m.repairs && why.Code == ops.CannotMerge {
		if reshape, isView := in.AllowingCopy(); isView {
			return m.repair(in, reshape)
		}
	}
	if err := m.opError(&in, err); err != nil {
		return nil, err
	}
	if in.Op.ReadsLayout {
		m.Escape(call.X, graph.LayoutRead)
	}
	if result.TorchSize {
		return asTorchSize(result.Value), nil
	}
	if result.Tensor == nil {
		return result.Value, nil
	}
	in.Args = append(in.Args, m.patternSizes...)
	return m.Add(graph.Step{Result: result, Call: in.Call, Text: in.text, Place: m.placeOf(in.span), Inputs: graph.InputsOf(in.Args)})
}

// repair runs a reshape in place of a view that was rejected.
func (m *machine) repair(view invocation, reshape graph.Call) (ops.Value, error) {
	view.Call = reshape
	value, err := m.apply(view)
	if err == nil {
		m.Steps[len(m.Steps)-1].Repaired = true
	}
	return value, err
}

func (m *machine) placeOf(span diag.Span) graph.Place {
	return graph.Place{Source: m.current, Span: span}
}

// opError places an op's error in the source. An overflow comes first, because a rejection that follows from it means nothing.
func (m *machine) opError(in *invocation, err error) error {
	if limit := m.Env.Err(); limit != nil {
		return graph.BeyondLimit(limit, in.span)
	}
	if err == nil {
		return nil
	}
	failure := graph.FailureIn(m.current, err, in.span)
	if failure.Why != nil {
		failure.Call, failure.Receiver = in.Call, in.receiver
	}
	return failure
}
