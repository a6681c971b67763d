package numpy

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// ufunc is how one of NumPy's elementwise functions chooses its dtypes.
type ufunc struct {
	takes kernel.DTypes
	// reads returns the loop's input dtype, given the operands' promoted dtype. If nil, the two are the same.
	reads func(common layout.DType, operands []kernel.Operand) layout.DType
	// writes returns the result's dtype, given the loop's input dtype. If nil, the two are the same.
	writes func(layout.DType) layout.DType
	// anyInteger is set if a Python integer need not fit in the loop's input dtype.
	anyInteger bool
	isPower    bool
}

// The kinds of ufunc, by the dtypes that they take and give.
var (
	ofAnyDType  = ufunc{takes: kernel.AnyDType}
	ofNumbers   = ufunc{takes: kernel.Numeric}
	ofReals     = ufunc{takes: kernel.NonComplex}
	ofBits      = ufunc{takes: kernel.Bitwise}
	inFloats    = ufunc{takes: kernel.AnyDType, reads: smallestFloat}
	realFloats  = ufunc{takes: kernel.NonComplex, reads: smallestFloat}
	trueDivide  = ufunc{takes: kernel.AnyDType, reads: asFloat}
	floorDivide = ufunc{takes: kernel.NonComplex, reads: boolAsInt8}
	shift       = ufunc{takes: kernel.Bitwise, reads: boolAsInt8}
	magnitude   = ufunc{takes: kernel.AnyDType, writes: layout.DType.RealPart}
	comparison  = ufunc{takes: kernel.AnyDType, writes: toBool, anyInteger: true}
	signBit     = ufunc{takes: kernel.NonComplex, reads: smallestFloat, writes: toBool}
)

