package rules

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// Positions are indices into one dim, or into a flattened tensor.
type Positions struct {
	Count  dim.Dim
	Values []ops.Value // nil if unknown
}

// knownNonzero returns the positions of the values that are not zero.
func knownNonzero(c *ops.Call, values []ops.Value) Positions {
	found := []ops.Value{}
	for position, v := range values {
		if n, isInteger := v.(dim.Dim); isInteger && !c.Env.IsZero(n) || !isInteger && v != ops.Float(0) {
			found = append(found, dim.Of(int64(position)))
		}
	}
	return Positions{dim.Of(int64(len(found))), found}
}

// Nonzero returns the row-major positions at which a tensor is not zero.
func Nonzero(c *ops.Call, t *ops.Tensor) (Positions, error) {
	if values := c.Elements(t); values != nil {
		return knownNonzero(c, values), nil
	}
	what := "the number of nonzero elements"
	if t.DType == layout.Bool {
		what = "the number of true elements in the mask"
	}
	count, err := c.Tally(t, what, t.Count())
	return Positions{Count: count}, err
}

// array returns the positions as an index array.
func (p Positions) array(c *ops.Call) IndexArray {
	return IndexArray{Layout: layout.PackedRowMajor(c.Env, []dim.Dim{p.Count}, layout.Int64), Values: p.Values}
}

// unravel turns row-major positions in l into an index array for each of its dims, which are numbered from first.
func (p Positions) unravel(c *ops.Call, l layout.Layout, first int) []DimIndex {
	indices := make([]DimIndex, l.Rank())
	for d := range indices {
		along := Positions{Count: p.Count}
		if p.Values != nil && l.Count().IsNumber() {
			along.Values = each.Map(p.Values, func(v ops.Value) ops.Value { return dim.Of(l.IndexAt(v.(dim.Dim).Number())[d]) })
		}
		indices[d] = DimIndex{along.array(c), first + d}
	}
	return indices
}

// Flat stands for the flattened tensor, in place of a dim.
const Flat = -1

// Take is the result of copying the listed entries of dim d from a view of the input, in row-major order. The positions
// must be in range.
func Take(c *ops.Call, from layout.Layout, d int, p Positions) ops.Result {
	s := Subscript{View: from, Adjacent: true, Indices: []DimIndex{{p.array(c), d}}}
	if d == Flat {
		s.View = Unsqueeze(from, 0)
		s.Indices = p.unravel(c, s.View, 0)
	}
	count := []dim.Dim{p.Count}
	to := layout.PackedRowMajor(c.Env, s.Shape(count), from.DType)
	why := ops.Because(ops.AskedToCopy, "%s always copies the elements that it takes", c.Op.Name())
	return ops.Result{Tensor: c.NewTensor(to), Effect: ops.Copy, Why: why, Moves: gatherMoves(c, s, count, to)}
}

// ErrOneOutput is the error for picking among the outputs of a call that has only one.
func ErrOneOutput(c *ops.Call) error {
	return diag.Errorf(diag.Syntax, "with these arguments %s has one output, and none to pick", c.Op.Called()).WithHint("to index it, put a | first")
}

// IndicesAlongDim is one output of nonzero as a tuple: a column of the matrix that has a row for each nonzero element.
// PyTorch stores that matrix by columns, and NumPy by rows.
func IndicesAlongDim(c *ops.Call, t *ops.Tensor) (ops.Result, error) {
	columns := max(t.Rank(), 1)
	d, err := kernel.Pick(c, columns)
	if err != nil {
		return ops.Result{}, err
	}
	found, err := Nonzero(c, t)
	shape, item := []dim.Dim{found.Count, dim.Of(int64(columns))}, dim.Of(layout.Int64.Size())
	strides := ops.ByFramework(c.Op.Framework, []dim.Dim{item, item.Mul(shape[0])}, []dim.Dim{item.Mul(shape[1]), item})
	matrix := c.NewTensor(layout.Strided(shape, strides, dim.Of(0), layout.Int64))
	return ops.Result{Tensor: matrix.WithLayout(matrix.Select(1, dim.Of(int64(d)))), Effect: ops.Compute, Unowned: c.Op.Framework == ops.NumPy}, err
}

// OutputPerDim is the Outputs of an op that gives IndicesAlongDim of its first argument if asTuple says so.
func OutputPerDim(asTuple func(*ops.Call) bool) func(*ops.Call) (dim.Dim, bool, error) {
	return func(c *ops.Call) (dim.Dim, bool, error) {
		if c.X == nil || !asTuple(c) {
			return dim.Of(1), false, nil
		}
		if c.X.Rank() == 0 && c.Op.Framework == ops.NumPy {
			return dim.Dim{}, true, ErrNonzeroOf0D()
		}
		return dim.Of(int64(max(c.X.Rank(), 1))), true, nil
	}
}

// HasOneOperand reports whether where is given only its condition.
func HasOneOperand(c *ops.Call) bool { return len((&kernel.Call{Call: c}).Operands()) == 1 }

// ErrNonzeroOf0D is NumPy's rejection of a 0-d array in nonzero.
func ErrNonzeroOf0D() error {
	return ops.Reject(ops.WrongRank, "a 0-d array has no axis to give indices for; use atleast_1d first")
}

// OutputsOfFlags is the Outputs of an op that gives one tensor, and another for each of the flags that is set.
func OutputsOfFlags(flags ...string) func(*ops.Call) (dim.Dim, bool, error) {
	return func(c *ops.Call) (dim.Dim, bool, error) {
		more := len(flagsSet(c, flags))
		return dim.Of(int64(1 + more)), more > 0, nil
	}
}

func flagsSet(c *ops.Call, flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return !c.Bool(flag) })
}

// UniqueOutput returns the shape and the dtype of the output of unique that the call picks. The flags ask for the outputs
// after the values. If consecutive is set, only equal neighbours count as one.
func UniqueOutput(c *ops.Call, consecutive bool, flags ...string) ([]dim.Dim, layout.DType, error) {
	outputs := append([]string{""}, flagsSet(c, flags)...)
	pick, err := kernel.Pick(c, len(outputs))
	if err != nil || outputs[pick] == "return_inverse" {
		return c.X.Shape(), layout.Int64, err
	}
	count, err := countDistinct(c, consecutive)
	if pick == 0 {
		return []dim.Dim{count}, c.X.DType, err
	}
	return []dim.Dim{count}, layout.Int64, err
}

func countDistinct(c *ops.Call, consecutive bool) (dim.Dim, error) {
	values := c.Elements(c.X)
	if values != nil && ops.Every(values, func(v ops.Value) bool { return ops.IsConstantInt(v) || ops.Is[ops.Float](v) }) {
		if !consecutive {
			slices.SortFunc(values, compareElements)
		}
		return dim.Of(int64(len(slices.CompactFunc(values, ops.Equal)))), nil
	}
	most := c.X.Count()
	if dim.Identical(most, dim.Of(1)) {
		return most, nil
	}
	what := "the number of distinct values"
	if consecutive {
		what = "the number of runs of equal values"
	}
	count, err := c.Tally(c.X, what, most)
	if err == nil && !c.X.Empty(c.Env) {
		c.Env.Limit(dim.Of(1), count)
	}
	return count, err
}

func compareElements(a, b ops.Value) int {
	if n, isInteger := a.(dim.Dim); isInteger {
		return cmp.Compare(n.Number(), b.(dim.Dim).Number())
	}
	return cmp.Compare(a.(ops.Float), b.(ops.Float))
}
