package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// rawOps returns the functions of torch that those of F call. They have other parameters, and fewer checks.
func rawOps() []ops.Op {
	const norm = "x, weight: tensor | None, bias: tensor | None, running_mean: tensor | None, running_var: tensor | None, "
	const updates = ": bool, momentum: number, eps: number, cudnn_enabled: bool"
	rows := slices.Concat(normOps(), []ops.Op{padOp()})
	raw := func(name, of, signature string) ops.Op {
		op := rows[slices.IndexFunc(rows, func(op ops.Op) bool { return op.Names == of })]
		op.Names, op.Signature, op.Forms, op.Help = name, signature, ops.Function, "As F."+of+"."
		return op
	}
	return []ops.Op{
		raw("batch_norm", "batch_norm", norm+"training"+updates),
		raw("instance_norm", "instance_norm", norm+"use_input_stats"+updates),
		raw("group_norm", "group_norm", "x, num_groups: size, weight: tensor = None, bias: tensor = None, eps: number = 1e-05, cudnn_enabled: bool = True"),
		raw("constant_pad_nd", "pad", "x, pad: [sizes], value: number = 0, *, (mode): str = constant"),
		alsoFunction(functionalOp("conv_tbc", "x, weight: tensor, bias: tensor, pad: size = 0", convolveTimeFirst,
			"A 1-d convolution of (time, batch, channels); row-major.")).WithAutocast(ops.ToLow),
		{Names: "result_type", Signature: "tensor: operand, other: operand", Forms: ops.Function, Copies: ops.Asks, Run: dtypeOfResult,
			Help: "The dtype that arithmetic on two operands gives."},
	}
}

func convolveTimeFirst(k *kernel.Call) (layout.Layout, error) {
	x, weight, bias := k.Input(), k.Arg("weight"), k.Arg("bias")
	if err := cmp.Or(kernel.CheckRank(x, 3, 3), kernel.CheckRank(weight, 3, 3)); err != nil {
		return layout.Layout{}, err
	}
	if err := cmp.Or(k.CheckShape(weight, weight.Size(0), x.Size(2), weight.Size(2)), k.CheckShape(bias, weight.Size(2))); err != nil {
		return layout.Layout{}, err
	}
	length := x.Size(0).Add(k.Size("pad").Scale(2)).Sub(weight.Size(0)).Plus(1)
	if x.DType.Class() != layout.Floating || checkSameDType(x, weight, bias) != nil || !k.AtLeast(k.Size("pad"), 0) || !k.AtLeast(length, 1) ||
		x.Empty(k.Env) || weight.Empty(k.Env) || !x.Contiguous(k.Env) {
		return layout.Layout{}, ops.NoRule("conv_tbc of these operands", "give floats of one dtype, a contiguous input, and a kernel that fits in it once padded")
	}
	k.MayCopyInside()
	return layout.PackedRowMajor(k.Env, []dim.Dim{length, x.Size(1), weight.Size(2)}, x.DType), nil
}

func dtypeOfResult(c *ops.Call) (ops.Result, error) {
	dtype, err := resultType((&kernel.Call{Call: c}).Operands()...)
	return ops.Result{Value: dtype}, err
}
