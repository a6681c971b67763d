package torch

import (
	"cmp"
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
		inEveryForm("deg2rad rad2deg", "x", realsOnly(scaleAngle), "Convert between degrees and radians.").WithOut(ops.PlainOut),
		withInPlace("sgn", "x", promote(kernel.AnyDType), "As sign, for complex numbers too.").WithOut(ops.SameDTypeOut),
		withInPlace("mvlgamma", "x, p: int", multivariateLogGamma, "The multivariate lgamma; row-major.").WithOut(ops.PlainOut),
		withInPlace("copysign", "x, other: operand", toFloat, "The magnitude of x with the sign of other."),
		inEveryForm("xlogy", binarySignature, toFloat, "x * log(other)."),
		withInPlace("hypot nextafter igamma igammac", pair, promote(kernel.Floats), "Functions of two floats."),
		inEveryForm("gcd lcm", pair, promote(kernel.Integers), "The greatest common divisor and the least common multiple."),
		withInPlace("heaviside", "x, values: tensor", realsOnly(ofOneDType(promote(kernel.NonComplex))), "0 below zero, 1 above, and values at zero.").
			WithOut(ops.PlainOut),
		inEveryForm("ldexp", pair, ldexp, "x * 2 ** other.").WithOut(ops.PlainOut),
		withOwnInPlace("float_power", "input: operand, exponent: operand", floatPower, floatPowerInPlace, "As pow, in float64.").WithOut(ops.PlainOut),
		withInPlace("lerp", "x, end: tensor, weight: operand", lerp, "x + weight * (end - x).").WithOut(ops.PlainOut),
		withInPlace("addcdiv", "x, tensor1: tensor, tensor2: tensor, *, value: number = 1", addcdiv, "x + value * tensor1 / tensor2.").WithCUDAAutocast(ops.ToWidest),
		[]ops.Op{
			pointwiseOp("angle", "x", angle, "The phase; row-major for complex numbers.").WithOut(ops.PlainOut),
			pointwiseOp("signbit", "x", compare(kernel.NonComplex), "Whether each element has a minus sign.").WithOut(ops.SameDTypeOut),
			pointwiseOp("isposinf isneginf", "x", realsOnly(compare(kernel.NonComplex)), "Whether each element is that infinity.").WithOut(ops.SameDTypeOut),
			pointwiseOp("isreal", "x", isReal, "Whether each element has no imaginary part.").WithOut(ops.UnknownOut),
			pointwiseOp("isclose", pair+", rtol: number = 1e-05, atol: number = 1e-08, equal_nan: bool = False", ofOneDType(isClose),
				"Whether each pair is nearly equal.").WithOut(ops.UnknownOut),
			pointwiseOp("fmax fmin", pair, realsOnly(promote(kernel.NonComplex)), "As maximum and minimum, but NaN loses."),
			pointwiseOp("logaddexp", pair, promote(kernel.Inexact), "log(exp(x) + exp(other))."),
			pointwiseOp("logaddexp2", pair, promote(kernel.Floats), "As logaddexp, in base 2."),
			inForms(ops.Method, pointwiseOp("polygamma", "x, n: int", polygamma, "The nth derivative of digamma.")),
			inForms(ops.Function|ops.Special, pointwiseOp("polygamma", "n: int, x", polygamma, "As the method, with n first.")),
			inPlaceOp("polygamma", "x, n: int", inPlace(polygamma)),
			inForms(ops.Function, inPlaceOp("abs", "x", inPlace(promote(kernel.Reals)))),
			inForms(ops.Function, pointwiseOp("rsub", "x, other: operand, alpha: number = 1", withAlphaCheck(reversedSub), "other - alpha * x.").
				WithOut(ops.UnknownOut)),
			inForms(ops.Function, pointwiseOp("fill", "x, value: operand", filledLike, "As full_like.").WithOut(ops.UnknownOut)),
			{Names: "positive", Signature: "x", Forms: ops.Method | ops.Function, Copies: ops.Never, Run: kernel.Run(positive), Help: "Also written +x."},
			{Names: "conj_physical", Signature: "x", Forms: ops.Method | ops.Function, Copies: ops.Computes, Out: ops.PlainOut, Help: "The conjugate, computed at once.",
				Run: unlessReal(kernel.Elementwise(preserveFormat(kernel.Inexact)))},
			{Names: "conj_physical_", Signature: "x", Forms: ops.Method | ops.Function, Copies: ops.Computes,
				Run: unlessReal(kernel.Run(inPlace(promote(kernel.Inexact)))), Help: "As conj_physical, written into the tensor's own storage."},
			kernel.WithOutputs(pointwiseOp("frexp", "x", nil, "Each float as a mantissa and an exponent of 2.").WithOut(ops.PlainOut), "mantissa,exponent", frexp),
		})
}

func inForms(forms ops.Form, op ops.Op) ops.Op {
	op.Forms = forms
	return op
}

// realsOnly is for an op that rejects complex operands before it looks for a kernel.
func realsOnly(rule kernel.Pointwise) kernel.Pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
		for _, o := range operands {
			if err := k.CheckDType(o.DType, kernel.NonComplex); err != nil {
				return layout.Layout{}, ops.As(ops.RuntimeError, err)
			}
		}
		return rule(k, operands...)
	}
}

// ofOneDType is for an op that does not promote.
func ofOneDType(rule kernel.Pointwise) kernel.Pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
		if err := checkSameDType(operands[0], operands[1:]...); err != nil {
			return layout.Layout{}, err
		}
		return rule(k, operands...)
	}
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

