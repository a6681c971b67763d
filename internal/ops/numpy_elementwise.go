package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// ufunc is how one of NumPy's elementwise functions chooses its dtypes.
type ufunc struct {
	takes domain
	// reads returns the dtype that the loop reads, given the operands' common one. If nil, it reads that.
	reads func(common layout.DType, operands []operand) layout.DType
	// writes returns the result's dtype, given the one read. If nil, they are the same.
	writes func(layout.DType) layout.DType
	// anyNumber is set if a Python integer need not fit in the dtype that the loop reads.
	anyNumber bool
	isPower   bool
}

func numpyElementwiseOps() []Op {
	const unary, binary = "(x): operand", "(x1): operand, (x2): operand"
	row := func(names, signature string, u ufunc, help string) Op {
		return Op{Names: names, Signature: signature, Forms: Function, Copies: Computes, Help: help, Run: computing(pointwise(u.apply).onArguments)}
	}
	return []Op{
		row("exp exp2 expm1 log log2 log10 log1p sqrt rint sin cos tan arcsin arccos arctan sinh cosh tanh", unary,
			ufunc{takes: anyDType, reads: smallestFloat}, "Elementwise functions; integers give the smallest float that holds them."),
		row("abs absolute", unary, ufunc{takes: anyDType, writes: layout.DType.RealPart}, "The magnitude."),
		row("negative positive sign", unary, ufunc{takes: numeric}, "-x, +x, and the sign."),
		row("floor ceil trunc", unary, ufunc{takes: ordered}, "Round to whole numbers."),
		row("square reciprocal conj conjugate", unary, ufunc{takes: anyDType, reads: boolAsInt8}, "x*x, 1/x and the complex conjugate."),
		row("isnan isinf isfinite logical_not", unary, ufunc{takes: anyDType, writes: toBool}, "Test each element."),
		row("invert bitwise_not", unary, ufunc{takes: bitwise}, "Also written ~x."),
		row("add multiply maximum minimum", binary, ufunc{takes: anyDType}, "Combine two arrays, which broadcast and promote."),
		row("subtract", binary, ufunc{takes: numeric}, "Also written -."),
		row("divide true_divide", binary, numpyDivide(), "Also written /."),
		row("floor_divide remainder mod fmod", binary, ufunc{takes: ordered, reads: boolAsInt8}, "Also written // and %."),
		row("power pow", binary, ufunc{takes: anyDType, reads: boolAsInt8, isPower: true}, "Also written **."),
		row("arctan2 hypot", binary, ufunc{takes: ordered, reads: smallestFloat}, "The angle and the length of each point."),
		row("equal not_equal less less_equal greater greater_equal", binary, numpyComparison(), "Also written ==, !=, <, <=, > and >=."),
		row("logical_and logical_or logical_xor", binary, ufunc{takes: anyDType, reads: sameOrBool, writes: toBool, anyNumber: true},
			"Combine truth values."),
		row("bitwise_and bitwise_or bitwise_xor", binary, ufunc{takes: bitwise}, "Also written &, | and ^."),
		{Names: "clip", Signature: "x, min|a_min: operand = None, max|a_max: operand = None", Forms: Method | Function, Copies: Computes,
			Run: computing(numpyClip), InPython: checkClipBounds, Counterpart: "clamp", Help: "Limit to a range."},
		{Names: "round", Signature: "x, decimals: int = 0", Forms: Method | Function, Copies: Computes, Run: computing(numpyRound),
			Help: "Round floats. With decimals, the result is in C order unless the input is F-contiguous."},
		{Names: "where", Signature: "(condition): operand, (x): operand = None, (y): operand = None", Forms: Function, Copies: Computes,
			Run: running(numpyWhere), Help: "x where the condition holds, else y."},
		{Names: "fill", Signature: "x, (value): number", Forms: Method, Copies: Computes, Run: running(numpyFill), GivesNone: true,
			Help: "Overwrite with one value. In Python it gives None."},
	}
}

func numpyComparison() ufunc { return ufunc{takes: anyDType, writes: toBool, anyNumber: true} }

func numpyDivide() ufunc {
	return ufunc{takes: anyDType, reads: func(common layout.DType, _ []operand) layout.DType { return numpyFloat(common) }}
}

func numpyFloat(dtype layout.DType) layout.DType {
	if dtype.Inexact() {
		return dtype
	}
	return layout.Float64
}

func toBool(layout.DType) layout.DType { return layout.Bool }

func boolAsInt8(common layout.DType, _ []operand) layout.DType {
	if common == layout.Bool {
		return layout.Int8
	}
	return common
}

// sameOrBool reads two arrays of one dtype as they are, and any other pair as bools.
func sameOrBool(common layout.DType, operands []operand) layout.DType {
	if slices.ContainsFunc(operands, func(o operand) bool { return o.number != nil || o.DType != common }) {
		return layout.Bool
	}
	return common
}

// smallestFloat holds each array on its own, so int8 and uint8 give float16 although together they are int16.
func smallestFloat(common layout.DType, operands []operand) layout.DType {
	dtype := layout.Float16
	for _, o := range operands {
		if o.number == nil {
			dtype = layout.PromoteNumPy(dtype, o.DType)
		} else {
			dtype = layout.PromoteNumPy(dtype, common)
		}
	}
	return dtype
}

