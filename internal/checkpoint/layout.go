package checkpoint

import (
	"fmt"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Loaded returns the tensor as the engine sees it, or says why the engine has no such tensor.
func (f *File) Loaded(t *Tensor) (*ops.Tensor, error) {
	dtype, known := layout.DTypeNamed(t.DType)
	switch {
	case t.Kind != Strided:
		return nil, fmt.Errorf("its kind is %s, not strided", t.Kind)
	case !known:
		return nil, fmt.Errorf("its dtype, %s, is not one that chains have", t.DType)
	}
	return ops.Allocate(t.Framework(), t.inBytes(t.ItemSize, dtype), dim.Of(f.Storages[t.Storage])), nil
}

// Framework returns the framework that loads the tensor. For safetensors that is taken to be PyTorch.
func (t *Tensor) Framework() ops.Framework {
	if t.NumPy {
		return ops.NumPy
	}
	return ops.Torch
}

// Geometry returns the tensor's layout with elements of one byte, which any dtype has the flags of.
// The tensor must have strides.
func (t *Tensor) Geometry() layout.Layout { return t.inBytes(1, layout.Uint8) }

func (t *Tensor) inBytes(itemSize int64, dtype layout.DType) layout.Layout {
	axes := make([]layout.Axis, len(t.Shape))
	for i, size := range t.Shape {
		axes[i] = layout.Axis{Size: dim.Of(size), Stride: dim.Of(t.Strides[i]).Scale(itemSize)}
	}
	return layout.Layout{Axes: axes, Offset: dim.Of(t.Offset).Scale(itemSize), DType: dtype}
}

// Contiguous is the framework's row-major flag. A tensor without strides does not have it.
func (t *Tensor) Contiguous() bool {
	return t.Strides != nil && t.Geometry().Contiguous(new(dim.Env))
}

// Dims converts sizes or strides for the engine.
func Dims(numbers []int64) []dim.Dim {
	dims := make([]dim.Dim, len(numbers))
	for i, n := range numbers {
		dims[i] = dim.Of(n)
	}
	return dims
}
