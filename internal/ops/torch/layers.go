package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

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
		rules.ComputeOp("prelu", "x, weight: tensor", prelu, "As F.prelu.").WithAutocast(ops.ToLow),
		{Names: "hardshrink", Signature: "x, lambd: number = 0.5", Forms: ops.Method | ops.Function, Copies: ops.Computes, Run: kernel.Elementwise(shrink),
			Help: "As F.hardshrink."},
		{Names: "selu", Signature: "x", Forms: ops.Function, Copies: ops.Computes, Run: kernel.Elementwise(promote(kernel.Floats)), Help: "As F.selu."},
		{Names: "celu", Signature: "x, alpha: number = 1", Forms: ops.Function, Copies: ops.Computes, Run: kernel.Elementwise(celu), Help: "As F.celu."},
		{Names: "threshold", Signature: "x, threshold: number, value: number", Forms: ops.Function, Copies: ops.Computes, Run: threshold,
			Help: "As F.threshold."},
		{Names: "channel_shuffle", Signature: "x, groups: size", Forms: ops.Function | ops.Functional, Copies: ops.Always, Run: kernel.Run(channelShuffle),
			Help: "Interleave groups of channels; keeps channels_last."},
		alsoFunction(functionalOp("pdist", "x, p: number = 2", rowDistances, "The distance between each pair of rows; copies an input that is not contiguous.").
			WithCUDAAutocast(ops.ToFloat32)),
		alsoFunction(functionalOp("bilinear", "input1: tensor, input2: tensor, weight: tensor, bias: tensor = None", bilinear,
			"A bilinear form of two inputs for each output feature; row-major.").WithCPUAutocast(ops.CastsInside).WithCUDAAutocast(ops.ToWidest)),
		functionalOp("embedding_bag", "x, weight: tensor, offsets: tensor = None, max_norm: number = None, norm_type: number = 2, "+
			"scale_grad_by_freq: bool = False, mode: str = mean, sparse: bool = False, per_sample_weights: tensor = None, "+
			"include_last_offset: bool = False, padding_idx: size = None", embeddingBag, "Look up rows of the weight, and reduce each bag of them; row-major."),
	})
}

func randomReLU(k *kernel.Call) (ops.Result, error) {
	if err := cmp.Or(checkAscending(k, "lower", "upper"), k.CheckDType(k.X.DType, kernel.Floats)); err != nil {
		return ops.Result{}, err
	}
	x, training := k.Input(), k.Bool("training")
	if training {
		k.Contiguous(x, ops.ContiguousFormat)
	}
	if !k.Bool("inplace") {
		return k.Computed(k.RowMajorLike(x))
	}
	if training { // it writes to a contiguous temporary
		k.Contiguous(x, ops.ContiguousFormat)
	}
	return writtenIf(k, checkWrite(k, k.X))
}

func channelShuffle(k *kernel.Call) (ops.Result, error) {
	x, groups := k.Input(), k.Size("groups")
	if err := kernel.CheckRank(x, 3, layout.MaxRank); err != nil {
		return ops.Result{}, err
	}
	if !k.AtLeast(groups, 1) || !k.Env.NeedDivisible(x.Size(1), groups) {
		return ops.Result{}, ops.Reject(ops.ShapeMismatch, "%v channels do not divide into %v groups", x.Size(1), groups)
	}
	if x.Empty(k.Env) {
		return k.View(x.Layout)
	}
	format := ops.SuggestFormat(k.Env, x.Layout)
	k.Contiguous(x, format)
	perGroup, step := x.Size(1).FloorDiv(groups), x.Axes[1].Stride
	from := x.WithAxis(1, perGroup, step).Insert(2, groups, step.Mul(perGroup))
	result, _ := k.CopiedFrom(from, k.LayoutIn(format, x.Shape(), x.DType), ops.Because(ops.AskedToCopy, "channel_shuffle always copies its result into a new tensor"))
	return result, k.CheckDType(x.DType, kernel.AnyDType)
}

