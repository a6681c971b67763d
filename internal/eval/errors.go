package eval

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// pythonRaises is an error that Python itself would raise, such as unpacking too few values.
func pythonRaises(span diag.Span, format string, args ...any) error {
	return diag.Errorf(diag.Rejected, format, args...).At(span)
}

func outsideSubset(what string, span diag.Span) *diag.Error {
	return diag.Errorf(diag.Unsupported, "%s is outside the straight-line Python that tlayout reads", what).At(span)
}

// refuseOutside is the error for unsupported Python that the program reaches.
func refuseOutside(e *syntax.Outside) error {
	if e.What == syntax.AfterDef {
		return outsideSubset(e.What, e.Span).With(diag.Bind("keep one def, and bind its parameters"))
	}
	return outsideSubset(e.What, e.Span).WithHint("keep only the lines that run")
}
