package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// mathOps lists the elementwise ops that few programs use.
func mathOps() []ops.Op {
	const pair = "x, other: tensor"
	toFloat := promoteToFloat(kernel.NonComplex)
	return slices.Concat[[]ops.Op](
		inEveryForm("arcsin arccos", "x", promoteToFloat(kernel.AnyDType), "As asin and acos.").WithCUDAAutocast(ops.ToFloat32),
		inEveryForm("arctan arcsinh arccosh arctanh sinc", "x", promoteToFloat(kernel.AnyDType), "As atan and the like, and sin(pi x) / pi x."),
		withInPlace("lgamma digamma", "x", toFloat, "The logarithm of the gamma function, and its derivative."),
		inEveryForm("i0", "x", toFloat, "A modified Bessel function."),
		inEveryForm("logit", "x, eps: number = None", toFloat, "The inverse of sigmoid.").WithOut(ops.PlainOut),
		inEveryForm("deg2rad rad2deg", "x", checkedFirst(kernel.NonComplex, scaleAngle), "Convert between degrees and radians.").WithOut(ops.PlainOut),
		withInPlace("sgn", "x", promote(kernel.AnyDType), "As sign, for complex numbers too.").WithOut(ops.SameDTypeOut),
		withInPlace("mvlgamma", "x, p: int", multivariateLogGamma, "The multivariate lgamma; row-major.").WithOut(ops.PlainOut),
		withInPlace("copysign", "x, other: operand", toFloat, "The magnitude of x with the sign of other."),
		inEveryForm("xlogy", binarySignature, toFloat, "x * log(other)."),
		withInPlace("hypot nextafter igamma igammac", pair, promote(kernel.Floats), "Functions of two floats."),
		inEveryForm("gcd lcm", pair, promote(kernel.Integers), "The greatest common divisor and the least common multiple."),
		withInPlace("heaviside", "x, values: tensor", checkedFirst(kernel.NonComplex, ofOneDType(promote(kernel.NonComplex))),
			"0 below zero, 1 above, and values at zero.").
			WithOut(ops.PlainOut),
		inEveryForm("ldexp", pair, ldexp, "x * 2 ** other.").WithOut(ops.PlainOut),
		withOwnInPlace("float_power", "input: operand, exponent: operand", floatPower, floatPowerInPlace, "As pow, in float64.").WithOut(ops.PlainOut),
		withInPlace("lerp", "x, end: tensor, weight: operand", lerp, "x + weight * (end - x).").WithOut(ops.PlainOut),
		withInPlace("addcdiv", "x, tensor1: tensor, tensor2: tensor, *, value: number = 1", addcdiv, "x + value * tensor1 / tensor2.").WithCUDAAutocast(ops.ToWidest),
		[]ops.Op{
			pointwiseOp("angle", "x", angle, "The phase; row-major for complex numbers.").WithOut(ops.PlainOut),
			pointwiseOp("signbit", "x", compare(kernel.NonComplex), "Whether each element has a minus sign.").WithOut(ops.SameDTypeOut),
			pointwiseOp("isposinf isneginf", "x", checkedFirst(kernel.NonComplex, compare(kernel.NonComplex)),
				"Whether each element is that infinity.").WithOut(ops.SameDTypeOut),
			pointwiseOp("isreal", "x", isReal, "Whether each element has no imaginary part.").WithOut(ops.UnknownOut),
			pointwiseOp("isclose", pair+", rtol: number = 1e-05, atol: number = 1e-08, equal_nan: bool = False", ofOneDType(isClose),
				"Whether each pair is nearly equal.").WithOut(ops.UnknownOut),
			pointwiseOp("fmax fmin", pair, checkedFirst(kernel.NonComplex, promote(kernel.NonComplex)), "As maximum and minimum, but NaN loses."),
			pointwiseOp("logaddexp", pair, promote(kernel.Inexact), "log(exp(x) + exp(other))."),
			pointwiseOp("logaddexp2", pair, promote(kernel.Floats), "As logaddexp, in base 2."),
			inForms(ops.Method, pointwiseOp("polygamma", "x, n: int", polygamma, "The nth derivative of digamma.")),
			inForms(ops.Function|ops.Special, pointwiseOp("polygamma", "n: int, x", polygamma, "As the method, with n first.")),
			inPlaceOp("polygamma", "x, n: int", inPlace(polygamma)),
			inForms(ops.Function, inPlaceOp("abs", "x", absInPlace)),
			inForms(ops.Function, pointwiseOp("rsub", "x, other: operand, alpha: number = 1", withScaleCheck(reversedSub), "other - alpha * x.").
				WithOut(ops.UnknownOut)),
			inForms(ops.Function, pointwiseOp("fill", "x, value: operand", filledLike, "As full_like.").WithOut(ops.UnknownOut)),
			{Names: "positive", Signature: "x", Forms: methodAndFunction, Copies: ops.Never, Run: kernel.Run(positive), Help: "Also written +x."},
			{Names: "conj_physical", Signature: "x", Forms: methodAndFunction, Copies: ops.Computes, Out: ops.PlainOut, Help: "The conjugate, computed at once.",
				Run: unlessReal(elementwise(preserveFormat(kernel.Inexact)))},
			{Names: "conj_physical_", Signature: "x", Forms: methodAndFunction, Copies: ops.Computes,
				Run: unlessReal(kernel.Run(inPlace(promote(kernel.Inexact)))), Help: "As conj_physical, written into the tensor's own storage."},
			withOutputs(pointwiseOp("frexp", "x", nil, "Each float as a mantissa and an exponent of 2.").WithOut(ops.PlainOut), "mantissa,exponent", frexp),
		})
}

