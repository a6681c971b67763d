package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

const convSettings = "stride: sizes = 1, padding: any = 0, dilation: sizes = 1, groups: size = 1"

// smallConvolution is the largest input, in elements, that PyTorch convolves without oneDNN.
const smallConvolution = 20480

func convOps() []ops.Op {
	row := func(name string, spatial int) ops.Op {
		return ops.Op{Names: name, Signature: "x, weight: tensor, bias: tensor = None, " + convSettings, Forms: ops.Function | ops.Functional,
			Copies: ops.Computes, Run: kernel.Compute(func(k *kernel.Call) (layout.Layout, error) {
				return convolve(k, spatial, k.Arg("weight"), k.OptionalArg("bias"))
			}), Help: "Convolution: channels-last if the input or the weight is. An operand in another format is copied."}.WithAutocast(ops.ToLow)
	}
	transposedRow := func(name string, spatial int) ops.Op {
		op := row(name, spatial)
		op.Signature = "x, weight: tensor, bias: tensor = None, stride: sizes = 1, padding: sizes = 0, output_padding: sizes = 0, " +
			"groups: size = 1, dilation: sizes = 1"
		op.Help = "Transposed convolution, with the formats and copies of a convolution."
		return op
	}
	return []ops.Op{
		row("conv1d", 1), row("conv2d", 2), row("conv3d", 3),
		transposedRow("conv_transpose1d", 1), transposedRow("conv_transpose2d", 2), transposedRow("conv_transpose3d", 3),
		{Names: "unfold", Signature: "x, kernel_size: sizes, dilation: sizes = 1, padding: sizes = 0, stride: sizes = 1", Forms: ops.Functional,
			Copies: ops.Computes, Run: kernel.Compute(im2col),
			Help: "F.unfold lays out each window of an image as a column; row-major. A chain means the method, which is a view."},
		functionalOp("fold", "x, output_size: sizes, kernel_size: sizes, dilation: sizes = 1, padding: sizes = 0, stride: sizes = 1", col2im,
			"Add columns back into the windows of an image; row-major."),
	}
}

func convWindow(k *kernel.Call, size []dim.Dim) (window, error) {
	stride, strideErr := perDim(k, "stride", len(size), 1)
	dilation, err := perDim(k, "dilation", len(size), 1)
	w := window{size: size, stride: stride, dilation: dilation, padding: make([]dim.Dim, len(size))}
	if err = cmp.Or(strideErr, err); err != nil || k.Str("padding") == "valid" {
		return w, err
	}
	if k.Str("padding") != "same" {
		w.padding, err = perDim(k, "padding", len(size), 0)
		return w, err
	}
	for d := range size {
		if !k.Env.IsOne(stride[d]) {
			return w, ops.Reject(ops.BadArgument, "padding \"same\" needs stride 1")
		}
		w.padding[d] = w.extent(d).FloorDiv(dim.Of(2))
	}
	return w, nil
}

func isTransposed(k *kernel.Call) bool { return k.Has("output_padding") }

// channelsOf returns how many channels a weight takes and gives.
func channelsOf(k *kernel.Call, weight kernel.Operand) (in, out dim.Dim) {
	in, out = weight.Size(1).Mul(k.Size("groups")), weight.Size(0)
	if isTransposed(k) {
		return out, in
	}
	return in, out
}

// transposedSizes returns the size of a transposed convolution's result in each spatial dim.
func transposedSizes(k *kernel.Call, w window, sizes []dim.Dim) ([]dim.Dim, error) {
	extra, err := perDim(k, "output_padding", len(sizes), 0)
	if err != nil {
		return nil, err
	}
	for d, size := range sizes {
		if !k.IsBelow(extra[d], w.stride[d]) && !k.IsBelow(extra[d], w.dilation[d]) {
			return nil, ops.Reject(ops.BadArgument, "output_padding must be below the stride or the dilation, and is %v", ops.Shape(extra))
		}
		sizes[d] = size.Sub(dim.Of(1)).Mul(w.stride[d]).Add(w.extent(d)).Add(extra[d]).Add(dim.Of(1)).Sub(w.padding[d].Scale(2))
		if !k.AtLeast(sizes[d], 1) {
			return nil, ops.NoRule("a padding that leaves nothing of the result, which only some kernels reject", "pad less")
		}
	}
	return sizes, nil
}

