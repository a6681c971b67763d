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
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// wrapRank is the rank that PyTorch checks most dims against: a 0-d tensor accepts dims 0 and -1.
func wrapRank(t *ops.Tensor) int { return max(t.Rank(), 1) }

// dimArgument returns the dim that the call names, among those of its input.
func dimArgument(k *kernel.Call) int { return kernel.Must(k.Axis("dim", wrapRank(k.X))) }

// dimsOrAll returns the dims that the call names, unchecked, or all of them if there is no dim argument.
func dimsOrAll(c *ops.Call) []int {
	if c.Has("dim") {
		return c.Ints("dim")
	}
	return layout.RowMajor(c.X.Rank())
}

// sizeAlong returns the size of one of the input's dims. A 0-d tensor counts as a vector of one.
func sizeAlong(k *kernel.Call, d int) dim.Dim { return ops.WithLeadingOnes(k.X.Shape(), 1)[d] }

// sizeOr returns an argument of the type size, or the fallback if there is none.
func sizeOr(k *kernel.Call, name string, fallback dim.Dim) dim.Dim {
	if k.Has(name) {
		return k.Size(name)
	}
	return fallback
}

// oneForEach returns the items of a tuple or a list, or else a single value repeated.
func oneForEach(v ops.Value, count int) []ops.Value {
	if items, several := ops.Items(v); several {
		return items
	}
	return slices.Repeat([]ops.Value{v}, count)
}

// dimsExcept returns the dims of a rank in order, without some.
func dimsExcept(rank int, dims ...int) []int {
	return slices.DeleteFunc(layout.RowMajor(rank), func(d int) bool { return slices.Contains(dims, d) })
}

func transposed(o kernel.Operand) kernel.Operand { return o.With(o.Swap(o.Rank()-2, o.Rank()-1)) }

func unsqueezed(o kernel.Operand, d int) kernel.Operand { return o.With(rules.Unsqueeze(o.Layout, d)) }

// repeatingCopies runs one turn of a kernel's loop, and counts its copies as often as the loop runs.
func repeatingCopies(k *kernel.Call, times dim.Dim, turn func()) {
	first := len(k.Hidden)
	turn()
	for i := first; i < len(k.Hidden); i++ {
		k.Hidden[i].Bytes = k.Hidden[i].Bytes.Mul(times)
	}
}

// applyInside runs another op on an operand or a temporary, and keeps the copies that it makes.
func applyInside(k *kernel.Call, name string, o kernel.Operand, values ...ops.Value) kernel.Operand {
	result := kernel.Must(k.Delegate(name, k.X.WithLayout(o.Layout), values...))
	for _, hidden := range result.Hidden {
		hidden.Operand = o.Tensor
		k.Hidden = append(k.Hidden, hidden)
	}
	return o.With(result.Tensor.Layout)
}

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
