package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

const convSettings = "stride: sizes = 1, padding: any = 0, dilation: sizes = 1, groups: size = 1"

// smallConvolution is the largest input, in elements, that PyTorch convolves without oneDNN.
const smallConvolution = 20480

func torchConvOps() []Op {
	row := func(name string, spatial int) Op {
		return Op{Names: name, Signature: "x, weight: tensor, bias: tensor = None, " + convSettings, Forms: Function | Functional, Copies: Computes,
			Run: computing(func(k *kernel) (layout.Layout, error) {
				return k.convolve(spatial, k.named("weight"), k.optional("bias"))
			}),
			Help: "Convolution: channels-last if the input or the weight is, and whichever is not stored so is copied."}
	}
	return []Op{
		row("conv1d", 1), row("conv2d", 2), row("conv3d", 3),
		{Names: "unfold", Signature: "x, kernel_size: sizes, dilation: sizes = 1, padding: sizes = 0, stride: sizes = 1", Forms: Functional,
			Copies: Computes, Run: computing(torchPatches),
			Help: "F.unfold lays out each window of an image as a column; row-major. A chain means the method, which is a view."},
	}
}

// window is how a convolution or a pool moves, with an entry for each spatial dim.
type window struct {
	size, stride, padding, dilation []dim.Dim
	roundsUp                        bool
}

// perDim reads an argument that is one number for all spatial dims, or one for each.
func (k *kernel) perDim(name string, spatial int, least int64) ([]dim.Dim, error) {
	values := k.sizes(name)
	if len(values) == 1 {
		values = slices.Repeat(values, spatial)
	}
	if len(values) != spatial {
		return nil, reject(badArgument, "%s takes one integer or %d, not %s", name, spatial, diag.Clip(Repr(k.Value(name))))
	}
	if slices.ContainsFunc(values, func(v dim.Dim) bool { return !k.atLeast(v, least) }) {
		return nil, reject(badArgument, "%s must be at least %d, and is %v", name, least, Shape(values))
	}
	return values, nil
}

// exactlyPerDim is perDim for an argument in which a tuple of one does not stand for all dims.
func (k *kernel) exactlyPerDim(name string, spatial int, least int64) ([]dim.Dim, error) {
	if items, several := Items(k.Value(name)); several && len(items) != spatial {
		return nil, reject(badArgument, "%s takes one integer or a tuple of %d, not %s", name, spatial, diag.Clip(Repr(k.Value(name))))
	}
	return k.perDim(name, spatial, least)
}

// reach returns how far the window's last element lies from its first.
func (w window) reach(d int) dim.Dim { return w.size[d].Sub(dim.Of(1)).Mul(w.dilation[d]) }

// positions returns how many places the window takes along each of the spatial sizes.
func (k *kernel) positions(w window, sizes []dim.Dim) ([]dim.Dim, error) {
	counts := make([]dim.Dim, len(sizes))
	for d, size := range sizes {
		room := size.Add(w.padding[d].Scale(2)).Sub(w.reach(d))
		counts[d] = ceilDiv(room, w.stride[d])
		if w.roundsUp { // a last window may stick out, but must start before the padding on the right
			counts[d] = k.atMost(ceilDiv(room.Sub(dim.Of(1)), w.stride[d]).Add(dim.Of(1)), ceilDiv(size.Add(w.padding[d]), w.stride[d]))
		}
		if !k.atLeast(counts[d], 1) {
			return nil, reject(shapeMismatch, "a window of %v does not fit in an input of %v", Shape(w.size), Shape(sizes))
		}
	}
	return counts, nil
}

func (k *kernel) convWindow(size []dim.Dim) (window, error) {
	stride, strideErr := k.perDim("stride", len(size), 1)
	dilation, err := k.perDim("dilation", len(size), 1)
	w := window{size: size, stride: stride, dilation: dilation, padding: make([]dim.Dim, len(size))}
	if err = cmp.Or(strideErr, err); err != nil || k.text("padding") == "valid" {
		return w, err
	}
	if k.text("padding") != "same" {
		w.padding, err = k.perDim("padding", len(size), 0)
		return w, err
	}
	for d := range size {
		if !k.isOne(stride[d]) {
			return w, reject(badArgument, "padding \"same\" needs stride 1")
		}
		w.padding[d] = w.reach(d).FloorDiv(dim.Of(2))
	}
	return w, nil
}

func torchPatches(k *kernel) (layout.Layout, error) {
	size, sizeErr := k.exactlyPerDim("kernel_size", 2, 1)
	stride, strideErr := k.exactlyPerDim("stride", 2, 1)
	padding, paddingErr := k.exactlyPerDim("padding", 2, 0)
	dilation, dilationErr := k.exactlyPerDim("dilation", 2, 1)
	if err := cmp.Or(sizeErr, strideErr, paddingErr, dilationErr, k.checkImage(3, 4)); err != nil {
		return layout.Layout{}, err
	}
	x := k.packed(k.input(), ContiguousFormat)
	channels := x.Rank() - 3
	counts, err := k.positions(window{size: size, stride: stride, padding: padding, dilation: dilation}, x.Shape()[channels+1:])
	shape := append(x.Shape()[:channels], x.size(channels).Mul(dim.Product(size)), dim.Product(counts))
	return layout.PackedRowMajor(k.Env, shape, x.DType), err
}

