package torch

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// checkWord checks that a string argument is one of some words, which spaces separate.
func checkWord(k *kernel.Call, name, words string) error {
	if !k.Has(name) || ops.HasWord(words, k.Str(name)) {
		return nil
	}
	choices := each.Map(strings.Fields(words), strconv.Quote)
	last := len(choices) - 1
	return ops.Reject(ops.BadArgument, "%s must be %s or %s, not %q", name, strings.Join(choices[:last], ", "), choices[last], diag.Clip(k.Str(name)))
}

// checkNotNegative checks an argument that is a number, if its value is known.
func checkNotNegative(k *kernel.Call, name string, code ops.Code) error {
	if value, _ := ops.AsFloat(k.Value(name)); value < 0 {
		return ops.Reject(code, "%s cannot be negative, and is %v", name, value)
	}
	return nil
}

func checkProbability(k *kernel.Call) error {
	if p, _ := ops.AsFloat(k.Value("p")); p < 0 || p > 1 {
		return ops.Raise(ops.ValueError, ops.OutOfRange, "p is a probability, so it cannot be %v", p)
	}
	return nil
}

// checkAscending checks two arguments that bound a range, where both are known.
func checkAscending(k *kernel.Call, lower, upper string) error {
	low, lowKnown := ops.AsFloat(k.Value(lower))
	high, highKnown := ops.AsFloat(k.Value(upper))
	if lowKnown && highKnown && low > high {
		return ops.Reject(ops.BadArgument, "%s is %v, which is above %s, %v", lower, low, upper, high)
	}
	return nil
}

// checkSameDType is for the ops that do not promote, such as matmul.
func checkSameDType(first kernel.Operand, others ...kernel.Operand) error {
	for _, o := range others {
		if o.DType != first.DType {
			return ops.Reject(ops.WrongDType, "%s is %s and %s is %s, and this op needs them to have the same dtype", first.Role, first.DType, o.Role, o.DType)
		}
	}
	return nil
}

// checkDTypeIs checks that an operand has one of a few dtypes.
func checkDTypeIs(o kernel.Operand, dtypes ...layout.DType) error {
	if slices.Contains(dtypes, o.DType) {
		return nil
	}
	return ops.Reject(ops.WrongDType, "%s must be %s, not %s", o.Role, strings.Join(each.Map(dtypes, layout.DType.String), " or "), o.DType)
}

func checkIndexDType(index kernel.Operand) error {
	return checkDTypeIs(index, layout.Int64, layout.Int32)
}

// checkDTypeFirst is k.CheckDType for an op that checks the dtype itself, and so does not get as far as finding no kernel.
func checkDTypeFirst(k *kernel.Call, dtype layout.DType, takes kernel.DTypes) error {
	return ops.As(ops.RuntimeError, k.CheckDType(dtype, takes))
}

// checkWideFloats is for the kernels that the CPU has only for float32 and float64.
func checkWideFloats(k *kernel.Call, dtype layout.DType) error {
	if dtype.Class() == layout.Floating && dtype.Size() == 2 {
		return ops.NoRule(k.Op.Called()+" of 16-bit floats, which the CPU may not take", "convert the input to float32")
	}
	return k.CheckDType(dtype, kernel.Floats)
}

// checkNotWideUnsigned is for the kernels that move elements of any dtype, float8 included, except uint16, uint32 and uint64.
func checkNotWideUnsigned(dtype layout.DType) error {
	if dtype.Integer() && kernel.HasLimitedSupport(dtype) {
		return kernel.ErrLimitedSupport(dtype)
	}
	return nil
}

// unlessEmpty returns the dtypes that an op takes if it looks for its kernel only when there are elements.
func unlessEmpty(k *kernel.Call, takes kernel.DTypes) kernel.DTypes {
	if k.X.Empty(k.Env) {
		return kernel.AnyDType
	}
	return takes
}

// unless0D is unlessEmpty for an op that just copies a 0-d tensor.
func unless0D(k *kernel.Call, takes kernel.DTypes) kernel.DTypes {
	if k.X.Rank() == 0 {
		return kernel.AnyDType
	}
	return takes
}

// checkUnlessEmpty checks the input's dtype for an op that returns before it looks for a kernel if there are no elements.
func checkUnlessEmpty(k *kernel.Call, takes kernel.DTypes) error {
	if k.X.Empty(k.Env) {
		return nil
	}
	return k.CheckDType(k.X.DType, takes)
}

// checkKnownIndices checks that the indices are from 0 up to size, as far as their values are known.
func checkKnownIndices(k *kernel.Call, indices *ops.Tensor, size dim.Dim, exception ops.Exception) error {
	if k.Env.IsZero(size) && !indices.Empty(k.Env) {
		return ops.Raise(exception, ops.OutOfRange, "a dim of size 0 has no element to index")
	}
	for _, v := range k.Elements(indices) {
		if index, _ := v.(dim.Dim); !k.AtLeast(index, 0) || !k.IsBelow(index, size) {
			return ops.Raise(exception, ops.OutOfRange, "index %v is out of range: it must be at least 0 and below %v", index, size)
		}
	}
	return nil
}

// checkSignedIndices is checkKnownIndices for an op whose indices may count from the end. ifEmpty is what it raises for a size of 0.
func checkSignedIndices(k *kernel.Call, indices *ops.Tensor, size dim.Dim, ifEmpty ops.Exception) error {
	if k.Env.IsZero(size) {
		return checkKnownIndices(k, indices, size, ifEmpty)
	}
	for _, v := range k.Elements(indices) {
		if index, _ := v.(dim.Dim); !k.AtLeast(index.Add(size), 0) || !k.IsBelow(index, size) {
			return ops.Raise(ops.IndexError, ops.OutOfRange, "index %v is out of range for %v elements", index, size)
		}
	}
	return nil
}
