package numpy

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func bufferOps() []ops.Op {
	const part = "dtype: dtype = None, count: size = -1"
	return []ops.Op{
		{Names: "byteswap", Signature: "x, inplace: any = False", Forms: ops.Method, Copies: ops.May, Run: kernel.Run(byteSwap),
			Help: "Reverse the bytes of each element, and keep the dtype. The copy is in C order unless the input is F-contiguous."},
		{Names: "require", Signature: "x, dtype: dtype = None, requirements: any = None, *" + like, Forms: ops.Function, Copies: ops.May, Run: require,
			Help: "Copy unless the array has a dtype and some flags: C, F, A for aligned, or W for writeable."},
		{Names: "frombuffer", Signature: "buffer: any, " + part + ", offset: size = 0, *" + like, Forms: ops.Function, Copies: ops.Creates, Run: fromBuffer,
			Help: "A vector in the memory of bytes, which are read-only, or of a C-contiguous array."},
		{Names: "fromfile", Signature: "file: any, " + part + ", *, offset: size = 0, sep: default = ..." + like, Forms: ops.Function, Copies: ops.Creates, Run: fromFile,
			Help: "A new vector of count elements; the file must have as many."},
		{Names: "memmap", Signature: "filename: any, dtype: dtype = None, mode: str = r+, offset: size = 0, shape: sizes = None, order: order = C",
			Forms: ops.Function, Copies: ops.Creates, Run: memoryMap, Help: "An array of a given shape in a file's memory; read-only in mode r."},
	}
}

func byteSwap(k *kernel.Call) (ops.Result, error) {
	kernel.Check(checkFlags(k.Call, "inplace"))
	if isTrue(k.Call, "inplace") {
		result, err := writeArray(k)
		return result, ops.As(ops.ValueError, err)
	}
	result, err := k.Copied(emptyLike(k.Env, k.X.Layout, "A", k.X.DType), ops.Because(ops.AskedToCopy, "byteswap copies, unless inplace=True"))
	result.Moves = nil // no element keeps its value
	return result, err
}

// requiredFlags returns the first letter of each flag that require asks for.
func requiredFlags(c *ops.Call) (letters string, err error) {
	words, isList := ops.Items(c.Value("requirements"))
	for _, letter := range c.Str("requirements") {
		words = append(words, ops.Str(letter))
	}
	if c.Has("requirements") && !isList && !ops.Is[ops.Str](c.Value("requirements")) || !ops.Every(words, ops.Is[ops.Str]) {
		return "", ops.NoRule("these requirements", "give a list of strings")
	}
	for _, word := range words {
		flag := strings.ToUpper(string(word.(ops.Str)))
		if !ops.HasWord("C C_CONTIGUOUS CONTIGUOUS F F_CONTIGUOUS FORTRAN A ALIGNED W WRITEABLE O OWNDATA E ENSUREARRAY", flag) {
			return "", ops.Raise("KeyError", ops.BadArgument, "an array has no flag %s", diag.Clip(word.String()))
		}
		letters += flag[:1]
	}
	return letters, nil
}

func require(c *ops.Call) (ops.Result, error) {
	flags, err := requiredFlags(c)
	wants := func(flag string) bool { return strings.Contains(flags, flag) }
	order, needed, dtype := "A", "K", c.DType(c.X.DType)
	switch {
	case err != nil:
		return ops.Result{}, err
	case wants("C") && wants("F"):
		return ops.Result{}, ops.Reject(ops.BadArgument, "require takes C or F, not both")
	case wants("C"):
		order, needed = "C", "C"
	case wants("F"):
		order, needed = "F", "F"
	case flags == "" || dtype != c.X.DType:
		order = "K"
	}
	why := whyCopy(c, dtype, needed)
	switch {
	case why != nil:
	case c.X.Scalar:
		return c.Delegate("asarray", c.X)
	case wants("W") && c.X.ReadOnly:
		why = ops.Because(ops.AskedToCopy, "the array is read-only")
	case wants("A") && !isAligned(c):
		why = ops.Because(ops.AskedToCopy, "the array's offset or a stride is not a multiple of its dtype's alignment")
	case wants("O"):
		return ops.Result{}, ops.NoRule("the requirement OWNDATA", "call copy, whose result always owns its data")
	default:
		return c.Same()
	}
	return c.Copied(emptyLike(c.Env, c.X.Layout, order, dtype), why)
}

