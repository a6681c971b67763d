package torch

import (
	"cmp"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

const (
	binarySignature = "input: operand, other: operand"
	alphaOption     = ", *, alpha: number = 1"
	roundSignature  = "x, *, decimals: int = ..."
)

func elementwiseOps() []ops.Op {
	return slices.Concat[[]ops.Op](
		inEveryForm("exp expm1 log log2 log10 log1p rsqrt reciprocal tan asin acos sinh cosh", "x", promoteToFloat(kernel.AnyDType),
			"Elementwise functions; integers give float32.").WithCUDAAutocast(ops.ToFloat32),
		inEveryForm("sqrt exp2 sigmoid sin cos atan tanh asinh acosh atanh", "x", promoteToFloat(kernel.AnyDType), "As exp."),
		inEveryForm("erf erfc", "x", promoteToFloat(kernel.NonComplex), "The error function and its complement."),
		withInPlace("erfinv", "x", promoteToFloat(kernel.NonComplex), "The inverse of erf.").WithCUDAAutocast(ops.ToFloat32),
		inEveryForm("neg negative", "x", neg, "Also written -x.").WithOut(ops.SameDTypeOut),
		withOwnInPlace("abs absolute", "x", abs, absInPlace, "The magnitude.").WithOut(ops.PlainOut),
		withInPlace("sign", "x", promote(kernel.NonComplex), "-1, 0 or 1.").WithOut(ops.SameDTypeOut),
		inEveryForm("floor ceil trunc fix", "x", promote(kernel.Reals), "Round to whole numbers.").WithOut(ops.SameDTypeOut),
		inEveryForm("round", roundSignature, round, "Round to whole numbers, or floats to some decimals.").WithOut(ops.SameDTypeOut),
		inEveryForm("frac", "x", promote(kernel.Floats), "The fractional part.").WithOut(ops.SameDTypeOut),
		inEveryForm("square", "x", square, "x ** 2.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToFloat32),
		inEveryForm("relu", "x", relu, "max(x, 0).").WithOut(ops.UnknownOut),
		withInPlace("bitwise_not", "x", promote(kernel.Bitwise), "Also written ~x.").WithOut(ops.SameDTypeOut),
		withInPlace("logical_not", "x", logicalNot, "Whether each element is zero."),
		inPlaceAsFunction(withOwnInPlace("nan_to_num", "x, nan: number | None = 0, posinf: number = None, neginf: number = None",
			preserveFormat(kernel.AnyDType), nanToNumInPlace, "Replace NaN and the infinities.").WithOut(ops.PlainOut)),
		withInPlace("add", binarySignature+alphaOption, withScaleCheck(promote(kernel.AnyDType)), "Also written +. Operands broadcast and promote."),
		withInPlace("sub subtract", binarySignature+alphaOption, withScaleCheck(sub), "Also written -."),
		withInPlace("mul multiply", binarySignature, promote(kernel.AnyDType), "Also written *."),
		withInPlace("div divide", binarySignature+", *, rounding_mode: str = None", div, "Also written /."),
		withInPlace("true_divide", binarySignature, div, "As div, without rounding."),
		withInPlace("floor_divide remainder fmod", binarySignature, floorDiv, "Also written // and %."),
		withInPlace("pow", "input: operand, exponent: operand", pow, "Also written **.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToFloat32),
		withInPlace("atan2 arctan2", "x, other: tensor", promoteToFloat(kernel.NonComplex), "The angle of each point.").WithCUDAAutocast(ops.ToWidest),
		withInPlace("eq ne not_equal", "x, other: operand", compare(kernel.AnyDType), "Also written == and !=."),
		withInPlace("lt le gt ge less less_equal greater greater_equal", "x, other: operand", compare(kernel.NonComplex), "Also written <, <=, > and >=."),
		withInPlace("logical_and logical_or logical_xor", "x, other: tensor", compare(kernel.AnyDType), "Combine truth values."),
		withInPlace("bitwise_and bitwise_or bitwise_xor", binarySignature, promote(kernel.Bitwise), "Also written &, | and ^."),
		withInPlace("bitwise_left_shift bitwise_right_shift", binarySignature, promote(kernel.Integers), "Also written << and >>."),
		inEveryForm("clamp clip", "x, min: operand = None, max: operand = None", clamp, "Limit to a range.").WithOut(ops.PlainOut),
		inEveryForm("clamp_min clamp_max", "x, min|max: operand", clamp, "Limit on one side.").WithOut(ops.PlainOut),
		withInPlace("addcmul", "x, tensor1: tensor, tensor2: tensor, *, value: number = 1", promote(kernel.Numeric), "x + value * tensor1 * tensor2.").
			WithCUDAAutocast(ops.ToWidest),
		[]ops.Op{
			pointwiseOp("maximum minimum", "x, other: tensor", maximum, "The larger or smaller of each pair."),
			pointwiseOp("isnan", "x", isNaN, "Whether each element is NaN.").WithOut(ops.UnknownOut),
			pointwiseOp("isinf", "x", isInf, "Whether each element is infinite.").WithOut(ops.UnknownOut),
			pointwiseOp("isfinite", "x", isFinite, "Whether each element is finite.").WithOut(ops.UnknownOut),
			inForms(ops.Function, pointwiseOp("polar", "abs: tensor, angle: tensor", polar, "Complex numbers from their magnitudes and phases.").
				WithOut(ops.PlainOut).WithCPUAutocast(ops.ToFloat32)),
			inForms(ops.Function, pointwiseOp("complex", "real: tensor, imag: tensor", polar, "Complex numbers from their two parts.").WithOut(ops.PlainOut)),
			{Names: "where", Signature: "x, condition: tensor, other: operand", Forms: ops.Method, Copies: ops.Computes, Run: compute(where),
				Help: "x where the condition is true, else other. The result's strides follow the condition's first."},
			{Names: "where", Signature: "condition: tensor, x|input: operand = None, other: operand = None, *, pick: int = 0", Forms: ops.Function,
				Copies: ops.Computes, Run: kernel.Run(whereFunction), Outputs: rules.OutputPerDim(rules.HasOneOperand),
				Out: ops.PlainOut, Help: "As the method, with the condition first; with the condition alone, nonzero as a tuple."},
			{Names: "masked_fill", Signature: "x, mask: tensor, value: operand", Forms: methodAndFunction, Copies: ops.Computes,
				Run: compute(maskedFill), Out: ops.UnknownOut, Help: "Put a value where the mask is true; the result is always row-major."},
		})
}

func abs(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	x := operands[0]
	if x.DType.Class() != layout.Complex {
		return promote(kernel.Reals)(k, x)
	}
	kernel.Check(k.CheckDType(x.DType, kernel.Numeric))
	return x.Preserved(k.Env, x.DType.RealPart())
}

func absInPlace(k *kernel.Call) (ops.Result, error) {
	return inPlace(checkedFirst(kernel.NonComplex, abs))(k)
}

func neg(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	return raising(ops.RuntimeError, promote(kernel.Numeric))(k, operands...)
}

func maximum(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	return raising(ops.RuntimeError, promote(kernel.NonComplex))(k, operands...)
}

func nanToNumInPlace(k *kernel.Call) (ops.Result, error) {
	if k.X.DType.Inexact() {
		return inPlace(preserveFormat(kernel.Inexact))(k)
	}
	return writtenIf(k, k.CheckDType(k.X.DType, kernel.AnyDType)) // integers have no NaN, so nothing is written and overlap does not matter
}

func round(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	if k.Has("decimals") {
		return promote(kernel.Floats)(k, operands...)
	}
	return promote(kernel.Reals)(k, operands...)
}

func square(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	return pow(k, operands[0], k.Number(dim.Of(2)))
}

func logicalNot(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	kernel.Check(k.CheckDType(operands[0].DType, kernel.AnyDType))
	return iteratorOutput(k, layout.Bool, operands...)
}

// withScaleCheck adds the checks on alpha and beta, the numbers that scale an operand of add, sub or addr.
func withScaleCheck(rule pointwise) pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
		result := rule(k, operands...)
		for _, name := range [...]string{"beta", "alpha"} {
			if scale := k.Value(name); ops.Is[ops.Float](scale) && !result.DType.Inexact() || ops.Is[ops.Bool](scale) && result.DType != layout.Bool {
				kernel.Check(ops.Reject(ops.WrongDType, "the result is %s, so %s cannot be a %s", result.DType, name, scale.TypeName()))
			}
		}
		return result
	}
}

func sub(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	k.RejectIf(operands[0].DType == layout.Bool || operands[1].DType == layout.Bool, ops.WrongDType,
		"PyTorch does not subtract bools; ~ inverts a mask, and ^ gives the difference of two")
	return promote(kernel.Numeric)(k, operands...)
}

func div(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	if !k.Has("rounding_mode") {
		return promoteToFloat(kernel.AnyDType)(k, operands...)
	}
	kernel.Check(checkWord(k, "rounding_mode", "floor trunc"))
	return floorDiv(k, operands...)
}

// floorDiv is a rounded quotient or a remainder. Integer division by 0 raises only on the CPU, and not if empty.
func floorDiv(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	result := promote(kernel.Reals)(k, operands...)
	if result.DType.Integer() {
		divisor, isInteger := operands[1].Number.(dim.Dim)
		isZero := isInteger && k.Env.IsZero(divisor) || operands[1].Number == ops.Bool(false)
		k.RejectIf(isZero && k.X.Device == "" && !result.Empty(k.Env), ops.BadArgument, "integers cannot be divided by 0")
	}
	return result
}

// pow is a unary op if the exponent is a Python number, and gives a row-major result if the base is one.
func pow(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	base, exponent, takes := operands[0], operands[1], kernel.Numeric
	if exponent.Number != nil { // the common dtype is bool only for True or False, which need no arithmetic
		takes = kernel.AnyDType
	}
	common := kernel.Must(commonDType(k, takes, operands...))
	switch {
	case base.Number != nil:
		return k.RowMajorLike(k.Cast(exponent, common))
	case exponent.Number == nil:
		return tensorIterator(k, common, common, operands...)
	}
	kernel.Check(rules.CheckIntegerPower(k, exponent, common))
	return tensorIterator(k, common, common, base)
}

func clamp(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	k.RejectIf(len(operands) == 1, ops.BadArgument, "clamp needs min, max or both")
	if slices.ContainsFunc(operands[1:], func(bound kernel.Operand) bool { return bound.Number != nil }) {
		return clampToNumbers(k, operands[0], operands[1:])
	}
	if len(operands) == 2 { // this is maximum or minimum
		return promote(kernel.NonComplex)(k, operands...)
	}
	return promote(kernel.Reals)(k, operands...)
}

// clampToNumbers is clamp where a bound is a Python number. PyTorch then converts a 0-d tensor bound to a number too.
func clampToNumbers(k *kernel.Call, x kernel.Operand, bounds []kernel.Operand) layout.Layout {
	numbers := []kernel.Operand{x}
	for _, bound := range bounds {
		k.RejectIf(bound.Rank() > 0 || bound.RequiresGrad || bound.DType.Class() == layout.Complex, ops.BadArgument,
			"if one bound is a number, the other bound must be a real number too, or a real 0-d tensor that does not require grad")
		switch {
		case bound.DType == layout.Bool:
			numbers = append(numbers, k.Number(ops.Bool(false)))
		case bound.DType.Integer():
			numbers = append(numbers, k.Number(dim.Of(0)))
		default:
			numbers = append(numbers, k.Number(ops.Float(0.0)))
		}
	}
	common := kernel.Must(commonDType(k, kernel.Reals, numbers...))
	for _, bound := range bounds {
		kernel.Check(rules.CheckTorchOverflow(k.Call, bound.Number, common))
	}
	return tensorIterator(k, common, common, x)
}

func isNaN(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	return compare(kernel.AnyDType)(k, operands[0], operands[0])
}

// isInf is |x| == inf for floats. For complex numbers, the result has the layout of the real parts' result.
func isInf(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	x := operands[0]
	if x.DType = x.DType.RealPart(); !x.DType.Inexact() {
		return x.Preserved(k.Env, layout.Bool)
	}
	return compare(kernel.Floats)(k, x.With(abs(k, x)), k.Number(ops.Float(math.Inf(1))))
}

// isFinite is (x == x) * (|x| != inf) for floats.
func isFinite(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	x := operands[0]
	x.DType = x.DType.RealPart()
	bounded := isInf(k, x)
	if !x.DType.Inexact() {
		return bounded
	}
	return iteratorOutput(k, layout.Bool, x.With(isNaN(k, x)), x.With(bounded))
}

func polar(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	dtype := operands[0].DType
	kernel.Check(checkSameDType(operands[0], operands[1]))
	if dtype == layout.Float16 {
		kernel.Check(kernel.ErrLimitedSupport(layout.Complex32))
	}
	k.RejectIf(dtype != layout.Float32 && dtype != layout.Float64, ops.WrongDType, "the parts of a complex number are float32 or float64, not %s", dtype)
	return iteratorOutput(k, complexDTypeOf(dtype), operands...)
}

func whereFunction(k *kernel.Call) (ops.Result, error) {
	if rules.HasOneOperand(k.Call) {
		kernel.Check(k.CheckDType(k.X.DType, kernel.AnyDType))
		return rules.IndicesAlongDim(k.Call, k.X)
	}
	k.RaiseIf(!k.Has("x") || !k.Has("other"), ops.TypeError, ops.BadArgument, "where needs both values to choose from, or neither")
	if k.Given("pick") {
		return ops.Result{}, rules.ErrOneOutput(k.Call)
	}
	return k.Computed(where(k))
}

func where(k *kernel.Call) layout.Layout {
	condition, chosen, other := k.Arg("condition"), k.Operand(k.Value("x"), "the first choice"), k.Operand(k.Value("other"), "the second choice")
	if condition.DType != layout.Uint8 { // which is still taken, with a warning
		kernel.Check(checkDTypeIs(condition, layout.Bool))
	}
	common := kernel.Must(resultType(chosen, other))
	return iteratorOutput(k, common, k.Cast(condition, layout.Bool), k.Cast(chosen, common), k.Cast(other, common))
}

func maskedFill(k *kernel.Call) layout.Layout {
	kernel.Check(checkMaskAndValue(k))
	return broadcastRowMajor(k, k.X.DType, k.Input(), k.Arg("mask"))
}

func checkMaskAndValue(k *kernel.Call) error {
	return cmp.Or(checkDTypeIs(k.Arg("mask"), layout.Bool), k.CheckDType(k.X.DType, kernel.AnyDType), kernel.CheckRank(k.Arg("value"), 0, 0),
		rules.CheckTorchOverflow(k.Call, k.Value("value"), k.X.DType))
}

func operatorOps() []ops.Op {
	rows := func(symbols, augmented string, rule pointwise) []ops.Op {
		return rules.ElementwiseOperators(symbols, augmented, rule.inKernel, inPlace(rule))
	}
	powers := rows("**", "**=", pow)
	powers[0].CUDAAutocast = ops.ToFloat32
	return slices.Concat[[]ops.Op](
		rows("+ *", "+= *=", promote(kernel.AnyDType)),
		rows("-", "-=", sub),
		rows("/", "/=", divOperator),
		rows("// %", "//= %=", floorDiv),
		powers,
		rows("& | ^", "&= |= ^=", promote(kernel.Bitwise)),
		rows("<< >>", "<<= >>=", promote(kernel.Integers)),
		rows("== !=", "", compare(kernel.AnyDType)),
		rows("< <= > >=", "", compare(kernel.NonComplex)),
		rows("-x", "", neg),
		rows("~x", "", raising(ops.TypeError, promote(kernel.Bitwise))),
		[]ops.Op{ // PyTorch has no @=, so Python binds the name to the product
			rules.PositiveOp(kernel.Run(positive)),
			rules.OperatorOp("@", "x, other: tensor", compute(matmul), "As matmul.").WithAutocast(ops.ToLow),
			rules.SetItemOp(setItem),
		})
}

func positive(k *kernel.Call) (ops.Result, error) {
	if k.X.DType == layout.Bool {
		kernel.Check(checkDTypeFirst(k, layout.Bool, kernel.Numeric))
	}
	return k.Same()
}

// divOperator is div, except that PyTorch computes number / tensor as tensor.reciprocal() * number.
func divOperator(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
	if operands[0].Number == nil {
		return div(k, operands...)
	}
	reciprocal := promoteToFloat(kernel.AnyDType)(k, operands[1])
	return promote(kernel.AnyDType)(k, operands[1].With(reciprocal), operands[0])
}
