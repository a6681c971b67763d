package ops

// Exception is the name of the Python exception that a framework raises.
type Exception string

// The exceptions of rejected ops. AxisError is NumPy's, and is both a ValueError and an IndexError.
const (
	RuntimeError        Exception = "RuntimeError"
	NotImplementedError Exception = "NotImplementedError"
	ValueError          Exception = "ValueError"
	IndexError          Exception = "IndexError"
	TypeError           Exception = "TypeError"
	OverflowError       Exception = "OverflowError"
	AssertionError      Exception = "AssertionError"
	AxisError           Exception = "AxisError"
	EinopsError         Exception = "EinopsError"
)

// Raise is Reject where the framework's exception is not its usual one for the code.
func Raise(exception Exception, code Code, format string, args ...any) error {
	reason := Because(code, format, args...)
	reason.raises = exception
	return reason
}

// Exception returns what an op raises for this rejection.
func (r *Reason) Exception(op *Op) Exception {
	if r.raises != "" {
		return r.raises
	}
	return ByFramework(op.Framework, RuntimeError, ValueError)
}
