package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// contractionOps returns the rows of the products that PyTorch builds from reshapes and one mm or mul.
func contractionOps() []ops.Op {
	return []ops.Op{
		assembledOp("tensordot", "x, b: tensor, dims: any = 2", ops.Function, ops.Computes, tensorDot,
			"Sum products over pairs of dims; row-major. Copies an operand that is no view once reordered into a matrix.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.CastsInside),
		assembledOp("inner", "x, other: tensor", methodAndFunction, ops.Computes, innerProduct, "tensordot over the last dim of each.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.CastsInside),
		assembledOp("kron", "x, other: tensor", methodAndFunction, ops.Computes, kronecker,
			"A block for each element: that element times the other tensor. Fails if the product's strides allow no view.").WithOut(ops.StrictOut),
	}
}

func tensorDot(a *assembly) *ops.Tensor {
	left, right := a.X, a.Tensor("b")
	if ops.IsConstantInt(a.Value("dims")) {
		count := a.Int("dims")
		a.require(0 <= count && count <= min(left.Rank(), right.Rank()), ops.BadArgument, "cannot sum over %d dims of tensors with %d and %d", count, left.Rank(), right.Rank())
		return contractDims(a, left, right, layout.RowMajor(left.Rank())[left.Rank()-count:], layout.RowMajor(count))
	}
	lists, _ := ops.Items(a.Value("dims"))
	var dims [2][]int
	for i := range dims {
		if len(lists) != 2 || !ops.IsSequence(lists[i]) {
			a.check(ops.NoRule("these dims", "give a count, or two lists of dims"))
		}
		items, _ := ops.Items(lists[i])
		for _, item := range items {
			if !ops.IsConstantInt(item) {
				a.check(ops.Raise(ops.TypeError, ops.BadArgument, "a dim must be an integer"))
			}
			dims[i] = append(dims[i], int(item.(dim.Dim).Number()))
		}
	}
	return contractDims(a, left, right, dims[0], dims[1])
}

func innerProduct(a *assembly) *ops.Tensor {
	left, right := a.Input(), a.Arg("other")
	if left.Rank() == 0 || right.Rank() == 0 {
		return a.run("mul", left.Tensor, right.Tensor)
	}
	a.require(a.Env.NeedEq(left.Size(-1), right.Size(-1)), ops.ShapeMismatch, "the last dims have sizes %v and %v", left.Size(-1), right.Size(-1))
	return contractDims(a, left.Tensor, right.Tensor, []int{-1}, []int{-1})
}

// contractDims makes a matrix of each operand, and multiplies them. A dim that meets one of size 1 is summed first.
func contractDims(a *assembly, left, right *ops.Tensor, leftDims, rightDims []int) *ops.Tensor {
	a.require(len(leftDims) == len(rightDims), ops.BadArgument, "the lists name %d and %d dims", len(leftDims), len(rightDims))
	a.check(checkSameDType(a.Operand(left, "the left operand"), a.Operand(right, "the right operand")))
	inner, sameDType := dim.Of(1), ops.Arg{Keyword: "dtype", Value: left.DType}
	for i := range leftDims {
		l, r := a.axis(leftDims[i], left.Rank()), a.axis(rightDims[i], right.Rank())
		switch m, n := left.Axes[l].Size, right.Axes[r].Size; {
		case a.Env.IsOne(n):
			left = a.run("sum", left, l, ops.Bool(true), sameDType)
		case a.Env.IsOne(m):
			right = a.run("sum", right, r, ops.Bool(true), sameDType)
		default:
			a.require(a.Env.NeedEq(m, n), ops.ShapeMismatch, "dims %d and %d are summed together, but have sizes %v and %v", l, r, m, n)
			inner = inner.Mul(m)
		}
	}
	leftDims, leftKept := splitDims(a, left, leftDims)
	rightDims, rightKept := splitDims(a, right, rightDims)
	left, right = a.run("permute", left, slices.Concat(leftKept, leftDims)), a.run("permute", right, slices.Concat(rightDims, rightKept))
	rows, columns := left.Shape()[:len(leftKept)], right.Shape()[len(rightDims):]
	var product *ops.Tensor
	switch {
	case !a.Env.IsOne(dim.Product(rows)) || !a.Env.IsOne(dim.Product(columns)):
		product = a.run("mm", asOneMatrix(a, left, "last", dim.Product(rows), inner), asOneMatrix(a, right, "first", inner, dim.Product(columns)))
	case left.Contiguous(a.Env) && right.Contiguous(a.Env):
		product = a.run("dot", a.run("flatten", left), a.run("flatten", right))
	default:
		product = a.run("sum", a.run("mul", a.run("squeeze", left), a.run("squeeze", right)), sameDType)
	}
	return a.run("reshape", product, slices.Concat(rows, columns))
}

func asOneMatrix(a *assembly, t *ops.Tensor, summedDimsAt string, shape ...dim.Dim) *ops.Tensor {
	o := a.Operand(t, "an operand")
	o.Tensor = a.argumentBehind(t)
	return t.WithLayout(a.Reshape(o, shape, "with its summed dims moved "+summedDimsAt+", it must become one matrix").Layout)
}

// splitDims returns the dims that a list names, and the others.
func splitDims(a *assembly, t *ops.Tensor, list []int) (named, others []int) {
	named, err := ops.WrapAxes(list, t.Rank())
	a.check(err)
	return named, slices.DeleteFunc([]int(layout.RowMajor(t.Rank())), func(d int) bool { return slices.Contains(named, d) })
}

func kronecker(a *assembly) *ops.Tensor {
	other := a.Tensor("other")
	var left, right, shape []dim.Dim
	inner := ops.WithLeadingOnes(other.Shape(), a.X.Rank())
	for d, size := range ops.WithLeadingOnes(a.X.Shape(), other.Rank()) {
		left, right, shape = append(left, size, dim.Of(1)), append(right, dim.Of(1), inner[d]), append(shape, size.Mul(inner[d]))
	}
	return a.run("view", a.run("mul", a.run("view", a.X, left), a.run("view", other, right)), shape)
}