func checkConvolution(k *kernel.Call, x, weight kernel.Operand, bias *kernel.Operand) error {
	groups := k.Size("groups")
	channels, filters := channelsOf(k, weight)
	switch {
	case !k.AtLeast(groups, 1) || !k.Env.NeedLessEq(groups, weight.Size(0)) || !k.Env.NeedDivisible(weight.Size(0), groups):
		return ops.Reject(ops.ShapeMismatch, "the %v channels in the weight's first dim do not divide into %v groups", weight.Size(0), groups)
	case !k.Env.NeedEq(x.Size(1), channels):
		return ops.Reject(ops.ShapeMismatch, "the input has %v channels, and the weight takes %v", x.Size(1), channels)
	case x.Empty(k.Env) || weight.Empty(k.Env) || x.DType.Class() != layout.Floating:
		return ops.NeedsBinding("a convolution of empty tensors, or of any but floats")
	case bias != nil && bias.DType != weight.DType:
		return ops.NoRule("a bias of another dtype than the weight, which only some kernels reject", "give both one dtype")
	case bias != nil:
		return cmp.Or(k.CheckShape(*bias, filters), checkSameDType(x, weight))
	}
	return checkSameDType(x, weight)
}

func convolve(k *kernel.Call, spatial int, weight kernel.Operand, bias *kernel.Operand) (layout.Layout, error) {
	x := k.Input()
	if err := cmp.Or(kernel.CheckRank(x, spatial+1, spatial+2), kernel.CheckRank(weight, spatial+2, spatial+2),
		k.CheckDType(x.DType, kernel.Numeric)); err != nil {
		return layout.Layout{}, err
	}
	if x.Rank() == spatial+1 {
		x.Layout = rules.Unsqueeze(x.Layout, 0)
	}
	w, err := convWindow(k, weight.Shape()[2:])
	if err = cmp.Or(err, checkConvolution(k, x, weight, bias)); err != nil {
		return layout.Layout{}, err
	}
	if k.Str("padding") == "same" {
		x = withOddPadding(k, x, w)
	}
	sizesOf := outputSizes
	if isTransposed(k) {
		sizesOf = transposedSizes
	}
	sizes, err := sizesOf(k, w, x.Shape()[2:])
	if err != nil {
		return layout.Layout{}, err
	}
	k.Note(ops.DeviceDependent, "this follows the CPU's choice of kernel; oneDNN and cuDNN may also reorder operands in buffers of their own")
	_, filters := channelsOf(k, weight)
	shape := slices.Concat([]dim.Dim{x.Size(0), filters}, sizes)
	var result layout.Layout
	if spatial == 1 { // it runs as a 2-D convolution of height 1
		x = k.Contiguous(x, ops.ContiguousFormat)
		x.Layout, weight.Layout = rules.Unsqueeze(x.Layout, 2), rules.Unsqueeze(weight.Layout, 2)
		result = runConvolution(k, x, weight, bias, slices.Insert(shape, 2, dim.Of(1))).Select(2, dim.Of(0))
	} else {
		result = runConvolution(k, x, weight, bias, shape)
	}
	if k.X.Rank() == spatial+1 {
		result = result.Select(0, dim.Of(0))
	}
	return result, nil
}

// withOddPadding pads the input on one side where padding "same" is uneven, because the kernels pad both sides equally.
func withOddPadding(k *kernel.Call, x kernel.Operand, w window) kernel.Operand {
	shape := x.Shape()
	for d := range w.size {
		shape[2+d] = shape[2+d].Add(w.extent(d).Mod(dim.Of(2)))
	}
	if x.HasShape(k.Env, shape) {
		return x
	}
	return k.CopyTo(x, k.LayoutIn(ops.SuggestFormat(k.Env, x.Layout), shape, x.DType),
		ops.Because(ops.AskedToCopy, "padding \"same\" is uneven for this kernel size, so the input is copied into a padded tensor"))
}

