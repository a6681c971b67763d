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
	ZeroDivisionError   Exception = "ZeroDivisionError"
	AssertionError      Exception = "AssertionError"
	AxisError           Exception = "AxisError"
	LinAlgError         Exception = "LinAlgError"
	EinopsError         Exception = "EinopsError"
)

// Raise is Reject where the framework's exception is not its usual one for the code. AxisError stands for a dim that is
// out of range, which in PyTorch is an IndexError.
func Raise(exception Exception, code Code, format string, args ...any) error {
	reason := Because(code, format, args...)
	reason.raises = exception
	return reason
}

// IsRejection reports whether an error says that the framework would raise.
func IsRejection(err error) bool {
	_, ok := err.(*Reason)
	return ok
}

// As gives a rejection another exception, for a caller that raises its own for a common check. Other errors, and nil,
// are returned as they are.
func As(exception Exception, err error) error {
	if reason, ok := err.(*Reason); ok {
		reason.raises = exception
	}
	return err
}

// Exception returns what an op raises for this rejection.
func (r *Reason) Exception(op *Op) Exception {
	switch {
	case r.raises == AxisError:
		return ByFramework(op.Framework, IndexError, AxisError)
	case r.raises != "":
		return r.raises
	case r.Code == WrongDType && op.Framework == NumPy:
		return TypeError
	}
	return ByFramework(op.Framework, RuntimeError, ValueError)
}
