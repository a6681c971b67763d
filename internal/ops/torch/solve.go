package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

func invert(a matrices) ([]layout.Layout, error) {
	a.noteScratch()
	return []layout.Layout{a.overwritten(), a.status()}, nil
}

// asColumns gives B a last dim if it is a vector, or one vector for each matrix of A.
func asColumns(k *kernel.Call, a, b kernel.Operand) (columns kernel.Operand, isVector bool) {
	if isVector = b.Rank() == 1 || a.Rank() > 0 && b.HasShape(k.Env, a.Shape()[:a.Rank()-1]); isVector {
		b.Layout = rules.Unsqueeze(b.Layout, b.Rank())
	}
	return b, isVector
}

// solution returns X, which is column-major for A X = B. X A = B is solved as its transpose.
func (s system) solution(shape []dim.Dim, left bool) layout.Layout {
	if !left {
		return layout.PackedRowMajor(s.b.k.Env, shape, s.b.DType)
	}
	return columnMajorMatrices(s.b.k, shape, s.b.DType)
}

// solvesFromRight reports whether the call is for X A = B, whose solution is the adjoint of another system's.
func solvesFromRight(c *ops.Call) bool { return !c.Bool("left") }

// indexBroadcast records the table that tells which of the given matrices each system uses, if some are shared.
func (s system) indexBroadcast(given kernel.Operand) {
	if k := s.a.k; !s.b.Empty(k.Env) && !k.Env.Eq(given.Count(), s.a.Count()) {
		k.CopyTo(kernel.Operand{}, s.a.rowMajor(layout.Int64), ops.Because(ops.AskedToCopy, "%s is broadcast, so an index is copied for each matrix", given.Role))
	}
}

func solve(k *kernel.Call) ([]layout.Layout, error) {
	a, left := k.Input(), k.Bool("left")
	b, isVector := asColumns(k, a, k.Operand(k.Value("B"), "B"))
	if isVector && !left {
		return nil, ops.Reject(ops.ShapeMismatch, "with left=False, B must be a matrix")
	}
	s, err := readSystem(k, a, b, left)
	if err != nil {
		return nil, err
	}
	shape := s.b.Shape()
	if isVector {
		shape = shape[:len(shape)-1]
	}
	s.a.noteScratch()
	s.indexBroadcast(a)
	return []layout.Layout{s.solution(shape, left), matrices{Operand: a, k: k}.status()}, nil
}

func solveTriangular(k *kernel.Call) (layout.Layout, error) {
	if k.X.DType != k.Tensor("B").DType {
		return layout.Layout{}, ops.NoRule("solve_triangular on two dtypes", "give both operands one dtype")
	}
	s, err := readSystem(k, k.Input(), k.Operand(k.Value("B"), "B"), k.Bool("left"))
	if err != nil {
		return layout.Layout{}, err
	}
	if !s.a.Contiguous(k.Env) {
		needColumnMajor(k, s.a.Operand)
	}
	return s.b.overwritten(), nil
}

func olderSolveTriangular(k *kernel.Call) ([]layout.Layout, error) {
	s, err := readSystem(k, k.Operand(k.Value("A"), "A"), k.Input(), true)
	if err != nil {
		return nil, err
	}
	return []layout.Layout{s.b.overwritten(), s.a.overwritten()}, nil
}

func choleskySolve(k *kernel.Call) (layout.Layout, error) {
	s, err := readSystem(k, k.Arg("factor"), k.Input(), true)
	if err != nil {
		return layout.Layout{}, err
	}
	s.a.clone()
	return s.b.overwritten(), nil
}

func luSolve(k *kernel.Call) (layout.Layout, error) {
	return solveFromFactors(k, k.Input(), k.Operand(k.Value("B"), "B"), k.Bool("left"))
}

func olderLUSolve(k *kernel.Call) (layout.Layout, error) {
	return solveFromFactors(k, k.Arg("factors"), k.Input(), true)
}

func ldlSolve(k *kernel.Call) (layout.Layout, error) {
	if pivots := k.Arg("pivots"); pivots.DType.Integer() && pivots.DType != layout.Int32 {
		return layout.Layout{}, ops.NoRule("pivots of "+pivots.DType.String(), "convert them to int32")
	}
	if x := k.Input(); x.Rank() > 1 && k.Env.IsOne(x.Size(-1)) && k.Env.IsZero(x.Axes[x.Rank()-1].Stride) {
		return layout.Layout{}, ops.NoRule("1 by 1 factors with stride 0, on which LAPACK can fail", "use ldl_factor's result as it is")
	}
	return solveFromFactors(k, k.Input(), k.Operand(k.Value("B"), "B"), true)
}

