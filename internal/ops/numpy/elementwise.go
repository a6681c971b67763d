package numpy

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

const (
	ufuncOptions     = "dtype: dtype = None, order: order = K, where: operand = ..., signature: default = ..." + casting + subOK
	someUfuncOptions = "order: order = K, dtype: default = None, signature: default = ..." + noMask + usualCasting + subOK
	oneOperand       = "(x): operand, *, " + ufuncOptions
	twoOperands      = "(x1): operand, (x2): operand, *, " + ufuncOptions
)

func ufuncOp(names, signature string, u ufunc, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: ops.Function, Copies: ops.Computes, Help: help, Run: kernel.Elementwise(u.withOptions)}
}

func elementwiseOps() []ops.Op {
	return []ops.Op{
		ufuncOp("exp exp2 expm1 log log2 log10 log1p sqrt rint sin cos tan arcsin arccos arctan sinh cosh tanh", oneOperand,
			inFloats, "Elementwise functions; integers give the smallest float that holds them."),
		ufuncOp("abs absolute", oneOperand, magnitude, "The magnitude."),
		ufuncOp("negative positive sign", oneOperand, ofNumbers, "-x, +x, and the sign."),
		ufuncOp("floor ceil trunc", oneOperand, ofReals, "Round to whole numbers."),
		ufuncOp("square reciprocal conj conjugate", oneOperand, ufunc{takes: kernel.AnyDType, reads: boolAsInt8}, "x*x, 1/x and the complex conjugate."),
		ufuncOp("isnan isinf isfinite logical_not", oneOperand, ufunc{takes: kernel.AnyDType, writes: toBool}, "Test each element."),
		ufuncOp("invert bitwise_not", oneOperand, ofBits, "Also written ~x."),
		ufuncOp("add multiply maximum minimum", twoOperands, ofAnyDType, "Combine two arrays, which broadcast and promote."),
		ufuncOp("subtract", twoOperands, ofNumbers, "Also written -."),
		ufuncOp("divide true_divide", twoOperands, trueDivide, "Also written /."),
		ufuncOp("floor_divide remainder mod fmod", twoOperands, floorDivide, "Also written // and %."),
		ufuncOp("power pow", twoOperands, ufunc{takes: kernel.AnyDType, reads: boolAsInt8, isPower: true}, "Also written **."),
		ufuncOp("arctan2 hypot", twoOperands, realFloats, "The angle and the length of each point."),
		ufuncOp("equal not_equal less less_equal greater greater_equal", twoOperands, comparison, "Also written ==, !=, <, <=, > and >=."),
		ufuncOp("logical_and logical_or logical_xor", twoOperands, ufunc{takes: kernel.AnyDType, reads: sameOrBool, writes: toBool, anyInteger: true},
			"Combine truth values."),
		ufuncOp("bitwise_and bitwise_or bitwise_xor", twoOperands, ofBits, "Also written &, | and ^."),
		{Names: "clip", Signature: "x, min|a_min: operand = None, max|a_max: operand = None, *, " + ufuncOptions, Forms: ops.Method | ops.Function, Copies: ops.Computes,
			Run: kernel.Compute(clip), InPython: checkClipBounds, Counterpart: "clamp", Help: "Limit to a range."},
		{Names: "round", Signature: "x, decimals: int = 0", Forms: ops.Method | ops.Function, Copies: ops.Computes, Run: kernel.Compute(round),
			Help: "Round. With decimals, floats give C order unless the input is F-contiguous.", Out: ops.PlainOut},
		computeOp("around", "x, decimals: int = 0", ops.Function, round, "As round.").WithOut(ops.PlainOut),
		{Names: "where", Signature: "(condition): operand, (x): operand = None, (y): operand = None, *, pick: int = 0", Forms: ops.Function, Copies: ops.Computes,
			Run: kernel.Run(where), Outputs: rules.OutputPerDim(rules.HasOneOperand), Help: "x where the condition is true, else y; with neither, as nonzero."},
		{Names: "fill", Signature: "x, (value): number", Forms: ops.Method, Copies: ops.Computes, Run: kernel.Run(fill), GivesNone: true,
			Help: "Overwrite with one value. In Python it gives None.", Out: ops.UnknownOut},
	}
}

