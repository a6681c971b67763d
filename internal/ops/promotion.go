package ops

import (
	"cmp"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// domain is the set of dtype classes that an op is defined on.
type domain uint8

const (
	bools     domain = 1 << layout.Boolean
	integers  domain = 1<<layout.Unsigned | 1<<layout.Signed
	floats    domain = 1 << layout.Floating
	complexes domain = 1 << layout.Complex

	inexact  = floats | complexes
	reals    = integers | floats
	numeric  = reals | complexes
	ordered  = bools | reals
	bitwise  = bools | integers
	anyDType = bools | numeric
)

func (d domain) has(dtype layout.DType) bool { return d&(1<<dtype.Class()) != 0 }

// checkDomain rejects a dtype that an op is not defined on.
func (c *Call) checkDomain(dtype layout.DType, takes domain) error {
	if c.Op.Framework == Torch && lacksKernels(dtype) {
		return errFewKernels(dtype)
	}
	if !takes.has(dtype) {
		return reject(wrongDType, "%s does not define this op on %s", c.Op.Framework.Title(), dtype)
	}
	return nil
}

// lacksKernels reports whether PyTorch can store a dtype but implements few ops on it.
func lacksKernels(dtype layout.DType) bool {
	return dtype.Class() == layout.Unsigned && dtype.Size() > 1 || dtype.Class() == layout.Floating && dtype.Size() == 1 || dtype == layout.Complex32
}

func errFewKernels(dtype layout.DType) error {
	return diag.Errorf(diag.Unsupported, "PyTorch computes on %s in only some ops, and tlayout does not know which", dtype).
		WithHint("convert it to an ordinary dtype first")
}

// checkSameDType is for the ops that do not promote, such as matmul.
func checkSameDType(first operand, others ...operand) error {
	for _, o := range others {
		if o.DType == first.DType {
			continue
		}
		if o.ofModule {
			return reject(wrongDType, "%s is %s and the module is %s; give the module dtype=torch.%s", first.role, first.DType, o.DType, first.DType)
		}
		return reject(wrongDType, "%s is %s and %s is %s, and this op does not promote", first.role, first.DType, o.role, o.DType)
	}
	return nil
}

// torchResultType promotes operands as PyTorch does. Tensors with dims outrank 0-d ones, which outrank Python's
// numbers; a lower rank has a say only if it is of a higher kind, as a float is beside an integer.
func torchResultType(operands ...operand) (layout.DType, error) {
	var ranks [3]layout.DType
	for _, o := range operands {
		rank := &ranks[0]
		if o.number != nil {
			rank = &ranks[2]
		} else if o.Rank() == 0 {
			rank = &ranks[1]
		}
		switch {
		case *rank == layout.NoDType || *rank == o.DType:
			*rank = o.DType
		case lacksKernels(o.DType):
			return 0, errFewKernels(o.DType)
		case lacksKernels(*rank):
			return 0, errFewKernels(*rank)
		default:
			*rank = layout.PromoteTorch(*rank, o.DType)
		}
	}
	return outranking(ranks[0], outranking(ranks[1], ranks[2])), nil
}

func outranking(high, low layout.DType) layout.DType {
	switch {
	case high == layout.NoDType:
		return low
	case low.Kind() <= high.Kind():
		return high
	case high == layout.BFloat16:
		return layout.Complex64
	case high.Inexact():
		complexOfHigh, _ := layout.DTypeOf(layout.Complex, 2*high.Size())
		return complexOfHigh
	}
	return low
}

// numpyResultType promotes operands as NumPy 2 does: a Python number has a say only if it is of a higher kind
// than the arrays.
func numpyResultType(operands ...operand) layout.DType {
	arrays, numbers := layout.Bool, layout.Bool
	// The highest class goes first: float32 holds int16 and uint16, but not the int32 that those two would make.
	operands = slices.SortedStableFunc(slices.Values(operands), func(a, b operand) int { return cmp.Compare(b.DType.Class(), a.DType.Class()) })
	for _, o := range operands {
		if o.number != nil {
			numbers = layout.PromoteNumPy(numbers, o.DType)
		} else {
			arrays = layout.PromoteNumPy(arrays, o.DType)
		}
	}
	if numbers.Kind() > arrays.Kind() {
		return numbers
	}
	return arrays
}

// checkFits rejects a Python integer that an integer dtype cannot hold, be it a number or made of named sizes.
func (c *Call) checkFits(number Value, dtype layout.DType) error {
	size, isInteger := number.(dim.Dim)
	if !isInteger || !dtype.Integer() {
		return checkNumberFits(number, dtype)
	}
	unsigned, narrow := dtype.Class() == layout.Unsigned, dtype.Size() < 8
	half := int64(1) << (8*dtype.Size() - 1)
	low, high := -half, half-1
	if unsigned {
		low, high = 0, 2*half-1
	}
	if (unsigned || narrow) && !c.atLeast(size, low) || narrow && !c.Env.NeedLessEq(size, dim.Of(high)) {
		return reject(outOfRange, "%v does not fit in %s", size, dtype)
	}
	return nil
}

// checkNumberFits is checkFits for a known number, which may be a float.
func checkNumberFits(number Value, dtype layout.DType) error {
	value, known := AsFloat(number)
	if !known || !dtype.Integer() {
		return nil
	}
	count := float64(uint64(1)<<(8*dtype.Size()-1)) * 2
	low := 0.0
	if dtype.Class() == layout.Signed {
		low = -count / 2
	}
	if value < low || value >= low+count && dtype.Size() < 8 {
		return reject(outOfRange, "%s does not fit in %s", Repr(number), dtype)
	}
	return nil
}

// checkTorchHolds rejects a Python number that PyTorch will not convert to a dtype.
func checkTorchHolds(v Value, dtype layout.DType) error {
	number, known := AsFloat(v)
	switch {
	case !known:
	case dtype == layout.Uint8 && is[Float](v) || dtype.Class() == layout.Signed:
		return checkNumberFits(v, dtype)
	case dtype == layout.Uint8 && math.Abs(number) > math.MaxUint8, // a negative integer wraps around
		dtype == layout.Float16 && math.Abs(number) > largestFloat16 && !math.IsInf(number, 0):
		return reject(outOfRange, "%s does not fit in %s", Repr(v), dtype)
	}
	return nil
}

const largestFloat16 = 65504

// checkIntegerPower rejects a negative Python integer as the exponent of integers.
func (c *Call) checkIntegerPower(exponent operand, dtype layout.DType) error {
	if value, isInteger := exponent.number.(dim.Dim); isInteger && !dtype.Inexact() && !c.atLeast(value, 0) {
		return reject(badArgument, "integers have no negative integer powers; convert them to a float dtype first")
	}
	return nil
}
