package torch

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/kernel"
	"github.com/tlayout/tlayout/internal/ops/rules"
)

// wrapRank is the rank that PyTorch checks most dims against: a 0-d tensor accepts dims 0 and -1.
func wrapRank(t *ops.Tensor) int { return max(t.Rank(), 1) }

// dimArgument returns the dim that the call names, among those of its input.
func dimArgument(k *kernel.Call) int { return kernel.Must(k.Axis("dim", wrapRank(k.X))) }

// dimsOrAll returns the dims that the call names, unchecked, or all of them if there is no dim argument.
func dimsOrAll(c *ops.Call) []int {
	if c.Has("dim") {
		return c.Ints("dim")
	}
	return layout.RowMajor(c.X.Rank())
}

// sizeAlong returns the size of one of the input's dims. A 0-d tensor counts as a vector of one.
func sizeAlong(k *kernel.Call, d int) dim.Dim { return ops.WithLeadingOnes(k.X.Shape(), 1)[d] }

// sizeOr returns an argument of the type size, or the fallback if there is none.
func sizeOr(k *kernel.Call, name string, fallback dim.Dim) dim.Dim {
	if k.Has(name) {
		return k.Size(name)
	}
	return fallback
}

// oneForEach returns the items of a tuple or a list, or else a single value repeated.
func oneForEach(v ops.Value, count int) []ops.Value {
	if items, several := ops.Items(v); several {
		return items
	}
	return slices.Repeat([]ops.Value{v}, count)
}

// dimsExcept returns the dims of a rank in order, without some.
func dimsExcept(rank int, dims ...int) []int {
	return slices.DeleteFunc(layout.RowMajor(rank), func(d int) bool { return slices.Contains(dims, d) })
}

func transposed(o kernel.Operand) kernel.Operand { return o.With(o.Swap(o.Rank()-2, o.Rank()-1)) }

func unsqueezed(o kernel.Operand, d int) kernel.Operand { return o.With(rules.Unsqueeze(o.Layout, d)) }

// repeatingCopies runs one turn of a kernel's loop, and counts its copies as often as the loop runs.
func repeatingCopies(k *kernel.Call, times dim.Dim, turn func()) {
	first := len(k.Hidden)
	turn()
	for i := first; i < len(k.Hidden); i++ {
		k.Hidden[i].Bytes = k.Hidden[i].Bytes.Mul(times)
	}
}

// applyInside runs another op on an operand or a temporary, and keeps the copies that it makes.
func applyInside(k *kernel.Call, name string, o kernel.Operand, values ...ops.Value) kernel.Operand {
	result := kernel.Must(k.Delegate(name, k.X.WithLayout(o.Layout), values...))
	for _, hidden := range result.Hidden {
		hidden.Operand = o.Tensor
		k.Hidden = append(k.Hidden, hidden)
	}
	return o.With(result.Tensor.Layout)
}
