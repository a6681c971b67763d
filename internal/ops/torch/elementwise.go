package torch

import (
	"cmp"
	"math"
	"slices"
	"strings"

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
		inEveryForm("neg negative", "x", promote(kernel.Numeric), "Also written -x.").WithOut(ops.SameDTypeOut),
		withOwnInPlace("abs absolute", "x", abs, inPlace(promote(kernel.Reals)), "The magnitude.").WithOut(ops.PlainOut),
		withInPlace("sign", "x", promote(kernel.NonComplex), "-1, 0 or 1.").WithOut(ops.SameDTypeOut),
		inEveryForm("floor ceil trunc fix", "x", promote(kernel.Reals), "Round to whole numbers.").WithOut(ops.SameDTypeOut),
		inEveryForm("round", roundSignature, round, "Round to whole numbers, or floats to some decimals.").WithOut(ops.SameDTypeOut),
		inEveryForm("frac", "x", promote(kernel.Floats), "The fractional part.").WithOut(ops.SameDTypeOut),
		inEveryForm("square", "x", square, "x ** 2.").WithOut(ops.PlainOut).WithCUDAAutocast(ops.ToFloat32),
		inEveryForm("relu", "x", promote(kernel.Reals), "max(x, 0).").WithOut(ops.UnknownOut),
		withInPlace("bitwise_not", "x", promote(kernel.Bitwise), "Also written ~x.").WithOut(ops.SameDTypeOut),
		withInPlace("logical_not", "x", logicalNot, "Whether each element is zero."),
		inPlaceAsFunction(withOwnInPlace("nan_to_num", "x, nan: number | None = 0, posinf: number = None, neginf: number = None",
			preserveFormat(kernel.AnyDType), nanToNumInPlace, "Replace NaN and the infinities.").WithOut(ops.PlainOut)),
		withInPlace("add", binarySignature+alphaOption, withAlphaCheck(promote(kernel.AnyDType)), "Also written +. Operands broadcast and promote."),
		withInPlace("sub subtract", binarySignature+alphaOption, withAlphaCheck(sub), "Also written -."),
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
			pointwiseOp("maximum minimum", "x, other: tensor", promote(kernel.NonComplex), "The larger or smaller of each pair."),
			pointwiseOp("isnan", "x", isNaN, "Whether each element is NaN.").WithOut(ops.UnknownOut),
			pointwiseOp("isinf", "x", isInf, "Whether each element is infinite.").WithOut(ops.UnknownOut),
			pointwiseOp("isfinite", "x", isFinite, "Whether each element is finite.").WithOut(ops.UnknownOut),
			inForms(ops.Function, pointwiseOp("polar", "abs: tensor, angle: tensor", polar, "Complex numbers from their magnitudes and phases.").
				WithOut(ops.PlainOut).WithCPUAutocast(ops.ToFloat32)),
			inForms(ops.Function, pointwiseOp("complex", "real: tensor, imag: tensor", polar, "Complex numbers from their two parts.").WithOut(ops.PlainOut)),
			{Names: "where", Signature: "x, condition: tensor, other: operand", Forms: ops.Method, Copies: ops.Computes, Run: kernel.Compute(where),
				Help: "x where the condition is true, else other. The result's strides follow the condition's first."},
			{Names: "where", Signature: "condition: tensor, x|input: operand = None, other: operand = None, *, pick: int = 0", Forms: ops.Function,
				Copies: ops.Computes, Run: kernel.Run(whereFunction), Outputs: rules.OutputPerDim(rules.HasOneOperand),
				Out: ops.PlainOut, Help: "As the method, with the condition first; with the condition alone, nonzero as a tuple."},
			{Names: "masked_fill", Signature: "x, mask: tensor, value: operand", Forms: ops.Method | ops.Function, Copies: ops.Computes,
				Run: kernel.Compute(maskedFill), Out: ops.UnknownOut, Help: "Put a value where the mask is true; the result is always row-major."},
		})
}

func pointwiseOp(names, signature string, rule kernel.Pointwise, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: ops.Method | ops.Function, Copies: ops.Computes, Help: help,
		Run: kernel.Elementwise(rule)}
}

