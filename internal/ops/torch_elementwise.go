package ops

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

const (
	unarySignature  = "x"
	binarySignature = "input: operand, other: operand"
	alphaOption     = ", *, alpha: number = 1"
)

func torchElementwiseOps() []Op {
	return slices.Concat(
		withInPlace("exp exp2 expm1 log log2 log10 log1p sqrt rsqrt reciprocal sigmoid sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh",
			unarySignature, floating(anyDType), "Elementwise functions; integers give float32."),
		withInPlace("erf erfc erfinv", unarySignature, floating(ordered), "The error function and its kin."),
		withInPlace("neg negative", unarySignature, promoting(numeric), "Also written -x."),
		withOwnInPlace("abs absolute", unarySignature, torchAbs, promoting(reals).inPlace, "The magnitude."),
		withInPlace("sign", unarySignature, promoting(ordered), "-1, 0 or 1."),
		withInPlace("floor ceil trunc round", unarySignature, promoting(reals), "Round to whole numbers."),
		withInPlace("frac", unarySignature, promoting(floats), "The fractional part."),
		withInPlace("square", unarySignature, torchSquare, "x ** 2."),
		withInPlace("relu", unarySignature, promoting(reals), "max(x, 0)."),
		withInPlace("bitwise_not", unarySignature, promoting(bitwise), "Also written ~x."),
		withInPlace("logical_not", unarySignature, torchLogicalNot, "Whether each element is zero."),
		withOwnInPlace("nan_to_num", "x, nan: number | None = 0, posinf: number = None, neginf: number = None", preserving(anyDType),
			torchNaNToNumInPlace, "Replace NaN and the infinities."),
		withInPlace("add", binarySignature+alphaOption, scaled(promoting(anyDType)), "Also written +. Operands broadcast and promote."),
		withInPlace("sub subtract", binarySignature+alphaOption, scaled(torchSub), "Also written -."),
		withInPlace("mul multiply", binarySignature, promoting(anyDType), "Also written *."),
		withInPlace("div divide", binarySignature+", *, rounding_mode: str = None", torchDiv, "Also written /."),
		withInPlace("true_divide", binarySignature, torchDiv, "As div, without rounding."),
		withInPlace("floor_divide remainder fmod", binarySignature, torchWholeDiv, "Also written // and %."),
		withInPlace("pow", "input: operand, exponent: operand", torchPow, "Also written **."),
		withInPlace("atan2", "x, other: tensor", floating(ordered), "The angle of each point."),
		withInPlace("eq ne", "x, other: operand", comparing(anyDType), "Also written == and !=."),
		withInPlace("lt le gt ge less less_equal greater greater_equal", "x, other: operand", comparing(ordered), "Also written <, <=, > and >=."),
		withInPlace("logical_and logical_or logical_xor", "x, other: tensor", comparing(anyDType), "Combine truth values."),
		withInPlace("bitwise_and bitwise_or bitwise_xor", binarySignature, promoting(bitwise), "Also written &, | and ^."),
		withInPlace("bitwise_left_shift bitwise_right_shift", binarySignature, promoting(integers), "Also written << and >>."),
		withInPlace("clamp clip", "x, min: operand = None, max: operand = None", torchClamp, "Limit to a range."),
		withInPlace("clamp_min clamp_max", "x, min|max: operand", torchClamp, "Limit on one side."),
		withInPlace("addcmul", "x, tensor1: tensor, tensor2: tensor, *, value: number = 1", promoting(numeric), "x + value * tensor1 * tensor2."),
		[]Op{
			pointwiseOp("maximum minimum", "x, other: tensor", promoting(ordered), "The larger or smaller of each pair."),
			pointwiseOp("isnan", unarySignature, torchIsNaN, "Whether each element is NaN."),
			pointwiseOp("isinf", unarySignature, torchIsInf, "Whether each element is infinite."),
			pointwiseOp("isfinite", unarySignature, torchIsFinite, "Whether each element is finite."),
			{Names: "polar complex", Signature: "abs|real: tensor, angle|imag: tensor", Forms: Function, Copies: Computes,
				Run: computing(pointwise(torchPolar).onArguments), Help: "Complex numbers from two real tensors."},
			{Names: "where", Signature: "x, condition: tensor, other: operand", Forms: Method, Copies: Computes,
				Run: computing(torchWhere), Help: "x where the condition holds, else other. The condition's strides have the first say."},
			{Names: "where", Signature: "condition: tensor, x|input: operand = None, other: operand = None", Forms: Function, Copies: Computes,
				Run: computing(torchWhere), Help: "As the method, with the condition first."},
			{Names: "masked_fill", Signature: "x, mask: tensor, value: operand", Forms: Method | Function, Copies: Computes,
				Run: computing(torchMaskedFill), Help: "Put a value where the mask holds; the result is always row-major."},
		})
}

func pointwiseOp(names, signature string, rule pointwise, help string) Op {
	return Op{Names: names, Signature: signature, Forms: Method | Function, Copies: Computes, Help: help, Run: computing(rule.onArguments)}
}

