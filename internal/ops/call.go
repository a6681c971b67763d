package ops

import (
	"cmp"
	"iter"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// Call is an op with its arguments bound and type-checked, so its accessors cannot fail. They take a parameter's first
// name in the signature, and return a zero value if the argument is None or the op has no such parameter.
type Call struct {
	Env *dim.Env
	Op  *Op
	X   *Tensor // the first argument, if that is a tensor
	// Scope supplies what the arguments do not: the values of tensors, and named sizes. It may be nil.
	Scope Scope
	// NoGrad is set inside no_grad, where results are not tracked and a leaf may be written to.
	NoGrad bool
	// Later is set for the outputs after the first that a program uses. The op ran once, so only the first has its hidden copies.
	Later    bool
	Spelling Spelling
	Lengths  []Arg // the keywords that a parameter of the type lengths took

	notes    []*Reason // on the sizes that this run took from data
	outs     []*Tensor // the argument out=, which no signature lists
	params   []param
	values   []Value
	given    paramSet
	keywords paramSet // those given by keyword
	arena    *Arena
}

// Scope is the program around a call.
type Scope interface {
	// SizeNamed returns the size that a name stands for. With declare, an unbound name becomes a new named size if the
	// program allows those.
	SizeNamed(name string, declare bool) (dim.Dim, bool)
	// Elements returns a tensor's values in row-major order, or nil if they are not known.
	Elements(t *Tensor) []Value
	// DataSize returns a new named size, from 0 to most, for a count that depends on a tensor's values. It reports false
	// if the program can have no more of those.
	DataSize(most dim.Dim) (dim.Dim, bool)
}

// Run applies the op.
func (c *Call) Run() (result Result, err error) {
	err = c.RunInto(&result)
	return result, err
}

// RunInto is Run for a caller that has a place for the result, which is large to copy.
func (c *Call) RunInto(result *Result) (err error) {
	c.notes = nil
	run := c.rule()
	if c.outs != nil {
		run = runWithOut
	}
	*result, err = run(c)
	if c.Later {
		result.Hidden = nil
	}
	if err == nil && result.InPlace {
		result.Tensor.Storage.Overwritten()
	}
	if c.NoGrad && err == nil && result.Tensor != nil && result.Tensor.Grad == Derived && result.Tensor.Storage.ID == Unnumbered {
		result.Tensor.Grad = Untracked
	}
	if err == nil && c.X != nil && c.X.Scalar && result.Tensor != nil && c.outs == nil {
		*result = c.adjustForScalar(*result)
	}
	if c.notes != nil {
		result.Notes = append(result.Notes, c.notes...)
	}
	result.MayBeView, result.plainCopy = !c.knowsOwner(result), false
	if rejection, ok := err.(*Reason); ok {
		rejection.env = c.Env
	} else if result.Why != nil {
		result.Why.env = c.Env
	}
	for i := range result.Hidden {
		result.Hidden[i].Why.env = c.Env
	}
	return err
}

// Value returns an argument of any type, or its default.
func (c *Call) Value(name string) Value {
	if i := c.position(name); i >= 0 {
		return c.values[i]
	}
	return nil
}

// Has reports whether an argument is there and is not None.
func (c *Call) Has(name string) bool { return c.Value(name) != nil }

// Given reports whether an argument was written, even as None.
func (c *Call) Given(name string) bool { return c.given.has(c.position(name)) }

// ByKeyword reports whether an argument was given by its keyword.
func (c *Call) ByKeyword(name string) bool { return c.keywords.has(c.position(name)) }

// ByPosition reports whether an argument was given by position.
func (c *Call) ByPosition(name string) bool { return c.Given(name) && !c.ByKeyword(name) }

func (c *Call) position(name string) int {
	for i := range c.params {
		if c.params[i].name == name {
			return i
		}
	}
	return -1
}

func argument[T Value](c *Call, name string) T {
	value, _ := c.Value(name).(T)
	return value
}

// Size, Bool, Str and Tensor each return an argument of that type.
func (c *Call) Size(name string) dim.Dim   { return argument[dim.Dim](c, name) }
func (c *Call) Bool(name string) bool      { return bool(argument[Bool](c, name)) }
func (c *Call) Str(name string) string     { return string(argument[Str](c, name)) }
func (c *Call) Tensor(name string) *Tensor { return argument[*Tensor](c, name) }

// Int returns an argument of the type int.
func (c *Call) Int(name string) int { return int(c.Size(name).Number()) }

// Sizes returns an argument of the type sizes, in a new slice that the caller may change.
func (c *Call) Sizes(name string) []dim.Dim {
	sizes, _ := c.arena.sizesOf(c.Value(name))
	return sizes
}

// Ints returns an argument of the type ints.
func (c *Call) Ints(name string) []int {
	sizes := c.Sizes(name)
	ints := c.arena.Ints.Make(len(sizes))
	for i, size := range sizes {
		ints[i] = int(size.Number())
	}
	return ints
}

// DType returns the dtype argument, or the fallback if there is none.
func (c *Call) DType(fallback layout.DType) layout.DType {
	return cmp.Or(argument[layout.DType](c, "dtype"), fallback)
}

// Tensors returns all tensors among the arguments, including those in lists.
func (c *Call) Tensors() []*Tensor { return tensorsIn(c.values) }

func tensorsIn(values []Value) []*Tensor {
	var tensors []*Tensor
	for _, v := range values {
		if t, ok := v.(*Tensor); ok {
			tensors = append(tensors, t)
		} else if items, ok := Items(v); ok {
			tensors = append(tensors, tensorsIn(items)...)
		}
	}
	return tensors
}

// HiddenWrites returns the arguments that the op writes to besides its result: the running statistics of a norm that
// takes new ones from its input, and the weight that an embedding rescales to max_norm.
func (c *Call) HiddenWrites() []*Tensor {
	switch {
	case c.Has("max_norm"):
		return tensorsIn([]Value{c.Value("weight")})
	case c.Bool("training") || c.Bool("use_input_stats"):
		return tensorsIn([]Value{c.Value("running_mean"), c.Value("running_var")})
	}
	return nil
}

// OperandValues yields the arguments of the types tensor and operand that are not None, each with its position.
func (c *Call) OperandValues() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		for i, v := range c.values {
			if kind := c.params[i].kind; (kind == tensorKind || kind == operandKind) && v != nil && !yield(i, v) {
				return
			}
		}
	}
}

