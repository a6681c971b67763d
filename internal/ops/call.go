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

	params  []param
	values  []Value
	lengths []Arg
	room    [4]Value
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

func argument[T any](c *Call, name string) T {
	value, _ := c.Value(name).(T)
	return value
}

func (c *Call) size(name string) dim.Dim   { return argument[dim.Dim](c, name) }
func (c *Call) flag(name string) bool      { return argument[bool](c, name) }
func (c *Call) text(name string) string    { return argument[string](c, name) }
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
	op := c.Op.table.find(c.Op.Framework, name, AnyForm&^Einops)
	if op == nil {
		return Result{}, diag.Errorf(diag.Unsupported, "%s needs %s, which tlayout does not know", c.Op.Name(), name)
	}
	inner, err := op.Bind(c.Env, args, AsMethod)
	if err != nil {
		return Result{}, err
	}
	return inner.Run()
}

// axis turns a dim that may count from the end into its index among rank dims.
func axis(d, rank int) (int, error) {
	switch {
	case -rank <= d && d < rank:
		return (d + rank) % rank, nil
	case rank == 0:
		return 0, reject(outOfRange, "there is no dim %d: the tensor has no dims", d)
	}
	return 0, reject(outOfRange, "there is no dim %d: it must be from %d to %d", d, -rank, rank-1)
}

// axes is axis for several dims, which must differ.
func axes(dims []int, rank int) ([]int, error) {
	wrapped := make([]int, len(dims))
	for i, d := range dims {
		var err error
		if wrapped[i], err = axis(d, rank); err != nil {
			return nil, err
		}
		if slices.Contains(wrapped[:i], wrapped[i]) {
			return nil, reject(badArgument, "dim %d is named twice", wrapped[i])
		}
	}
	return wrapped, nil
}

// axisPair is axis for two arguments, which may name the same dim.
func (c *Call) axisPair(first, second string, rank int) (a, b int, err error) {
	if a, err = axis(c.integer(first), rank); err == nil {
		b, err = axis(c.integer(second), rank)
	}
	return a, b, err
}

// torchRank is the rank that PyTorch checks most dims against: a 0-d tensor answers to dims 0 and -1.
func (c *Call) torchRank() int { return max(c.X.Rank(), 1) }

func (c *Call) isZero(size dim.Dim) bool { return c.Env.Eq(size, dim.Of(0)) }
func (c *Call) isOne(size dim.Dim) bool  { return c.Env.Eq(size, dim.Of(1)) }

// atLeast reports whether a size reaches a bound, which working code is taken to ensure.
func (c *Call) atLeast(size dim.Dim, bound int64) bool { return c.Env.NeedLessEq(dim.Of(bound), size) }

func (c *Call) checkSizes(shape []dim.Dim) error {
	for _, size := range shape {
		if !c.atLeast(size, 0) {
			return reject(badArgument, "a size cannot be negative, and %v is", size)
		}
	}
	return nil
}