func solveFromFactors(k *kernel.Call, factors, b kernel.Operand, left bool) (layout.Layout, error) {
	s, err := readSystem(k, factors, b, left)
	if err != nil {
		return layout.Layout{}, err
	}
	err = readPivots(matrices{factors, k, s.a.m, s.a.n})
	needColumnMajor(k, factors)
	if s.indexBroadcast(factors); s.b.Empty(k.Env) && k.Op.Name() == "lu_solve" { // it returns before it copies
		k.Hidden = nil
	}
	return s.solution(s.b.Shape(), left), err
}

// leastSquares solves in a copy of B that has room for the solution.
func leastSquares(a matrices) ([]layout.Layout, error) {
	k, driver := a.k, cmp.Or(a.k.Str("driver"), "gelsy")
	if k.X.Device != "" {
		return nil, ops.NeedsBinding("lstsq on this device")
	}
	b, isVector := asColumns(k, a.Operand, k.Operand(k.Value("b"), "B"))
	if !isVector && b.Rank() == a.Rank()-1 {
		return nil, ops.NoRule("lstsq with vectors that are broadcast", "give B a last dim of size 1")
	}
	if err := cmp.Or(kernel.CheckRank(b, a.Rank(), a.Rank()), checkSameDType(a.Operand, b)); err != nil {
		return nil, err
	}
	s, err := broadcastSystem(k, a.Operand, b)
	switch {
	case err != nil:
		return nil, err
	case !k.Env.NeedEq(a.m, s.b.m):
		return nil, ops.Reject(ops.ShapeMismatch, "the input has %v rows, and B has %v", a.m, s.b.m)
	case !ops.HasWord("gels gelsy gelsd gelss", driver):
		return nil, ops.Reject(ops.BadArgument, "the driver is gels, gelsy, gelsd or gelss, not %s", diag.Clip(driver))
	case s.a.Empty(k.Env) || s.b.Empty(k.Env):
		return nil, ops.NeedsBinding("lstsq of empty matrices")
	}
	a.noteScratch()
	rowDim, real := a.Rank()-2, a.DType.RealPart()
	solution := s.b.columnMajor(a.m.Add(a.n).Sub(a.shorterSide()), s.b.n).WithAxis(rowDim, a.n, a.ItemSize())
	if isVector {
		solution = solution.Select(rowDim+1, dim.Of(0))
	}
	outputs := []layout.Layout{solution, a.omitted(real), a.rowMajor(layout.Int64), a.omitted(real)}
	if driver != "gelsy" && k.Env.Less(a.n, a.m) {
		outputs[1] = s.b.rowMajor(real, s.b.n)
	}
	switch driver {
	case "gels":
		outputs[2] = a.omitted(layout.Int64)
	case "gelsd", "gelss":
		outputs[3] = a.rowMajor(real, a.shorterSide())
		if pick := k.Int("pick"); (pick == 1 || pick == -3) && k.Env.Less(a.n, a.m) {
			return nil, ops.DependsOnData("whether there are residuals")
		}
	}
	return outputs, nil
}

// asSquareMatrix reshapes a tensor into a matrix whose rows are its first dims.
func asSquareMatrix(k *kernel.Call, x kernel.Operand, rowDims int) (matrices, error) {
	rows, columns := dim.Product(x.Shape()[:rowDims]), dim.Product(x.Shape()[rowDims:])
	a, err := readMatrices(k, k.Reshape(x, []dim.Dim{rows, columns}, "the input is read as one matrix"), squareMatrix)
	if err == nil {
		a.noteScratch()
	}
	return a, err
}

func tensorInverse(k *kernel.Call) (layout.Layout, error) {
	x, rowDims := k.Input(), k.Int("ind")
	if rowDims < 1 || rowDims > x.Rank() {
		return layout.Layout{}, ops.Reject(ops.OutOfRange, "ind must be from 1 to %d, and is %d", x.Rank(), rowDims)
	}
	a, err := asSquareMatrix(k, x, rowDims)
	if err != nil {
		return layout.Layout{}, err
	}
	return k.Reshape(a.With(a.overwritten()), slices.Concat(x.Shape()[rowDims:], x.Shape()[:rowDims]), "the inverse is reshaped").Layout, nil
}

func tensorSolve(k *kernel.Call) (layout.Layout, error) {
	x, b := k.Input(), k.Operand(k.Value("other"), "B")
	moved, err := k.Axes("dims", x.Rank())
	if err = cmp.Or(err, kernel.CheckRank(b, 0, x.Rank()), checkSameDType(x, b)); err != nil {
		return layout.Layout{}, err
	}
	order := slices.DeleteFunc(layout.RowMajor(x.Rank()), func(d int) bool { return slices.Contains(moved, d) })
	x.Layout = x.Permute(append(order, moved...))
	a, err := asSquareMatrix(k, x, b.Rank())
	if err == nil {
		err = k.CheckShape(k.Reshape(b, []dim.Dim{b.Count()}, "B is flattened"), a.n)
	}
	return layout.PackedRowMajor(k.Env, x.Shape()[b.Rank():], x.DType), err
}
