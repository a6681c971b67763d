package graph

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
)

// Step is a node of the graph: one op with the tensor that it gave, or a tensor that enters the program.
type Step struct {
	ops.Result
	Call
	Text     string
	Place    Place
	Module   string // the path of the layer that was running, such as blocks.3.attn
	Variable string // the Python variable that it was first assigned to
	Inputs   []int  // the steps whose tensors it reads
	Escapes  Escape
	// Repaired is set if the program has a view here that the framework rejects. See [Program.Repairing].
	Repaired bool
	// InInit is set if the step ran within an __init__ and outside any layer, and so once and not on every call.
	InInit bool
	// InInference is set inside inference_mode. Outside it, autograd cannot save a tensor that was made there.
	InInference bool
}

// Call is an op with its arguments: all that is needed to run a step again.
type Call struct {
	Op       *ops.Op   // nil for a stored tensor, and for the declared result of unknown code
	Args     []ops.Arg // as written, the input first
	Spelling ops.Spelling
	NoGrad   bool
	Later    bool // see [ops.Call]
	// ViaLayer is set if the program called a layer, and Op only lays out its result as that layer does.
	ViaLayer bool
	Data     Data   // what the op was told about values
	Parts    []Part // the ops that Op runs, if it is a [Composite]
}

// Escape is a set of ways in which a tensor reaches code that the graph does not show.
type Escape uint8

const (
	Returned   Escape = 1 << iota // or stored in an attribute
	Passed                        // to unknown code, which may need its layout or write to it
	LayoutRead                    // the program asked for its strides, offset or flags, or used "is"
	ValuesRead                    // in a way that makes no step, as print and item do
	Identified                    // the program used the Python object itself: its id, hash, class, attributes or hooks
)

// Place is a span in the main text or in a binding.
type Place struct {
	Source *diag.Source
	Span   diag.Span
}

// Position returns the line and column at which the place starts.
func (p Place) Position() diag.Position { return p.Source.Position(p.Span.Start) }

// Where names the place's line, as in "model.py:7".
func (p Place) Where() string { return p.Source.Where(p.Span) }

// Reason returns why a step copied: its own reason, or that of its first hidden copy. It is nil if it did not.
func (s *Step) Reason() *ops.Reason {
	if s.Why == nil && len(s.Hidden) > 0 {
		return s.Hidden[0].Why
	}
	return s.Why
}

// ReasonArgs returns the arguments that Reason is about.
func (s *Step) ReasonArgs() []ops.Arg {
	if s.Why == nil && len(s.Hidden) > 0 {
		return s.ArgsOf(&s.Hidden[0])
	}
	return s.Args
}

// ArgsOf narrows the step's arguments to the one that a hidden copy was made of.
func (s *Step) ArgsOf(hidden *ops.HiddenCopy) []ops.Arg {
	if hidden.Operand == nil {
		return s.Args
	}
	return []ops.Arg{{Value: hidden.Operand}}
}

// Bind matches the call's arguments to its op's parameters.
func (c *Call) Bind(env *dim.Env) (*ops.Call, *diag.Error) { return c.BindIn(nil, env) }

// BindIn is Bind for a call that allocates in an arena, which may be nil.
func (c *Call) BindIn(arena *ops.Arena, env *dim.Env) (*ops.Call, *diag.Error) {
	call, err := c.Op.BindIn(arena, env, c.Args, c.Spelling)
	if err != nil {
		return nil, err
	}
	if call.NoGrad, call.Later = c.NoGrad, c.Later; c.Data.Elements != nil || c.Data.Sizes != nil {
		call.Scope = &Recorder{Data: c.Data}
	}
	return call, nil
}

// Run binds the call and runs it.
func (c *Call) Run(env *dim.Env) (ops.Result, error) {
	bound, fault := c.Bind(env)
	if fault != nil {
		return ops.Result{}, fault
	}
	return bound.Run()
}

// AllowingCopy returns the reshape that gives the same elements as a view, and copies where the view would raise.
// It reports false if the call is no such view.
func (c Call) AllowingCopy() (Call, bool) {
	if c.Op == nil {
		return c, false
	}
	c.Args = slices.Clone(c.Args)
	switch name := c.Op.Name(); {
	case c.Op.Framework == ops.NumPy:
		all := len(c.Args)
		c.Args = slices.DeleteFunc(c.Args, func(arg ops.Arg) bool { return arg.Keyword == "copy" && arg.Value == ops.Bool(false) })
		return c, name == "reshape" && len(c.Args) < all
	case name == "view_as":
		c.Op = catalog.Find(ops.Torch, "reshape_as", ops.Method)
	case name == "view" && len(c.Args) > 1:
		c.Op, c.Args[1].Keyword = catalog.Find(ops.Torch, "reshape", ops.Method), ""
		_, hasSizes := ops.Sizes(c.Args[1].Value)
		return c, hasSizes
	default:
		return c, false
	}
	return c, true
}

// Map returns the call with each value in its arguments replaced, however deeply it is nested.
func (c Call) Map(replace func(ops.Value) ops.Value) Call {
	c.Args = slices.Clone(c.Args)
	for i := range c.Args {
		c.Args[i].Value = mapValue(c.Args[i].Value, replace)
	}
	return c
}

func mapValue(v ops.Value, replace func(ops.Value) ops.Value) ops.Value {
	mapAll := func(items []ops.Value) []ops.Value {
		return each.Map(items, func(item ops.Value) ops.Value { return mapValue(item, replace) })
	}
	switch v := v.(type) {
	case ops.Tuple:
		return ops.Tuple(mapAll(v))
	case ops.List:
		return ops.List(mapAll(v))
	case ops.Slice:
		return ops.Slice{Start: replace(v.Start), Stop: replace(v.Stop), Step: replace(v.Step)}
	}
	return replace(v)
}

// Equal reports whether two calls have one op and equal arguments.
func (c Call) Equal(other Call) bool {
	a, b := c.Op, other.Op
	// Each look-up of an alias gives an Op of its own.
	sameOp := a == b || a != nil && b != nil && a.Framework == b.Framework && a.Forms == b.Forms && a.Names == b.Names && a.Called() == b.Called()
	return sameOp && slices.EqualFunc(c.Args, other.Args, func(x, y ops.Arg) bool { return x.Keyword == y.Keyword && ops.Equal(x.Value, y.Value) })
}
