package ops

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// Call is an op with its arguments bound. Their types are checked, so the accessors cannot fail; one that names
// an argument left out or None returns a zero value.
type Call struct {
	Env *dim.Env
	Op  *Op
	X   *Tensor // the first argument, if that is a tensor
	// Scope gives sizes to the axes that an einops pattern leaves open. It may be nil.
	Scope Scope
	// NoGrad is set inside no_grad, where results are not tracked and a leaf may be written to.
	NoGrad bool

	params   []param
	values   []Value
	spelling Spelling
	given    paramSet
	keywords paramSet // those given by keyword
	lengths  []Arg
	room     [4]Value
}

// Scope is the program around a call.
type Scope interface {
	// SizeNamed returns the size that a name stands for. With declare, an unbound name becomes a named size,
	// where the program has such.
	SizeNamed(name string, declare bool) (dim.Dim, bool)
}

// Run applies the op.
func (c *Call) Run() (Result, error) {
	result, err := c.Op.Run(c)
	if c.NoGrad && err == nil && result.Tensor != nil && result.Tensor.Grad == Derived && result.Tensor.Storage.ID == Unnumbered {
		result.Tensor.Grad = Untracked
	}
	if err == nil && c.X != nil && c.X.Scalar && result.Tensor != nil {
		result = c.afterScalar(result)
	}
	if rejection, ok := err.(*Reason); ok {
		rejection.env = c.Env
	} else if result.Why != nil {
		result.Why.env = c.Env
	}
	for _, hidden := range result.Hidden {
		hidden.Why.env = c.Env
	}
	return result, err
}

// Value returns an argument as it was given, or nil.
func (c *Call) Value(name string) Value {
	for i := range c.params {
		if c.params[i].name == name {
			return c.values[i]
		}
	}
	return nil
}

// Has reports whether an argument is there and is not None.
func (c *Call) Has(name string) bool { return c.Value(name) != nil }

// isGiven reports whether an argument was written, even as None.
func (c *Call) isGiven(name string) bool { return c.isIn(c.given, name) }

// byKeyword reports whether an argument was given by its keyword, and not by position.
func (c *Call) byKeyword(name string) bool { return c.isIn(c.keywords, name) }

func (c *Call) byPosition(name string) bool { return c.isIn(c.given&^c.keywords, name) }

func (c *Call) isIn(set paramSet, name string) bool {
	i := slices.IndexFunc(c.params, func(p param) bool { return p.name == name })
	return i >= 0 && set.has(i)
}

func argument[T Value](c *Call, name string) T {
	value, _ := c.Value(name).(T)
	return value
}

func (c *Call) size(name string) dim.Dim   { return argument[dim.Dim](c, name) }
func (c *Call) flag(name string) bool      { return bool(argument[Bool](c, name)) }
func (c *Call) text(name string) string    { return string(argument[Str](c, name)) }
func (c *Call) tensor(name string) *Tensor { return argument[*Tensor](c, name) }

func (c *Call) integer(name string) int {
	n, _ := c.size(name).Int()
	return int(n)
}

func (c *Call) sizes(name string) []dim.Dim {
	if sizes, ok := Sizes(c.Value(name)); ok {
		return sizes
	}
	return nil
}

func (c *Call) integers(name string) []int {
	sizes := c.sizes(name)
	numbers := make([]int, len(sizes))
	for i, size := range sizes {
		n, _ := size.Int()
		numbers[i] = int(n)
	}
	return numbers
}

// dtype returns the dtype argument, or the fallback if there is none.
func (c *Call) dtype(fallback layout.DType) layout.DType {
	if dtype, ok := c.Value("dtype").(layout.DType); ok {
		return dtype
	}
	return fallback
}

func (c *Call) missing(name string) *diag.Error {
	return diag.Errorf(diag.Syntax, "%s needs its %s argument", c.Op.Called(), name).WithHint("usage: %s", c.Op.Usage())
}

// delegate runs another op of the same framework on x, for ops that the framework defines by others.
func (c *Call) delegate(name string, x *Tensor, values ...Value) (Result, error) {
	args := []Arg{{Value: x}}
	for _, value := range values {
		args = append(args, Arg{Value: value})
	}
	return c.delegateWith(name, args...)
}

// delegateWith is delegate for arguments that include keywords, or no tensor.
func (c *Call) delegateWith(name string, args ...Arg) (Result, error) {
	inner, err := c.Op.table.find(c.Op.Framework, name, AnyForm&^Einops).Bind(c.Env, args, AsMethod)
	if err != nil {
		return Result{}, err
	}
	return inner.Run()
}
