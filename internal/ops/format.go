package ops

import (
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

// format returns the memory_format argument, or the fallback if there is none.
func (c *Call) format(fallback MemoryFormat) MemoryFormat {
	if format, ok := c.Value("memory_format").(MemoryFormat); ok {
		return format
	}
	return fallback
}

// rank returns the one rank that a channels-last format applies to, or 0 for the other formats.
func (f MemoryFormat) rank() int {
	switch f {
	case ChannelsLast:
		return 4
	case ChannelsLast3D:
		return 5
	}
	return 0
}

func channelsLastAt(rank int) MemoryFormat {
	if rank == ChannelsLast3D.rank() {
		return ChannelsLast3D
	}
	return ChannelsLast
}

// holds is is_contiguous(memory_format=f).
func (f MemoryFormat) holds(env *dim.Env, l layout.Layout) bool {
	if f.rank() == 0 {
		return l.Contiguous(env)
	}
	return l.Rank() == f.rank() && l.ChannelsLast(env)
}

// suggestedFormat is the format that PyTorch reads from the strides when it has to choose one.
func suggestedFormat(env *dim.Env, l layout.Layout) MemoryFormat {
	if l.LooksChannelsLast(env) {
		return channelsLastAt(l.Rank())
	}
	return ContiguousFormat
}

// newIn returns the layout of a new PyTorch tensor in a format that suits its rank.
func (c *Call) newIn(format MemoryFormat, shape []dim.Dim, dtype layout.DType) layout.Layout {
	if format == ContiguousFormat {
		return layout.PackedRowMajor(c.Env, shape, dtype)
	}
	return layout.PackedThroughZero(shape, dtype, layout.ChannelsLast(len(shape)))
}

// pack is newIn for a format that the user chose, and so may not suit.
func (c *Call) pack(format MemoryFormat, shape []dim.Dim, dtype layout.DType) (layout.Layout, error) {
	switch {
	case format == PreserveFormat:
		return layout.Layout{}, reject(badArgument, "preserve_format does not apply here: there is no layout to keep")
	case format != ContiguousFormat && len(shape) != format.rank():
		return layout.Layout{}, reject(wrongRank, "%s needs %d dims, and this tensor has %d", format, format.rank(), len(shape))
	}
	return c.newIn(format, shape, dtype), nil
}

// torchLike returns the layout of a new tensor with the input's shape, in any format.
func (c *Call) torchLike(format MemoryFormat, dtype layout.DType) (layout.Layout, error) {
	if format == PreserveFormat {
		return c.X.Preserved(c.Env, dtype), nil
	}
	packed, err := c.pack(format, c.X.Shape(), dtype)
	if err != nil {
		return packed, err
	}
	return packed.Continuing(c.X.Layout), nil
}
