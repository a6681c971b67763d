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
	realFloats, division := ufunc{takes: kernel.NonComplex, reads: smallestFloat}, ufunc{takes: kernel.NonComplex, reads: boolAsInt8}
	ufuncs := rules.MarkElementwise([]ops.Op{
		ufuncOp("arcsinh arccosh arctanh asin acos atan asinh acosh atanh", oneOperand, ufunc{takes: kernel.AnyDType, reads: smallestFloat}, "As exp."),
		ufuncOp("cbrt fabs deg2rad rad2deg degrees radians spacing", oneOperand, realFloats, "As exp, for real numbers."),
		ufuncOp("signbit", oneOperand, ufunc{takes: kernel.NonComplex, reads: smallestFloat, writes: toBool}, "Whether each sign is negative."),
		ufuncOp("fix", "x: operand", ufunc{takes: kernel.NonComplex}, "As trunc."),
		ufuncOp("bitwise_invert", oneOperand, ufunc{takes: kernel.Bitwise}, "As invert."),
		ufuncOp("bitwise_count", oneOperand, ufunc{takes: kernel.Bitwise, reads: boolAsInt8, writes: func(layout.DType) layout.DType { return layout.Uint8 }},
			"The number of bits that are set."),
		ufuncOp("fmax fmin", twoOperands, ufunc{takes: kernel.AnyDType}, "As maximum and minimum, ignoring NaN."),
		ufuncOp("copysign nextafter heaviside logaddexp logaddexp2 atan2", twoOperands, realFloats, "Combine real numbers; integers give floats."),
		ufuncOp("float_power", twoOperands, ufunc{takes: kernel.AnyDType, reads: atLeastFloat64}, "A power, in at least float64."),
		ufuncOp("gcd lcm", twoOperands, ufunc{takes: kernel.Integers}, "The greatest common divisor and the least common multiple."),
		ufuncOp("left_shift right_shift bitwise_left_shift bitwise_right_shift", twoOperands, ufunc{takes: kernel.Bitwise, reads: boolAsInt8},
			"Also written << and >>."),
		recipeOp("isposinf isneginf", "x", isSignedInfinity, "Test each element."),
		functionOp("ldexp", "(x1): operand, (x2): operand, *, order: order = K", ldexp, "x1 times 2 to the power x2."),
		withOutputs(2, functionOp("divmod", twoOperands, division.withSecond(layout.NoDType), "The quotient and the remainder.")),
		withOutputs(2, functionOp("modf", oneOperand, realFloats.withSecond(layout.NoDType), "The fractions and the whole parts.")),
		withOutputs(2, functionOp("frexp", "(x): operand, *, order: order = K", realFloats.withSecond(layout.Int32), "The mantissas and the exponents.")),
	})
	return append(ufuncs,
		ops.Op{Names: "conj conjugate", Signature: "x", Forms: ops.Method, Copies: ops.Computes, Run: conjugateMethod,
			Help: "Unlike the function, the method returns a real array itself."},
		ops.Op{Names: "nan_to_num", Signature: "x, copy: any = True, nan: number = 0, posinf: number = None, neginf: number = None", Forms: ops.Function,
			Copies: ops.Computes, Run: kernel.Run(nanToNum), Help: "Replace NaN and infinities in a copy that keeps the order of the strides."},
		ops.Op{Names: "real_if_close", Signature: "x, tol: any = 100", Forms: ops.Function, Copies: ops.Never, Run: realIfClose, Help: "A real array itself."},
		recipeOp("iscomplex", "x", isComplex, "Whether each imaginary part is not 0; in C order for a real array."),
		recipeOp("isreal", "x", isReal, "Whether each imaginary part is 0."),
		recipeOp("isclose", "a: operand, b: operand, rtol: operand = 1e-05, atol: operand = 1e-08, equal_nan: truth = False", isClose,
			"Compare within a tolerance."),
		recipeOp("angle", "(x)|z: tensor, deg: any = False", angle, "The angle of each complex number."),
		recipeOp("sinc", "x", sinc, "sin(pi*x) / (pi*x)."),
		recipeOp("i0", "x", bessel, "The modified Bessel function of order 0."),
		recipeOp("add.outer subtract.outer multiply.outer divide.outer maximum.outer minimum.outer power.outer equal.outer not_equal.outer less.outer "+
			"less_equal.outer greater.outer greater_equal.outer logical_and.outer logical_or.outer", "x, (b): tensor", outerOfUfunc,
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
		pick, badPick := rules.Pick(k.Call, 2)
		first, err := u.withOptions(k, operands...)
		if err = cmp.Or(err, badPick); err != nil {
			return first, err
		}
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
	// A stand-in for the exponent that promotes nothing, and needs a cast only if the real one does.
	needsCast := exponent.DType != layout.Int32 && exponent.DType != layout.Int64
	if exponent.Number, exponent.DType = nil, x.DType; needsCast {
		exponent.DType = layout.Bool
	}
	return ufunc{takes: kernel.NonComplex, reads: smallestFloat}.withOptions(k, x, exponent)
}

func conjugateMethod(c *ops.Call) (ops.Result, error) {
	if !rules.IsComplex(c) {
		return c.Same()
	}
	return kernel.Elementwise(ufunc{takes: kernel.AnyDType}.apply)(c)
}

func nanToNum(k *kernel.Call) (ops.Result, error) {
	switch {
	case isTruthy(k.Value("copy")):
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

func isSignedInfinity(r *recipe) layout.Layout {
	infinite := r.loop(comparison(), r.Input())
	return r.arithmetic(infinite, r.loop(ufunc{takes: kernel.NonComplex, reads: smallestFloat, writes: toBool}, r.Input())).Layout
}

// imaginary returns the layout of x.imag.
func (r *recipe) imaginary() kernel.Operand {
	result, _ := imagPart(r.Call.Call)
	return temporary(result.Tensor.Layout)
}

func isComplex(r *recipe) layout.Layout {
	if rules.IsComplex(r.Call.Call) {
		return isReal(r)
	}
	r.isView = r.X.Rank() > 0
	return newArray(r.Call, r.X.Shape(), layout.Bool)
}

func isReal(r *recipe) layout.Layout {
	return r.loop(comparison(), r.imaginary(), r.Number(dim.Of(0))).Layout
}

func isClose(r *recipe) layout.Layout {
	a, b := r.Arg("a"), r.Arg("b")
	if b.Number != nil {
		b = r.float()
	}
	b = r.converted(b, ops.NumPy.FloatOf(b.DType))
	magnitude := ufunc{takes: kernel.AnyDType, writes: layout.DType.RealPart}
	tolerance := r.arithmetic(r.Arg("atol"), r.arithmetic(r.Arg("rtol"), r.loop(magnitude, b)))
	if b.Number != nil && !ops.Is[*ops.Tensor](r.Value("atol")) && !ops.Is[*ops.Tensor](r.Value("rtol")) {
		tolerance = b
	}
	result := r.loop(comparison(), r.loop(magnitude, r.subtract(a, b)), tolerance)
	for _, other := range [...]kernel.Operand{r.loop(comparison(), b), r.loop(comparison(), a, b)} {
		result = r.reusing(r.arithmetic(result, other), result, other)
	}
	r.isView = result.Rank() > 0
	return result.Layout
}

func angle(r *recipe) layout.Layout {
	arctan2 := ufunc{takes: kernel.NonComplex, reads: smallestFloat}
	if rules.IsComplex(r.Call.Call) {
		return r.loop(arctan2, r.imaginary()).Layout
	}
	return r.loop(arctan2, r.Number(dim.Of(0)), r.Input()).Layout
}

func sinc(r *recipe) layout.Layout {
	x := r.arithmetic(r.float(), r.Input())
	return r.arithmetic(temporary(reduceLayout(r.Call, x.Layout, nil, x.DType, true))).Layout
}

func bessel(r *recipe) layout.Layout {
	r.check(r.CheckDType(r.X.DType, kernel.NonComplex))
	x := r.arithmetic(r.converted(r.Input(), ops.NumPy.FloatOf(r.X.DType)))
	r.keeps0D = true
	return emptyLike(r.Env, x.Layout, "K", x.DType)
}

func outerOfUfunc(r *recipe) layout.Layout {
	b := r.Tensor("b")
	padded := r.X.Layout
	for range b.Rank() {
		padded = padded.Insert(padded.Rank(), dim.Of(1), padded.ItemSize())
	}
	result, err := r.Delegate(strings.TrimSuffix(r.Op.Called(), ".outer"), r.X.WithLayout(padded), b)
	if err != nil {
		return r.fail(err)
	}
	return result.Tensor.Layout
}