// withInPlace makes the row of an op, and that of its twin with a trailing underscore.
func withInPlace(names, signature string, rule pointwise, help string) []Op {
	return withOwnInPlace(names, signature, rule, rule.inPlace, help)
}

// withOwnInPlace is withInPlace for a twin that does not follow the op's rule.
func withOwnInPlace(names, signature string, rule pointwise, inPlace func(*kernel) (Result, error), help string) []Op {
	return []Op{pointwiseOp(names, signature, rule, help), inPlaceTwin(names, signature, running(inPlace))}
}

func inPlaceTwin(names, signature string, run func(*Call) (Result, error)) Op {
	first, _, _ := strings.Cut(names, " ")
	return Op{Names: strings.ReplaceAll(names, " ", "_ ") + "_", Signature: signature, Forms: Method, Copies: Computes, Run: run,
		Help: "As " + first + ", written into the tensor's own storage."}
}

func (k *kernel) number(v Value) operand { return k.operandOf(v, "a number") }

func torchAbs(k *kernel, operands ...operand) (layout.Layout, error) {
	x := operands[0]
	if x.DType.Class() == layout.Complex {
		return x.Preserved(k.Env, x.DType.RealPart()), k.checkDomain(x.DType, numeric)
	}
	return promoting(reals)(k, x)
}

func torchNaNToNumInPlace(k *kernel) (Result, error) {
	if k.X.DType.Inexact() {
		return preserving(inexact).inPlace(k)
	}
	if err := k.checkDomain(k.X.DType, anyDType); err != nil {
		return Result{}, err
	}
	return k.written() // integers have no NaN, so nothing is written and overlap does not matter
}

func torchSquare(k *kernel, operands ...operand) (layout.Layout, error) {
	return torchPow(k, operands[0], k.number(dim.Of(2)))
}

func torchLogicalNot(k *kernel, operands ...operand) (layout.Layout, error) {
	if err := k.checkDomain(operands[0].DType, anyDType); err != nil {
		return layout.Layout{}, err
	}
	return k.allocateFor(layout.Bool, operands...)
}

// scaled adds the check on alpha to add and sub.
func scaled(rule pointwise) pointwise {
	return func(k *kernel, operands ...operand) (layout.Layout, error) {
		result, err := rule(k, operands...)
		if err == nil && is[Float](k.Value("alpha")) && !result.DType.Inexact() {
			err = reject(wrongDType, "the result is %s, so alpha cannot be a float", result.DType)
		}
		if err == nil && is[Bool](k.Value("alpha")) && result.DType != layout.Bool {
			err = reject(wrongDType, "the result is %s, so alpha cannot be a bool", result.DType)
		}
		return result, err
	}
}

func torchSub(k *kernel, operands ...operand) (layout.Layout, error) {
	if slices.ContainsFunc(operands, func(o operand) bool { return o.DType == layout.Bool }) {
		return layout.Layout{}, reject(wrongDType, "PyTorch does not subtract bools; ~ inverts a mask, and ^ gives the difference of two")
	}
	return promoting(numeric)(k, operands...)
}

func torchDiv(k *kernel, operands ...operand) (layout.Layout, error) {
	switch mode := k.text("rounding_mode"); mode {
	case "":
		return floating(anyDType)(k, operands...)
	case "floor", "trunc":
		return torchWholeDiv(k, operands...)
	default:
		return layout.Layout{}, reject(badArgument, "rounding_mode is \"floor\", \"trunc\" or None, not %q", mode)
	}
}

// torchWholeDiv is a rounded quotient or a remainder. Only the CPU's loop objects to a zero, and only if it runs.
func torchWholeDiv(k *kernel, operands ...operand) (layout.Layout, error) {
	result, err := promoting(reals)(k, operands...)
	if err != nil || !result.DType.Integer() {
		return result, err
	}
	divisor, isInteger := operands[1].number.(dim.Dim)
	if isZero := isInteger && k.isZero(divisor) || operands[1].number == Bool(false); isZero && k.X.Device == "" && !result.Empty(k.Env) {
		err = reject(badArgument, "integers cannot be divided by 0")
	}
	return result, err
}

// torchPow has three kernels: a number as the exponent makes it unary, and a number as the base row-major.
func torchPow(k *kernel, operands ...operand) (layout.Layout, error) {
	base, exponent := operands[0], operands[1]
	takes := numeric
	if exponent.number != nil { // the common dtype is bool only for True or False, which need no arithmetic
		takes = anyDType
	}
	common, err := k.commonDType(takes, operands...)
	switch {
	case err != nil:
		return layout.Layout{}, err
	case base.number != nil:
		return k.rowMajorLike(k.cast(exponent, common)), nil
	case exponent.number == nil:
		return k.iterate(common, common, operands...)
	}
	if err := k.checkIntegerPower(exponent, common); err != nil {
		return layout.Layout{}, err
	}
	return k.iterate(common, common, base)
}