// resultType is np.result_type in NumPy 2: a Python number matters only if its kind is higher than the arrays'.
func resultType(operands ...kernel.Operand) layout.DType {
	arrays, numbers := layout.Bool, layout.Bool
	// The highest class goes first: float32 holds int16 and uint16, but not the int32 that those two would make.
	operands = slices.SortedStableFunc(slices.Values(operands), func(a, b kernel.Operand) int { return cmp.Compare(b.DType.Class(), a.DType.Class()) })
	for _, o := range operands {
		if o.Number != nil {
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

// squareOrPower returns the input dtype of **. NumPy computes x ** 2 as np.square(x).
func squareOrPower(common layout.DType, operands []kernel.Operand) layout.DType {
	if exponent, _ := ops.AsFloat(operands[1].Number); exponent == 2 && operands[1].DType.Integer() && !operands[0].Tensor.Scalar {
		common = operands[0].DType
	}
	return boolAsInt8(common, operands)
}

func asFloat(common layout.DType, _ []kernel.Operand) layout.DType { return ops.NumPy.FloatOf(common) }

func toBool(layout.DType) layout.DType { return layout.Bool }

func boolAsInt8(common layout.DType, _ []kernel.Operand) layout.DType {
	if common == layout.Bool {
		return layout.Int8
	}
	return common
}

// sameOrBool reads two arrays of one dtype as they are, and any other pair as bools.
func sameOrBool(common layout.DType, operands []kernel.Operand) layout.DType {
	if slices.ContainsFunc(operands, func(o kernel.Operand) bool { return o.Number != nil || o.DType != common }) {
		return layout.Bool
	}
	return common
}

// smallestFloat finds a float for each array separately, so int8 and uint8 give float16 although they promote to int16.
func smallestFloat(common layout.DType, operands []kernel.Operand) layout.DType {
	dtype := layout.Float16
	for _, o := range operands {
		if o.Number == nil {
			dtype = layout.PromoteNumPy(dtype, o.DType)
		} else {
			dtype = layout.PromoteNumPy(dtype, common)
		}
	}
	return dtype
}

func (u ufunc) apply(k *kernel.Call, given ...kernel.Operand) (layout.Layout, error) {
	operands := given
	if slices.ContainsFunc(given, func(o kernel.Operand) bool { return o.DType.Described() }) { // the loop swaps bytes as it casts
		operands = each.Map(given, func(o kernel.Operand) kernel.Operand {
			o.DType = o.DType.Native()
			return o
		})
	}
	reads := resultType(operands...)
	if err := k.CheckDType(reads, u.takes); err != nil {
		return layout.Layout{}, err
	}
	if u.reads != nil {
		reads = u.reads(reads, operands)
	}
	if err := u.checkNumbers(k, operands, reads); err != nil {
		return layout.Layout{}, err
	}
	shape, err := k.Broadcast(kernel.Layouts(operands)...)
	if err != nil {
		return layout.Layout{}, err
	}
	writes := reads
	if u.writes != nil {
		writes = u.writes(reads)
	}
	return kernel.WithHistory(layout.FreshNumPy(k.Env, shape, writes, ufuncOrder(k, shape, reads, given)), operands), nil
}

func (u ufunc) checkNumbers(k *kernel.Call, operands []kernel.Operand, reads layout.DType) error {
	for _, o := range operands {
		if err := rules.CheckOverflow(k.Call, o.Number, reads); err != nil && !u.anyInteger {
			return err
		}
	}
	if u.isPower && !operands[0].Empty(k.Env) { // the loop raises this error, so an empty array does not
		return rules.CheckIntegerPower(k, operands[1], reads)
	}
	return nil
}

// ufuncOrder returns the memory order of a ufunc's result. NumPy casts operands through a small buffer and not a copy,
// but it then uses its general iterator, which orders axes differently.
func ufuncOrder(k *kernel.Call, shape []dim.Dim, reads layout.DType, operands []kernel.Operand) layout.Order {
	if slices.ContainsFunc(operands, func(o kernel.Operand) bool { return o.Rank() > 0 && o.DType != reads }) {
		return layout.IteratorOrder(k.Env, shape, kernel.Layouts(operands)...)
	}
	return layout.UfuncOrder(k.Env, shape, kernel.Layouts(operands)...)
}

func (u ufunc) inPlace(k *kernel.Call) (ops.Result, error) {
	if k.X.Scalar { // a scalar cannot change, so Python binds the name to a new one
		return kernel.Elementwise(u.apply)(k.Call)
	}
	operands := k.Operands()
	// NumPy checks the flag, then the dtypes, and then the shapes.
	first := []kernel.Operand{operands[0], operands[1].With(layout.Layout{DType: operands[1].DType})}
	result, err := u.apply(k, first...)
	if err = cmp.Or(checkWritable(k), err); err != nil {
		return ops.Result{}, err
	}
	written, err := writeResult(k, result.DType)
	return written, cmp.Or(err, k.CheckBroadcastsTo(operands[1], k.X.Shape()))
}

// withOptions is apply with the call's dtype, order and mask, which is the last of the operands.
func (u ufunc) withOptions(k *kernel.Call, all ...kernel.Operand) (layout.Layout, error) {
	operands, mask := all, maskOf(k)
	if mask != nil {
		operands = all[:len(all)-1]
	}
	k.NoRuleIf(k.Given("_casting") && !ops.HasWord("same_kind unsafe", k.Str("_casting")), "this casting= of a ufunc", "leave it out")
	if k.Has("dtype") {
		kernel.Check(u.chooseLoop(k, operands))
	}
	result := kernel.Must(u.apply(k, operands...))
	if mask != nil && mask.Number != ops.Bool(true) { // NumPy then always uses its general iterator
		result = kernel.WithHistory(iterated(k, result.DType, kernel.Layouts(all)...), all)
	}
	order := k.Str("order")
	k.NoRuleIf(order == "A", "a ufunc with order A", "give C or F")
	if order == "K" || order == "" {
		return result, nil
	}
	return layout.FreshNumPy(k.Env, result.Shape(), result.DType, askedOrder(k, result.Rank(), nil)).WithEdgesOf(result), nil
}

// chooseLoop makes the ufunc compute in the dtype that the call names.
func (u *ufunc) chooseLoop(k *kernel.Call, operands []kernel.Operand) error {
	dtype := k.DType(layout.NoDType)
	asked := []kernel.Operand{temporary(layout.Layout{DType: dtype})}
	switch common := resultType(operands...); {
	case u.writes != nil && u.writes(layout.Float64) == dtype && !dtype.Inexact():
		return nil // every loop writes this dtype
	case u.writes != nil && (u.writes(dtype) != dtype || u.writes(common) != common):
		return ops.NoRule(k.Op.Called()+" with this dtype", "convert the result with astype")
	case k.CheckDType(dtype, u.takes) != nil || u.reads != nil && u.reads(dtype, asked) != dtype:
		return ops.Reject(ops.WrongDType, "NumPy cannot compute %s in %s", k.Op.Called(), dtype)
	}
	for _, o := range operands {
		if err := checkCasting(k.Call, o, dtype); err != nil {
			return err
		}
	}
	u.takes, u.reads = kernel.AnyDType, always(dtype)
	return nil
}

// always is the reads of a ufunc that computes in one dtype.
func always(dtype layout.DType) func(layout.DType, []kernel.Operand) layout.DType {
	return func(layout.DType, []kernel.Operand) layout.DType { return dtype }
}