// With returns a copy of the call with one argument replaced. The op must have a parameter of this name.
func (c *Call) With(name string, value Value) *Call {
	changed := *c
	changed.values = slices.Clone(c.values)
	changed.values[c.position(name)] = value
	changed.X, _ = changed.values[0].(*Tensor)
	return &changed
}

// Missing is the error for a required argument that was left out.
func (c *Call) Missing(name string) *diag.Error {
	return diag.Errorf(diag.Syntax, "%s needs its %s argument", c.Op.Called(), name).WithHint("usage: %s", c.Op.Usage())
}

// Delegate runs another op of the same framework on x. It is for ops that the framework builds from others.
func (c *Call) Delegate(name string, x *Tensor, values ...Value) (Result, error) {
	args := []Arg{{Value: x}}
	for _, value := range values {
		args = append(args, Arg{Value: value})
	}
	return c.DelegateArgs(name, args...)
}

// DelegateArgs is Delegate for arguments that have keywords, or that do not start with a tensor.
func (c *Call) DelegateArgs(name string, args ...Arg) (Result, error) {
	inner, err := c.Op.catalog.Find(c.Op.Framework, name, AnyForm&^Einops).BindIn(c.arena, c.Env, args, AsMethod)
	if err != nil {
		return Result{}, err
	}
	return inner.Run()
}