func operatorOps() []ops.Op {
	rows := func(symbols, augmented string, u ufunc) []ops.Op {
		return rules.ElementwiseOperators(symbols, augmented, u.apply, u.inPlace)
	}
	return slices.Concat(
		rows("+ *", "+= *=", ofAnyDType),
		rows("-", "-=", ofNumbers),
		rows("/", "/=", trueDivide),
		rows("// %", "//= %=", floorDivide),
		rows("**", "**=", ufunc{takes: kernel.AnyDType, reads: squareOrPower, isPower: true}),
		rows("& | ^", "&= |= ^=", ofBits),
		rows("<< >>", "<<= >>=", shift),
		rows("== != < <= > >=", "", comparison),
		rows("-x", "", ofNumbers),
		rows("~x", "", ofBits),
		[]ops.Op{
			rules.PositiveOp(kernel.Elementwise(ofNumbers.apply)),
			rules.OperatorOp("@", "x, other: tensor", kernel.Compute(matmul), "As matmul."),
			rules.OperatorOp("@=", "x, other: tensor", kernel.Run(matmulInPlace), "As matmul, written into the left operand's storage."),
			rules.SetItemOp(setItem),
		})
}

// checkClipBounds rejects np.clip(x, low) without an upper bound. The method allows it.
func checkClipBounds(c *ops.Call) *diag.Error {
	if c.Spelling == ops.AsFunction && c.ByPosition("min") && !c.Given("max") {
		return c.Missing("max").WithHint("pass None for no upper bound")
	}
	return nil
}

// clip ignores an integer bound outside the dtype's range, if that bound could not change any element.
func clip(k *kernel.Call) (layout.Layout, error) {
	result, err := ufunc{takes: kernel.AnyDType, anyInteger: true}.withOptions(k, k.Operands()...)
	if low, _ := ops.AsFloat(k.Value("min")); low > 0 {
		err = cmp.Or(err, rules.CheckOverflow(k.Call, k.Value("min"), result.DType))
	}
	if high, _ := ops.AsFloat(k.Value("max")); high < 0 {
		err = cmp.Or(err, rules.CheckOverflow(k.Call, k.Value("max"), result.DType))
	}
	return result, err
}

func round(k *kernel.Call) (layout.Layout, error) {
	switch decimals, dtype := k.Int("decimals"), k.X.DType; {
	case dtype.Class() == layout.Complex || dtype.Integer() && decimals >= 0:
		return emptyLike(k.Env, k.X.Layout, "K", dtype), nil
	case decimals != 0:
		return emptyLike(k.Env, k.X.Layout, "A", dtype), k.CheckDType(dtype, kernel.Numeric)
	}
	return inFloats.apply(k, k.Input())
}

func fill(k *kernel.Call) (ops.Result, error) {
	kernel.Check(rules.CheckOverflow(k.Call, k.Value("value"), k.X.DType))
	if k.X.Scalar { // NumPy fills a temporary array, so this does not fail
		return k.Written()
	}
	return writeArray(k)
}

func where(k *kernel.Call) (ops.Result, error) {
	operands := k.Operands()
	switch {
	case k.Given("x") && !k.Has("x") || k.Given("y") && !k.Has("y"):
		return ops.Result{}, ops.NoRule("an array that holds None", "give a number")
	case len(operands) == 1:
		return nonzero(k)
	case len(operands) == 2:
		return ops.Result{}, ops.Reject(ops.BadArgument, "where needs both values to choose from, or neither")
	case k.Given("pick"):
		return ops.Result{}, rules.ErrOneOutput(k.Call)
	}
	result := iterated(k, resultType(operands[1:]...), kernel.Layouts(operands)...)
	for _, choice := range operands[1:] {
		kernel.Check(rules.CheckOverflow(k.Call, choice.Number, result.DType))
	}
	return k.Computed(kernel.WithHistory(result, operands))
}
