package torch

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

func invert(a matrices) []layout.Layout {
	a.noteScratch()
	return []layout.Layout{a.overwritten(), a.status()}
}

// asColumns gives B a last dim if it is a vector, or one vector for each matrix of A.
func asColumns(k *kernel.Call, a, b kernel.Operand) (columns kernel.Operand, isVector bool) {
	if isVector = b.Rank() == 1 || a.Rank() > 0 && b.HasShape(k.Env, a.Shape()[:a.Rank()-1]); isVector {
		b = unsqueezed(b, b.Rank())
	}
	return b, isVector
}

// solution returns X, which is column-major for A X = B. X A = B is solved as its transpose.
func (s system) solution(shape []dim.Dim, left bool) layout.Layout {
	if !left {
		return s.b.k.RowMajor(shape, s.b.DType)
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

func solve(k *kernel.Call) []layout.Layout {
	a, left := k.Input(), k.Bool("left")
	b, isVector := asColumns(k, a, k.Operand(k.Value("B"), "B"))
	k.RejectIf(isVector && !left, ops.ShapeMismatch, "with left=False, B must be a matrix")
	s := readSystem(k, a, b, left)
	shape := s.b.Shape()
	if isVector {
		shape = shape[:len(shape)-1]
	}
	s.a.noteScratch()
	s.indexBroadcast(a)
	return []layout.Layout{s.solution(shape, left), matrices{Operand: a, k: k}.status()}
}

func solveTriangular(k *kernel.Call) layout.Layout {
	k.NoRuleIf(k.X.DType != k.Tensor("B").DType, "solve_triangular on two dtypes", "give both operands one dtype")
	s := readSystem(k, k.Input(), k.Operand(k.Value("B"), "B"), k.Bool("left"))
	if !s.a.Contiguous(k.Env) {
		needColumnMajor(k, s.a.Operand)
	}
	return s.b.overwritten()
}

func olderSolveTriangular(k *kernel.Call) []layout.Layout {
	s := readSystem(k, k.Operand(k.Value("A"), "A"), k.Input(), true)
	return []layout.Layout{s.b.overwritten(), s.a.overwritten()}
}

func choleskySolve(k *kernel.Call) layout.Layout {
	s := readSystem(k, k.Arg("factor"), k.Input(), true)
	s.a.clone()
	return s.b.overwritten()
}

func luSolve(k *kernel.Call) layout.Layout {
	return solveFromFactors(k, k.Input(), k.Operand(k.Value("B"), "B"), k.Bool("left"))
}

func olderLUSolve(k *kernel.Call) layout.Layout {
	return solveFromFactors(k, k.Arg("factors"), k.Input(), true)
}

func ldlSolve(k *kernel.Call) layout.Layout {
	x, pivots := k.Input(), k.Arg("pivots")
	k.NoRuleIf(pivots.DType.Integer() && pivots.DType != layout.Int32, "pivots of "+pivots.DType.String(), "convert them to int32")
	k.NoRuleIf(x.Rank() > 1 && k.Env.IsOne(x.Size(-1)) && k.Env.IsZero(x.Axes[x.Rank()-1].Stride),
		"1 by 1 factors with stride 0, on which LAPACK can fail", "use ldl_factor's result as it is")
	return solveFromFactors(k, x, k.Operand(k.Value("B"), "B"), true)
}

func solveFromFactors(k *kernel.Call, factors, b kernel.Operand, left bool) layout.Layout {
	s := readSystem(k, factors, b, left)
	readPivots(matrices{factors, k, s.a.m, s.a.n})
	needColumnMajor(k, factors)
	if s.indexBroadcast(factors); s.b.Empty(k.Env) && k.Op.Name() == "lu_solve" { // it returns before it copies
		k.Hidden = nil
	}
	return s.solution(s.b.Shape(), left)
}

// leastSquares solves in a copy of B that has room for the solution.
func leastSquares(a matrices) []layout.Layout {
	k, driver := a.k, cmp.Or(a.k.Str("driver"), "gelsy")
	k.NeedsBindingIf(k.X.Device != "", "lstsq on this device")
	b, isVector := asColumns(k, a.Operand, k.Operand(k.Value("b"), "B"))
	k.NoRuleIf(!isVector && b.Rank() == a.Rank()-1, "lstsq with vectors that are broadcast", "give B a last dim of size 1")
	kernel.Check(kernel.CheckRank(b, a.Rank(), a.Rank()), checkSameDType(a.Operand, b))
	s := broadcastSystem(a, readMatrices(k, b, anyMatrix))
	k.RejectIf(!k.Env.NeedEq(a.m, s.b.m), ops.ShapeMismatch, "the input has %v rows, and B has %v", a.m, s.b.m)
	kernel.Check(checkWord(k, "driver", "gels gelsy gelsd gelss"))
	k.NeedsBindingIf(s.a.Empty(k.Env) || s.b.Empty(k.Env), "lstsq of empty matrices")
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
			kernel.Check(ops.DependsOnData("whether there are residuals"))
		}
	}
	return outputs
}

// asSquareMatrix reshapes a tensor into a matrix whose rows are its first dims.
func asSquareMatrix(k *kernel.Call, x kernel.Operand, rowDims int) matrices {
	rows, columns := dim.Product(x.Shape()[:rowDims]), dim.Product(x.Shape()[rowDims:])
	a := readMatrices(k, k.Reshape(x, []dim.Dim{rows, columns}, "the input is read as one matrix"), squareMatrix).requireDType()
	a.noteScratch()
	return a
}

func tensorInverse(k *kernel.Call) layout.Layout {
	x, rowDims := k.Input(), k.Int("ind")
	k.RejectIf(rowDims < 1 || rowDims > x.Rank(), ops.OutOfRange, "ind must be from 1 to %d, and is %d", x.Rank(), rowDims)
	a := asSquareMatrix(k, x, rowDims)
	return k.Reshape(a.With(a.overwritten()), slices.Concat(x.Shape()[rowDims:], x.Shape()[:rowDims]), "the inverse is reshaped").Layout
}

func tensorSolve(k *kernel.Call) layout.Layout {
	x, b, moved := k.Input(), k.Operand(k.Value("other"), "B"), kernel.Must(k.Axes("dims", k.X.Rank()))
	kernel.Check(kernel.CheckRank(b, 0, x.Rank()), checkSameDType(x, b))
	x.Layout = x.Permute(append(dimsExcept(x.Rank(), moved...), moved...))
	a := asSquareMatrix(k, x, b.Rank())
	kernel.Check(k.CheckShape(k.Reshape(b, []dim.Dim{b.Count()}, "B is flattened"), a.n))
	return k.RowMajor(x.Shape()[b.Rank():], x.DType)
}
