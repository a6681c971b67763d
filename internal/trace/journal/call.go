package journal

import (
	"cmp"
	"encoding/json"
	"slices"
)

// Line is a line of the traced program.
type Line struct {
	File     string // from its package down, if it is in an installed one
	Path     string
	Line     int
	Function string
	Code     string
	// Start and End are the line and the column, in bytes from 0, of the call's two ends. Python tells them from 3.11 on.
	Start, End []int
	Ignore     bool // it has the comment that accepts its copies
}

// Place is where a call was made. Its Site is empty if no line is known.
type Place struct {
	Site   Line
	Caller *Line // the user's own line, if the Site is in an installed package
}

// The forms of a call, other than that of a method.
const (
	Function   = "function"
	Functional = "functional"
	Node       = "node" // of autograd, in backward
	Other      = "other"
)

// Call is an op that ran, with its observed tensors.
type Call struct {
	Place           *Place `json:"-"`
	Module, Test    string
	Op, Form, Phase string
	ForwardOp       string `json:"forward_op"` // that made a Node
	Args            []Value
	Kwargs          []Keyword
	Outputs         []*Tensor
	Copies          []Copy   `json:"-"`
	Saved           []Output `json:"-"` // the operands of a Node's forward call that were not contiguous
	NoGrad          bool     `json:"no_grad"`
	Autocast        bool
	// Mixed marks the call that stands for all further kinds at its site, once that has too many.
	Mixed bool
	// Whole is set if nothing was folded. Then an op "input" has a tensor from outside, with its Name if that is known.
	Whole  bool
	Name   string
	InInit bool   `json:"in_init"`
	Error  string // that it raised
}

// Copy is one of a call's layout copies.
type Copy struct {
	Counts
	Operand *Tensor
	Wanted  string // a chain's step that makes the same copy of the operand
	Size    int64  // of the first
}

// Output is one of a call's tensors.
type Output struct {
	Call  *Call
	Index int
}

// Tensor is a tensor as it was observed, with its strides and offset in elements.
type Tensor struct {
	Shape, Strides []int64
	Offset         int64
	DType, Device  string
	Storage        int64 // tells storages apart within one call, or within steps that were not folded
	StorageBytes   int64 `json:"storage_bytes"`
	Grad           string
	Conjugated     bool
	// Source is the output that this is, or that it took its layout from. Its Call is nil if there is none.
	Source Output `json:"-"`
	From   int
}

func (t *Tensor) resolve(p *process) { t.Source = p.output(t.From) }

// SameLayout compares all but the offsets.
func (t *Tensor) SameLayout(other *Tensor) bool {
	return slices.Equal(t.Shape, other.Shape) && slices.Equal(t.Strides, other.Strides) && t.DType == other.DType
}

// Value is an argument. At most one field is set, and none for a kind of value that the tracer does not write.
type Value struct {
	Plain              json.RawMessage `json:"-"` // None, a bool, an integer or a string
	Float, Constant    string
	Tuple, List, Slice []Value
	Tensor             *Tensor
	Array              *Tensor // of NumPy, with strides in bytes
}

// UnmarshalJSON implements json.Unmarshaler.
func (v *Value) UnmarshalJSON(text []byte) error {
	if text[0] != '{' {
		v.Plain = slices.Clone(text)
		return nil
	}
	type fields Value
	return json.Unmarshal(text, (*fields)(v))
}

// Keyword is an argument that was given by name.
type Keyword struct {
	Name  string
	Value Value
}

// UnmarshalJSON implements json.Unmarshaler.
func (k *Keyword) UnmarshalJSON(text []byte) error {
	var pair [2]json.RawMessage
	if err := json.Unmarshal(text, &pair); err != nil {
		return err
	}
	return cmp.Or(json.Unmarshal(pair[0], &k.Name), json.Unmarshal(pair[1], &k.Value))
}

// EachTensor visits the tensors among the arguments, in order.
func (c *Call) EachTensor(visit func(*Tensor)) {
	for _, arg := range c.Args {
		arg.eachTensor(visit)
	}
	for _, arg := range c.Kwargs {
		arg.Value.eachTensor(visit)
	}
}

func (v Value) eachTensor(visit func(*Tensor)) {
	if v.Tensor != nil {
		visit(v.Tensor)
	}
	for _, item := range slices.Concat(v.Tuple, v.List, v.Slice) {
		item.eachTensor(visit)
	}
}
