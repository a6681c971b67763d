package layout

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
)

// FreshNumPy returns the layout of a newly allocated NumPy array: packed, or all strides 0 if it is empty.
func FreshNumPy(env *dim.Env, shape []dim.Dim, dtype DType, order Order) Layout {
	fresh := PackedThroughZero(shape, dtype, order)
	if fresh.Empty(env) {
		for i := range fresh.Axes {
			fresh.Axes[i].Stride = dim.Of(0)
		}
	}
	return fresh
}

// NumPyOrder returns the order in which NumPy's iterator nests dims to follow its operands, which all have one
// shape. A dim moves inward only if every operand that has a say agrees; size 1 and stride 0 have none.
func NumPyOrder(env *dim.Env, operands ...Layout) Order {
	fastestFirst := ColumnMajor(operands[0].Rank())
	for i := 1; i < len(fastestFirst); i++ {
		moving, place := fastestFirst[i], i
		for j := i - 1; j >= 0; j-- {
			inside, decided := belongsInside(env, operands, moving, fastestFirst[j])
			if decided && !inside {
				break
			}
			if decided {
				place = j
			}
		}
		copy(fastestFirst[place+1:i+1], fastestFirst[place:i])
		fastestFirst[place] = moving
	}
	slices.Reverse(fastestFirst)
	return fastestFirst
}

func belongsInside(env *dim.Env, operands []Layout, a, b int) (inside, decided bool) {
	silent := func(a Axis) bool { return env.Eq(a.Size, dim.Of(1)) || env.Eq(a.Stride, dim.Of(0)) }
	for _, operand := range operands {
		x, y := operand.Axes[a], operand.Axes[b]
		if silent(x) || silent(y) {
			continue
		}
		if !env.Less(Abs(env, x.Stride), Abs(env, y.Stride)) {
			return false, true
		}
		decided = true
	}
	return decided, decided
}
