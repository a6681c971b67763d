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

// invocation is an op about to run.
type invocation struct {
	op       *ops.Op
	args     []ops.Arg
	spelling ops.Spelling
	text     string
	span     diag.Span
}

func (m *machine) bind(in invocation) (*ops.Call, error) {
	var first *ops.Tensor
	for i := range in.args {
		arg := &in.args[i]
		if in.op.Copies == ops.Computes && !in.op.TakesSizes() {
			arg.Value = asOperandOf(in.op.Framework, arg.Value)
		}
		arg.Value = forOps(arg.Value)
		t, ok := arg.Value.(*ops.Tensor)
		switch {
		case !ok || in.op.Copies == ops.Creates:
		case t.Framework != in.op.Framework:
			return nil, diag.Errorf(diag.Unsupported, "%s takes a %s value, and this one follows %s", in.op.Called(), in.op.Framework.Title(), t.Framework.Title()).
				WithHint("--framework says what --let binds; .numpy() and torch.from_numpy cross over").At(in.span)
		case first == nil:
			first = t
		case in.op.Copies == ops.Computes && t.Step != ops.Unnumbered && t.Device != first.Device && t.Rank() > 0 && first.Rank() > 0:
			return nil, diag.Errorf(diag.Unsupported, "these tensors are on different devices, which few ops allow").
				WithHint("move one with .to(…); --let binds tensors on the CPU").At(in.span)
		}
	}
	call, err := in.op.Bind(m.Env, in.args, in.spelling)
	if err != nil {
		return nil, m.withKeyword(err, in).At(in.span)
	}
	call.Scope, call.NoGrad = m, m.noGrad
	return call, nil
}

// withKeyword widens an error about a keyword argument from the value to the whole of keyword=value.
func (m *machine) withKeyword(err *diag.Error, in invocation) *diag.Error {
	for _, arg := range in.args {
		if arg.Keyword == "" || arg.Span != err.Span || arg.Span.Start < in.span.Start || arg.Span.End > in.span.End {
			continue
		}
		if at := strings.LastIndex(m.current.Text[in.span.Start:arg.Span.Start], arg.Keyword); at >= 0 {
			err.Span.Start = in.span.Start + at
		}
	}
	return err
}

// apply runs an op, and records it as a step if it gives a tensor.
func (m *machine) apply(in invocation) (ops.Value, error) {
	call, err := m.bind(in)
	if err != nil {
		return nil, err
	}
	result, err := call.Run()
	if err := m.opError(in, err); err != nil {
		return nil, err
	}
	if result.TorchSize {
		return asTorchSize(result.Value), nil
	}
	if result.Tensor == nil {
		return result.Value, nil
	}
	return m.record(Step{Result: result, Text: in.text, Place: Place{m.current, in.span}, Inputs: inputsOf(in.args), Op: in.op, Args: in.args})
}

// opError puts a limit before a rejection: an answer that rests on an overflow means nothing.
func (m *machine) opError(in invocation, err error) error {
	if limit := m.Env.Err(); limit != nil {
		return beyondLimit(limit, in.span)
	}
	if err == nil {
		return nil
	}
	failure := failureIn(m.current, err, in.span)
	if failure.Why != nil {
		failure.Op, failure.Args = in.op, in.args
	}
	return failure
}

func (m *machine) record(step Step) (*ops.Tensor, error) {
	t, index := step.Tensor, len(m.Steps)
	isNew := t.Storage.ID == ops.Unnumbered
	if err := m.checkLimits(&step, isNew); err != nil {
		return nil, err
	}
	if isNew {
		t.Storage.ID = len(m.heldUntil)
		m.heldUntil = append(m.heldUntil, index)
	}
	t.Step = index
	m.lastEdge = t.NameNewEdges(m.lastEdge)
	if step.InPlace {
		step.Notes = append(step.Notes, m.warnOfLostWrite(t)...)
		if maker := m.Maker(t); maker != ops.Unnumbered {
			m.Steps[maker].Tensor.Literal = nil // its values are no longer those written in the text
		}
	}
	m.Steps = append(m.Steps, step)
	m.heldUntil[t.Storage.ID] = index
	for _, input := range step.Inputs {
		m.hold(m.Steps[input].Tensor)
	}
	return t, nil
}

func (m *machine) checkLimits(step *Step, allocates bool) error {
	t, span := step.Tensor, step.Place.Span
	if t.Rank() > layout.MaxRank {
		return ops.TooManyDims(t.Rank()).At(span)
	}
	if len(m.Steps) > syntax.MaxSteps {
		return syntax.TooManySteps().At(span)
	}
	if allocates {
		m.allocated = m.allocated.Add(t.Storage.Bytes)
	}
	for _, hidden := range step.Hidden {
		m.allocated = m.allocated.Add(hidden.Bytes)
	}
	if err := t.Err(); err != nil {
		return beyondLimit(err, span)
	}
	if err := m.allocated.Err(); errors.Is(err, dim.ErrOverflow) {
		return diag.Errorf(diag.Limit, "the bytes allocated so far do not fit in 64 bits").At(span)
	} else if err != nil {
		return beyondLimit(err, span)
	}
	return nil
}

const lostWrite ops.Code = "lost-write"

// warnOfLostWrite warns of a write into a copy that the user may have taken for a view.
func (m *machine) warnOfLostWrite(t *ops.Tensor) []*ops.Reason {
	index := m.Maker(t)
	if index == ops.Unnumbered {
		return nil
	}
	maker := &m.Steps[index]
	if maker.Effect != ops.Copy || maker.Op.Copies != ops.May || len(maker.Inputs) == 0 ||
		m.Steps[maker.Inputs[0]].Tensor.DType != maker.Tensor.DType {
		return nil
	}
	return []*ops.Reason{ops.Because(lostWrite, "this write is lost to the original: it lands in the copy that step %d (%s) made",
		index, diag.Clip(maker.Text))}
}

func inputsOf(args []ops.Arg) []int {
	var inputs []int
	for _, arg := range args {
		eachTensor(arg.Value, func(t *ops.Tensor) {
			if !slices.Contains(inputs, t.Step) {
				inputs = append(inputs, t.Step)
			}
		})
	}
	return inputs
}
