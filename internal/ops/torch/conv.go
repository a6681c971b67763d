package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// smallConvolution is the largest input, in elements, that PyTorch convolves without oneDNN.
const smallConvolution = 20480

func convOps() []ops.Op {
	const (
		operands = "x, weight: tensor, bias: tensor = None, stride: sizes = 1, "
		patches  = "kernel_size: sizes, dilation: sizes = 1, padding: sizes = 0, stride: sizes = 1"
	)
	row := func(name string, spatial int) ops.Op {
		return computeOp(ops.Function|ops.Functional, name, operands+"padding: any = 0, dilation: sizes = 1, groups: size = 1",
			func(k *kernel.Call) layout.Layout { return convolve(k, spatial) },
			"Convolution: channels-last if the input or the weight is. An operand in another format is copied.").WithAutocast(ops.ToLow)
	}
	transposedRow := func(name string, spatial int) ops.Op {
		op := row(name, spatial)
		op.Signature = operands + "padding: sizes = 0, output_padding: sizes = 0, groups: size = 1, dilation: sizes = 1"
		op.Help = "Transposed convolution, with the formats and copies of a convolution."
		return op
	}
	return []ops.Op{
		row("conv1d", 1), row("conv2d", 2), row("conv3d", 3),
		transposedRow("conv_transpose1d", 1), transposedRow("conv_transpose2d", 2), transposedRow("conv_transpose3d", 3),
		functionalOp("unfold", "x, "+patches, im2col, "F.unfold lays out each window of an image as a column; row-major. A chain means the method, which is a view."),
		functionalOp("fold", "x, output_size: sizes, "+patches, col2im, "Add columns back into the windows of an image; row-major."),
	}
}

