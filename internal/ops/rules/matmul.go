package rules

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
)

func MatmulOperands(k *kernel.Call) (left, right kernel.Operand) {
	return k.Operand(k.X, "the left operand"), k.Operand(k.Value("other"), "the right operand")
}

// BatchDims returns the dims before the last two.
func BatchDims(l layout.Layout) layout.Layout {
	l.Axes = l.Axes[:max(l.Rank()-2, 0)]
	return l
}

func CheckInnerSizes(k *kernel.Call, left, right kernel.Operand) error {
	if columns, rows := left.Size(-1), right.Size(max(right.Rank()-2, 0)); !k.Env.NeedEq(columns, rows) {
		return ops.Reject(ops.ShapeMismatch, "%s, %v, has %v columns, and %s, %v, has %v rows",
			left.Role, ops.Shape(left.Shape()), columns, right.Role, ops.Shape(right.Shape()), rows)
	}
	return nil
}

// MatmulShape checks the shapes of a matmul, and returns those of its batch and of its result.
func MatmulShape(k *kernel.Call, left, right kernel.Operand) (batch, shape []dim.Dim, err error) {
	if err := cmp.Or(kernel.CheckRank(left, 1, layout.MaxRank), kernel.CheckRank(right, 1, layout.MaxRank)); err != nil {
		return nil, nil, err
	}
	if err := CheckInnerSizes(k, left, right); err != nil {
		return nil, nil, err
	}
	batch, err = k.Broadcast(BatchDims(left.Layout), BatchDims(right.Layout))
	shape = slices.Clone(batch)
	if left.Rank() > 1 {
		shape = append(shape, left.Size(-2))
	}
	if right.Rank() > 1 {
		shape = append(shape, right.Size(-1))
	}
	return batch, shape, err
}
