package numpy

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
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

const (
	ufuncOptions = "dtype: dtype = None, order: order = K"
	oneOperand   = "(x): operand, *, " + ufuncOptions
	twoOperands  = "(x1): operand, (x2): operand, *, " + ufuncOptions
)

func ufuncOp(names, signature string, u ufunc, help string) ops.Op {
	return ops.Op{Names: names, Signature: signature, Forms: ops.Function, Copies: ops.Computes, Help: help, Run: kernel.Elementwise(u.withOptions)}
}

func elementwiseOps() []ops.Op {
	return []ops.Op{
		ufuncOp("exp exp2 expm1 log log2 log10 log1p sqrt rint sin cos tan arcsin arccos arctan sinh cosh tanh", oneOperand,
			ufunc{takes: kernel.AnyDType, reads: smallestFloat}, "Elementwise functions; integers give the smallest float that holds them."),
		ufuncOp("abs absolute", oneOperand, ufunc{takes: kernel.AnyDType, writes: layout.DType.RealPart}, "The magnitude."),
		ufuncOp("negative positive sign", oneOperand, ufunc{takes: kernel.Numeric}, "-x, +x, and the sign."),
		ufuncOp("floor ceil trunc", oneOperand, ufunc{takes: kernel.NonComplex}, "Round to whole numbers."),
		ufuncOp("square reciprocal conj conjugate", oneOperand, ufunc{takes: kernel.AnyDType, reads: boolAsInt8}, "x*x, 1/x and the complex conjugate."),
		ufuncOp("isnan isinf isfinite logical_not", oneOperand, ufunc{takes: kernel.AnyDType, writes: toBool}, "Test each element."),
		ufuncOp("invert bitwise_not", oneOperand, ufunc{takes: kernel.Bitwise}, "Also written ~x."),
		ufuncOp("add multiply maximum minimum", twoOperands, ufunc{takes: kernel.AnyDType}, "Combine two arrays, which broadcast and promote."),
		ufuncOp("subtract", twoOperands, ufunc{takes: kernel.Numeric}, "Also written -."),
		ufuncOp("divide true_divide", twoOperands, trueDivide(), "Also written /."),
		ufuncOp("floor_divide remainder mod fmod", twoOperands, ufunc{takes: kernel.NonComplex, reads: boolAsInt8}, "Also written // and %."),
		ufuncOp("power pow", twoOperands, ufunc{takes: kernel.AnyDType, reads: boolAsInt8, isPower: true}, "Also written **."),
		ufuncOp("arctan2 hypot", twoOperands, ufunc{takes: kernel.NonComplex, reads: smallestFloat}, "The angle and the length of each point."),
		ufuncOp("equal not_equal less less_equal greater greater_equal", twoOperands, comparison(), "Also written ==, !=, <, <=, > and >=."),
		ufuncOp("logical_and logical_or logical_xor", twoOperands, ufunc{takes: kernel.AnyDType, reads: sameOrBool, writes: toBool, anyInteger: true},
			"Combine truth values."),
		ufuncOp("bitwise_and bitwise_or bitwise_xor", twoOperands, ufunc{takes: kernel.Bitwise}, "Also written &, | and ^."),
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
		rows("+ *", "+= *=", ufunc{takes: kernel.AnyDType}),
		rows("-", "-=", ufunc{takes: kernel.Numeric}),
		rows("/", "/=", trueDivide()),
		rows("// %", "//= %=", ufunc{takes: kernel.NonComplex, reads: boolAsInt8}),
		rows("**", "**=", ufunc{takes: kernel.AnyDType, reads: squareOrPower, isPower: true}),
		rows("& | ^", "&= |= ^=", ufunc{takes: kernel.Bitwise}),
		rows("<< >>", "<<= >>=", ufunc{takes: kernel.Bitwise, reads: boolAsInt8}),
		rows("== != < <= > >=", "", comparison()),
		rows("-x", "", ufunc{takes: kernel.Numeric}),
		rows("~x", "", ufunc{takes: kernel.Bitwise}),
		[]ops.Op{
			rules.PositiveOp(kernel.Elementwise(ufunc{takes: kernel.Numeric}.apply)),
			rules.OperatorOp("@", "x, other: tensor", kernel.Compute(matmul), "As matmul."),
			rules.OperatorOp("@=", "x, other: tensor", kernel.Run(matmulInPlace), "As matmul, written into the left operand's storage."),
			rules.SetItemOp(setItem),
		})
}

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

func comparison() ufunc { return ufunc{takes: kernel.AnyDType, writes: toBool, anyInteger: true} }

func trueDivide() ufunc {
	return ufunc{takes: kernel.AnyDType, reads: func(common layout.DType, _ []kernel.Operand) layout.DType { return ops.NumPy.FloatOf(common) }}
}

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

// writeResult is writeArray for a ufunc, whose result must cast to the array's dtype under the same_kind rule.
func writeResult(k *kernel.Call, result layout.DType) (ops.Result, error) {
	if result.Class() > k.X.DType.Native().Class() {
		return ops.Result{}, ops.Reject(ops.WrongDType, "the result is %s, which NumPy does not write into an array of %s", result, k.X.DType)
	}
	return writeArray(k)
}

// writeArray is the result of an in-place op. NumPy checks only the writeable flag.
func writeArray(k *kernel.Call) (ops.Result, error) {
	if err := checkWritable(k); err != nil {
		return ops.Result{}, err
	}
	return k.Written()
}

func checkWritable(k *kernel.Call) error {
	switch {
	case k.X.Scalar:
		return ops.Raise(ops.TypeError, ops.NotWritable, "a NumPy scalar cannot be written to; make it an array first")
	case k.X.ReadOnly:
		return ops.Reject(ops.NotWritable, "the array is read-only; copy it first")
	}
	return nil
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
	return ufunc{takes: kernel.AnyDType, reads: smallestFloat}.apply(k, k.Input())
}

func fill(k *kernel.Call) (ops.Result, error) {
	if err := rules.CheckOverflow(k.Call, k.Value("value"), k.X.DType); err != nil {
		return ops.Result{}, err
	}
	if k.X.Scalar { // NumPy fills a temporary array, so this does not fail
		return k.Written()
	}
	return writeArray(k)
}

func where(k *kernel.Call) (ops.Result, error) {
	operands := k.Operands()
	switch {
	case len(operands) == 1:
		return nonzero(k)
	case len(operands) == 2:
		return ops.Result{}, ops.Reject(ops.BadArgument, "where needs both values to choose from, or neither")
	case k.Given("pick"):
		return ops.Result{}, rules.ErrOneOutput(k.Call)
	}
	layouts := kernel.Layouts(operands)
	shape, err := k.Broadcast(layouts...)
	if err != nil {
		return ops.Result{}, err
	}
	dtype := resultType(operands[1:]...)
	if err := cmp.Or(rules.CheckOverflow(k.Call, operands[1].Number, dtype), rules.CheckOverflow(k.Call, operands[2].Number, dtype)); err != nil {
		return ops.Result{}, err
	}
	order := layout.IteratorOrder(k.Env, shape, layouts...)
	return k.Computed(kernel.WithHistory(layout.FreshNumPy(k.Env, shape, dtype, order), operands))
}