// runConvolution records the copies of the kernel that PyTorch chooses, and returns its result.
func runConvolution(k *kernel.Call, x, weight kernel.Operand, bias *kernel.Operand, shape []dim.Dim) layout.Layout {
	oneDNN := usesOneDNN(k, x, weight)
	format := convFormat(k, x, weight, oneDNN)
	x, weight = k.Contiguous(x, format), k.Contiguous(weight, format)
	groups := k.Size("groups")
	dilated := slices.ContainsFunc(k.Sizes("dilation"), func(step dim.Dim) bool { return !k.Env.IsOne(step) })
	whole := k.Env.IsOne(groups) || x.Rank() == 5 && !dilated && !isTransposed(k) // that 3-D kernel takes all groups at once
	slicedByGroup := !whole && !k.Env.Eq(groups, shape[1])                        // a group of one channel has a single number
	if bias != nil && (oneDNN || slicedByGroup || (dilated || isTransposed(k)) && k.Env.IsOne(groups)) {
		k.Contiguous(*bias, ops.ContiguousFormat)
	}
	if oneDNN {
		// The kernel infers the format again from the copies' strides. With dims of size 1, it may find another.
		return k.LayoutIn(convFormat(k, x, weight, true), shape, x.DType)
	}
	if whole {
		return runPlainConvolution(k, x, weight, shape)
	}
	// The plain kernel takes one group at a time, and the results are concatenated.
	first := len(k.Hidden)
	partShape := slices.Concat(shape[:1], []dim.Dim{shape[1].FloorDiv(groups)}, shape[2:])
	part := runPlainConvolution(k, oneGroup(k, x, 1), oneGroup(k, weight, 0), partShape)
	for i := first; i < len(k.Hidden); i++ {
		k.Hidden[i].Bytes = k.Hidden[i].Bytes.Mul(groups)
	}
	return k.LayoutIn(ops.SuggestFormat(k.Env, part), shape, x.DType)
}

// oneGroup returns a group of the channels in dim d, packed in the format that the whole operand suggests.
func oneGroup(k *kernel.Call, o kernel.Operand, d int) kernel.Operand {
	group := o.With(o.WithAxis(d, o.Size(d).FloorDiv(k.Size("groups")), o.Axes[d].Stride))
	format := ops.SuggestFormat(k.Env, o.Layout)
	if format.Contiguous(k.Env, group.Layout) {
		return group
	}
	return k.CopyTo(group, k.LayoutIn(format, group.Shape(), o.DType),
		ops.Because(ops.NotContiguous, "each group of %s's channels is copied out in turn", o.Role))
}

// runPlainConvolution is the kernel without oneDNN. It too infers the format again, and copies what is not in it.
func runPlainConvolution(k *kernel.Call, x, weight kernel.Operand, shape []dim.Dim) layout.Layout {
	format := convFormat(k, x, weight, false)
	if isTransposed(k) && x.Rank() == 4 { // it packs the input once to check it, and once to compute
		k.Contiguous(x, format)
	}
	k.Contiguous(x, format)
	k.Contiguous(weight, format)
	return k.LayoutIn(format, shape, x.DType)
}

// convFormat is channels-last if either operand's strides suggest it. The plain 3-D kernel has no channels-last form.
func convFormat(k *kernel.Call, x, weight kernel.Operand, oneDNN bool) ops.MemoryFormat {
	if (oneDNN || x.Rank() == 4) && (x.LooksChannelsLast(k.Env) || weight.LooksChannelsLast(k.Env)) {
		return ops.ChannelsLastFor(x.Rank())
	}
	return ops.ContiguousFormat
}

// usesOneDNN is PyTorch's choice on a CPU with several threads and no 16-bit float instructions.
func usesOneDNN(k *kernel.Call, x, weight kernel.Operand) bool {
	large := func(d int) bool { return k.Env.Less(dim.Of(3), weight.Size(d)) }
	if isTransposed(k) {
		extra, _ := perDim(k, "output_padding", len(k.Tensor("weight").Axes)-2, 0)
		if stride, _ := perDim(k, "stride", len(extra), 1); !slices.EqualFunc(extra, stride, k.IsBelow) {
			return false
		}
	}
	return x.DType == layout.Float32 && (!k.Env.IsOne(k.Size("groups")) || large(-1) && large(-2) || !k.Env.IsOne(x.Size(0)) ||
		k.Env.Less(dim.Of(smallConvolution), dim.Product(x.Shape()[:4])))
}
