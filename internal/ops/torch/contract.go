package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

// contractionOps returns the rows of the products that PyTorch builds from reshapes and one mm or mul.
func contractionOps() []ops.Op {
	return []ops.Op{
		compositeOp("tensordot", "x, b: tensor, dims: any = 2", ops.Function, ops.Computes, tensorDot,
			"Sum products over pairs of dims; row-major. Copies an operand that is no view once reordered into a matrix.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.CastsInside),
		compositeOp("inner", "x, other: tensor", methodAndFunction, ops.Computes, innerProduct, "tensordot over the last dim of each.").
			WithOut(ops.StrictOut).WithCPUAutocast(ops.CastsInside),
		compositeOp("kron", "x, other: tensor", methodAndFunction, ops.Computes, kronecker,
			"A block for each element: that element times the other tensor. Fails if the product's strides allow no view.").WithOut(ops.StrictOut),
	}
}

func tensorDot(k *kernel.Call) *ops.Tensor {
	left, right := k.X, k.Tensor("b")
	if ops.IsConstantInt(k.Value("dims")) {
		count := k.Int("dims")
		k.RejectIf(count < 0 || count > min(left.Rank(), right.Rank()), ops.BadArgument,
			"cannot sum over %d dims of tensors with %d and %d", count, left.Rank(), right.Rank())
		return contractDims(k, left, right, layout.RowMajor(left.Rank())[left.Rank()-count:], layout.RowMajor(count))
	}
	lists, _ := ops.Items(k.Value("dims"))
	dimsOf := func(i int) []int {
		k.NoRuleIf(len(lists) != 2 || !ops.IsSequence(lists[i]), "these dims", "give a count, or two lists of dims")
		items, _ := ops.Items(lists[i])
		k.RaiseIf(!ops.Every(items, ops.IsConstantInt), ops.TypeError, ops.BadArgument, "a dim must be an integer")
		return each.Map(items, func(item ops.Value) int { return int(item.(dim.Dim).Number()) })
	}
	return contractDims(k, left, right, dimsOf(0), dimsOf(1))
}

func innerProduct(k *kernel.Call) *ops.Tensor {
	left, right := k.Input(), k.Arg("other")
	if left.Rank() == 0 || right.Rank() == 0 {
		return k.Apply("mul", left.Tensor, right.Tensor)
	}
	k.RejectIf(!k.Env.NeedEq(left.Size(-1), right.Size(-1)), ops.ShapeMismatch, "the last dims have sizes %v and %v", left.Size(-1), right.Size(-1))
	return contractDims(k, left.Tensor, right.Tensor, []int{-1}, []int{-1})
}

// contractDims makes a matrix of each operand, and multiplies them. A dim that meets one of size 1 is summed first.
func contractDims(k *kernel.Call, left, right *ops.Tensor, leftDims, rightDims []int) *ops.Tensor {
	k.RejectIf(len(leftDims) != len(rightDims), ops.BadArgument, "the lists name %d and %d dims", len(leftDims), len(rightDims))
	kernel.Check(checkSameDType(k.Operand(left, "the left operand"), k.Operand(right, "the right operand")))
	inner, sameDType := dim.Of(1), ops.Arg{Keyword: "dtype", Value: left.DType}
	for i := range leftDims {
		l, r := kernel.Must(ops.WrapAxis(leftDims[i], left.Rank())), kernel.Must(ops.WrapAxis(rightDims[i], right.Rank()))
		switch m, n := left.Axes[l].Size, right.Axes[r].Size; {
		case k.Env.IsOne(n):
			left = k.Apply("sum", left, l, ops.Bool(true), sameDType)
		case k.Env.IsOne(m):
			right = k.Apply("sum", right, r, ops.Bool(true), sameDType)
		default:
			k.RejectIf(!k.Env.NeedEq(m, n), ops.ShapeMismatch, "dims %d and %d are summed together, but have sizes %v and %v", l, r, m, n)
			inner = inner.Mul(m)
		}
	}
	leftDims, leftKept := splitDims(left, leftDims)
	rightDims, rightKept := splitDims(right, rightDims)
	left, right = k.Apply("permute", left, slices.Concat(leftKept, leftDims)), k.Apply("permute", right, slices.Concat(rightDims, rightKept))
	rows, columns := left.Shape()[:len(leftKept)], right.Shape()[len(rightDims):]
	var product *ops.Tensor
	switch {
	case !k.Env.IsOne(dim.Product(rows)) || !k.Env.IsOne(dim.Product(columns)):
		product = k.Apply("mm", asOneMatrix(k, left, "last", dim.Product(rows), inner), asOneMatrix(k, right, "first", inner, dim.Product(columns)))
	case left.Contiguous(k.Env) && right.Contiguous(k.Env):
		product = k.Apply("dot", k.Apply("flatten", left), k.Apply("flatten", right))
	default:
		product = k.Apply("sum", k.Apply("mul", k.Apply("squeeze", left), k.Apply("squeeze", right)), sameDType)
	}
	return k.Apply("reshape", product, slices.Concat(rows, columns))
}

func asOneMatrix(k *kernel.Call, t *ops.Tensor, summedDimsAt string, shape ...dim.Dim) *ops.Tensor {
	o := k.Operand(t, "an operand")
	o.Tensor = k.ArgumentBehind(t)
	return t.WithLayout(k.Reshape(o, shape, "with its summed dims moved "+summedDimsAt+", it must become one matrix").Layout)
}

// splitDims returns the dims that a list names, and the others.
func splitDims(t *ops.Tensor, list []int) (named, others []int) {
	named = kernel.Must(ops.WrapAxes(list, t.Rank()))
	return named, dimsExcept(t.Rank(), named...)
}

func kronecker(k *kernel.Call) *ops.Tensor {
	other := k.Tensor("other")
	var left, right, shape []dim.Dim
	inner := ops.WithLeadingOnes(other.Shape(), k.X.Rank())
	for d, size := range ops.WithLeadingOnes(k.X.Shape(), other.Rank()) {
		left, right, shape = append(left, size, dim.Of(1)), append(right, dim.Of(1), inner[d]), append(shape, size.Mul(inner[d]))
	}
	return k.Apply("view", k.Apply("mul", k.Apply("view", k.X, left), k.Apply("view", other, right)), shape)
}
