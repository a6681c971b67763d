package numpy

import (
	"cmp"
	"math"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// fitsLAPACK reports whether BLAS and LAPACK have routines for a dtype.
func fitsLAPACK(dtype layout.DType) bool {
	return dtype.RealPart() == layout.Float32 || dtype.RealPart() == layout.Float64
}

// matrixStack is the operand of a routine of np.linalg.
type matrixStack struct {
	layout.Layout
	k             *kernel.Call
	rows, columns dim.Dim
	gives         layout.DType // that of the results, where they are not forced to be real or complex
	badDType      error        // reported only after the checks of the shapes
}

func checkMatrices(k *kernel.Call, l layout.Layout, square bool) error {
	o := kernel.Operand{Layout: l, Role: "the input"}
	if err := kernel.CheckRank(o, 2, layout.MaxRank); err != nil {
		return ops.As(ops.LinAlgError, err)
	}
	if square && !k.Env.NeedEq(o.Size(-2), o.Size(-1)) {
		return ops.Raise(ops.LinAlgError, ops.ShapeMismatch, "the matrices must be square, and they are %v by %v", o.Size(-2), o.Size(-1))
	}
	return nil
}

func stackOf(k *kernel.Call, l layout.Layout, square bool) matrixStack {
	kernel.Check(checkMatrices(k, l, square))
	m := matrixStack{Layout: l, k: k, rows: l.Axes[l.Rank()-2].Size, columns: l.Axes[l.Rank()-1].Size, gives: layout.Float32}
	m.promote(l.DType)
	if isTrue(k.Call, "hermitian") && (l.Rank() > 3 || k.Has("compute_uv")) {
		kernel.Check(ops.NoRule(k.Op.Called()+" with hermitian=True here", "leave it out"))
	}
	return m
}

// promote widens the results for an operand's dtype.
func (m *matrixStack) promote(dtype layout.DType) {
	if dtype = ops.NumPy.FloatOf(dtype); fitsLAPACK(dtype) {
		m.gives = layout.PromoteNumPy(m.gives, dtype)
	} else {
		m.badDType = ops.Reject(ops.WrongDType, "np.linalg computes in 32 or 64 bits, not in %s", dtype)
	}
}

func (m *matrixStack) hasEmptyMatrices() bool {
	return m.k.Env.IsZero(m.rows) || m.k.Env.IsZero(m.columns)
}

func (m *matrixStack) shorterSide() dim.Dim { return m.k.Min(m.columns, m.rows) }

// inDouble returns the dtype that NumPy computes in, whichever it then returns.
func inDouble(dtype layout.DType) layout.DType { return layout.PromoteNumPy(dtype, layout.Float64) }

// result is an output of a routine that has this stack as its only operand.
func (m *matrixStack) result(dtype layout.DType, core ...dim.Dim) layout.Layout {
	return afterCast(m.k, afterGufunc(m.k, inDouble(dtype), core, loopAxes(m.Layout, 2)), dtype)
}

func (m *matrixStack) singularValues() layout.Layout {
	return m.result(m.gives.RealPart(), m.shorterSide())
}

func inverse(_ *kernel.Call, m *matrixStack) ([]layout.Layout, error) {
	return []layout.Layout{m.result(m.gives, m.rows, m.rows)}, nil
}

func determinant(_ *kernel.Call, m *matrixStack) ([]layout.Layout, error) {
	return []layout.Layout{m.result(m.gives), m.result(m.gives.RealPart())}, nil
}

func eigen(_ *kernel.Call, m *matrixStack) ([]layout.Layout, error) {
	return []layout.Layout{m.result(complexFor(m.gives), m.rows), m.result(complexFor(m.gives), m.rows, m.rows)}, nil
}

func symmetricEigen(k *kernel.Call, m *matrixStack) ([]layout.Layout, error) {
	return []layout.Layout{m.result(m.gives.RealPart(), m.rows), m.result(m.gives, m.rows, m.rows)}, checkChoice(k.Call, "UPLO", "L U l u")
}

func svdOutputs(k *kernel.Call) (int, bool) { return 3, isTrue(k.Call, "compute_uv") }

func svd(k *kernel.Call, m *matrixStack) ([]layout.Layout, error) {
	if !isTrue(k.Call, "compute_uv") {
		return []layout.Layout{m.singularValues()}, nil
	}
	left, right := m.rows, m.columns
	if !isTrue(k.Call, "full_matrices") {
		left, right = m.shorterSide(), m.shorterSide()
	}
	return []layout.Layout{m.result(m.gives, m.rows, left), m.singularValues(), m.result(m.gives, right, m.columns)}, nil
}

func qrOutputs(k *kernel.Call) (int, bool) { return 2, k.Str("mode") != "r" }

// qr factors a copy of its input in place, and takes R from that copy.
func qr(k *kernel.Call, m *matrixStack) ([]layout.Layout, error) {
	mode, last, inner := k.Str("mode"), m.Rank()-1, m.shorterSide()
	if ops.HasWord("f full e economic", mode) {
		return nil, ops.NoRule("the deprecated mode "+mode, "write reduced or raw")
	}
	if mode == "complete" {
		inner = m.rows
	}
	m.Layout = emptyLike(k.Env, m.Layout, "K", inDouble(m.gives))
	top, mask := m.WithAxis(last-1, inner, m.Axes[last-1].Stride), newArray(k, []dim.Dim{inner, m.columns}, layout.Bool)
	r := afterCast(k, iterated(k, top.DType, mask, top), m.gives)
	switch mode {
	case "r":
		return []layout.Layout{r}, nil
	case "raw":
		return []layout.Layout{afterCast(k, m.Swap(last-1, last), m.gives), m.result(m.gives, inner)}, nil
	}
	return []layout.Layout{m.result(m.gives, m.rows, inner), r}, checkChoice(k.Call, "mode", "reduced complete r raw")
}

func pseudoInverse(k *kernel.Call, m *matrixStack) ([]layout.Layout, error) {
	last := m.Rank() - 1
	switch {
	case k.Has("rcond") && k.Given("rtol"):
		return nil, ops.Reject(ops.BadArgument, "give rcond or rtol, not both")
	case k.Given("rtol") && !k.Has("rtol") && !m.DType.Inexact():
		return nil, ops.Reject(ops.BadArgument, "rtol=None takes the precision of a float, and the input is %s", m.DType)
	case m.hasEmptyMatrices():
		m.badDType = nil // nothing is computed
		return []layout.Layout{newArray(k, m.Swap(last-1, last).Shape(), m.DType)}, nil
	case m.DType.Class() == layout.Complex:
		m.Layout = afterUfunc(k, m.Layout, m.DType)
	}
	u, vh := m.result(m.gives, m.rows, m.shorterSide()), m.result(m.gives, m.shorterSide(), m.columns)
	scaled := afterMultiply(k, m.singularValues().Insert(last, dim.Of(1), dim.Of(0)), u.Swap(last-1, last))
	return []layout.Layout{matmulOf(k, temporary(vh.Swap(last-1, last)), temporary(scaled))}, nil
}

// matrixRank counts the singular values above a tolerance.
func matrixRank(k *kernel.Call, m *matrixStack) ([]layout.Layout, error) {
	values := m.singularValues()
	limit := reduceLayout(k, values, []int{values.Rank() - 1}, values.DType, true)
	switch {
	case k.Has("tol") && k.Has("rtol"):
		return nil, ops.Reject(ops.BadArgument, "give tol or rtol, not both")
	case k.Tensor("rtol") != nil:
		return nil, ops.NoRule("an array as rtol", "give tol instead")
	case k.Has("tol"):
		limit = k.Arg("tol").Layout
		limit = limit.Insert(limit.Rank(), dim.Of(1), dim.Of(0))
	}
	above := afterMultiply(k, values, limit)
	return []layout.Layout{reduceLayout(k, above, []int{above.Rank() - 1}, layout.Int64, false)}, nil
}

func condition(k *kernel.Call, m *matrixStack) ([]layout.Layout, error) {
	if m.hasEmptyMatrices() {
		return nil, ops.Raise(ops.LinAlgError, ops.ShapeMismatch, "an empty matrix has no condition number")
	}
	if p, _ := ops.AsFloat(k.Value("p")); k.Has("p") && math.Abs(p) != 2 {
		if m.Rank() > 3 {
			return nil, ops.NoRule("cond in this norm with several batch axes", "merge the batch axes first")
		}
		kernel.Check(checkMatrices(k, m.Layout, true))
		_, err := matrixNorm(k, m.Layout, k.Value("p"), m.Rank()-2, m.Rank()-1)
		return []layout.Layout{m.result(m.gives.RealPart())}, err
	}
	largest := loopAxes(m.singularValues(), 1)
	return []layout.Layout{afterUfunc(k, largest, largest.DType)}, nil
}

func solve(k *kernel.Call, m *matrixStack) ([]layout.Layout, error) {
	b := k.Operand(k.Value("b"), "b")
	m.promote(b.DType)
	kernel.Check(cmp.Or(m.badDType, kernel.CheckRank(b, 1, layout.MaxRank)))
	core := b.Shape()[max(b.Rank()-2, 0):]
	kernel.Check(checkPaired(k, m.rows, core[0]))
	l := afterGufunc(k, inDouble(m.gives), core, loopAxes(m.Layout, 2), loopAxes(b.Layout, len(core)))
	return []layout.Layout{afterCast(k, l, m.gives)}, nil
}

func leastSquares(k *kernel.Call, m *matrixStack) ([]layout.Layout, error) {
	b := k.Operand(k.Value("b"), "b")
	kernel.Check(ops.As(ops.LinAlgError, cmp.Or(kernel.CheckRank(k.Input(), 2, 2), kernel.CheckRank(b, 1, 2))))
	m.promote(b.DType)
	kernel.Check(ops.As(ops.LinAlgError, checkPaired(k, m.rows, b.Size(0))))
	residuals := dim.Of(0)
	if k.Int("pick") == 1 && !k.Env.LessEq(m.rows, m.columns) { // there are none unless the matrix has full rank
		var known bool
		if k.Scope != nil {
			residuals, known = k.Scope.DataSize(dim.Product(b.Shape()[1:]))
		}
		if !known {
			return nil, ops.DependsOnData("the number of residuals")
		}
	}
	return []layout.Layout{newArray(k, shapeWith(b.Layout, 0, m.columns), m.gives),
		newVector(k, residuals, m.gives.RealPart()), {DType: layout.Int32}, m.singularValues()}, nil
}
