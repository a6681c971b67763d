package layout

import "github.com/tlayout/tlayout/internal/dim"

// FitsBLAS reports whether a BLAS routine can read the last two dims without a copy: one has a stride of one
// element, and the other a stride of at least a whole row or column.
func (l Layout) FitsBLAS(env *dim.Env) bool {
	rows, columns := l.Axes[l.Rank()-2], l.Axes[l.Rank()-1]
	fits := func(inner, outer Axis) bool {
		return env.Eq(inner.Stride, l.ItemSize()) && env.LessEq(inner.Size.Mul(inner.Stride), outer.Stride)
	}
	return fits(columns, rows) || fits(rows, columns)
}

// IsUnitStrideVector reports whether the last two dims are one row or one column of adjacent elements.
// Some BLAS callers accept that regardless of the stride of the size-1 dim.
func (l Layout) IsUnitStrideVector(env *dim.Env) bool {
	rows, columns := l.Axes[l.Rank()-2], l.Axes[l.Rank()-1]
	fits := func(inner, outer Axis) bool { return env.Eq(inner.Stride, l.ItemSize()) && env.IsOne(outer.Size) }
	return fits(columns, rows) || fits(rows, columns)
}