func scaleAngle(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	dtype := ops.Torch.FloatOf(operands[0].DType)
	k.CastOnCPU(operands[0], dtype)
	return operands[0].Preserved(k.Env, dtype), nil
}

func angle(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	x := operands[0]
	if x.DType.Class() != layout.Complex {
		return promoteToFloat(kernel.NonComplex)(k, x)
	}
	return layout.PackedRowMajor(k.Env, x.Shape(), x.DType.RealPart()).WithEdgesOf(x.Layout), k.CheckDType(x.DType, kernel.Inexact)
}

// isReal is x.imag == 0 for complex numbers.
func isReal(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	x := operands[0]
	if x.DType.Class() != layout.Complex {
		return x.Preserved(k.Env, layout.Bool), nil
	}
	x.DType = x.DType.RealPart()
	return compare(kernel.Floats)(k, x, k.Number(dim.Of(0)))
}

// isClose starts from x == other, and then measures the distances in floats.
func isClose(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	relative, relativeKnown := ops.AsFloat(k.Value("rtol"))
	absolute, absoluteKnown := ops.AsFloat(k.Value("atol"))
	if relative < 0 || absolute < 0 {
		return layout.Layout{}, ops.Reject(ops.OutOfRange, "rtol and atol cannot be negative")
	}
	if relative > 0 || absolute > 0 || !relativeKnown || !absoluteKnown {
		for _, o := range operands {
			k.Cast(o, ops.Torch.FloatOf(o.DType))
		}
	}
	return compare(kernel.AnyDType)(k, operands...)
}

func polygamma(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	if k.Int("n") < 0 {
		return layout.Layout{}, ops.Reject(ops.OutOfRange, "n counts derivatives, so it cannot be %d", k.Int("n"))
	}
	return promoteToFloat(kernel.NonComplex)(k, operands...)
}

// multivariateLogGamma sums p terms for each element.
func multivariateLogGamma(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	x := operands[0]
	if k.Int("p") < 1 || x.DType == layout.Bool {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "%s needs numbers, and a p of at least 1", k.Op.Called())
	}
	k.CastOnCPU(x.With(x.Insert(x.Rank(), dim.Of(1), x.ItemSize())), ops.Torch.FloatOf(x.DType))
	return layout.PackedRowMajor(k.Env, x.Shape(), ops.Torch.FloatOf(x.DType)).WithEdgesOf(x.Layout), k.CheckDType(x.DType, kernel.Reals)
}

func reversedSub(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	return sub(k, operands[1], operands[0])
}

func filledLike(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	result := operands[0].Preserved(k.Env, operands[0].DType)
	return result, cmp.Or(kernel.CheckRank(k.Arg("value"), 0, 0), rules.CheckFill(k.Call, result, k.Value("value")))
}

// ldexp has a kernel of its own for floats with integer exponents. Otherwise it is x * pow(2, other).
func ldexp(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	x, exponent := operands[0], operands[1]
	if x.DType.Class() == layout.Floating && !exponent.DType.Inexact() {
		result, err := iteratorOutput(k, x.DType, operands...)
		if err == nil && x.HasShape(k.Env, result.Shape()) {
			result = x.Preserved(k.Env, x.DType)
		}
		return result, cmp.Or(err, k.CheckDType(x.DType, kernel.Floats), k.CheckDType(exponent.DType, kernel.Integers))
	}
	two := k.Number(ops.Float(2))
	if x.DType.Inexact() && x.DType != layout.Float32 {
		two = kernel.Operand{Layout: layout.Layout{DType: x.DType}}
	}
	power, err := pow(k, two, exponent)
	if err != nil {
		return power, err
	}
	return promote(kernel.AnyDType)(k, x, exponent.With(power))
}

func floatPowerDType(operands []kernel.Operand) layout.DType {
	if slices.ContainsFunc(operands, func(o kernel.Operand) bool { return o.DType.Class() == layout.Complex }) {
		return layout.Complex128
	}
	return layout.Float64
}

func floatPower(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	dtype := floatPowerDType(operands)
	return pow(k, k.Cast(operands[0], dtype), k.Cast(operands[1], dtype))
}

func floatPowerInPlace(k *kernel.Call) (ops.Result, error) {
	if dtype := floatPowerDType(k.Operands()); k.X.DType != dtype {
		return ops.Result{}, ops.Reject(ops.WrongDType, "float_power_ needs a tensor of %s, not %s", dtype, k.X.DType)
	}
	return inPlace(floatPower)(k)
}

// lerp promotes only a 0-d weight. A weight that is a number is no operand of its loop.
func lerp(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	alike := operands
	if operands[2].Rank() == 0 {
		alike = operands[:2]
	}
	if err := checkSameDType(alike[0], alike[1:]...); err != nil {
		return layout.Layout{}, err
	}
	if operands[2].Number != nil {
		operands = alike
	}
	return promote(kernel.Inexact)(k, operands...)
}

func addcdiv(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	if !operands[1].DType.Inexact() && !operands[2].DType.Inexact() {
		return layout.Layout{}, ops.Reject(ops.WrongDType, "addcdiv does not divide integers; convert tensor1 or tensor2 to a float dtype")
	}
	return promote(kernel.Inexact)(k, operands...)
}

func frexp(k *kernel.Call) ([]layout.Layout, error) {
	outputs := []layout.Layout{k.X.Preserved(k.Env, k.X.DType), k.X.Preserved(k.Env, layout.Int32)}
	return outputs, checkFloats(k)
}