// variants is the row of an op, and that of its in-place variant. The methods complete the first.
type variants []ops.Op

func (v variants) WithOut(rule ops.OutRule) variants { return variants{v[0].WithOut(rule), v[1]} }
func (v variants) WithCPUAutocast(cast ops.Cast) variants {
	return variants{v[0].WithCPUAutocast(cast), v[1]}
}
func (v variants) WithCUDAAutocast(cast ops.Cast) variants {
	return variants{v[0].WithCUDAAutocast(cast), v[1]}
}

// withInPlace returns the row of an op, and that of its in-place variant with a trailing underscore.
func withInPlace(names, signature string, rule kernel.Pointwise, help string) variants {
	return withOwnInPlace(names, signature, rule, inPlace(rule), help)
}

// inEveryForm is withInPlace where the in-place variant is a function too, as torch.exp_ is.
func inEveryForm(names, signature string, rule kernel.Pointwise, help string) variants {
	return inPlaceAsFunction(withInPlace(names, signature, rule, help))
}

func inPlaceAsFunction(rows variants) variants {
	rows[1].Forms |= ops.Function
	return rows
}

// withOwnInPlace is withInPlace for an in-place variant that has a rule of its own.
func withOwnInPlace(names, signature string, rule kernel.Pointwise, inPlace kernel.Rule, help string) variants {
	return []ops.Op{pointwiseOp(names, signature, rule, help), inPlaceOp(names, signature, inPlace)}
}

func inPlaceOp(names, signature string, rule kernel.Rule) ops.Op {
	first, _, _ := strings.Cut(names, " ")
	return ops.Op{Names: strings.ReplaceAll(names, " ", "_ ") + "_", Signature: signature, Forms: ops.Method, Copies: ops.Computes,
		Run: kernel.Run(rule), Help: "As " + first + ", written into the tensor's own storage."}
}

func abs(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	x := operands[0]
	if x.DType.Class() == layout.Complex {
		return x.Preserved(k.Env, x.DType.RealPart()), k.CheckDType(x.DType, kernel.Numeric)
	}
	return promote(kernel.Reals)(k, x)
}

func nanToNumInPlace(k *kernel.Call) (ops.Result, error) {
	if k.X.DType.Inexact() {
		return inPlace(preserveFormat(kernel.Inexact))(k)
	}
	return writtenIf(k, k.CheckDType(k.X.DType, kernel.AnyDType)) // integers have no NaN, so nothing is written and overlap does not matter
}

func round(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	if k.Has("decimals") {
		return promote(kernel.Floats)(k, operands...)
	}
	return promote(kernel.Reals)(k, operands...)
}

func square(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	return pow(k, operands[0], k.Number(dim.Of(2)))
}

func logicalNot(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	result, err := iteratorOutput(k, layout.Bool, operands...)
	return result, cmp.Or(k.CheckDType(operands[0].DType, kernel.AnyDType), err)
}

// withAlphaCheck adds the check on alpha to add and sub.
func withAlphaCheck(rule kernel.Pointwise) kernel.Pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
		result, err := rule(k, operands...)
		if err == nil && ops.Is[ops.Float](k.Value("alpha")) && !result.DType.Inexact() {
			err = ops.Reject(ops.WrongDType, "the result is %s, so alpha cannot be a float", result.DType)
		}
		if err == nil && ops.Is[ops.Bool](k.Value("alpha")) && result.DType != layout.Bool {
			err = ops.Reject(ops.WrongDType, "the result is %s, so alpha cannot be a bool", result.DType)
		}
		return result, err
	}
}

func sub(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	if slices.ContainsFunc(operands, func(o kernel.Operand) bool { return o.DType == layout.Bool }) {
		return layout.Layout{}, ops.Reject(ops.WrongDType, "PyTorch does not subtract bools; ~ inverts a mask, and ^ gives the difference of two")
	}
	return promote(kernel.Numeric)(k, operands...)
}

func div(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	switch mode := k.Str("rounding_mode"); mode {
	case "":
		return promoteToFloat(kernel.AnyDType)(k, operands...)
	case "floor", "trunc":
		return floorDiv(k, operands...)
	default:
		return layout.Layout{}, ops.Reject(ops.BadArgument, "rounding_mode is \"floor\", \"trunc\" or None, not %q", mode)
	}
}

