package torch

import (
	"cmp"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// checkSameDType is for the ops that do not promote, such as matmul.
func checkSameDType(first kernel.Operand, others ...kernel.Operand) error {
	for _, o := range others {
		if o.DType == first.DType {
			continue
		}
		return ops.Reject(ops.WrongDType, "%s is %s and %s is %s, and this op needs them to have the same dtype", first.Role, first.DType, o.Role, o.DType)
	}
	return nil
}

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

// opMathDType returns the dtype that PyTorch computes in where 16-bit floats would lose too much.
func opMathDType(dtype layout.DType) layout.DType {
	if dtype == layout.Float16 || dtype == layout.BFloat16 {
		return layout.Float32
	}
	return dtype
}

// tensorIterator is PyTorch's elementwise loop. It casts the operands to one dtype, and returns the result's layout.
func tensorIterator(k *kernel.Call, common, result layout.DType, operands ...kernel.Operand) (layout.Layout, error) {
	converted := each.Map(operands, func(o kernel.Operand) kernel.Operand { return k.CastOnCPU(o, common) })
	return iteratorOutput(k, result, converted...)
}

// iteratorOutput returns the layout that an elementwise loop allocates, whose strides follow those of the operands.
func iteratorOutput(k *kernel.Call, dtype layout.DType, operands ...kernel.Operand) (layout.Layout, error) {
	layouts := kernel.Layouts(operands)
	shape, err := k.Broadcast(layouts...)
	if err != nil {
		return layout.Layout{}, err
	}
	return kernel.WithHistory(layout.ElementwiseTorch(k.Env, shape, dtype, layouts...), operands), nil
}

// commonDType promotes the operands, and checks that the op supports the promoted dtype.
func commonDType(k *kernel.Call, takes kernel.DTypes, operands ...kernel.Operand) (layout.DType, error) {
	common, err := resultType(operands...)
	return common, cmp.Or(err, k.CheckDType(common, takes))
}

// promoteWith is the rule of an op whose input and output dtypes are derived from the promoted dtype.
func promoteWith(takes kernel.DTypes, dtypes func(common layout.DType) (reads, writes layout.DType)) kernel.Pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
		common, err := commonDType(k, takes, operands...)
		if ops.IsRejection(err) { // PyTorch looks for the dtype's kernel last
			_, shapeErr := k.Broadcast(kernel.Layouts(operands)...)
			err = cmp.Or(shapeErr, err)
		}
		if err != nil {
			return layout.Layout{}, err
		}
		reads, writes := dtypes(common)
		return tensorIterator(k, reads, writes, operands...)
	}
}

func promote(takes kernel.DTypes) kernel.Pointwise {
	return promoteWith(takes, func(t layout.DType) (_, _ layout.DType) { return t, t })
}

func compare(takes kernel.DTypes) kernel.Pointwise {
	return promoteWith(takes, func(t layout.DType) (_, _ layout.DType) { return t, layout.Bool })
}

func promoteToFloat(takes kernel.DTypes) kernel.Pointwise {
	return promoteWith(takes, func(t layout.DType) (_, _ layout.DType) { return ops.Torch.FloatOf(t), ops.Torch.FloatOf(t) })
}

// preserveFormat is the rule of an op that allocates its result as empty_like does.
func preserveFormat(takes kernel.DTypes) kernel.Pointwise {
	return func(k *kernel.Call, operands ...kernel.Operand) (layout.Layout, error) {
		return operands[0].Preserved(k.Env, operands[0].DType), k.CheckDType(operands[0].DType, takes)
	}
}