func isAligned(c *ops.Call) bool {
	fits := func(bytes dim.Dim) bool {
		return c.Env.NeedDivisible(bytes, dim.Of(c.X.DType.Description().Alignment()))
	}
	return c.X.Empty(c.Env) || fits(c.X.Offset) && !slices.ContainsFunc(c.X.Axes, func(a layout.Axis) bool { return !fits(a.Stride) && !c.Env.IsOne(a.Size) })
}

// immutableBytes is Python's bytes.
type immutableBytes interface{ ByteCount() int }

func fromBuffer(c *ops.Call) (ops.Result, error) {
	buffer, dtype := c.X, c.DType(layout.Float64)
	if data, ok := c.Value("buffer").(immutableBytes); ok {
		buffer = c.NewTensor(layout.PackedRowMajor(c.Env, []dim.Dim{dim.Of(int64(data.ByteCount()))}, layout.Uint8))
		buffer.ReadOnly = true
	}
	switch {
	case buffer == nil || buffer.Framework != ops.NumPy || buffer.Scalar:
		return ops.Result{}, ops.NeedsBinding("frombuffer of this kind of buffer")
	case !buffer.Contiguous(c.Env):
		return ops.Result{}, ops.WhyNotContiguous(c.Env, ops.BadStrides, "a buffer must be C-contiguous: ", buffer.Layout, layout.RowMajor(buffer.Rank()))
	}
	item, count, offset := dim.Of(dtype.Size()), c.Size("count"), c.Size("offset")
	left := buffer.Bytes().Sub(offset)
	switch {
	case !c.AtLeast(offset, 0) || !c.AtLeast(left, 0):
		return ops.Result{}, ops.Reject(ops.OutOfRange, "the offset must be from 0 to the buffer's %v bytes", buffer.Bytes())
	case !c.AtLeast(count, 0):
		if count = left.FloorDiv(item); !c.Env.NeedDivisible(left, item) {
			return ops.Result{}, ops.Reject(ops.ShapeMismatch, "%v bytes are not a whole number of elements of %v bytes", left, item)
		}
	case !c.Env.NeedLessEq(count.Mul(item), left):
		return ops.Result{}, ops.Reject(ops.OutOfRange, "%v elements take %v bytes, and the buffer has %v", count, count.Mul(item), left)
	}
	result := ops.Result{Tensor: buffer.WithLayout(layout.Strided([]dim.Dim{count}, []dim.Dim{item}, buffer.Offset.Add(offset), dtype)), Effect: ops.View}
	if c.X == nil {
		result.Effect, result.Unowned = ops.Input, true
	}
	return result, nil
}

func fromFile(c *ops.Call) (ops.Result, error) {
	if !c.AtLeast(c.Size("count"), 0) {
		return ops.Result{}, ops.NoRule("fromfile without a count, which depends on the file's size", "give count=")
	}
	return rules.Create(c, []dim.Dim{c.Size("count")}, layout.Float64)
}

func memoryMap(c *ops.Call) (ops.Result, error) {
	if err := checkChoice(c, "mode", "r c r+ w+ readonly copyonwrite readwrite write"); err != nil {
		return ops.Result{}, err
	}
	if !c.Has("shape") || !c.AtLeast(c.Size("offset"), 0) || !c.AtLeast(dim.Product(c.Sizes("shape")), 1) {
		return ops.Result{}, ops.NoRule("memmap without a shape that has elements, or with a negative offset", "give shape=")
	}
	if dtype := c.DType(layout.Uint8); !c.Env.NeedDivisible(c.Size("offset"), dim.Of(dtype.Description().Alignment())) {
		return ops.Result{}, ops.NoRule("memmap at an offset that is not aligned", "map bytes, then slice and view them")
	}
	if c.Str("order") != "F" {
		c = c.With("order", ops.Str("C"))
	}
	result, err := rules.Create(c, c.Sizes("shape"), layout.Uint8)
	if err == nil {
		result.Tensor.ReadOnly, result.Unowned = ops.HasWord("r readonly", c.Str("mode")), true
	}
	return result, err
}
