package torch

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// resultType is torch.result_type. Tensors with dims take priority over 0-d ones, and those over Python numbers. An
// operand of lower priority matters only if its category is higher, as a float's is than an integer's.
func resultType(operands ...kernel.Operand) (layout.DType, error) {
	var byPriority [3]layout.DType
	for _, o := range operands {
		dtype := &byPriority[0]
		if o.Number != nil {
			dtype = &byPriority[2]
		} else if o.Rank() == 0 {
			dtype = &byPriority[1]
		}
		switch {
		case *dtype == layout.NoDType || *dtype == o.DType:
			*dtype = o.DType
		case kernel.HasLimitedSupport(o.DType):
			return 0, kernel.ErrLimitedSupport(o.DType)
		case kernel.HasLimitedSupport(*dtype):
			return 0, kernel.ErrLimitedSupport(*dtype)
		default:
			*dtype = layout.PromoteTorch(*dtype, o.DType)
		}
	}
	if t := byPriority[0]; t.Inexact() && t.Size() == 1 && byPriority[1].Class() == layout.Complex {
		return 0, ops.Reject(ops.WrongDType, "PyTorch has no complex dtype whose parts are %s", t)
	}
	return combineCategories(byPriority[0], combineCategories(byPriority[1], byPriority[2])), nil
}

func combineCategories(high, low layout.DType) layout.DType {
	switch {
	case high == layout.NoDType:
		return low
	case low.Kind() <= high.Kind():
		return high
	case high.Inexact(): // the narrowest complex dtype whose parts can hold it
		return layout.PromoteTorch(high, layout.Complex32)
	}
	return low
}

func isHalf(dtype layout.DType) bool { return dtype == layout.Float16 || dtype == layout.BFloat16 }

// opMathDType returns the dtype that PyTorch computes in where 16-bit floats would lose too much.
func opMathDType(dtype layout.DType) layout.DType {
	if isHalf(dtype) {
		return layout.Float32
	}
	return dtype
}

// summedDType returns the dtype of a sum or a product: integers and bools become int64.
func summedDType(dtype layout.DType) layout.DType {
	if dtype.Inexact() {
		return dtype
	}
	return layout.Int64
}

// tensorIterator is PyTorch's elementwise loop. It casts the operands to one dtype, and returns the result's layout.
func tensorIterator(k *kernel.Call, common, result layout.DType, operands ...kernel.Operand) layout.Layout {
	return iteratorOutput(k, result, each.Map(operands, func(o kernel.Operand) kernel.Operand { return k.CastOnCPU(o, common) })...)
}

// iteratorOutput returns the layout that an elementwise loop allocates, whose strides follow those of the operands.
func iteratorOutput(k *kernel.Call, dtype layout.DType, operands ...kernel.Operand) layout.Layout {
	layouts := kernel.Layouts(operands)
	return kernel.WithHistory(layout.ElementwiseTorch(k.Env, kernel.Must(k.Broadcast(layouts...)), dtype, layouts...), operands)
}

// broadcastRowMajor is iteratorOutput for an op whose result is row-major, whatever the strides of its operands.
func broadcastRowMajor(k *kernel.Call, dtype layout.DType, operands ...kernel.Operand) layout.Layout {
	return kernel.WithHistory(k.RowMajor(kernel.Must(k.Broadcast(kernel.Layouts(operands)...)), dtype), operands)
}

// commonDType promotes the operands, and checks that the op supports the promoted dtype.
func commonDType(k *kernel.Call, takes kernel.DTypes, operands ...kernel.Operand) (layout.DType, error) {
	common, err := resultType(operands...)
	return common, cmp.Or(err, k.CheckDType(common, takes))
}

// promoteWith is the rule of an op whose input and output dtypes are derived from the promoted dtype.
func promoteWith(takes kernel.DTypes, dtypes func(common layout.DType) (reads, writes layout.DType)) pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
		common, err := commonDType(k, takes, operands...)
		if ops.IsRejection(err) { // PyTorch looks for the dtype's kernel last
			kernel.Must(k.Broadcast(kernel.Layouts(operands)...))
		}
		reads, writes := dtypes(kernel.Must(common, err))
		return tensorIterator(k, reads, writes, operands...)
	}
}

func promote(takes kernel.DTypes) pointwise {
	return promoteWith(takes, func(t layout.DType) (_, _ layout.DType) { return t, t })
}

func compare(takes kernel.DTypes) pointwise {
	return promoteWith(takes, func(t layout.DType) (_, _ layout.DType) { return t, layout.Bool })
}

func promoteToFloat(takes kernel.DTypes) pointwise {
	return promoteWith(takes, func(t layout.DType) (_, _ layout.DType) { return ops.Torch.FloatOf(t), ops.Torch.FloatOf(t) })
}

// preserveFormat is the rule of an op that allocates its result as empty_like does.
func preserveFormat(takes kernel.DTypes) pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
		kernel.Check(k.CheckDType(operands[0].DType, takes))
		return operands[0].Preserved(k.Env, operands[0].DType)
	}
}

// checkedFirst is for an op that rejects the operands of other dtypes before it looks for a kernel.
func checkedFirst(takes kernel.DTypes, rule pointwise) pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
		for _, o := range operands {
			kernel.Check(checkDTypeFirst(k, o.DType, takes))
		}
		return rule(k, operands...)
	}
}

// raising is for an op that raises one exception for all that it rejects.
func raising(exception ops.Exception, rule pointwise) pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) (result layout.Layout) {
		kernel.Check(ops.As(exception, kernel.Try(func() { result = rule(k, operands...) })))
		return result
	}
}

// ofOneDType is for an op that does not promote.
func ofOneDType(rule pointwise) pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
		kernel.Check(checkSameDType(operands[0], operands[1:]...))
		return rule(k, operands...)
	}
}

// withoutHalves is for an op that has no kernel for 16-bit floats.
func withoutHalves(rule pointwise) pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) layout.Layout {
		result := rule(k, operands...)
		if isHalf(result.DType) {
			kernel.Check(k.CheckDType(result.DType, kernel.Integers))
		}
		return result
	}
}
