package torch

import (
	"cmp"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func copyOps() []ops.Op {
	return []ops.Op{
		{Names: "contiguous", Signature: "x, memory_format: format = ...", Forms: ops.Method, Copies: ops.May, Run: contiguous,
			Counterpart: "ascontiguousarray", Help: "Copy into the format (row-major by default), unless the tensor already has its flag."},
		{Names: "clone", Signature: "x, memory_format: format = None", Forms: methodAndFunction, Copies: ops.Always, Run: clone,
			Counterpart: "copy", Help: "Copy, keeping the order of the strides unless a format is given."},
		{Names: "to", Forms: ops.Method, Copies: ops.May, Run: to, Counterpart: "astype",
			Signature: "x, device: device = None, dtype: dtype = None, non_blocking: bool = False, copy: bool = False, " +
				"(other)|tensor: tensor = ..., (_non_blocking)|non_blocking: bool = False, (_copy)|copy: bool = False, memory_format: format = None",
			Help: "Convert to a dtype, memory format or device; does nothing if the tensor seems to match."},
		{Names: "cpu", Signature: "x, memory_format: format = None", Forms: ops.Method, Copies: ops.May, Run: cpu, Help: "Move to the CPU."},
		{Names: "cuda", Signature: "x, device: device = None, non_blocking: bool = False, memory_format: format = None", Forms: ops.Method,
			Copies: ops.May, Run: cuda, Help: "Move to the GPU."},
		{Names: "detach", Signature: "x", Forms: methodAndFunction, Copies: ops.Never, Run: detach, Counterpart: "view, with no argument",
			Help: "The same elements, outside autograd."},
		{Names: "data", Signature: "x", Forms: ops.Attribute, Copies: ops.Never, Run: detach, Help: "As detach."},
		{Names: "flip", Signature: "x, *dims: [ints]", Forms: methodAndFunction, Copies: ops.Always, Run: flip,
			Help: "Reverse the elements along dims."},
		{Names: "repeat", Signature: "x, *repeats: [sizes]", Forms: ops.Method, Copies: ops.Always, Run: repeat, Counterpart: "tile",
			Help: "Repeat the whole tensor a number of times along each dim."},
		{Names: "tile", Signature: "x, *dims: [sizes]", Forms: methodAndFunction, Copies: ops.Always, Run: tile,
			Help: "As repeat, with missing leading counts taken as 1."},
	}
}

func detach(c *ops.Call) (ops.Result, error) {
	result, err := c.View(c.X.Layout)
	result.Tensor.Grad, result.Detaches = ops.Untracked, true
	return result, err
}

func contiguous(c *ops.Call) (ops.Result, error) {
	format := c.Format(ops.ContiguousFormat)
	if format.Contiguous(c.Env, c.X.Layout) {
		flag := "contiguous"
		if format.Rank() > 0 {
			flag = string(format)
		}
		return unchanged(c, ops.Because(ops.NothingToDo, "the tensor already counts as %s, so its strides, offset and storage stay as they are", flag))
	}
	if format == ops.PreserveFormat {
		return ops.Result{}, ops.Reject(ops.BadArgument, "contiguous cannot copy into preserve_format; clone can")
	}
	to, err := emptyLike(c, format, c.X.DType)
	if err != nil {
		return ops.Result{}, err
	}
	return c.Copied(to, whyNotIn(c, format))
}

// unchanged returns the input as it is, with a note that says why.
func unchanged(c *ops.Call, note *ops.Reason) (ops.Result, error) {
	result, err := c.Same()
	result.Notes = []*ops.Reason{note}
	return result, err
}

func whyNotIn(c *ops.Call, format ops.MemoryFormat) *ops.Reason {
	switch {
	case format.Contiguous(c.Env, c.X.Layout):
		return ops.Because(ops.FormatChange, "the tensor counts as %s, but to() looks at the order of all strides, including those of size-1 dims; "+
			"contiguous(memory_format) ignores those and would not copy", format)
	case format == ops.ContiguousFormat:
		return ops.WhyNotContiguous(c.Env, ops.NotContiguous, "it is not contiguous: ", c.X.Layout, layout.RowMajor(c.X.Rank()))
	}
	return ops.Because(ops.FormatChange, "%s needs dim 1 innermost and no gaps, and the tensor is not stored that way", format)
}

func clone(c *ops.Call) (ops.Result, error) {
	to, err := emptyLike(c, c.Format(ops.PreserveFormat), c.X.DType)
	if err != nil {
		return ops.Result{}, err
	}
	return c.Copied(to, ops.Because(ops.AskedToCopy, "clone always copies"))
}

func to(c *ops.Call) (ops.Result, error) {
	dtype, device := c.DType(c.X.DType), c.X.Device
	if other := c.Tensor("other"); other != nil {
		dtype, device = other.DType, other.Device
	} else if c.Has("device") {
		device = ops.NormalizeDevice(c.Str("device"))
	}
	return convert(c, dtype, device)
}

func cpu(c *ops.Call) (ops.Result, error) { return convert(c, c.X.DType, ops.NormalizeDevice("cpu")) }

func cuda(c *ops.Call) (ops.Result, error) {
	device := cmp.Or(c.Str("device"), "cuda")
	if !strings.HasPrefix(device, "cuda") {
		return ops.Result{}, ops.Reject(ops.BadArgument, "cuda moves a tensor to a GPU, and %s is not a GPU; to() accepts any device", device)
	}
	return convert(c, c.X.DType, ops.NormalizeDevice(device))
}

// convert is Tensor.to and its shorthands, such as float and cuda.
func convert(c *ops.Call, dtype layout.DType, device string) (ops.Result, error) {
	format := c.Format(ops.PreserveFormat)
	var why *ops.Reason
	switch {
	case dtype != c.X.DType:
		why = ops.Because(ops.DTypeChange, "%s becomes %s, which needs a new storage", c.X.DType, dtype)
	case device != c.X.Device:
		why = ops.Because(ops.DeviceChange, "the tensor moves to another device")
	case c.Bool("copy") || c.Bool("_copy"):
		why = ops.Because(ops.AskedToCopy, "copy=True always copies")
	case format == ops.PreserveFormat:
		return c.Same()
	case format == ops.SuggestFormat(c.Env, c.X.Layout):
		if format.Contiguous(c.Env, c.X.Layout) {
			return c.Same()
		}
		return unchanged(c, ops.Because(ops.NothingToDo, "to() only checks whether the strides look channels-last, so the tensor is still not packed as %s; "+
			"contiguous(memory_format) would pack it", format))
	}
	to, err := emptyLike(c, format, dtype)
	if err != nil {
		return ops.Result{}, err
	}
	if dtype != c.X.DType && (dtype == layout.Float4E2M1FNX2 || c.X.DType == layout.Float4E2M1FNX2) && !c.X.Empty(c.Env) {
		return ops.Result{}, ops.Reject(ops.WrongDType, "PyTorch does not convert to or from %s; view reads its bytes", layout.Float4E2M1FNX2)
	}
	if why == nil {
		why = whyNotIn(c, format)
	}
	result, err := c.Copied(to, why)
	if result.Tensor.Device = device; device != c.X.Device && device != "" && device != ops.Meta {
		result.Notes = append(result.Notes, ops.Because(ops.DeviceDependent, "tlayout follows the CPU's rules; kernels on %s may choose other strides", device))
	}
	return result, err
}

func flip(c *ops.Call) (ops.Result, error) {
	dims, err := c.Axes("dims", wrapRank(c.X))
	if err != nil {
		return ops.Result{}, err
	}
	from, to := c.X.Layout, c.X.Preserved(c.Env, c.X.DType)
	if from.Rank() > 0 && !from.Empty(c.Env) {
		for _, d := range dims {
			from = from.Flip(d)
		}
		if kernel.HasLimitedSupport(c.X.DType) && !flipsByBlocks(c, from, to) {
			return ops.Result{}, ops.Raise(ops.NotImplementedError, ops.WrongDType,
				"PyTorch flips %s only where it can move whole rows; view it as a signed integer dtype first",
				c.X.DType)
		}
	}
	return c.CopiedFrom(from, to, ops.Because(ops.AskedToCopy, "flip always copies, because PyTorch has no negative strides"))
}

// flipsByBlocks reports whether a flip is a plain copy, or leaves the innermost dim contiguous and in order. Those cases
// work for every dtype.
func flipsByBlocks(c *ops.Call, from, to layout.Layout) bool {
	reversed, innermostIntact := false, false
	for d, a := range from.Axes {
		if !c.Env.IsOne(a.Size) {
			reversed = reversed || c.Env.IsNegative(a.Stride)
			innermostIntact = innermostIntact || c.Env.Eq(to.Axes[d].Stride, to.ItemSize()) && c.Env.Eq(a.Stride, to.ItemSize())
		}
	}
	return !reversed || innermostIntact
}

func repeat(c *ops.Call) (ops.Result, error) {
	counts := c.Sizes("repeats")
	if len(counts) < c.X.Rank() {
		return ops.Result{}, ops.Reject(ops.WrongRank, "repeat needs a count for each of the %d dims, and has %d; tile takes fewer", c.X.Rank(), len(counts))
	}
	return repeatBy(c, counts)
}

func tile(c *ops.Call) (ops.Result, error) {
	return repeatBy(c, ops.WithLeadingOnes(c.Sizes("dims"), c.X.Rank()))
}

func repeatBy(c *ops.Call, counts []dim.Dim) (ops.Result, error) {
	from, shape := rules.Tile(c.X.Layout, counts)
	if err := c.CheckSizes(shape); err != nil {
		return ops.Result{}, err
	}
	return c.CopiedFrom(from, layout.PackedRowMajor(c.Env, shape, c.X.DType),
		ops.Because(ops.AskedToCopy, "%s always copies the data for every repetition", c.Op.Name()))
}

// emptyLike returns the layout of torch.empty_like of the input.
func emptyLike(c *ops.Call, format ops.MemoryFormat, dtype layout.DType) (layout.Layout, error) {
	if format == ops.PreserveFormat {
		return c.X.Preserved(c.Env, dtype), nil
	}
	packed, err := c.CheckedLayoutIn(format, c.X.Shape(), dtype)
	return packed.WithEdgesOf(c.X.Layout), err
}

// toNumPy is Tensor.numpy, which with force=True first copies a tensor that is conjugated, negated or not on the CPU.
func toNumPy(c *ops.Call) (ops.Result, error) {
	if c.X.Device == "" && !c.X.Conjugated || !c.Bool("force") || !ops.NumPy.Has(c.X.DType) {
		result, err := rules.ToNumPy(c)
		if err == nil && c.X.Conjugated {
			err = c.RejectConjugated("an array")
		}
		return result, err
	}
	result, err := convert(c, c.X.DType, "")
	if c.X.Device == "" {
		result, err = resolve(c)
	}
	result.Tensor.Framework, result.Tensor.Grad, result.Detaches = ops.NumPy, ops.Untracked, true
	return result, err
}

func rollAndRepeatOps() []ops.Op {
	return []ops.Op{
		{Names: "roll", Signature: "x, shifts: sizes, dims: ints = None", Forms: methodAndFunction, Copies: ops.Always, Run: kernel.Run(roll),
			Help: "Shift elements around dims, with one copy for each dim."},
		{Names: "repeat_interleave", Signature: "x, repeats: operand, dim: int = None, *, output_size: size = None", Forms: ops.Method,
			Copies: ops.Always, Run: kernel.Run(repeatInterleave), Counterpart: "repeat", Help: "Repeat each element along a dim; row-major."},
		{Names: "repeat_interleave", Signature: "x, repeats: operand = ..., dim: int = None, *, output_size: size = None", Forms: ops.Function,
			Copies: ops.Always, Run: kernel.Run(repeatInterleave), Help: "As the method. Given only counts, it repeats each one's position."},
	}
}

// roll concatenates two slices, for one dim after another.
func roll(k *kernel.Call) (ops.Result, error) {
	x, shifts, dims := k.Input(), k.Sizes("shifts"), k.Ints("dims")
	if len(dims) == 0 && len(shifts) == 1 {
		if x.Rank() != 1 || !x.Empty(k.Env) {
			return rules.RollFlat(k, x, shifts[0]), nil
		}
		dims = []int{0}
	}
	k.RejectIf(len(shifts) != len(dims) || len(dims) == 0, ops.BadArgument, "roll needs a shift for each dim, and has %d for %d", len(shifts), len(dims))
	if x.Empty(k.Env) {
		return rules.Roll(k, x.Layout, x.Preserved(k.Env, x.DType), nil), nil
	}
	totals := make([]dim.Dim, x.Rank())
	for i, along := range dims {
		d := kernel.Must(ops.WrapAxis(along, x.Rank()))
		if i > 0 {
			k.CopyTo(x, x.Layout, ops.Because(ops.AskedToCopy, "roll takes one dim at a time, and copies for each"))
		}
		totals[d] = totals[d].Add(shifts[i])
		cut := shifts[i].Neg().Mod(x.Size(d))
		halves := []kernel.Operand{x.Resized(d, x.Size(d).Sub(cut)), x.Resized(d, cut)}
		x.Layout = k.LayoutIn(catFormat(k, halves), x.Shape(), x.DType).WithEdgesOf(x.Layout)
	}
	return rules.Roll(k, k.X.Layout, x.Layout, totals), nil
}

// repeatPositions is repeat_interleave of counts alone.
func repeatPositions(k *kernel.Call) (ops.Result, error) {
	if k.Given("dim") {
		return ops.Result{}, k.Missing("repeats")
	}
	kernel.Check(kernel.CheckRank(k.Input(), 1, 1))
	k.Contiguous(k.Input(), ops.ContiguousFormat)
	k.MayCopyInside()
	return k.Computed(kernel.Must(repeatInterleave(&kernel.Call{Call: k.With("repeats", k.X)})).Tensor.Layout)
}

func repeatInterleave(k *kernel.Call) (ops.Result, error) {
	if !k.Has("repeats") {
		return repeatPositions(k)
	}
	result := kernel.Must(rules.RepeatElements(k, "dim", readRepeats(k)))
	if k.Has("output_size") {
		d, _ := k.Axis("dim", result.Tensor.Rank())
		size := result.Tensor.Axes[d].Size
		k.RejectIf(!k.Env.NeedEq(size, k.Size("output_size")), ops.ShapeMismatch, "output_size is %v, and the repeats add up to %v", k.Size("output_size"), size)
	}
	return result, nil
}

func readRepeats(k *kernel.Call) rules.Repeats {
	counts := k.Arg("repeats")
	if ops.Is[dim.Dim](counts.Number) {
		return rules.KnownRepeats(k.Sizes("repeats"))
	}
	k.RaiseIf(counts.Number != nil, ops.TypeError, ops.BadArgument, "repeats must be an integer, or a tensor of them with one dim")
	kernel.Check(kernel.CheckRank(counts, 0, 1), ops.As(ops.NotImplementedError, checkIndexDType(counts)))
	if values := k.Elements(counts.Tensor); values != nil {
		known, _ := ops.Sizes(ops.List(values))
		return rules.KnownRepeats(known)
	}
	return rules.Repeats{Number: counts.Count(), Total: func(each dim.Dim) (dim.Dim, error) {
		if k.Has("output_size") {
			return k.Size("output_size"), k.CheckSizes(k.Sizes("output_size"))
		}
		sum, err := k.Tally(counts.Tensor, "the sum of the repeats", dim.Of(dim.Unbounded))
		return sum.Mul(each), err
	}}
}
