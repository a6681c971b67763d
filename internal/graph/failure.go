package graph

import (
	"errors"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
)

// Failure is why a graph has no result.
type Failure struct {
	Kind  diag.Kind
	Step  int // the index of the step that failed
	Place Place
	Hint  diag.Hint
	// Why and the Call are set if an op was rejected. A layer's own check has only a Why.
	Why *ops.Reason
	Call
	Module string // the path of the layer that was running, if an op was rejected
	// Receiver is where the program writes the tensor whose method was rejected.
	Receiver diag.Span
	// NoTensor is set if the program ran to its end, and only lacks a result because it made no step.
	NoTensor bool

	message string
}

// Message says what went wrong, without the hint.
func (f *Failure) Message() string {
	switch {
	case f.Why == nil:
		return f.message
	case f.Why.Code == ops.CannotMerge:
		return "a view with this shape is not possible: " + f.Why.Message()
	}
	return f.Why.Message()
}

// Raiser names who would raise: "PyTorch", "NumPy" or "Python".
func (f *Failure) Raiser() string {
	switch {
	case f.Op == nil && f.Why == nil:
		return "Python"
	case f.Op == nil || f.Op.Name() == ops.FromNumPy:
		return ops.Torch.Title()
	}
	return f.Op.Framework.Title()
}

func (f *Failure) Error() string { return f.Hint.After(f.Message(), diag.Flags{}) }

// FailureAt places an error in a source.
func FailureAt(source *diag.Source, err *diag.Error) *Failure {
	return &Failure{Kind: err.Kind, Place: Place{source, err.Span}, Hint: err.Hint, message: err.Message}
}

// FailureIn places an error of any layer in a text, at its own span or else at this one.
func FailureIn(source *diag.Source, err error, span diag.Span) *Failure {
	if failure, ok := errors.AsType[*Failure](err); ok {
		return failure
	}
	switch err := err.(type) {
	case *ops.Reason:
		return &Failure{Kind: diag.Rejected, Place: Place{source, span}, Why: err}
	case *diag.Error:
		return FailureAt(source, err.At(span))
	}
	return &Failure{Kind: diag.Unsupported, Place: Place{source, span}, message: err.Error()}
}

// BeyondLimit places the error of a size that is too large or too complex.
func BeyondLimit(err error, span diag.Span) error {
	return diag.Errorf(diag.Limit, "%v", err).At(span)
}

// Abandon leaves the graph without an answer, because an analysis of it could not be done.
func (g *Graph) Abandon(err error) {
	g.Failure, g.Named = FailureIn(g.Source, err, diag.Span{}), nil
	g.Failure.Step = len(g.Steps)
}