// checkWideFloats is for the kernels that the CPU has only for float32 and float64.
func checkWideFloats(k *kernel.Call, dtype layout.DType) error {
	if dtype.Class() == layout.Floating && dtype.Size() == 2 {
		return ops.NoRule(k.Op.Called()+" of 16-bit floats, which the CPU may not take", "convert the input to float32")
	}
	return k.CheckDType(dtype, kernel.Floats)
}

func rowDistances(k *kernel.Call) (layout.Layout, error) {
	x := k.Contiguous(k.Input(), ops.ContiguousFormat)
	if err := cmp.Or(kernel.CheckRank(x, 2, 2), ops.As(ops.RuntimeError, checkWideFloats(k, x.DType))); err != nil {
		return layout.Layout{}, err
	}
	if p, _ := ops.AsFloat(k.Value("p")); p < 0 {
		return layout.Layout{}, ops.Reject(ops.BadArgument, "p cannot be negative, and is %v", p)
	}
	pairs := x.Size(0).Mul(x.Size(0).Sub(dim.Of(1))).FloorDiv(dim.Of(2))
	return layout.PackedRowMajor(k.Env, []dim.Dim{pairs}, x.DType), nil
}

func bilinear(k *kernel.Call) (layout.Layout, error) {
	left, right, weight := k.Operand(k.X, "the first input"), k.Operand(k.Value("input2"), "the second input"), k.Arg("weight")
	if left.Rank() == 0 || weight.Rank() != 3 || weight.Empty(k.Env) || left.DType.Class() != layout.Floating {
		return layout.Layout{}, ops.NoRule("bilinear of these operands", "give inputs of floats, and a weight of 3 dims that is not empty")
	}
	batch := left.Shape()[:left.Rank()-1]
	shaped := func(features int) []dim.Dim { return append(slices.Clone(batch), weight.Size(features)) }
	err := cmp.Or(k.CheckShape(left, shaped(1)...), k.CheckShape(right, shaped(2)...))
	if bias := k.OptionalArg("bias"); err == nil && bias != nil && bias.Rank() != 1 {
		err = ops.NoRule("a bias that is not a vector", "flatten the bias")
	} else if err == nil && bias != nil {
		err = k.CheckShape(*bias, weight.Size(0))
	}
	if err == nil && slices.ContainsFunc(k.Tensors(), func(t *ops.Tensor) bool { return t.DType != left.DType }) {
		err = ops.NoRule("bilinear of several dtypes, which only some kernels reject", "give all operands one dtype")
	}
	if err != nil {
		return layout.Layout{}, err
	}
	rows := func(o kernel.Operand) kernel.Operand {
		return k.Reshape(o, []dim.Dim{dim.Product(batch), o.Size(-1)}, "the leading dims of "+o.Role+" are flattened")
	}
	result := layout.PackedRowMajor(k.Env, shaped(0), left.DType)
	if left, right = rows(left), rows(right); left.Empty(k.Env) {
		return result, nil
	}

	// Each output feature takes two products, which make the same copies every time.
	// The dims are the rows, the one output feature, and the features of each input.
	once := &kernel.Call{Call: k.Call}
	left.Layout = rules.Unsqueeze(rules.Unsqueeze(left.Layout, 1), 3)
	right.Layout = rules.Unsqueeze(rules.Unsqueeze(right.Layout, 1), 2)
	slice := weight.With(rules.Unsqueeze(weight.Layout, 0).WithAxis(1, dim.Of(1), weight.Axes[0].Stride))
	product, _ := contractByBMM(once, left, slice, []int{2})
	_, _ = contractByBMM(once, kernel.Operand{Layout: product, Role: "the first product"}, right, []int{3})
	for _, hidden := range once.Hidden {
		hidden.Bytes = hidden.Bytes.Mul(weight.Size(0))
		k.Hidden = append(k.Hidden, hidden)
	}
	return result, nil
}

