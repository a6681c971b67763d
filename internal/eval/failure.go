package eval

import (
	"errors"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Failure is why a report has no result.
type Failure struct {
	Kind  diag.Kind
	Step  int // the step that did not come to be
	Place Place
	Hint  string
	// Why, Op and Args are set if an op was rejected.
	Why  *ops.Reason
	Op   *ops.Op
	Args []ops.Arg

	message string
}

// Message says what went wrong, without the hint.
func (f *Failure) Message() string {
	switch {
	case f.Why == nil:
		return f.message
	case f.Why.Code == ops.CannotMerge:
		return "no view has this shape: " + f.Why.Message()
	}
	return f.Why.Message()
}

// Raiser names who would raise: "PyTorch", "NumPy" or "Python".
func (f *Failure) Raiser() string {
	switch {
	case f.Op == nil:
		return "Python"
	case f.Op.Name() == ops.FromNumPy:
		return ops.Torch.Title()
	}
	return f.Op.Framework.Title()
}

func (f *Failure) Error() string {
	if f.Hint == "" {
		return f.Message()
	}
	return f.Message() + "; " + f.Hint
}

// FailureAt places an error in a source.
func FailureAt(source *diag.Source, err *diag.Error) *Failure {
	return &Failure{Kind: err.Kind, Place: Place{source, err.Span}, Hint: err.Hint, message: err.Message}
}

// failureIn places an error of any layer in a text, at its own span or else at this one.
func failureIn(source *diag.Source, err error, span diag.Span) *Failure {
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

// pythonRaises is an error that Python itself would raise, such as unpacking too few values.
func pythonRaises(span diag.Span, format string, args ...any) error {
	return diag.Errorf(diag.Rejected, format, args...).At(span)
}

func outsideSubset(what string, span diag.Span) *diag.Error {
	return diag.Errorf(diag.Unsupported, "%s is outside the straight-line Python that tlayout reads", what).At(span)
}

func unreached(e *syntax.Outside) error {
	if e.What == syntax.AfterDef {
		return outsideSubset(e.What, e.Span).WithHint("keep one def, and bind its parameters with --let")
	}
	return outsideSubset(e.What, e.Span).WithHint("keep only the lines that run")
}
