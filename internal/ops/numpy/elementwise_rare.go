package numpy

import (
	"cmp"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// rareElementwiseOps returns the ufuncs that few programs use, and the elementwise functions that are built from ufuncs.
func rareElementwiseOps() []ops.Op {
	ufuncs := rules.MarkElementwise([]ops.Op{
		ufuncOp("arcsinh arccosh arctanh asin acos atan asinh acosh atanh", oneOperand, inFloats, "As exp."),
		ufuncOp("cbrt fabs deg2rad rad2deg degrees radians spacing", oneOperand, realFloats, "As exp, for real numbers."),
		ufuncOp("signbit", oneOperand, signBit, "Whether each sign is negative."),
		ufuncOp("fix", "x: operand", ofReals, "As trunc."),
		ufuncOp("bitwise_invert", oneOperand, ofBits, "As invert."),
		ufuncOp("bitwise_count", oneOperand, ufunc{takes: kernel.Bitwise, reads: boolAsInt8, writes: func(layout.DType) layout.DType { return layout.Uint8 }},
			"The number of bits that are set."),
		ufuncOp("fmax fmin", twoOperands, ofAnyDType, "As maximum and minimum, ignoring NaN."),
		ufuncOp("copysign nextafter heaviside logaddexp logaddexp2 atan2", twoOperands, realFloats, "Combine real numbers; integers give floats."),
		ufuncOp("float_power", twoOperands, ufunc{takes: kernel.AnyDType, reads: atLeastFloat64}, "A power, in at least float64."),
		ufuncOp("gcd lcm", twoOperands, ufunc{takes: kernel.Integers}, "The greatest common divisor and the least common multiple."),
		ufuncOp("left_shift right_shift bitwise_left_shift bitwise_right_shift", twoOperands, shift,
			"Also written << and >>."),
		uncountedOp("isposinf isneginf", "x", ops.Function, isSignedInfinity, "Test each element."),
		computeOp("ldexp", "(x1): operand, (x2): operand, *, "+someUfuncOptions, ops.Function, ldexp, "x1 times 2 to the power x2."),
		givingTuple(2, computeOp("divmod", twoOperands, ops.Function, floorDivide.withSecond(layout.NoDType), "The quotient and the remainder.")),
		givingTuple(2, computeOp("modf", oneOperand, ops.Function, realFloats.withSecond(layout.NoDType), "The fractions and the whole parts.")),
		givingTuple(2, computeOp("frexp", "(x): operand, *, "+someUfuncOptions, ops.Function, realFloats.withSecond(layout.Int32),
			"The mantissas and the exponents.")),
	})
	return append(ufuncs,
		ops.Op{Names: "conj conjugate", Signature: "x", Forms: ops.Method, Copies: ops.Computes, Run: conjugateMethod, Elementwise: true,
			Help: "Unlike the function, the method returns a real array itself."},
		ops.Op{Names: "nan_to_num", Signature: "x, copy: any = True, nan: number = 0, posinf: number = None, neginf: number = None", Forms: ops.Function,
			Copies: ops.Computes, Run: kernel.Run(nanToNum), Help: "Replace NaN and infinities in a copy that keeps the order of the strides."},
		ops.Op{Names: "real_if_close", Signature: "x, tol: any = 100", Forms: ops.Function, Copies: ops.Never, Run: realIfClose, Help: "A real array itself."},
		uncountedOp("iscomplex", "x", ops.Function, isComplex, "Whether each imaginary part is not 0; in C order for a real array."),
		uncountedOp("isreal", "x", ops.Function, isReal, "Whether each imaginary part is 0."),
		uncountedOp("isclose", "a: operand, b: operand, rtol: operand = 1e-05, atol: operand = 1e-08, equal_nan: truth = False", ops.Function, isClose,
			"Compare within a tolerance."),
		uncountedOp("angle", "(x)|z: tensor, deg: any = False", ops.Function, angle, "The angle of each complex number."),
		uncountedOp("sinc", "x", ops.Function, sinc, "sin(pi*x) / (pi*x)."),
		uncountedOp("i0", "x", ops.Function, bessel, "The modified Bessel function of order 0."),
		uncountedOp("add.outer subtract.outer multiply.outer divide.outer maximum.outer minimum.outer power.outer equal.outer not_equal.outer less.outer "+
			"less_equal.outer greater.outer greater_equal.outer logical_and.outer logical_or.outer", "x, (b): tensor", ops.Function, outerOfUfunc,
			"Apply a ufunc to every pair of elements."),
	)
}

func atLeastFloat64(common layout.DType, _ []kernel.Operand) layout.DType {
	return layout.PromoteNumPy(common, layout.Float64)
}

// withSecond is the rule of a ufunc with two outputs, which always uses the general iterator. The second has the dtype
// of the first unless one is given.
func (u ufunc) withSecond(dtype layout.DType) kernel.LayoutRule {
	return func(k *kernel.Call) (layout.Layout, error) {
		operands := k.Operands()
		first, pick := kernel.Must(u.withOptions(k, operands...)), kernel.Must(kernel.Pick(k.Call, 2))
		writes := [...]layout.DType{first.DType, cmp.Or(dtype, first.DType)}[pick]
		order := askedOrder(k, first.Rank(), layout.IteratorOrder(k.Env, first.Shape(), kernel.Layouts(operands)...))
		return layout.FreshNumPy(k.Env, first.Shape(), writes, order).WithEdgesOf(first), nil
	}
}

func ldexp(k *kernel.Call) (layout.Layout, error) {
	x, exponent := k.Arg("x1"), k.Arg("x2")
	switch {
	case exponent.DType.Inexact() || exponent.DType == layout.Uint64:
		return layout.Layout{}, ops.Reject(ops.WrongDType, "the exponent must fit in int64, and is %s", exponent.DType)
	case x.Number != nil:
		return layout.Layout{}, ops.NoRule("ldexp of a Python number", "make it an array")
	}
	standIn := exponent // it promotes nothing, and needs a cast
	standIn.Number, standIn.DType = nil, layout.Bool
	result := kernel.Must(realFloats.withOptions(k, x, standIn))
	if (exponent.DType == layout.Int32 || exponent.DType == layout.Int64) && (x.DType == result.DType || x.Rank() == 0) { // the loop takes both as they are
		order := askedOrder(k, result.Rank(), layout.UfuncOrder(k.Env, result.Shape(), x.Layout, exponent.Layout))
		result = layout.FreshNumPy(k.Env, result.Shape(), result.DType, order).WithEdgesOf(result)
	}
	return result, nil
}

func conjugateMethod(c *ops.Call) (ops.Result, error) {
	if !rules.IsComplex(c) {
		return c.Same()
	}
	return kernel.Elementwise(ofAnyDType.apply)(c)
}

func nanToNum(k *kernel.Call) (ops.Result, error) {
	switch {
	case isTrue(k.Call, "copy"):
		result, err := k.Copied(emptyLike(k.Env, k.X.Layout, "K", k.X.DType), ops.Because(ops.AskedToCopy, "nan_to_num works on a copy, unless copy=False"))
		result.Tensor.Scalar, result.Moves = k.X.Rank() == 0, nil
		return result, err
	case k.X.Rank() == 0 || !ops.IsNumber(k.Value("copy")):
		return ops.Result{}, ops.NoRule("nan_to_num with these arguments", "leave out copy")
	case !k.X.DType.Inexact():
		return k.Same()
	}
	return writeArray(k)
}

func realIfClose(c *ops.Call) (ops.Result, error) {
	if rules.IsComplex(c) {
		return ops.Result{}, ops.DependsOnData("the dtype of real_if_close")
	}
	return c.Same()
}

func isSignedInfinity(k *kernel.Call) (layout.Layout, error) {
	infinite := comparison.of(k, k.Input())
	return arithmetic(k, infinite, signBit.of(k, k.Input())).Layout, nil
}

// imaginaryParts returns the layout of x.imag.
func imaginaryParts(k *kernel.Call) kernel.Operand {
	result, _ := imagPart(k.Call)
	return temporary(result.Tensor.Layout)
}

func isComplex(k *kernel.Call) (layout.Layout, error) {
	if rules.IsComplex(k.Call) {
		return isReal(k)
	}
	k.Unowned = k.X.Rank() > 0
	return newArray(k, k.X.Shape(), layout.Bool), nil
}

func isReal(k *kernel.Call) (layout.Layout, error) {
	return comparison.of(k, imaginaryParts(k), k.Number(dim.Of(0))).Layout, nil
}

func isClose(k *kernel.Call) (layout.Layout, error) {
	a, b := k.Arg("a"), k.Arg("b")
	if b.Number != nil {
		b = anyFloat(k)
	}
	b.Layout = afterCast(k, b.Layout, ops.NumPy.FloatOf(b.DType))
	tolerance := arithmetic(k, k.Arg("atol"), arithmetic(k, k.Arg("rtol"), magnitude.of(k, b)))
	if b.Number != nil && !ops.Is[*ops.Tensor](k.Value("atol")) && !ops.Is[*ops.Tensor](k.Value("rtol")) {
		tolerance = b
	}
	result := comparison.of(k, magnitude.of(k, ofNumbers.of(k, a, b)), tolerance)
	for _, other := range [...]kernel.Operand{comparison.of(k, b), comparison.of(k, a, b)} {
		result = orReused(k, arithmetic(k, result, other), result, other)
	}
	k.Unowned = result.Rank() > 0
	return result.Layout, nil
}

func angle(k *kernel.Call) (layout.Layout, error) {
	if rules.IsComplex(k.Call) {
		return realFloats.of(k, imaginaryParts(k)).Layout, nil
	}
	return realFloats.of(k, k.Number(dim.Of(0)), k.Input()).Layout, nil
}

func sinc(k *kernel.Call) (layout.Layout, error) {
	x := arithmetic(k, anyFloat(k), k.Input())
	return arithmetic(k, temporary(reduceLayout(k, x.Layout, nil, x.DType, true))).Layout, nil
}

func bessel(k *kernel.Call) (layout.Layout, error) {
	kernel.Check(k.CheckDType(k.X.DType, kernel.NonComplex))
	x := arithmetic(k, temporary(afterCast(k, k.X.Layout, ops.NumPy.FloatOf(k.X.DType))))
	k.Keeps0D = true
	return emptyLike(k.Env, x.Layout, "K", x.DType), nil
}

func outerOfUfunc(k *kernel.Call) (layout.Layout, error) {
	b := k.Tensor("b")
	padded := k.X.Layout
	for range b.Rank() {
		padded = padded.Insert(padded.Rank(), dim.Of(1), padded.ItemSize())
	}
	return k.Apply(strings.TrimSuffix(k.Op.Called(), ".outer"), k.X.WithLayout(padded), b).Layout, nil
}