// unlessReal is for an op that returns a real tensor as it is.
func unlessReal(run ops.Rule) ops.Rule {
	return func(c *ops.Call) (ops.Result, error) {
		if !rules.IsComplex(c) {
			return c.Same()
		}
		return run(c)
	}
}

func scaleAngle(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	dtype := ops.Torch.FloatOf(operands[0].DType)
	k.CastOnCPU(operands[0], dtype)
	return operands[0].Preserved(k.Env, dtype)
}

func angle(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	x := operands[0]
	if x.DType.Class() != layout.Complex {
		return promoteToFloat(kernel.NonComplex)(k, x)
	}
	kernel.Check(k.CheckDType(x.DType, kernel.Inexact))
	return broadcastRowMajor(k, x.DType.RealPart(), x)
}

// isReal is x.imag == 0 for complex numbers.
func isReal(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	x := operands[0]
	if x.DType.Class() != layout.Complex {
		return x.Preserved(k.Env, layout.Bool)
	}
	x.DType = x.DType.RealPart()
	return compare(kernel.Floats)(k, x, k.Number(dim.Of(0)))
}

// isClose starts from x == other, and then measures the distances in floats.
func isClose(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	relative, relativeKnown := ops.AsFloat(k.Value("rtol"))
	absolute, absoluteKnown := ops.AsFloat(k.Value("atol"))
	k.RejectIf(relative < 0 || absolute < 0, ops.OutOfRange, "rtol and atol cannot be negative")
	if relative > 0 || absolute > 0 || !relativeKnown || !absoluteKnown {
		for _, o := range operands {
			k.Cast(o, ops.Torch.FloatOf(o.DType))
		}
	}
	return compare(kernel.AnyDType)(k, operands...)
}

func polygamma(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	kernel.Check(checkNotNegative(k, "n", ops.OutOfRange))
	return promoteToFloat(kernel.NonComplex)(k, operands...)
}

// multivariateLogGamma sums p terms for each element.
func multivariateLogGamma(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	x, dtype := operands[0], ops.Torch.FloatOf(operands[0].DType)
	k.RejectIf(k.Int("p") < 1 || x.DType == layout.Bool, ops.BadArgument, "%s needs an input that is not bool, and a p of at least 1", k.Op.Called())
	kernel.Check(k.CheckDType(x.DType, kernel.Reals))
	k.CastOnCPU(unsqueezed(x, x.Rank()), dtype)
	return broadcastRowMajor(k, dtype, x)
}

func reversedSub(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	return sub(k, operands[1], operands[0])
}

func filledLike(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	kernel.Check(kernel.CheckRank(k.Arg("value"), 0, 0), rules.CheckFill(k.Call, k.X.Layout, k.Value("value")))
	return clonedResult(k)
}

// ldexp has a kernel of its own for floats with integer exponents. Otherwise it is x * pow(2, other).
func ldexp(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	x, exponent := operands[0], operands[1]
	if x.DType.Class() == layout.Floating && !exponent.DType.Inexact() {
		result := iteratorOutput(k, x.DType, operands...)
		kernel.Check(k.CheckDType(x.DType, kernel.Floats), k.CheckDType(exponent.DType, kernel.Integers))
		if x.HasShape(k.Env, result.Shape()) {
			return x.Preserved(k.Env, x.DType)
		}
		return result
	}
	two := k.Number(ops.Float(2))
	if x.DType.Inexact() && x.DType != layout.Float32 {
		two = kernel.Operand{Layout: layout.Layout{DType: x.DType}}
	}
	return promote(kernel.AnyDType)(k, x, exponent.With(pow(k, two, exponent)))
}

func floatPowerDType(operands []kernel.Operand) layout.DType {
	if slices.ContainsFunc(operands, func(o kernel.Operand) bool { return o.DType.Class() == layout.Complex }) {
		return layout.Complex128
	}
	return layout.Float64
}

func floatPower(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	dtype := floatPowerDType(operands)
	return pow(k, k.Cast(operands[0], dtype), k.Cast(operands[1], dtype))
}

func floatPowerInPlace(k *kernel.Call) (ops.Result, error) {
	dtype := floatPowerDType(k.Operands())
	k.RejectIf(k.X.DType != dtype, ops.WrongDType, "float_power_ needs a tensor of %s, not %s", dtype, k.X.DType)
	return inPlace(floatPower)(k)
}