func (k *kernel) checkConvolution(x, weight operand, bias *operand) error {
	groups, filters := k.size("groups"), weight.size(0)
	switch {
	case !k.atLeast(groups, 1) || !k.Env.NeedLessEq(groups, filters) || !k.Env.NeedDivisible(filters, groups):
		return reject(shapeMismatch, "%v output channels do not fall into %v groups", filters, groups)
	case !k.Env.NeedEq(x.size(1), weight.size(1).Mul(groups)):
		return reject(shapeMismatch, "the input has %v channels, and the weight takes %v", x.size(1), weight.size(1).Mul(groups))
	case x.Empty(k.Env) || weight.Empty(k.Env) || x.DType.Class() != layout.Floating:
		return unsupportedForm("a convolution of empty tensors, or of any but floats", "bind the result with --let")
	case bias != nil && bias.DType != weight.DType:
		return unsupportedForm("a bias of another dtype than the weight, which only some kernels reject", "give both one dtype")
	case bias != nil:
		return cmp.Or(k.checkShape(*bias, filters), checkSameDType(x, weight))
	}
	return checkSameDType(x, weight)
}

func (k *kernel) convolve(spatial int, weight operand, bias *operand) (layout.Layout, error) {
	x := k.input()
	if err := cmp.Or(checkRank(x, spatial+1, spatial+2), checkRank(weight, spatial+2, spatial+2), k.checkDomain(x.DType, numeric)); err != nil {
		return layout.Layout{}, err
	}
	if x.Rank() == spatial+1 {
		x.Layout = unsqueezed(x.Layout, 0)
	}
	w, err := k.convWindow(weight.Shape()[2:])
	if err = cmp.Or(err, k.checkConvolution(x, weight, bias)); err != nil {
		return layout.Layout{}, err
	}
	if k.text("padding") == "same" {
		x = k.withOddPadding(x, w)
	}
	sizes, err := k.positions(w, x.Shape()[2:])
	if err != nil {
		return layout.Layout{}, err
	}
	k.note(otherDevice, "this follows the CPU's choice of kernel; oneDNN and cuDNN may also reorder operands in buffers of their own")
	shape := slices.Concat([]dim.Dim{x.size(0), weight.size(0)}, sizes)
	var result layout.Layout
	if spatial == 1 { // it runs as a 2-D convolution of height 1
		x = k.packed(x, ContiguousFormat)
		x.Layout, weight.Layout = unsqueezed(x.Layout, 2), unsqueezed(weight.Layout, 2)
		result = k.runConvolution(x, weight, bias, slices.Insert(shape, 2, dim.Of(1))).Select(2, dim.Of(0))
	} else {
		result = k.runConvolution(x, weight, bias, shape)
	}
	if k.X.Rank() == spatial+1 {
		result = result.Select(0, dim.Of(0))
	}
	return result, nil
}

// withOddPadding adds what padding "same" needs on one side only, which the kernels cannot do themselves.
func (k *kernel) withOddPadding(x operand, w window) operand {
	shape := x.Shape()
	for d := range w.size {
		shape[2+d] = shape[2+d].Add(w.reach(d).Mod(dim.Of(2)))
	}
	if x.HasShape(k.Env, shape) {
		return x
	}
	return k.hide(x, k.newIn(suggestedFormat(k.Env, x.Layout), shape, x.DType),
		Because(AskedToCopy, "padding \"same\" is uneven for this kernel size, so the input is copied into a padded tensor"))
}

// runConvolution records the copies of the kernel that PyTorch chooses, and returns its result.
func (k *kernel) runConvolution(x, weight operand, bias *operand, shape []dim.Dim) layout.Layout {
	oneDNN := k.usesOneDNN(x, weight)
	format := k.convFormat(x, weight, oneDNN)
	x, weight = k.packed(x, format), k.packed(weight, format)
	groups := k.size("groups")
	dilated := slices.ContainsFunc(k.sizes("dilation"), func(step dim.Dim) bool { return !k.isOne(step) })
	slicedByGroup := !k.isOne(groups) && !k.Env.Eq(groups, shape[1]) // a group of one channel has a single number
	if bias != nil && (oneDNN || slicedByGroup || dilated && k.isOne(groups)) {
		k.packed(*bias, ContiguousFormat)
	}
	if oneDNN || k.isOne(groups) {
		// The kernel looks at the strides again, and with size-1 dims the copies may read otherwise.
		return k.newIn(k.convFormat(x, weight, oneDNN), shape, x.DType)
	}
	// The plain kernel takes one group at a time, and the results are concatenated.
	group := x.with(x.WithAxis(1, weight.size(1), x.Axes[1].Stride))
	if format = suggestedFormat(k.Env, x.Layout); !format.holds(k.Env, group.Layout) {
		k.hide(x, x.Layout, Because(notContiguous, "each group of the input's channels is copied out in turn"))
		group.Layout = k.newIn(format, group.Shape(), x.DType)
	}
	partShape := slices.Concat(shape[:1], []dim.Dim{shape[1].FloorDiv(groups)}, shape[2:])
	part := k.newIn(k.convFormat(group, weight, false), partShape, x.DType)
	return k.newIn(suggestedFormat(k.Env, part), shape, x.DType)
}

// convFormat is channels-last if either operand looks so, except in the plain 3-D kernel, which has no such form.
func (k *kernel) convFormat(x, weight operand, oneDNN bool) MemoryFormat {
	if (oneDNN || x.Rank() == 4) && (x.LooksChannelsLast(k.Env) || weight.LooksChannelsLast(k.Env)) {
		return channelsLastAt(x.Rank())
	}
	return ContiguousFormat
}

// usesOneDNN is PyTorch's choice on a CPU with several threads and no 16-bit float instructions.
func (k *kernel) usesOneDNN(x, weight operand) bool {
	large := func(d int) bool { return k.Env.Less(dim.Of(3), weight.size(d)) }
	return x.DType == layout.Float32 && (!k.isOne(k.size("groups")) || large(-1) && large(-2) || !k.isOne(x.size(0)) ||
		k.Env.Less(dim.Of(smallConvolution), dim.Product(x.Shape()[:4])))
}
