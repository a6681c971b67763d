package numpy

import (
	"cmp"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// matrixPartOps returns the rows of the functions on triangles and diagonals.
func matrixPartOps() []ops.Op {
	return []ops.Op{
		computeOp("tril triu", "x, k: size = 0", ops.Function, triangle, "Set to 0 what is above or below a diagonal; the last two axes are in C order."),
		{Names: "diag", Signature: "(x)|v: tensor, k|(offset): size = 0", Forms: ops.Function, Copies: ops.Computes, Run: diagOfVectorOrMatrix,
			Help: "A matrix with a vector as its diagonal, or a read-only view of a matrix's diagonal."},
		uncountedOp("diagflat", "(x)|v: tensor, k: size = 0", ops.Function, diagonalMatrix, "A matrix with the flattened array as its diagonal."),
		{Names: "tri", Signature: "(n)|N: size, (m)|M: size = None, k: size = 0, dtype: dtype = None, *" + like, Forms: ops.Function, Copies: ops.Creates, Run: tri,
			Help: "A new matrix, with ones up to a diagonal."},
		givingTuple(2, computeOp("tril_indices triu_indices", "n: size, k: size = 0, m: size = None", ops.Function, triangleIndices,
			"The rows and the columns of a triangle.")),
		givingTuple(2, computeOp("tril_indices_from triu_indices_from", "(x)|arr: tensor, k: size = 0", ops.Function, triangleIndices,
			"As tril_indices, for a matrix's shape.")),
	}
}

// triangle is np.where with a mask in C order.
func triangle(k *kernel.Call) (layout.Layout, error) {
	if k.X.Rank() == 0 {
		return layout.Layout{}, ops.Raise(ops.TypeError, ops.WrongRank, "a 0-d array has no triangle")
	}
	x := k.Input()
	mask := newArray(k, []dim.Dim{x.Size(-min(2, x.Rank())), x.Size(-1)}, layout.Bool)
	return kernel.WithHistory(iterated(k, x.DType, mask, x.Layout), []kernel.Operand{x}), nil
}

func diagOfVectorOrMatrix(c *ops.Call) (ops.Result, error) {
	switch c.X.Rank() {
	case 1:
		return uncounted(diagonalMatrix)(c)
	case 2:
		return c.Delegate("diagonal", c.X, c.Size("k"))
	}
	return ops.Result{}, ops.Reject(ops.WrongRank, "diag takes a vector or a matrix, and this has %d axes", c.X.Rank())
}

func diagonalMatrix(k *kernel.Call) (layout.Layout, error) {
	side := k.X.Count().Add(layout.Abs(k.Env, k.Size("k")))
	return newArray(k, []dim.Dim{side, side}, k.X.DType), nil
}

func atLeastZero(c *ops.Call, size dim.Dim) dim.Dim {
	if c.AtLeast(size, 0) {
		return size
	}
	return dim.Of(0)
}

// triangleShape returns the rows and the columns that a call asks for. A negative count gives none.
func triangleShape(c *ops.Call) []dim.Dim {
	return []dim.Dim{atLeastZero(c, c.Size("n")), atLeastZero(c, cmp.Or(c.Value("m"), c.Value("n")).(dim.Dim))}
}

func tri(c *ops.Call) (ops.Result, error) { return rules.Create(c, triangleShape(c), layout.Float64) }

func triangleIndices(k *kernel.Call) (layout.Layout, error) {
	var shape []dim.Dim
	if k.X == nil {
		shape = triangleShape(k.Call)
	} else if shape = k.X.Shape(); len(shape) != 2 {
		return layout.Layout{}, kernel.CheckRank(k.Input(), 2, 2)
	}
	rows, columns, offset := shape[0], shape[1], k.Size("k")
	if strings.HasPrefix(k.Op.Called(), "triu") { // the lower triangle of the transpose
		rows, columns, offset = columns, rows, offset.Neg()
	}
	// An unbounded triangle, less the corners that are outside the matrix.
	twice := func(side dim.Dim) dim.Dim {
		side = atLeastZero(k.Call, side)
		return side.Mul(side.Plus(1))
	}
	last := rows.Add(offset)
	count := twice(last).Sub(twice(offset)).Sub(twice(last.Sub(columns))).Add(twice(offset.Sub(columns))).FloorDiv(dim.Of(2))
	_, err := kernel.Pick(k.Call, 2)
	return newVector(k, count, layout.Int64), err
}
