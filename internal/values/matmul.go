package values

import (
	"slices"

	"github.com/tlayout/tlayout/internal/layout"
)

// maxProducts limits the multiplications of one matrix product.
const maxProducts = 64 * MaxElements

// factor is an operand of a product.
type factor struct {
	grid
	cells []cell
}

func (c *call) factors() (left, right factor, ok bool) {
	other := c.Tensor("other")
	if c.X == nil || other == nil || c.isBlank(c.X) || c.isBlank(other) || c.step.InPlace && other.DType != c.dtype {
		return left, right, false
	}
	leftShape, leftCells := c.elements(c.X, c.dtype)
	rightShape, rightCells := c.elements(other, c.dtype)
	return factor{rowMajor(leftShape), leftCells}, factor{rowMajor(rightShape), rightCells}, leftCells != nil && rightCells != nil
}

// dot is a matrix product for vectors and matrices.
func dot(c *call) []cell {
	if other := c.Tensor("other"); other == nil || other.Rank() > 2 {
		return nil
	}
	return matmul(c)
}

func matmul(c *call) []cell {
	left, right, ok := c.factors()
	if !ok || len(left.shape) == 0 || len(right.shape) == 0 {
		return nil
	}
	leftInner, rows := left.split(func(d int) bool { return d == len(left.shape)-1 })
	rightInner, columns := right.split(func(d int) bool { return d == max(len(right.shape)-2, 0) })
	if len(right.shape) > 1 {
		rows = rows.with([]int{1}, []int{0})
		if last := len(columns.shape) - 1; len(left.shape) > 1 {
			columns.shape, columns.strides = slices.Insert(columns.shape, last, 1), slices.Insert(columns.strides, last, 0)
		}
	}
	rows, rowsFit := rows.broadcastTo(c.shape)
	columns, columnsFit := columns.broadcastTo(c.shape)
	length := leftInner.shape[0]
	if !rowsFit || !columnsFit || length > MaxElements || length*count(c.shape) > maxProducts {
		return nil
	}
	c.tr.effort += length * count(c.shape)
	rowAt, columnAt := rows.addresses(), columns.addresses()
	return c.generate(func(i int) cell {
		include, result := accumulator(c.dtype, false)
		for k := range length {
			a, b := left.cells[rowAt[i]+k], right.cells[columnAt[i]+k*rightInner.strides[0]]
			include(term(a, b, c.dtype, c.step.Tensor.Device == ""))
		}
		return result()
	})
}

// term is one product in a sum, which a kernel need not round. A GPU may also drop digits of the factors first.
func term(a, b cell, dtype layout.DType, onCPU bool) cell {
	switch {
	case !dtype.Inexact():
		return multiply.of(loop{dtype: dtype}, a, b)
	case !onCPU:
		return unknown
	}
	return floatCell(times(a.float(), b.float(), dtype))
}

func outer(c *call) []cell {
	left, right, ok := c.factors()
	if !ok || isHalf(c.dtype) && c.X.DType != c.Tensor("other").DType {
		return nil
	}
	columns := len(right.cells)
	return c.generate(func(i int) cell {
		return multiply.of(loop{dtype: c.dtype}, left.cells[i/columns], right.cells[i%columns])
	})
}
