package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// otherLayerOps lists the layers that most models do without. Their rules are with their families.
func otherLayerOps() []ops.Op {
	const drops = "x, p: number = 0.5, training: bool = False, " + inPlaceOption
	return slices.Concat(rarePoolOps(), rareLossOps(), rawOps(), []ops.Op{
		{Names: "alpha_dropout", Random: true, Signature: drops, Forms: ops.Functional, Copies: ops.Computes, Run: kernel.Run(dropout),
			Help: "As dropout, but it keeps the mean and the variance."},
		{Names: "feature_alpha_dropout", Random: true, Signature: drops, Forms: ops.Functional, Copies: ops.Computes,
			Run:  kernel.Run(func(k *kernel.Call) (ops.Result, error) { return dropWith(k, dropChannels) }),
			Help: "As alpha_dropout, but it drops whole channels."},
		{Names: "rrelu", Random: true, Signature: "x, lower: number = 0.125, upper: number = 0.3333333333333333, training: bool = False, " + inPlaceOption,
			Forms: ops.Functional, Copies: ops.Computes, Run: kernel.Run(randomReLU), Help: "As leaky_relu, with random slopes; row-major."},
		methodOp("prelu", "x, weight: tensor", prelu, "As F.prelu.").WithAutocast(ops.ToLow),
		{Names: "hardshrink", Signature: "x, lambd: number = 0.5", Forms: methodAndFunction, Copies: ops.Computes, Run: elementwise(shrink),
			Help: "As F.hardshrink."},
		{Names: "selu", Signature: "x", Forms: ops.Function, Copies: ops.Computes, Run: elementwise(promote(kernel.Floats)), Help: "As F.selu."},
		{Names: "celu", Signature: "x, alpha: number = 1", Forms: ops.Function, Copies: ops.Computes, Run: elementwise(celu), Help: "As F.celu."},
		{Names: "threshold", Signature: "x, threshold: number, value: number", Forms: ops.Function, Copies: ops.Computes, Run: threshold,
			Help: "As F.threshold."},
		{Names: "channel_shuffle", Signature: "x, groups: size", Forms: ops.Function | ops.Functional, Copies: ops.Always, Run: kernel.Run(channelShuffle),
			Help: "Interleave groups of channels; keeps channels_last."},
		computeOp(ops.Function|ops.Functional, "pdist", "x, p: number = 2", rowDistances,
			"The distance between each pair of rows; copies an input that is not contiguous.").
			WithCUDAAutocast(ops.ToFloat32),
		computeOp(ops.Function|ops.Functional, "bilinear", "input1: tensor, input2: tensor, weight: tensor, bias: tensor = None", bilinear,
			"A bilinear form of two inputs for each output feature; row-major.").WithCPUAutocast(ops.CastsInside).WithCUDAAutocast(ops.ToWidest),
		functionalOp("embedding_bag", "x, weight: tensor, offsets: tensor = None, max_norm: number = None, norm_type: number = 2, "+
			"scale_grad_by_freq: bool = False, mode: str = mean, sparse: bool = False, per_sample_weights: tensor = None, "+
			"include_last_offset: bool = False, padding_idx: size = None", embeddingBag, "Look up rows of the weight, and reduce each bag of them; row-major."),
	})
}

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
		computeOp(ops.Function|ops.Functional, "conv_tbc", "x, weight: tensor, bias: tensor, pad: size = 0", convolveTimeFirst,
			"A 1-d convolution of (time, batch, channels); row-major.").WithAutocast(ops.ToLow),
		{Names: "result_type", Signature: "tensor: operand, other: operand", Forms: ops.Function, Copies: ops.Asks, Run: dtypeOfResult,
			Help: "The dtype that arithmetic on two operands gives."},
	}
}

func dtypeOfResult(c *ops.Call) (ops.Result, error) {
	dtype, err := resultType((&kernel.Call{Call: c}).Operands()...)
	return ops.Result{Value: dtype}, err
}
