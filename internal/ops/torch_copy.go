package ops

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func torchCopyOps() []Op {
	return []Op{
		{Names: "contiguous", Signature: "x, memory_format: format = ...", Forms: Method, Copies: May, Run: torchContiguous,
			Counterpart: "ascontiguousarray", Help: "Copy into the format (row-major by default), unless the tensor already has its flag."},
		{Names: "clone", Signature: "x, memory_format: format = None", Forms: Method | Function, Copies: Always, Run: torchClone,
			Counterpart: "copy", Help: "Copy, keeping the order of the strides unless a format is given."},
		{Names: "to", Forms: Method, Copies: May, Run: torchTo, Counterpart: "astype",
			Signature: "x, device: device = None, dtype: dtype = None, non_blocking: bool = False, copy: bool = False, " +
				"(other)|tensor: tensor = ..., _non_blocking: bool = False, memory_format: format = None",
			Help: "Convert to a dtype, memory format or device; does nothing if the tensor seems to match."},
		{Names: "cpu", Signature: "x", Forms: Method, Copies: May, Run: torchCPU, Help: "Move to the CPU."},
		{Names: "cuda", Signature: "x, device: device = None, non_blocking: bool = False", Forms: Method, Copies: May, Run: torchCUDA,
			Help: "Move to the GPU."},
		{Names: "detach", Signature: "x", Forms: Method | Function, Copies: Never, Run: torchDetach, Counterpart: "view, with no argument",
			Help: "The same elements, outside autograd."},
		{Names: "data", Signature: "x", Forms: Attribute, Copies: Never, Run: torchDetach, Help: "As detach."},
		{Names: "flip", Signature: "x, *dims: [ints]", Forms: Method | Function, Copies: Always, Run: torchFlip,
			Help: "Reverse the elements along dims."},
		{Names: "repeat", Signature: "x, *repeats: [sizes]", Forms: Method, Copies: Always, Run: torchRepeat, Counterpart: "tile",
			Help: "Lay copies side by side, so many along each dim."},
		{Names: "tile", Signature: "x, *dims: [sizes]", Forms: Method | Function, Copies: Always, Run: torchTile,
			Help: "As repeat, with missing leading counts taken as 1."},
	}
}

func torchDetach(c *Call) (Result, error) {
	result, err := c.view(c.X.Layout)
	result.Tensor.Grad, result.Detaches = Untracked, true
	return result, err
}

func torchContiguous(c *Call) (Result, error) {
	format := c.format(ContiguousFormat)
	if format.holds(c.Env, c.X.Layout) {
		return noting(alreadyContiguous(format))(c.same())
	}
	if format == PreserveFormat {
		return Result{}, reject(badArgument, "contiguous cannot copy into preserve_format; clone can")
	}
	to, err := c.torchLike(format, c.X.DType)
	if err != nil {
		return Result{}, err
	}
	return c.copied(to, c.whyNotIn(format))
}

func alreadyContiguous(format MemoryFormat) *Reason {
	flag := "contiguous"
	if format.rank() > 0 {
		flag = string(format)
	}
	return Because(nothingToDo, "the tensor already counts as %s, so its strides, offset and storage stay as they are", flag)
}

func (c *Call) whyNotIn(format MemoryFormat) *Reason {
	switch {
	case format.holds(c.Env, c.X.Layout):
		return Because(otherFormat, "the tensor has the %s flag, but to goes by the order of all strides, those of size-1 dims too; "+
			"contiguous(memory_format) goes by the flag and would not copy", format)
	case format == ContiguousFormat:
		return whyNotPacked(c.Env, notContiguous, "it is not contiguous: ", c.X.Layout, layout.RowMajor(c.X.Rank()))
	}
	return Because(otherFormat, "%s needs dim 1 innermost and no gaps, and the tensor is not stored so", format)
}

func torchClone(c *Call) (Result, error) {
	to, err := c.torchLike(c.format(PreserveFormat), c.X.DType)
	if err != nil {
		return Result{}, err
	}
	return c.copied(to, Because(AskedToCopy, "clone always copies"))
}

func torchTo(c *Call) (Result, error) {
	dtype, device := c.dtype(c.X.DType), c.X.Device
	if other := c.tensor("other"); other != nil {
		dtype, device = other.DType, other.Device
	} else if c.Has("device") {
		device = deviceOf(c.text("device"))
	}
	return c.converted(dtype, device)
}

func torchCPU(c *Call) (Result, error) { return c.converted(c.X.DType, deviceOf("cpu")) }

func torchCUDA(c *Call) (Result, error) {
	device := cmp.Or(c.text("device"), "cuda")
	if !strings.HasPrefix(device, "cuda") {
		return Result{}, reject(badArgument, "cuda moves a tensor to a GPU, and %s is none of those; to takes any device", device)
	}
	return c.converted(c.X.DType, deviceOf(device))
}