func (u ufunc) apply(k *kernel, operands ...operand) (layout.Layout, error) {
	reads := numpyResultType(operands...)
	if err := k.checkDomain(reads, u.takes); err != nil {
		return layout.Layout{}, err
	}
	if u.reads != nil {
		reads = u.reads(reads, operands)
	}
	if err := u.checkNumbers(k, operands, reads); err != nil {
		return layout.Layout{}, err
	}
	shape, err := k.broadcastOperands(operands)
	if err != nil {
		return layout.Layout{}, err
	}
	writes := reads
	if u.writes != nil {
		writes = u.writes(reads)
	}
	return following(layout.FreshNumPy(k.Env, shape, writes, k.ufuncOrder(shape, reads, operands)), operands), nil
}

func (u ufunc) checkNumbers(k *kernel, operands []operand, reads layout.DType) error {
	for _, o := range operands {
		if err := k.checkFits(o.number, reads); err != nil && !u.anyNumber {
			return err
		}
	}
	if u.isPower && !operands[0].Empty(k.Env) { // the loop objects, and only if it runs
		return k.checkIntegerPower(operands[1], reads)
	}
	return nil
}

// ufuncOrder returns the order of a ufunc's result. NumPy converts dtypes through a small buffer, not a copy, but
// that takes the iterator.
func (k *kernel) ufuncOrder(shape []dim.Dim, reads layout.DType, operands []operand) layout.Order {
	if slices.ContainsFunc(operands, func(o operand) bool { return o.Rank() > 0 && o.DType != reads }) {
		return layout.IteratorOrder(k.Env, shape, layoutsOf(operands)...)
	}
	return layout.UfuncOrder(k.Env, shape, layoutsOf(operands)...)
}

func (u ufunc) inPlace(k *kernel) (Result, error) {
	if k.X.Scalar { // a scalar cannot change, so Python binds the name to a new one
		return computing(pointwise(u.apply).onArguments)(k.Call)
	}
	operands := k.operands()
	result, err := u.apply(k, operands...)
	if err != nil {
		return Result{}, err
	}
	if err := k.checkStretches(operands[1], k.X.Shape()); err != nil {
		return Result{}, err
	}
	return k.writtenAs(result.DType)
}

// writtenAs is writtenArray for a ufunc, whose result must convert to the array's dtype.
func (k *kernel) writtenAs(result layout.DType) (Result, error) {
	if result.Class() > k.X.DType.Class() {
		return Result{}, reject(wrongDType, "the result is %s, which NumPy does not write into an array of %s", result, k.X.DType)
	}
	return k.writtenArray()
}

// writtenArray is written for NumPy, whose only check is the writeable flag.
func (k *kernel) writtenArray() (Result, error) {
	if k.X.ReadOnly || k.X.Scalar {
		return Result{}, reject(notWritable, "the array is read-only; copy it first")
	}
	return k.written()
}

// checkClipBounds holds np.clip, unlike the method, to both bounds or neither by position.
func checkClipBounds(c *Call) *diag.Error {
	if c.spelling == AsFunction && c.byPosition("min") && !c.isGiven("max") {
		return c.missing("max").WithHint("None leaves a side open")
	}
	return nil
}

// numpyClip ignores an integer bound that lies outside the dtype's range, if no element could pass it.
func numpyClip(k *kernel) (layout.Layout, error) {
	result, err := ufunc{takes: anyDType, anyNumber: true}.apply(k, k.operands()...)
	if low, _ := AsFloat(k.Value("min")); low > 0 {
		err = cmp.Or(err, k.checkFits(k.Value("min"), result.DType))
	}
	if high, _ := AsFloat(k.Value("max")); high < 0 {
		err = cmp.Or(err, k.checkFits(k.Value("max"), result.DType))
	}
	return result, err
}

func numpyRound(k *kernel) (layout.Layout, error) {
	if k.X.DType.Class() != layout.Floating {
		return layout.Layout{}, unsupportedForm("round of "+k.X.DType.String(), "round an array of floats")
	}
	if k.integer("decimals") != 0 {
		return k.numpyLike("A", k.X.DType), nil
	}
	return ufunc{takes: anyDType}.apply(k, k.input())
}

func numpyFill(k *kernel) (Result, error) {
	if err := k.checkFits(k.Value("value"), k.X.DType); err != nil {
		return Result{}, err
	}
	if k.X.Scalar { // it fills an array made for the call, so nothing objects
		return k.written()
	}
	return k.writtenArray()
}

func numpyWhere(k *kernel) (Result, error) {
	operands := k.operands()
	if len(operands) < 3 {
		return Result{}, dependsOnData("the size of where(condition)")
	}
	shape, err := k.broadcastOperands(operands)
	if err != nil {
		return Result{}, err
	}
	dtype := numpyResultType(operands[1:]...)
	if err := cmp.Or(k.checkFits(operands[1].number, dtype), k.checkFits(operands[2].number, dtype)); err != nil {
		return Result{}, err
	}
	order := layout.IteratorOrder(k.Env, shape, layoutsOf(operands)...)
	return k.computed(following(layout.FreshNumPy(k.Env, shape, dtype, order), operands))
}
