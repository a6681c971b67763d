package eval

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/interp"
)

// storage is what untyped_storage and storage return.
type storage struct {
	of    *tensor
	typed bool
}

func (*storage) TypeName() string { return "Storage" }
func (*storage) String() string   { return "<storage>" }

// Identity implements interp.Identified. Only an untyped storage is one object however it is reached.
func (s *storage) Identity() any {
	if s.typed {
		return s
	}
	return s.of.now().Storage
}

// extent returns the part of the allocation that PyTorch's storage is.
func (s *storage) extent() ops.Window {
	if t := s.of.now(); t.Borrowed != nil {
		return *t.Borrowed
	}
	return ops.Window{Bytes: s.of.now().Storage.Bytes}
}

func (s *storage) itemSize() dim.Dim {
	if s.typed {
		return s.of.now().ItemSize()
	}
	return dim.Of(1)
}

// Len implements interp.Sized.
func (s *storage) Len(*interp.Thread) dim.Dim { return s.extent().Bytes.FloorDiv(s.itemSize()) }

// Iterate implements interp.Iterable.
func (s *storage) Iterate(th *interp.Thread) interp.Next { return th.Iterate(s.toList(th)) }

// Index implements interp.Indexable.
func (s *storage) Index(th *interp.Thread, index Value) Value { return th.Index(s.toList(th), index) }

func (s *storage) toList(th *interp.Thread) Value {
	whole := *s.of.now()
	if !s.typed {
		whole.DType = layout.Uint8
	}
	whole.Layout, whole.Literal = layout.PackedRowMajor(th.Env, []dim.Dim{s.Len(th)}, whole.DType), nil
	return hostOf(th).toList(&whole)
}

// Attr implements interp.HasAttrs.
func (s *storage) Attr(th *interp.Thread, name string) (Value, bool) {
	if m := hostOf(th); name != "data_ptr" && m.mayHaveRoomToSpare(s.of.now()) {
		return th.NewData("how much the kernel allocated"), true
	}
	switch name {
	case "data_ptr":
		return question(name, hostOf(th).addressOf(s.of.now(), s.extent().Start, s.extent().Bytes))
	case "nbytes":
		return question(name, s.extent().Bytes)
	case "size":
		return question(name, s.Len(th))
	case "element_size":
		return question(name, s.itemSize())
	case "untyped":
		return question(name, &storage{of: s.of})
	case "tolist":
		return method(name, func(interp.Args) Value { return s.toList(th) })
	}
	return nil, false
}

// mayHaveRoomToSpare reports whether a tensor's storage comes from a kernel that allocates first and shrinks later.
func (m *machine) mayHaveRoomToSpare(t *ops.Tensor) bool {
	maker := m.Maker(t)
	if maker == ops.Unnumbered || m.Steps[maker].Op == nil {
		return false
	}
	step := m.Steps[maker]
	mayBeLoss := step.Effect == ops.Compute && step.Tensor.Rank() == 0 && step.Op.Forms&ops.Method == 0
	return mayBeLoss || ops.HasWord("lstsq unfold unique_consecutive conv_transpose3d", step.Op.Name())
}
