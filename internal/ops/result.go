package ops

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// Effect is what a step did to memory. Its values are those of the JSON.
type Effect string

const (
	Input   Effect = "input"
	Same    Effect = "same" // the op had nothing to do
	View    Effect = "view"
	Copy    Effect = "copy"
	Compute Effect = "compute" // new values
)

// Result is what an op gives: a Tensor, or for a question or a module's constructor, a Value.
type Result struct {
	Tensor *Tensor
	Value  Value
	// TorchSize is set if the Value is a torch.Size, and no plain tuple.
	TorchSize bool
	Effect    Effect
	Why       *Reason // on a Copy
	// Moves says where a Copy's elements come from. It is nil where that depends on data.
	Moves   []Move
	Hidden  []HiddenCopy
	Notes   []*Reason
	InPlace bool // the op wrote into Tensor's existing storage
	// Detaches is set if the op would take a tensor that requires grad out of autograd.
	Detaches bool
	// Unowned is set if NumPy hands out a view of the array that it allocated, and not that array itself.
	Unowned bool
}

// Move is a part of a copy: From and To have as many elements, which pair up in the row-major order of each.
type Move struct {
	Source *Tensor
	From   layout.Layout // in Source's storage, offset as in Tensor.Placed
	To     layout.Layout // in the result's storage
}

// HiddenCopy is a copy that an op makes for its own use and then frees.
type HiddenCopy struct {
	Operand *Tensor
	Bytes   dim.Dim
	Why     *Reason
}

// BytesCopied returns all that the op copied, hidden copies included.
func (r *Result) BytesCopied() dim.Dim {
	bytes := dim.Of(0)
	if r.Effect == Copy {
		bytes = r.Tensor.Bytes()
	}
	for _, hidden := range r.Hidden {
		bytes = bytes.Add(hidden.Bytes)
	}
	return bytes
}

// Copied reports whether the op copied data. A copy of an empty tensor counts: it has a storage of its own.
func (r *Result) Copied() bool { return r.Effect == Copy || len(r.Hidden) > 0 }

// NewTensor returns a tensor in a new storage, on the input's device. The layout must have no gaps.
func (c *Call) NewTensor(l layout.Layout) *Tensor {
	t := Allocate(c.Op.Framework, l, l.Bytes())
	if c.X != nil {
		t.Device = c.X.Device
	}
	if c.X != nil && c.X.RequiresGrad() && l.DType.Inexact() {
		t.Grad = Derived
	}
	return t
}

func (c *Call) Same() (Result, error) {
	return Result{Tensor: c.X.WithLayout(c.X.Layout), Effect: Same}, nil
}

func (c *Call) View(l layout.Layout) (Result, error) {
	return Result{Tensor: c.X.WithLayout(l), Effect: View}, nil
}

// Copied is a copy that holds the input's elements in the same row-major order.
func (c *Call) Copied(to layout.Layout, why *Reason) (Result, error) {
	return c.CopiedFrom(c.X.Layout, to, why)
}

// CopiedFrom is a copy that holds the elements of a view of the input, in the same row-major order.
func (c *Call) CopiedFrom(from, to layout.Layout, why *Reason) (Result, error) {
	if c.X.Borrowed != nil {
		from = c.X.WithLayout(from).Placed()
	}
	return Result{Tensor: c.NewTensor(to), Effect: Copy, Why: why, Moves: []Move{{c.X, from, to}}}, nil
}

// Computed is a tensor of new values.
func (c *Call) Computed(l layout.Layout) (Result, error) {
	return Result{Tensor: c.NewTensor(l), Effect: Compute}, nil
}

// adjustForScalar corrects a result for NumPy's way with scalars: it first puts one in a new array, and its
// methods turn a 0-d result back into a scalar.
func (c *Call) adjustForScalar(result Result) Result {
	if result.Effect == View || result.Effect == Same {
		readOnly := result.Tensor.ReadOnly
		result, _ = c.Copied(result.Tensor.Layout, Because(ScalarCopy, "a NumPy scalar has no views; it is copied into an array first"))
		result.Tensor.Storage.Bytes, result.Tensor.ReadOnly = c.X.Bytes(), readOnly
	}
	if result.Tensor.Rank() == 0 && c.Op.Forms&(Method|Attribute) != 0 {
		result.Tensor.Scalar = true
	}
	return result
}

func Answer(v Value) (Result, error) { return Result{Value: v}, nil }

func Created(t *Tensor) (Result, error) { return Result{Tensor: t, Effect: Input}, nil }
