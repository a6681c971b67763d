package ops

import (
	"math"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

const sourceSignature = "shape: sizes, dtype: dtype = None, *, strides|stride: sizes = None, " +
	"offset|storage_offset: size = None, byte_strides: sizes = None, byte_offset: size = None, order: order = None, memory_format: format = None"

var (
	torchSource = Op{Names: "source", Signature: sourceSignature, Copies: Creates, Run: source, Framework: Torch, parsed: &parsedSignature{}}
	numpySource = Op{Names: "source", Signature: sourceSignature, Copies: Creates, Run: source, Framework: NumPy, parsed: &parsedSignature{}}
)

// Source returns the op that makes the tensor at the start of a chain.
func Source(framework Framework) *Op { return ByFramework(framework, &torchSource, &numpySource) }

func source(c *Call) (Result, error) {
	shape, dtype := c.Sizes("shape"), c.DType(c.Op.Framework.DefaultDType())
	if err := c.CheckSizes(shape); err != nil {
		return Result{}, err
	}
	const shapeAndDType paramSet = 0b11
	if c.given&^shapeAndDType == 0 && c.Op.Framework == Torch { // as most are
		return Created(c.NewTensor(layout.PackedRowMajor(c.Env, shape, dtype)))
	}
	strides, byteStrides := c.Has("strides"), c.Has("byte_strides")
	l, err := c.sourceLayout(shape, dtype, strides, byteStrides)
	if err != nil {
		return Result{}, err
	}
	offset, byteOffset := c.Has("offset"), c.Has("byte_offset")
	switch {
	case !strides && !byteStrides && !offset && !byteOffset:
		return Created(c.arena.allocate(c.Op.Framework, l, l.Bytes()))
	case offset && byteOffset:
		return Result{}, diag.Errorf(diag.Syntax, "give only one of offset= and byte_offset=")
	}
	l.Offset = c.Size("offset").Scale(dtype.Size()).Add(c.Size("byte_offset"))
	if c.Op.Framework == Torch && !l.WholeElements() {
		return Result{}, diag.Errorf(diag.Syntax, "PyTorch's strides and offset are whole elements, and %v takes %d bytes", dtype, dtype.Size()).
			With(SwitchTo(NumPy, "check the dtype"))
	}
	if c.Op.Framework == Torch && !c.AtLeast(l.Offset, 0) {
		return Result{}, Reject(OutOfRange, "the offset cannot be negative")
	}
	first, end := l.Extent(c.Env)
	if isInside := c.AtLeast(first, 0); !offset && !byteOffset { // negative strides count down from the offset
		l.Offset, end = first.Neg(), end.Sub(first)
	} else if !isInside {
		return Result{}, Reject(OutOfRange, "with this offset, elements would lie before the start of the storage")
	}
	result, err := Created(c.arena.allocate(c.Op.Framework, l, end))
	if byteStrides && !c.Has("dtype") {
		result.Notes = append(result.Notes, Because(AssumedDType, "no dtype is given, so each element is assumed to be %v, of %d bytes", dtype, dtype.Size()))
	} else if strides && looksLikeBytes(l) {
		result.Notes = append(result.Notes, Because(StridesLookLikeBytes,
			"strides= counts elements, and these look like bytes, as NumPy prints them; if so, write byte_strides= and the array's dtype"))
	}
	return result, err
}

// looksLikeBytes reports whether all strides are multiples of the smallest, and that is the size of a usual element.
func looksLikeBytes(l layout.Layout) bool {
	smallest, common := int64(math.MaxInt64), int64(0)
	for _, a := range l.Axes {
		stride, _ := l.InElements(a.Stride)
		if n, isNumber := stride.Int(); !isNumber {
			return false
		} else if n != 0 {
			smallest, common = min(smallest, max(n, -n)), dim.GCD64(common, max(n, -n))
		}
	}
	return smallest == common && smallest > 1 && (smallest == l.DType.Size() || smallest == 4 || smallest == 8)
}

func (c *Call) sourceLayout(shape []dim.Dim, dtype layout.DType, strides, byteStrides bool) (layout.Layout, error) {
	letter, format, order := c.Str("order"), c.Format(""), layout.RowMajor
	switch {
	case strides && byteStrides || (strides || byteStrides || letter != "") && format != "" || (strides || byteStrides) && letter != "":
		return layout.Layout{}, diag.Errorf(diag.Syntax, "give only one of strides=, byte_strides=, order= and channels_last")
	case strides:
		return c.StridedLayout(shape, c.Sizes("strides"), dtype.Size(), dim.Of(0), dtype)
	case byteStrides:
		return c.StridedLayout(shape, c.Sizes("byte_strides"), 1, dim.Of(0), dtype)
	case format == ChannelsLast:
		return c.CheckedLayoutIn(ChannelsLastFor(len(shape)), shape, dtype)
	case format != "" && format != ContiguousFormat:
		return c.CheckedLayoutIn(format, shape, dtype)
	case letter == "F":
		order = layout.ColumnMajor
	case letter != "" && letter != "C":
		return layout.Layout{}, diag.Errorf(diag.Syntax, "order= must be C or F")
	}
	if c.Op.Framework == NumPy {
		return layout.FreshNumPy(c.Env, shape, dtype, order(len(shape))), nil
	}
	return layout.Packed(c.Env, shape, dtype, order(len(shape))), nil
}

// StridedLayout checks and returns a layout that the user spells out. The strides are in units of so many bytes, and the
// offset is in bytes. PyTorch allows neither to be negative.
func (c *Call) StridedLayout(shape, strides []dim.Dim, unit int64, offset dim.Dim, dtype layout.DType) (l layout.Layout, err error) {
	if len(strides) != len(shape) {
		return l, Reject(WrongRank, "%s given for a shape of %s", diag.Count(len(strides), "stride"), diag.Count(len(shape), "dim"))
	}
	if err := c.CheckSizes(shape); err != nil {
		return l, err
	}
	for d, stride := range strides {
		if strides[d] = stride.Scale(unit); c.Op.Framework == Torch && !c.AtLeast(strides[d], 0) {
			return l, Reject(BadStrides, "PyTorch does not support negative strides, and the stride of dim %d is negative", d)
		}
	}
	if c.Op.Framework == Torch && !c.AtLeast(offset, 0) {
		return l, Reject(OutOfRange, "the offset cannot be negative")
	}
	return layout.Strided(shape, strides, offset, dtype), nil
}
