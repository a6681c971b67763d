package eval

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// traceAdvice is the way on where reading the code is not enough.
const traceAdvice = "for code that is too dynamic to read, such as the transformers library, run it with tlayout trace"

// filesOfLibrary is how many imported files show that the code is a library, and no model.
const filesOfLibrary = 50

// failureOf turns what ended a run into a graph's failure.
func (m *machine) failureOf(err error) *graph.Failure {
	var place interp.Place
	var cause *diag.Error
	switch thrown := err.(type) {
	case *interp.Exception:
		place, err = thrown.Place, m.reasonFor(thrown)
	case *interp.Stopped:
		if place, err = thrown.Place, thrown.Err; thrown.Needed != nil {
			place, err = whyNeeded(thrown)
			cause = thrown.Needed.Err
		}
	}
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		reported := *fault // an unknown value's error may be reported in several runs
		if m.Python && (reported.Kind == diag.Unsupported || place.Source != m.Source && reported.Kind != diag.Rejected) && m.Source.Name != "" &&
			(reported.Hint.IsZero() || len(m.program.files) > filesOfLibrary) {
			reported.WithHint(traceAdvice)
		}
		if reported.Kind != diag.Rejected && reported.Kind != diag.Limit {
			if foreign := m.foreignLibrary(place); foreign != nil {
				return graph.FailureIn(place.Source, foreign, place.Span)
			}
		}
		err = m.withAllMissing(cmp.Or(cause, fault), &reported, place)
	}
	return graph.FailureIn(cmp.Or(place.Source, m.Source), err, place.Span)
}

// whyNeeded points to the call that an unknown value came from. If there is none, it points to where the value is needed.
func whyNeeded(stopped *interp.Stopped) (interp.Place, error) {
	u, at := stopped.Needed, stopped.Place
	switch {
	case at.Span == diag.Span{}: // it is the result
		return u.Place, u.Err
	case u.Data || u.Name != "":
		return at, u.Err
	}
	line := at.Source.LineNumber(at.Span.Start)
	if at.Source != u.Place.Source || line != at.Source.LineNumber(u.Place.Span.Start) {
		err := *u.Err
		err.Message = fmt.Sprintf("%s; %s needs the value", err.Message, strings.TrimPrefix(fmt.Sprintf("%s line %d", at.Source.Name, line), " "))
		return u.Place, &err
	}
	return u.Place, u.Err
}

// reasonFor says why an exception that nothing caught ends the program.
func (m *machine) reasonFor(e *interp.Exception) error {
	if size, ok := e.Lacking.(interp.Int); ok && slices.Contains(m.Env.Names(), size.String()) {
		return diag.Errorf(diag.Unsupported, "%v has no value, so tlayout assumed that it is a size, but here it is used as a tensor", size).
			With(diag.Bind("pass a tensor such as torch.empty(2, 3), or bind one", size.String()+"=2x3"))
	}
	if sizes, ok := ops.Sizes(m.numbersIn(e.Lacking)); ok && m.options.Lets != nil {
		// --let reads 96 and [3, 4] as numbers, and not as shapes.
		return diag.Errorf(diag.Unsupported, "%s is used as a tensor", m.Quote(m.numbersIn(e.Lacking))).
			With(diag.Bind("to bind a tensor of this shape, give its dtype too", "NAME="+diag.Clip(ops.Shape(sizes).String())+" float32"))
	}
	if e.Detail != nil {
		return e.Detail
	}
	message := ""
	if m.Run(func() { message = m.Str(e.Object) }) != nil || message == "" {
		return diag.Errorf(diag.Rejected, "it raises %s", e.Object.TypeName())
	}
	message, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimSpace(message), "."), "\n")
	const longest = 300
	if runes := []rune(message); len(runes) > longest {
		message = string(runes[:longest]) + "…"
	}
	if e.Written && !e.InLibrary || e.Object.Class() == interp.KeyError {
		return diag.Errorf(diag.Rejected, "it raises %s: %s", e.Object.TypeName(), message)
	}
	if code, found := e.Object.Attrs.Named("reason_code"); found && e.InLibrary {
		return ops.Reject(ops.Code(m.PlainStr(code)), "%s", message)
	}
	return diag.Errorf(diag.Rejected, "%s", message)
}

// numbersIn returns a number, or a sequence in the form that ops take.
func (m *machine) numbersIn(v Value) Value {
	switch v := v.(type) {
	case *size:
		return v.sizes
	case *interp.List:
		return ops.Tuple(v.Items)
	}
	return v
}

// The exceptions of the frameworks that Python does not have.
var (
	axisError   = &interp.Class{Name: string(ops.AxisError), Bases: []*interp.Class{interp.ValueError, interp.IndexError}}
	linAlgError = &interp.Class{Name: string(ops.LinAlgError), Bases: []*interp.Class{interp.ValueError}}
	einopsError = &interp.Class{Name: string(ops.EinopsError), Bases: []*interp.Class{interp.RuntimeError}}
)

func classOfException(name ops.Exception) *interp.Class {
	for _, class := range [...]*interp.Class{
		interp.NotImplementedError, interp.ValueError, interp.IndexError, interp.TypeError, interp.OverflowError, interp.AssertionError,
		interp.AttributeError, interp.ZeroDivisionError, interp.KeyError, axisError, linAlgError, einopsError,
	} {
		if class.Name == string(name) {
			return class
		}
	}
	return interp.RuntimeError
}

// reject raises the exception of a rejected op.
func (m *machine) reject(failure *graph.Failure, class *interp.Class) {
	failure.Module = m.path()
	exception := m.NewException(class, "%s", failure.Message())
	exception.Detail = failure
	panic(exception)
}
