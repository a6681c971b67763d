package ops

import "github.com/tlayout/tlayout/internal/layout"

// Framework is whose rules a tensor follows.
type Framework string

const (
	Torch Framework = "torch"
	NumPy Framework = "numpy"
)

// Title returns the framework's name as prose spells it.
func (f Framework) Title() string {
	if f == NumPy {
		return "NumPy"
	}
	return "PyTorch"
}

// Other returns the framework that f is not.
func (f Framework) Other() Framework {
	if f == NumPy {
		return Torch
	}
	return NumPy
}

// DefaultDType is the dtype of a source that names none, and of Python's float.
func (f Framework) DefaultDType() layout.DType {
	if f == NumPy {
		return layout.Float64
	}
	return layout.Float32
}

// Has reports whether the framework has the dtype.
func (f Framework) Has(dtype layout.DType) bool {
	switch dtype {
	case layout.Float128, layout.Complex256:
		return f == NumPy
	case layout.BFloat16, layout.Complex32:
		return f == Torch
	}
	return f == Torch || dtype.Class() != layout.Floating || dtype.Size() > 1
}