func embeddingBag(k *kernel.Call) (layout.Layout, error) {
	indices, weight := k.Operand(k.X, "the indices"), k.Arg("weight")
	if weight.DType == layout.Int64 && indices.DType.Class() == layout.Floating { // an older order of the arguments
		indices, weight = k.Operand(weight.Tensor, "the indices"), k.Operand(k.X, "the weight")
	}
	bags, err := countBags(k, indices, weight)
	if err != nil {
		return layout.Layout{}, err
	}
	indices = k.Reshape(indices, []dim.Dim{indices.Count()}, "the indices are flattened")
	if k.Has("max_norm") {
		k.Contiguous(indices, ops.ContiguousFormat)
		weight.Tensor.Storage.Overwritten()
	}
	indices = k.Contiguous(indices, ops.ContiguousFormat)
	if offsets := k.OptionalArg("offsets"); offsets != nil {
		common, _ := resultType(indices, *offsets)
		k.Cast(indices, common)
		k.Cast(k.Contiguous(*offsets, ops.ContiguousFormat), common)
	}
	dense := func(o kernel.Operand) bool { return k.Env.Eq(o.Axes[o.Rank()-1].Stride, o.ItemSize()) }
	fast := k.Str("mode") != "max" && weight.DType != layout.Float64 && dense(weight) && !k.Has("padding_idx")
	if scales := k.OptionalArg("per_sample_weights"); scales != nil {
		fast = dense(k.Reshape(*scales, indices.Shape(), "the per_sample_weights are flattened")) && fast
	}
	if fast {
		k.Contiguous(weight, ops.ContiguousFormat)
	}
	if k.Str("mode") == "mean" {
		k.Cast(kernel.Operand{Layout: layout.PackedRowMajor(k.Env, []dim.Dim{bags}, layout.Int64), Role: "the size of each bag"}, weight.DType)
	}
	return layout.PackedRowMajor(k.Env, []dim.Dim{bags, weight.Size(1)}, weight.DType),
		checkKnownIndices(k, indices.Tensor, weight.Size(0), ops.RuntimeError)
}

// countBags checks embedding_bag's arguments, and returns the number of rows in its result.
func countBags(k *kernel.Call, indices, weight kernel.Operand) (bags dim.Dim, err error) {
	mode, offsets, scales := k.Str("mode"), k.OptionalArg("offsets"), k.OptionalArg("per_sample_weights")
	err = cmp.Or(kernel.CheckRank(weight, 2, 2), kernel.CheckRank(indices, 1, 2))
	if scales != nil {
		err = cmp.Or(err, k.CheckShape(*scales, indices.Shape()...))
	}
	switch padding := k.Size("padding_idx"); {
	case err != nil:
		return bags, ops.As(ops.ValueError, err)
	case (indices.Rank() == 1) != (offsets != nil) || offsets != nil && offsets.Rank() != 1:
		return bags, ops.Raise(ops.ValueError, ops.BadArgument, "a vector of indices needs a vector of offsets, and a matrix of indices takes none")
	case !ops.HasWord("sum mean max", mode):
		return bags, ops.Raise(ops.ValueError, ops.BadArgument, "the modes are sum, mean and max, not %q", diag.Clip(mode))
	case mode == "max" && (k.Bool("scale_grad_by_freq") || k.Bool("sparse")):
		return bags, ops.Raise(ops.ValueError, ops.BadArgument, "scale_grad_by_freq and sparse do not apply to mode max")
	case scales != nil && mode != "sum":
		return bags, ops.Raise(ops.NotImplementedError, ops.BadArgument, "per_sample_weights apply only to mode sum")
	case indices.Empty(k.Env) || weight.Empty(k.Env) || weight.DType.Class() != layout.Floating || checkIndexDType(indices) != nil ||
		offsets != nil && (offsets.Empty(k.Env) || checkIndexDType(*offsets) != nil):
		return bags, ops.NoRule("embedding_bag of these operands", "give int64 indices and a weight of floats, none of them empty")
	case k.Has("padding_idx") && (!k.IsBelow(padding, weight.Size(0)) || !k.AtLeast(padding.Add(weight.Size(0)), 0)):
		return bags, ops.Reject(ops.OutOfRange, "padding_idx is %v, and the weight has %v rows", padding, weight.Size(0))
	}
	if bags, err = indices.Size(0), k.CheckDType(weight.DType, kernel.Floats); offsets != nil {
		if bags = offsets.Size(0); k.Bool("include_last_offset") {
			bags = bags.Sub(dim.Of(1))
		}
	}
	if scales != nil {
		err = cmp.Or(err, checkSameDType(weight, *scales))
	}
	return bags, err
}
