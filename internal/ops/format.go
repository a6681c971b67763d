package ops

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// MemoryFormat is one of PyTorch's memory formats.
type MemoryFormat string

const (
	ContiguousFormat MemoryFormat = "contiguous_format"
	ChannelsLast     MemoryFormat = "channels_last"
	ChannelsLast3D   MemoryFormat = "channels_last_3d"
	PreserveFormat   MemoryFormat = "preserve_format"
)

func memoryFormatNames() []string {
	return []string{string(ContiguousFormat), string(ChannelsLast), string(ChannelsLast3D), string(PreserveFormat)}
}

// ParseMemoryFormat reads a memory format's name.
func ParseMemoryFormat(name string) (MemoryFormat, bool) {
	return MemoryFormat(name), slices.Contains(memoryFormatNames(), name)
}

// Format returns the memory_format argument, or the fallback if there is none.
func (c *Call) Format(fallback MemoryFormat) MemoryFormat {
	return cmp.Or(argument[MemoryFormat](c, "memory_format"), fallback)
}

// Rank returns the one rank that a channels-last format applies to, or 0 for the other formats.
func (f MemoryFormat) Rank() int {
	switch f {
	case ChannelsLast:
		return 4
	case ChannelsLast3D:
		return 5
	}
	return 0
}

// ChannelsLastFor returns the channels-last format for a tensor of 4 or 5 dims.
func ChannelsLastFor(rank int) MemoryFormat {
	if rank == ChannelsLast3D.Rank() {
		return ChannelsLast3D
	}
	return ChannelsLast
}

// Contiguous is PyTorch's is_contiguous(memory_format=f).
func (f MemoryFormat) Contiguous(env *dim.Env, l layout.Layout) bool {
	if f.Rank() == 0 {
		return l.Contiguous(env)
	}
	return l.Rank() == f.Rank() && l.ChannelsLast(env)
}

// SuggestFormat returns the memory format that PyTorch infers from the strides when an op has to choose one.
func SuggestFormat(env *dim.Env, l layout.Layout) MemoryFormat {
	if l.LooksChannelsLast(env) {
		return ChannelsLastFor(l.Rank())
	}
	return ContiguousFormat
}

// LayoutIn returns the layout of a new PyTorch tensor. The format must be valid for the shape's rank.
func (c *Call) LayoutIn(format MemoryFormat, shape []dim.Dim, dtype layout.DType) layout.Layout {
	if format == ContiguousFormat {
		return layout.PackedRowMajor(c.Env, shape, dtype)
	}
	return layout.PackedWithZeroStrides(shape, dtype, layout.ChannelsLast(len(shape)))
}

// CheckedLayoutIn is LayoutIn for a format that the user chose, which may be invalid.
func (c *Call) CheckedLayoutIn(format MemoryFormat, shape []dim.Dim, dtype layout.DType) (layout.Layout, error) {
	switch {
	case format == PreserveFormat:
		return layout.Layout{}, Reject(BadArgument, "preserve_format does not apply here: there is no layout to keep")
	case format != ContiguousFormat && len(shape) != format.Rank():
		return layout.Layout{}, Reject(WrongRank, "%s needs %d dims, and this tensor has %d", format, format.Rank(), len(shape))
	}
	return c.LayoutIn(format, shape, dtype), nil
}
