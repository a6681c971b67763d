package kernel

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// DTypes is the set of dtype classes that an op is defined on.
type DTypes uint8

const (
	bools     DTypes = 1 << layout.Boolean
	Integers  DTypes = 1<<layout.Unsigned | 1<<layout.Signed
	Floats    DTypes = 1 << layout.Floating
	complexes DTypes = 1 << layout.Complex

	Inexact    = Floats | complexes
	Reals      = Integers | Floats
	Numeric    = Reals | complexes
	NonComplex = bools | Reals
	Bitwise    = bools | Integers
	AnyDType   = bools | Numeric
)

func (d DTypes) has(dtype layout.DType) bool { return d&(1<<dtype.Class()) != 0 }

// CheckDType rejects a dtype that an op is not defined on.
func (k *Call) CheckDType(dtype layout.DType, takes DTypes) error {
	if k.Op.Framework == ops.Torch && HasLimitedSupport(dtype) {
		return ErrLimitedSupport(dtype)
	}
	if !takes.has(dtype) {
		return ops.Reject(ops.WrongDType, "%s does not define this op on %s", k.Op.Framework.Title(), dtype)
	}
	return nil
}

// HasLimitedSupport reports whether PyTorch can store a dtype but implements few ops on it.
func HasLimitedSupport(dtype layout.DType) bool {
	return dtype.Class() == layout.Unsigned && dtype.Size() > 1 || dtype.Class() == layout.Floating && dtype.Size() == 1 || dtype == layout.Complex32
}

// ErrLimitedSupport is the error for computing on such a dtype.
func ErrLimitedSupport(dtype layout.DType) error {
	return diag.Errorf(diag.Unsupported, "PyTorch computes on %s in only some ops, and tlayout does not know which", dtype).
		WithHint("convert it to an ordinary dtype first")
}