// floorDiv is a rounded quotient or a remainder. Integer division by 0 raises only on the CPU, and not if empty.
func floorDiv(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	result, err := promote(kernel.Reals)(k, operands...)
	if err != nil || !result.DType.Integer() {
		return result, err
	}
	divisor, isInteger := operands[1].Number.(dim.Dim)
	if isZero := isInteger && k.Env.IsZero(divisor) || operands[1].Number == ops.Bool(false); isZero && k.X.Device == "" && !result.Empty(k.Env) {
		err = ops.Reject(ops.BadArgument, "integers cannot be divided by 0")
	}
	return result, err
}

// pow is a unary op if the exponent is a Python number, and gives a row-major result if the base is one.
func pow(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	base, exponent := operands[0], operands[1]
	takes := kernel.Numeric
	if exponent.Number != nil { // the common dtype is bool only for True or False, which need no arithmetic
		takes = kernel.AnyDType
	}
	common, err := commonDType(k, takes, operands...)
	switch {
	case err != nil:
		return layout.Layout{}, err
	case base.Number != nil:
		return k.RowMajorLike(k.Cast(exponent, common)), nil
	case exponent.Number == nil:
		return tensorIterator(k, common, common, operands...)
	}
	if err := rules.CheckIntegerPower(k, exponent, common); err != nil {
		return layout.Layout{}, err
	}
	return tensorIterator(k, common, common, base)
}

func clamp(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	if len(operands) == 1 {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "clamp needs min, max or both")
	}
	if slices.ContainsFunc(operands[1:], func(bound kernel.Operand) bool { return bound.Number != nil }) {
		return clampToNumbers(k, operands[0], operands[1:])
	}
	if len(operands) == 2 { // this is maximum or minimum
		return promote(kernel.NonComplex)(k, operands...)
	}
	return promote(kernel.Reals)(k, operands...)
}

// clampToNumbers is clamp where a bound is a Python number. PyTorch then converts a 0-d tensor bound to a number too.
func clampToNumbers(k *kernel.Call, x kernel.Operand, bounds []kernel.Operand) (layout.Layout, error) {
	numbers := []kernel.Operand{x}
	for _, bound := range bounds {
		switch {
		case bound.Number != nil:
			numbers = append(numbers, bound)
		case bound.Rank() > 0 || bound.RequiresGrad || bound.DType.Class() == layout.Complex:
			return layout.Layout{}, ops.Reject(ops.BadArgument,
				"beside a number, the other bound must be a real number, or a 0-d tensor of one outside autograd")
		case bound.DType == layout.Bool:
			numbers = append(numbers, k.Number(ops.Bool(false)))
		case bound.DType.Integer():
			numbers = append(numbers, k.Number(dim.Of(0)))
		default:
			numbers = append(numbers, k.Number(ops.Float(0.0)))
		}
	}
	common, err := commonDType(k, kernel.Reals, numbers...)
	for _, bound := range bounds {
		err = cmp.Or(err, rules.CheckTorchOverflow(k.Call, bound.Number, common))
	}
	if err != nil {
		return layout.Layout{}, err
	}
	return tensorIterator(k, common, common, x)
}

func isNaN(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	return compare(kernel.AnyDType)(k, operands[0], operands[0])
}

// isInf is |x| == inf for floats. For complex numbers, the result has the layout of the real parts' result.
func isInf(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	x := operands[0]
	if x.DType = x.DType.RealPart(); !x.DType.Inexact() {
		return x.Preserved(k.Env, layout.Bool), nil
	}
	magnitude, err := abs(k, x)
	if err != nil {
		return magnitude, err
	}
	return compare(kernel.Floats)(k, x.With(magnitude), k.Number(ops.Float(math.Inf(1))))
}

// isFinite is (x == x) * (|x| != inf) for floats.
func isFinite(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	x := operands[0]
	x.DType = x.DType.RealPart()
	bounded, err := isInf(k, x)
	if err != nil || !x.DType.Inexact() {
		return bounded, err
	}
	isNumber, _ := isNaN(k, x)
	return iteratorOutput(k, layout.Bool, x.With(isNumber), x.With(bounded))
}