func torchClamp(k *kernel, operands ...operand) (layout.Layout, error) {
	if len(operands) == 1 {
		return layout.Layout{}, reject(badArgument, "clamp needs min, max or both")
	}
	if slices.ContainsFunc(operands[1:], func(bound operand) bool { return bound.number != nil }) {
		return k.clampToNumbers(operands[0], operands[1:])
	}
	if len(operands) == 2 { // this is maximum or minimum
		return promoting(ordered)(k, operands...)
	}
	return promoting(reals)(k, operands...)
}

// clampToNumbers reads a 0-d tensor beside a number as a Python number of its kind.
func (k *kernel) clampToNumbers(x operand, bounds []operand) (layout.Layout, error) {
	numbers := []operand{x}
	for _, bound := range bounds {
		switch {
		case bound.number != nil:
			numbers = append(numbers, bound)
		case bound.Rank() > 0 || bound.learned || bound.DType.Class() == layout.Complex:
			return layout.Layout{}, reject(badArgument, "beside a number, the other bound must be a real number, or a 0-d tensor of one outside autograd")
		case bound.DType == layout.Bool:
			numbers = append(numbers, k.number(Bool(false)))
		case bound.DType.Integer():
			numbers = append(numbers, k.number(dim.Of(0)))
		default:
			numbers = append(numbers, k.number(Float(0.0)))
		}
	}
	common, err := k.commonDType(reals, numbers...)
	for _, bound := range bounds {
		err = cmp.Or(err, checkTorchHolds(bound.number, common))
	}
	if err != nil {
		return layout.Layout{}, err
	}
	return k.iterate(common, common, x)
}

func torchIsNaN(k *kernel, operands ...operand) (layout.Layout, error) {
	return comparing(anyDType)(k, operands[0], operands[0])
}

// torchIsInf is |x| == inf for floats. For complex numbers, the answer is written over that of the real parts.
func torchIsInf(k *kernel, operands ...operand) (layout.Layout, error) {
	x := operands[0]
	if x.DType = x.DType.RealPart(); !x.DType.Inexact() {
		return x.Preserved(k.Env, layout.Bool), nil
	}
	magnitude, err := torchAbs(k, x)
	if err != nil {
		return magnitude, err
	}
	return comparing(floats)(k, x.with(magnitude), k.number(Float(math.Inf(1))))
}

// torchIsFinite is (x == x) * (|x| != inf) for floats.
func torchIsFinite(k *kernel, operands ...operand) (layout.Layout, error) {
	x := operands[0]
	x.DType = x.DType.RealPart()
	bounded, err := torchIsInf(k, x)
	if err != nil || !x.DType.Inexact() {
		return bounded, err
	}
	isNumber, _ := torchIsNaN(k, x)
	return k.allocateFor(layout.Bool, x.with(isNumber), x.with(bounded))
}

func torchPolar(k *kernel, operands ...operand) (layout.Layout, error) {
	dtype := operands[0].DType
	if err := checkSameDType(operands[0], operands[1]); err != nil {
		return layout.Layout{}, err
	}
	if dtype == layout.Float16 {
		return layout.Layout{}, errFewKernels(layout.Complex32)
	}
	if dtype != layout.Float32 && dtype != layout.Float64 {
		return layout.Layout{}, reject(wrongDType, "the parts of a complex number are float32 or float64, not %s", dtype)
	}
	return k.allocateFor(layout.PromoteTorch(dtype, layout.Complex64), operands...)
}

func torchWhere(k *kernel) (layout.Layout, error) {
	if !k.Has("x") || !k.Has("other") {
		return layout.Layout{}, dependsOnData("the size of where(condition)")
	}
	condition := k.named("condition")
	chosen, other := k.operandOf(k.Value("x"), "the first choice"), k.operandOf(k.Value("other"), "the second choice")
	if condition.DType != layout.Bool && condition.DType != layout.Uint8 {
		return layout.Layout{}, reject(wrongDType, "the condition must be bool, not %s", condition.DType)
	}
	common, err := torchResultType(chosen, other)
	if err != nil {
		return layout.Layout{}, err
	}
	return k.allocateFor(common, k.cast(condition, layout.Bool), k.cast(chosen, common), k.cast(other, common))
}

func torchMaskedFill(k *kernel) (layout.Layout, error) {
	if err := k.checkMaskAndValue(); err != nil {
		return layout.Layout{}, err
	}
	operands := []operand{k.input(), k.named("mask")}
	shape, err := k.broadcastOperands(operands)
	return following(layout.PackedRowMajor(k.Env, shape, k.X.DType), operands), err
}

func (k *kernel) checkMaskAndValue() error {
	if mask := k.named("mask"); mask.DType != layout.Bool {
		return reject(wrongDType, "the mask must be bool, not %s", mask.DType)
	}
	if err := k.checkDomain(k.X.DType, anyDType); err != nil {
		return err
	}
	return k.checkFillValue()
}