// deviceOf returns a device as Tensor.Device holds it.
func deviceOf(name string) string {
	switch name {
	case "cpu":
		return ""
	case "cuda:0":
		return "cuda"
	}
	return name
}

// converted is to and its shorthands, such as float and cuda.
func (c *Call) converted(dtype layout.DType, device string) (Result, error) {
	format := c.format(PreserveFormat)
	var why *Reason
	switch {
	case dtype != c.X.DType:
		why = Because(dtypeChange, "%s becomes %s, which takes a new storage", c.X.DType, dtype)
	case device != c.X.Device:
		why = Because(deviceChange, "the tensor moves to another device")
	case c.flag("copy"):
		why = Because(AskedToCopy, "copy=True always copies")
	case format == PreserveFormat:
		return c.same()
	case format == suggestedFormat(c.Env, c.X.Layout):
		return c.keptAs(format)
	}
	to, err := c.torchLike(format, dtype)
	if err != nil {
		return Result{}, err
	}
	if dtype != c.X.DType && (dtype == layout.Float4E2M1FNX2 || c.X.DType == layout.Float4E2M1FNX2) && !c.X.Empty(c.Env) {
		return Result{}, reject(wrongDType, "PyTorch does not convert to or from %s; view reads its bytes", layout.Float4E2M1FNX2)
	}
	if why == nil {
		why = c.whyNotIn(format)
	}
	result, err := c.copied(to, why)
	if result.Tensor.Device = device; device != c.X.Device && device != "" {
		result.Notes = append(result.Notes, Because(otherDevice, "tlayout follows the CPU's rules; kernels on %s may choose other strides", device))
	}
	return result, err
}

// keptAs is a to(memory_format) that returns its input, which need not have the format's flag.
func (c *Call) keptAs(format MemoryFormat) (Result, error) {
	if format.holds(c.Env, c.X.Layout) {
		return c.same()
	}
	return noting(Because(nothingToDo, "to only checks whether the strides look channels-last, so the tensor is still not packed as %s; "+
		"contiguous(memory_format) would pack it", format))(c.same())
}

func torchFlip(c *Call) (Result, error) {
	dims, err := axes(c.integers("dims"), c.torchRank())
	if err != nil {
		return Result{}, err
	}
	from, to := c.X.Layout, c.X.Preserved(c.Env, c.X.DType)
	if from.Rank() > 0 && !from.Empty(c.Env) {
		for _, d := range dims {
			from = from.Flip(d)
		}
		if lacksKernels(c.X.DType) && !c.flipsByBlocks(from, to) {
			return Result{}, reject(wrongDType, "PyTorch flips %s only where it can move whole rows; view it as a signed integer dtype first", c.X.DType)
		}
	}
	return c.moved(from, to, Because(AskedToCopy, "flip always copies, because PyTorch has no negative strides"))
}

// flipsByBlocks reports whether a flip is a plain copy, or leaves the innermost dim packed and in order.
// Those need no kernel for the dtype.
func (c *Call) flipsByBlocks(from, to layout.Layout) bool {
	reversed, innermostIntact := false, false
	for d, a := range from.Axes {
		if !c.isOne(a.Size) {
			reversed = reversed || c.Env.Less(a.Stride, dim.Of(0))
			innermostIntact = innermostIntact || c.Env.Eq(to.Axes[d].Stride, to.ItemSize()) && c.Env.Eq(a.Stride, to.ItemSize())
		}
	}
	return !reversed || innermostIntact
}

func torchRepeat(c *Call) (Result, error) {
	counts := c.sizes("repeats")
	if len(counts) < c.X.Rank() {
		return Result{}, reject(wrongRank, "repeat needs a count for each of the %d dims, and has %d; tile takes fewer", c.X.Rank(), len(counts))
	}
	return c.repeated(counts)
}

func torchTile(c *Call) (Result, error) {
	return c.repeated(withLeadingOnes(c.sizes("dims"), c.X.Rank()))
}

func (c *Call) repeated(counts []dim.Dim) (Result, error) {
	from, shape := tiled(c.X.Layout, counts)
	if err := c.checkSizes(shape); err != nil {
		return Result{}, err
	}
	return c.moved(from, layout.PackedRowMajor(c.Env, shape, c.X.DType), Because(AskedToCopy, "%s always writes out every repetition", c.Op.Name()))
}

// tiled returns the view that reads l as often as a tiling does, and the tiling's shape. There is a count for each dim.
func tiled(l layout.Layout, counts []dim.Dim) (layout.Layout, []dim.Dim) {
	shape := withLeadingOnes(l.Shape(), len(counts))
	added := len(counts) - l.Rank()
	for d, count := range slices.Backward(counts) {
		shape[d] = shape[d].Mul(count)
		l = l.Insert(max(d-added, 0), count, dim.Of(0))
	}
	return l, shape
}
