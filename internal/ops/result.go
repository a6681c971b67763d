package ops

import (
	"slices"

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

// Result is what an op returns. It has a Tensor, or else a Value such as a size or a module.
type Result struct {
	Tensor *Tensor
	Value  Value
	// TorchSize is set if the Value is a torch.Size rather than a plain tuple.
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
	// Unowned is set if the framework returns a view of the tensor that it allocated, so that NumPy's owndata flag is false.
	Unowned bool
	// MayBeView is set on a new tensor whose base is not known. Call.Run sets it.
	MayBeView bool

	plainCopy bool // it is from Call.Copied
}

// Move is one part of a copy. From and To have the same number of elements, which pair up in row-major order.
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

// HasNote reports whether the result has a note with this code.
func (r *Result) HasNote(code Code) bool {
	return slices.ContainsFunc(r.Notes, func(note *Reason) bool { return note.Code == code })
}

// WithInnerNotes adds to an op's notes those of an op inside it, each once. That an inner op had nothing to do is left out.
func WithInnerNotes(notes, inner []*Reason) []*Reason {
	for _, note := range inner {
		if note.Code != NothingToDo && !slices.ContainsFunc(notes, func(r *Reason) bool { return r.Template() == note.Template() }) {
			notes = append(notes, note)
		}
	}
	return notes
}

// NewTensor returns a tensor in a new storage, on the input's device. The layout must have no gaps.
func (c *Call) NewTensor(l layout.Layout) *Tensor {
	t := c.arena.allocate(c.Op.Framework, l, l.Bytes())
	if c.X != nil {
		t.Device = c.X.Device
	}
	if c.X != nil && c.X.RequiresGrad() && l.DType.Inexact() {
		t.Grad = Derived
	}
	return t
}

// Same is the result of an op that returns its input.
func (c *Call) Same() (Result, error) {
	return Result{Tensor: c.arena.withLayout(c.X, c.X.Layout), Effect: Same}, nil
}

// View is the result of an op that returns another layout in the input's storage.
func (c *Call) View(l layout.Layout) (Result, error) {
	return Result{Tensor: c.arena.withLayout(c.X, l), Effect: View}, nil
}

// Copied is the result of an op that copies the input's elements to a new layout, in the same row-major order.
func (c *Call) Copied(to layout.Layout, why *Reason) (Result, error) {
	result, err := c.CopiedFrom(c.X.Layout, to, why)
	result.plainCopy = true
	return result, err
}

// CopiedFrom is Copied for an op that reorders or repeats elements: from is the view of the input that it reads.
func (c *Call) CopiedFrom(from, to layout.Layout, why *Reason) (Result, error) {
	if c.X.Borrowed != nil {
		from = c.X.WithLayout(from).Placed()
	}
	return Result{Tensor: c.NewTensor(to), Effect: Copy, Why: why, Moves: []Move{{c.X, from, to}}}, nil
}

// Computed is the result of an op that writes new values to a new tensor.
func (c *Call) Computed(l layout.Layout) (Result, error) {
	return Result{Tensor: c.NewTensor(l), Effect: Compute}, nil
}

// knowsOwner reports whether a rule is known to tell a new tensor from a view of a temporary.
func (c *Call) knowsOwner(r *Result) bool {
	return c.Op.Outputs == nil && (c.Op.Elementwise || ByFramework(c.Op.Framework, r.plainCopy && !r.Unowned, !r.HasNote(UnknownCopies)))
}

// adjustForScalar corrects the result of an op on a NumPy scalar. NumPy first copies the scalar into a new array, and a
// method turns a 0-d result back into a scalar.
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

// Answer is the result of an op that returns something other than a tensor.
func Answer(v Value) (Result, error) { return Result{Value: v}, nil }

// Created is the result of a constructor.
func Created(t *Tensor) (Result, error) { return Result{Tensor: t, Effect: Input}, nil }