func polar(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	dtype := operands[0].DType
	if err := checkSameDType(operands[0], operands[1]); err != nil {
		return layout.Layout{}, err
	}
	if dtype == layout.Float16 {
		return layout.Layout{}, kernel.ErrLimitedSupport(layout.Complex32)
	}
	if dtype != layout.Float32 && dtype != layout.Float64 {
		return layout.Layout{}, ops.Reject(ops.WrongDType, "the parts of a complex number are float32 or float64, not %s", dtype)
	}
	return iteratorOutput(k, layout.PromoteTorch(dtype, layout.Complex64), operands...)
}

func whereFunction(k *kernel.Call) (ops.Result, error) {
	switch {
	case rules.HasOneOperand(k.Call):
		return rules.IndicesAlongDim(k.Call, k.X)
	case !k.Has("x") || !k.Has("other"):
		return ops.Result{}, ops.Raise(ops.TypeError, ops.BadArgument, "where needs both values to choose from, or neither")
	case k.Given("pick"):
		return ops.Result{}, rules.ErrOneOutput(k.Call)
	}
	l, err := where(k)
	if err != nil {
		return ops.Result{}, err
	}
	return k.Computed(l)
}

func where(k *kernel.Call) (layout.Layout, error) {
	condition := k.Arg("condition")
	chosen, other := k.Operand(k.Value("x"), "the first choice"), k.Operand(k.Value("other"), "the second choice")
	if condition.DType != layout.Bool && condition.DType != layout.Uint8 {
		return layout.Layout{}, ops.Reject(ops.WrongDType, "the condition must be bool, not %s", condition.DType)
	}
	common, err := resultType(chosen, other)
	if err != nil {
		return layout.Layout{}, err
	}
	return iteratorOutput(k, common, k.Cast(condition, layout.Bool), k.Cast(chosen, common), k.Cast(other, common))
}

func maskedFill(k *kernel.Call) (layout.Layout, error) {
	if err := checkMaskAndValue(k); err != nil {
		return layout.Layout{}, err
	}
	operands := []kernel.Operand{k.Input(), k.Arg("mask")}
	shape, err := k.Broadcast(kernel.Layouts(operands)...)
	return kernel.WithHistory(layout.PackedRowMajor(k.Env, shape, k.X.DType), operands), err
}

func checkMaskAndValue(k *kernel.Call) error {
	if mask := k.Arg("mask"); mask.DType != layout.Bool {
		return ops.Reject(ops.WrongDType, "the mask must be bool, not %s", mask.DType)
	}
	return cmp.Or(k.CheckDType(k.X.DType, kernel.AnyDType), kernel.CheckRank(k.Arg("value"), 0, 0),
		rules.CheckTorchOverflow(k.Call, k.Value("value"), k.X.DType))
}

func operatorOps() []ops.Op {
	rows := func(symbols, augmented string, rule kernel.Pointwise) []ops.Op {
		return rules.ElementwiseOperators(symbols, augmented, rule, inPlace(rule))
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
		rows("-x", "", promote(kernel.Numeric)),
		rows("~x", "", promote(kernel.Bitwise)),
		[]ops.Op{ // PyTorch has no @=, so Python binds the name to the product
			rules.PositiveOp(kernel.Run(positive)),
			rules.OperatorOp("@", "x, other: tensor", kernel.Compute(matmul), "As matmul.").WithAutocast(ops.ToLow),
			rules.SetItemOp(setItem),
		})
}

func positive(k *kernel.Call) (ops.Result, error) {
	if k.X.DType == layout.Bool {
		return ops.Result{}, ops.As(ops.RuntimeError, k.CheckDType(layout.Bool, kernel.Numeric))
	}
	return k.Same()
}

// divOperator is div, except that PyTorch computes number / tensor as tensor.reciprocal() * number.
func divOperator(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
	if operands[0].Number == nil {
		return div(k, operands...)
	}
	reciprocal, err := promoteToFloat(kernel.AnyDType)(k, operands[1])
	if err != nil {
		return reciprocal, err
	}
	return promote(kernel.AnyDType)(k, operands[1].With(reciprocal), operands[0])
}