func convWindow(k *kernel.Call, size []dim.Dim) window {
	w := window{size: size, stride: perDim(k, "stride", len(size), 1), dilation: perDim(k, "dilation", len(size), 1), padding: make([]dim.Dim, len(size))}
	switch k.Str("padding") {
	case "valid":
	case "same":
		for d := range size {
			k.RejectIf(!k.Env.IsOne(w.stride[d]), ops.BadArgument, "padding \"same\" needs stride 1")
			w.padding[d] = w.extent(d).FloorDiv(dim.Of(2))
		}
	default:
		w.padding = perDim(k, "padding", len(size), 0)
	}
	return w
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
func transposedSizes(k *kernel.Call, w window, sizes []dim.Dim) []dim.Dim {
	extra := perDim(k, "output_padding", len(sizes), 0)
	for d, size := range sizes {
		k.RejectIf(!k.IsBelow(extra[d], w.stride[d]) && !k.IsBelow(extra[d], w.dilation[d]), ops.BadArgument,
			"output_padding must be below the stride or the dilation, and is %v", ops.Shape(extra))
		sizes[d] = size.Plus(-1).Mul(w.stride[d]).Add(w.extent(d)).Add(extra[d]).Plus(1).Sub(w.padding[d].Scale(2))
		k.NoRuleIf(!k.AtLeast(sizes[d], 1), "a padding that leaves nothing of the result, which only some kernels reject", "pad less")
	}
	return sizes
}

func requireConvolution(k *kernel.Call, x, weight kernel.Operand, bias *kernel.Operand) {
	groups := k.Size("groups")
	channels, filters := channelsOf(k, weight)
	k.RejectIf(!k.AtLeast(groups, 1) || !k.Env.NeedLessEq(groups, weight.Size(0)) || !k.Env.NeedDivisible(weight.Size(0), groups), ops.ShapeMismatch,
		"the %v channels in the weight's first dim do not divide into %v groups", weight.Size(0), groups)
	k.RejectIf(!k.Env.NeedEq(x.Size(1), channels), ops.ShapeMismatch, "the input has %v channels, and the weight takes %v", x.Size(1), channels)
	k.NeedsBindingIf(x.Empty(k.Env) || weight.Empty(k.Env) || x.DType.Class() != layout.Floating, "a convolution of empty tensors, or of any but floats")
	if bias != nil {
		k.NoRuleIf(bias.DType != weight.DType, "a bias of another dtype than the weight, which only some kernels reject", "give both one dtype")
		kernel.Check(k.CheckShape(*bias, filters))
	}
	kernel.Check(checkSameDType(x, weight))
}

func convolve(k *kernel.Call, spatial int) layout.Layout {
	x, weight, bias := k.Input(), k.Arg("weight"), k.OptionalArg("bias")
	kernel.Check(kernel.CheckRank(x, spatial+1, spatial+2), kernel.CheckRank(weight, spatial+2, spatial+2), k.CheckDType(x.DType, kernel.Numeric))
	if x.Rank() == spatial+1 {
		x = unsqueezed(x, 0)
	}
	w := convWindow(k, weight.Shape()[2:])
	requireConvolution(k, x, weight, bias)
	if k.Str("padding") == "same" {
		x = withOddPadding(k, x, w)
	}
	sizesOf := outputSizes
	if isTransposed(k) {
		sizesOf = transposedSizes
	}
	_, filters := channelsOf(k, weight)
	shape := slices.Concat([]dim.Dim{x.Size(0), filters}, sizesOf(k, w, x.Shape()[2:]))
	k.Note(ops.DeviceDependent, "this follows the CPU's choice of kernel; oneDNN and cuDNN may also reorder operands in buffers of their own")
	var result layout.Layout
	if spatial == 1 { // it runs as a 2-D convolution of height 1
		x, weight = unsqueezed(k.Contiguous(x, ops.ContiguousFormat), 2), unsqueezed(weight, 2)
		result = runConvolution(k, x, weight, bias, slices.Insert(shape, 2, dim.Of(1))).Select(2, dim.Of(0))
	} else {
		result = runConvolution(k, x, weight, bias, shape)
	}
	if k.X.Rank() == spatial+1 {
		result = result.Select(0, dim.Of(0))
	}
	return result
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
	var part layout.Layout
	partShape := slices.Concat(shape[:1], []dim.Dim{shape[1].FloorDiv(groups)}, shape[2:])
	repeatingCopies(k, groups, func() { part = runPlainConvolution(k, oneGroup(k, x, 1), oneGroup(k, weight, 0), partShape) })
	return k.LayoutIn(ops.SuggestFormat(k.Env, part), shape, x.DType)
}

// oneGroup returns a group of the channels in dim d, packed in the format that the whole operand suggests.
func oneGroup(k *kernel.Call, o kernel.Operand, d int) kernel.Operand {
	group := o.Resized(d, o.Size(d).FloorDiv(k.Size("groups")))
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
	spatial := k.Tensor("weight").Rank() - 2
	if isTransposed(k) && !slices.EqualFunc(perDim(k, "output_padding", spatial, 0), perDim(k, "stride", spatial, 1), k.IsBelow) {
		return false
	}
	return x.DType == layout.Float32 && (!k.Env.IsOne(k.Size("groups")) || large(-1) && large(-2) || !k.Env.IsOne(x.Size(0)) ||
		k.Env.Less(dim.Of(smallConvolution), dim.Product(x.Shape()[:4])))
}

func convolveTimeFirst(k *kernel.Call) layout.Layout {
	x, weight, bias := k.Input(), k.Arg("weight"), k.Arg("bias")
	kernel.Check(kernel.CheckRank(x, 3, 3), kernel.CheckRank(weight, 3, 3))
	kernel.Check(k.CheckShape(weight, weight.Size(0), x.Size(2), weight.Size(2)), k.CheckShape(bias, weight.Size(2)))
	length := x.Size(0).Add(k.Size("pad").Scale(2)).Sub(weight.Size(0)).Plus(1)
	k.NoRuleIf(x.DType.Class() != layout.Floating || checkSameDType(x, weight, bias) != nil || !k.AtLeast(k.Size("pad"), 0) || !k.AtLeast(length, 1) ||
		x.Empty(k.Env) || weight.Empty(k.Env) || !x.Contiguous(k.Env),
		"conv_tbc of these operands", "give floats of one dtype, a contiguous input, and a kernel that fits in it once padded")
	k.MayCopyInside()
	return k.RowMajor([]dim.Dim{length, x.Size(1), weight.Size(2)}, x.DType)
}

// patchWindow reads the window of unfold and fold.
func patchWindow(k *kernel.Call) window {
	return window{size: exactlyPerDim(k, "kernel_size", 2, 1), stride: exactlyPerDim(k, "stride", 2, 1),
		padding: exactlyPerDim(k, "padding", 2, 0), dilation: exactlyPerDim(k, "dilation", 2, 1)}
}

func im2col(k *kernel.Call) layout.Layout {
	w := patchWindow(k)
	readSizesFirst(k, 3, 2)
	image := imageSizes(k, 2)
	x := k.Contiguous(k.Input(), ops.ContiguousFormat)
	return k.RowMajor(append(x.Shape()[:x.Rank()-3], x.Size(-3).Mul(dim.Product(w.size)), dim.Product(outputSizes(k, w, image))), x.DType)
}

func col2im(k *kernel.Call) layout.Layout {
	w, sizes := patchWindow(k), exactlyPerDim(k, "output_size", 2, 0)
	kernel.Check(checkImage(k, 2, 3))
	columns, area := dim.Product(outputSizes(k, w, sizes)), dim.Product(w.size)
	x := k.Contiguous(k.Input(), ops.ContiguousFormat)
	k.RejectIf(!k.Env.NeedDivisible(x.Size(-2), area) || !k.Env.NeedEq(x.Size(-1), columns), ops.ShapeMismatch,
		"the input has shape %v, and must end in %v columns whose length is a multiple of %v", ops.Shape(x.Shape()), columns, area)
	return k.RowMajor(append(x.Shape()[:x.Rank()-2], x.Size(-2).FloorDiv(area), sizes[0], sizes[1]), x.DType)
}
