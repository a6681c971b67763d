package ops

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// Framework is the library whose rules a tensor follows.
type Framework string

const (
	Torch Framework = "torch"
	NumPy Framework = "numpy"
)

// ByFramework chooses between a value for PyTorch and one for NumPy.
func ByFramework[T any](f Framework, torch, numpy T) T {
	if f == NumPy {
		return numpy
	}
	return torch
}

// Title returns the framework's name as prose spells it.
func (f Framework) Title() string { return ByFramework(f, "PyTorch", "NumPy") }

// Other returns the framework that f is not.
func (f Framework) Other() Framework { return ByFramework(f, NumPy, Torch) }

// DefaultDType is the dtype of a source that names none, and of Python's float.
func (f Framework) DefaultDType() layout.DType { return ByFramework(f, layout.Float32, layout.Float64) }

// FloatOf returns the dtype of a true division: integers and bools become the default dtype.
func (f Framework) FloatOf(dtype layout.DType) layout.DType {
	if dtype.Inexact() {
		return dtype
	}
	return f.DefaultDType()
}

// Has reports whether the framework has the dtype.
func (f Framework) Has(dtype layout.DType) bool {
	if dtype.Described() {
		return f == NumPy
	}
	switch dtype {
	case layout.Float128, layout.Complex256:
		return f == NumPy
	case layout.BFloat16, layout.Complex32:
		return f == Torch
	}
	return f == Torch || dtype.Class() != layout.Floating || dtype.Size() > 1
}

// Storage is one allocation.
type Storage struct {
	ID    int // from 0, in the order of allocation; Unnumbered until a step holds it
	Bytes dim.Dim
	// Pinned is set for page-locked memory, from which a GPU can copy directly.
	Pinned bool

	tallies []tally
}

// Unnumbered marks a storage or a tensor that belongs to no step, such as a module's weight.
const Unnumbered = -1

// Tensor is a layout in a storage. It is immutable once a step holds it.
type Tensor struct {
	layout.Layout
	Framework Framework
	Storage   *Storage
	// Borrowed is set after from_numpy, where PyTorch's storage is only a part of the allocation.
	Borrowed *Window
	Step     int    // the step that holds it, or Unnumbered
	Device   string // empty for the CPU
	Grad     Grad
	Sibling  bool // one of the views that split, chunk or unbind made together, or a view of one
	// Conjugated is PyTorch's flag for a view whose values are the conjugates of those in its storage.
	// On a real tensor it is the negative bit, which the imaginary part of such a view has.
	Conjugated bool
	ReadOnly   bool
	Scalar     bool  // a NumPy scalar, which is 0-d and shares memory with nothing
	Literal    Value // the nested list that it was made from, if any
}

// Grad is how autograd sees a tensor, assuming that grad mode is on.
type Grad uint8

const (
	Untracked Grad = iota
	Leaf           // made with requires_grad=True, or a view of such a tensor
	Derived        // computed from one that requires grad
)

// RequiresGrad is PyTorch's requires_grad.
func (t *Tensor) RequiresGrad() bool { return t.Grad != Untracked && t.DType.Inexact() }

// Window is a range of a storage's bytes.
type Window struct{ Start, Bytes dim.Dim }

// Placed returns the tensor's layout with the offset counted from the start of the allocation.
func (t *Tensor) Placed() layout.Layout {
	placed := t.Layout
	if t.Borrowed != nil {
		placed.Offset = placed.Offset.Add(t.Borrowed.Start)
	}
	return placed
}

// WithLayout returns a tensor with another layout in t's storage.
func (t *Tensor) WithLayout(l layout.Layout) *Tensor { return heap.withLayout(t, l) }

func (a *Arena) withLayout(t *Tensor, l layout.Layout) *Tensor {
	view := a.tensors.Copy(*t)
	view.Layout, view.Step, view.Literal = l, Unnumbered, nil
	return view
}

// Allocate returns a tensor in a new storage of the given size.
func Allocate(framework Framework, l layout.Layout, bytes dim.Dim) *Tensor {
	return heap.allocate(framework, l, bytes)
}

func (a *Arena) allocate(framework Framework, l layout.Layout, bytes dim.Dim) *Tensor {
	t := a.tensors.New()
	t.Layout, t.Framework, t.Storage, t.Step = l, framework, a.storages.New(), Unnumbered
	t.Storage.ID, t.Storage.Bytes = Unnumbered, bytes
	return t
}

// NormalizeDevice returns a device as Tensor.Device holds it.
func NormalizeDevice(name string) string {
	switch name {
	case "cpu", "cpu:0":
		return ""
	case "cuda:0":
		return "cuda"
	}
	return name
}
