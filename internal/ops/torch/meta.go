package torch

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// The meta device has kernels of its own, which often choose other strides than the CPU's, and reject other calls.
// These ops were measured to agree: on any operands, or only on row-major ones, as elementwise ops do.
const (
	sameOnMeta = "contiguous clone reshape reshape_as flatten ravel type Parameter requires_grad_ copy_ fill_ zero_ normal_ uniform_ " +
		"masked_fill_ empty_like new_empty new_zeros new_ones new_full repeat tile cat stack @ matmul mm bmm addmm baddbmm linear outer embedding " +
		"sum mean var std amax amin argmax argmin cumsum gather index_select scaled_dot_product_attention " +
		"adaptive_avg_pool2d avg_pool2d max_pool2d"
	sameOnMetaIfRowMajor = "zeros_like ones_like full_like rand_like randn_like tril triu masked_fill where einsum flip roll pad interpolate " +
		"conv1d conv2d conv3d conv_transpose2d layer_norm rms_norm batch_norm group_norm cross_entropy mse_loss max min topk " +
		"dropout softmax log_softmax relu relu6 leaky_relu gelu silu mish elu sigmoid hardtanh softplus"
)

// OnMeta returns an op as it runs where an operand is on the meta device, or where it is asked for a result there.
// It has no rule wherever the CPU's would not be exact.
func OnMeta(op *ops.Op) *ops.Op {
	limited, run := *op, op.Run
	limited.TakesMeta = true
	if op.Name() == "scaled_dot_product_attention" {
		run = AttentionWith(false, true)
	}
	noRule := func() error {
		return ops.NoRule("this "+op.Called()+" on the meta device", "leave the device out; tlayout allocates no memory for tensors")
	}
	limited.Run = func(c *ops.Call) (ops.Result, error) {
		result, err := run(c)
		if !agreesOnMeta(c, result, err) {
			return ops.Result{}, noRule()
		}
		return result, err
	}
	if op.Outputs != nil && op.Copies != ops.Never {
		limited.Outputs = func(c *ops.Call) (dim.Dim, bool, error) {
			count, several, err := op.Outputs(c)
			if err != nil {
				err = noRule()
			}
			return count, several, err
		}
	}
	return &limited
}

func agreesOnMeta(c *ops.Call, result ops.Result, err error) bool {
	op, name, tensors := c.Op, c.Op.Name(), c.Tensors()
	onlyViews := op.Copies == ops.Never && len(tensors) == 1
	if err != nil {
		return onlyViews && !op.ReadsStorage || name == "reshape"
	}
	t := result.Tensor
	_, isCast := ops.ParseDType(ops.Torch, name)
	switch {
	case t == nil:
		return op.Copies == ops.Asks
	case op.Copies == ops.Creates && len(tensors) == 0, name == "empty_like":
		return true
	case t.Device != ops.Meta, name == "where" && !c.Has("other"), ops.HasWord("pow **", name) && t.DType == layout.Bool:
		return false
	case op.Copies == ops.Never, isCast && op.Forms == ops.Method, ops.HasWord("to type_as copy_", name):
		return !ops.HasWord("tensor_split narrow", name) || onlyViews // a bound has no value there
	case name == syntax.IndexOp || name == "[]=":
		return isBasicIndex(c.Value("index"))
	case strings.Contains(name, "shift"), ops.HasWord("<< >> <<= >>= **= pow_ ldexp ldexp_", name), slices.ContainsFunc(tensors, func(o *ops.Tensor) bool {
		return o.Device != ops.Meta && o.Rank() > 0 || o.Empty(c.Env) || o.DType.Class() == layout.Complex
	}):
		return false
	case ops.HasWord(sameOnMeta, name), op.Elementwise && result.InPlace:
		return true
	}
	return (op.Elementwise || ops.HasWord(sameOnMetaIfRowMajor, name)) && !slices.ContainsFunc(append(tensors, t), func(o *ops.Tensor) bool {
		return !slices.EqualFunc(o.ByteStrides(), layout.PackedRowMajor(c.Env, o.Shape(), o.DType).ByteStrides(), c.Env.Eq)
	})
}

func isBasicIndex(index ops.Value) bool {
	if items, several := index.(ops.Tuple); several {
		return ops.Every(items, func(item ops.Value) bool { return !ops.IsSequence(item) && isBasicIndex(item) })
	}
	return !ops.IsSequence(index) && !ops.Is[*ops.Tensor](index) && !ops.Is[ops.Bool](index)
}