// lerp promotes only a 0-d weight. A weight that is a number is no operand of its loop.
func lerp(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	alike := operands
	if operands[2].Rank() == 0 {
		alike = operands[:2]
	}
	kernel.Check(checkSameDType(alike[0], alike[1:]...))
	if operands[2].Number != nil {
		operands = alike
	}
	return promote(kernel.Inexact)(k, operands...)
}

func addcdiv(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	k.RejectIf(!operands[1].DType.Inexact() && !operands[2].DType.Inexact(), ops.WrongDType,
		"addcdiv does not divide integers; convert tensor1 or tensor2 to a float dtype")
	return promote(kernel.Inexact)(k, operands...)
}

func frexp(k *kernel.Call) []layout.Layout {
	kernel.Check(checkDTypeFirst(k, k.X.DType, kernel.Floats))
	return []layout.Layout{clonedResult(k), k.X.Preserved(k.Env, layout.Int32)}
}

// specialOps lists the rarer elementwise ops, and torch.special.
func specialOps() []ops.Op {
	return slices.Concat(rules.MarkElementwise(slices.Concat(mathOps(), specialFunctions(), randomOps())), []ops.Op{
		{Names: "softmax log_softmax", Signature: "x, dim: int, dtype: dtype = None", Forms: ops.Special, Copies: ops.Computes,
			Run: compute(softmax), CUDAAutocast: ops.ToFloat32, Help: "As the method."},
		{Names: "logsumexp", Signature: "x, dim: ints, keepdim: bool = False", Forms: ops.Special, Copies: ops.Computes,
			Out: ops.PlainOut, CUDAAutocast: ops.ToFloat32, Help: "As the method.",
			Run: func(c *ops.Call) (ops.Result, error) {
				return c.Delegate("logsumexp", c.X, c.Value("dim"), c.Value("keepdim"))
			}},
	})
}

func specialFunctions() []ops.Op {
	row := func(names, signature string, rule pointwise, help string) ops.Op {
		return ops.Op{Names: names, Signature: signature, Forms: ops.Special, Copies: ops.Computes, Run: elementwise(rule), Help: help}
	}
	toFloat := promoteToFloat(kernel.NonComplex)
	return []ops.Op{
		row("expm1 log1p", "x", promoteToFloat(kernel.AnyDType), "As the methods.").WithCUDAAutocast(ops.ToFloat32),
		row("erfinv", "x", toFloat, "As the method.").WithCUDAAutocast(ops.ToFloat32),
		row("expit exp2 sinc", "x", promoteToFloat(kernel.AnyDType), "Elementwise functions; integers give float32."),
		row("gammaln digamma psi entr erf erfc i0 i0e i1 i1e", "x", toFloat, "Elementwise functions of real numbers."),
		row("erfcx log_ndtr ndtri airy_ai bessel_j0 bessel_j1 bessel_y0 bessel_y1 modified_bessel_i0 modified_bessel_i1 modified_bessel_k0 "+
			"modified_bessel_k1 scaled_modified_bessel_k0 scaled_modified_bessel_k1 spherical_bessel_j0", "x", withoutHalves(toFloat),
			"Elementwise functions, in float32 or float64."),
		row("chebyshev_polynomial_t chebyshev_polynomial_u chebyshev_polynomial_v chebyshev_polynomial_w shifted_chebyshev_polynomial_t "+
			"shifted_chebyshev_polynomial_u shifted_chebyshev_polynomial_v shifted_chebyshev_polynomial_w hermite_polynomial_h hermite_polynomial_he "+
			"laguerre_polynomial_l legendre_polynomial_p", "x|input: operand, n: operand", withoutHalves(toFloat), "Polynomials of degree n."),
		row("zeta", binarySignature, withoutHalves(toFloat), "The Hurwitz zeta function."),
		row("xlog1py xlogy", binarySignature, toFloat, "x times a logarithm."),
		row("gammainc gammaincc", "x, other: tensor", promote(kernel.Floats), "As igamma and igammac."),
		row("ndtr", "x", normalCDF, "The normal distribution's cumulative probability.").WithOut(ops.PlainOut),
		row("logit", "x, eps: number = None", toFloat, "As the method.").WithOut(ops.PlainOut),
		row("round", "x, *, decimals: int = 0", promote(kernel.Floats), "As the method, for floats.").WithOut(ops.SameDTypeOut),
		row("multigammaln", "x, p: int", multivariateLogGamma, "As mvlgamma.").WithOut(ops.PlainOut),
	}
}

// normalCDF is (1 + erf(x * c)) * c, as four ops.
func normalCDF(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	x, constant := operands[0], []kernel.Operand{k.Number(ops.Float(0.5))}
	for _, others := range [][]kernel.Operand{constant, nil, constant, constant} {
		x.Layout = promote(kernel.Floats)(k, append([]kernel.Operand{x}, others...)...)
	}
	return x.Layout
}
