package access

import (
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// LoopOrder returns the nesting of a layout's dims, outermost first, that follows its memory. Dims that never move
// the address keep their places. The layout must have no named sizes.
func LoopOrder(l layout.Layout) layout.Order {
	order, sorted := layout.RowMajor(l.Rank()), movingDims(l)
	for i, place := range slices.Sorted(slices.Values(sorted)) {
		order[place] = sorted[i]
	}
	return order
}

// movingDims lists the dims that move the address, by falling stride.
func movingDims(l layout.Layout) []int {
	if l.Empty(nil) {
		return nil
	}
	return slices.DeleteFunc(l.StrideOrder(nil), func(d int) bool { return strideOf(l, d) == 0 })
}

// strideOf returns a dim's byte stride, or 0 if it never steps.
func strideOf(l layout.Layout, d int) int64 {
	if l.Axes[d].Size.Number() < 2 {
		return 0
	}
	return l.Axes[d].Stride.Number()
}

// BackwardDims lists the dims along which addresses fall. The layout must have no named sizes.
func BackwardDims(l layout.Layout) []int {
	dims := slices.DeleteFunc(movingDims(l), func(d int) bool { return strideOf(l, d) > 0 })
	slices.Sort(dims)
	return dims
}

// Operand is a tensor that an elementwise op reads.
type Operand struct {
	Step      int
	LoopOrder layout.Order // in the dims of the op's result
}

// Operands says whether one loop nest can follow the memory of all the tensors that an elementwise op combines.
type Operands struct {
	List     []Operand
	Disagree bool
}

// OperandsOf returns nil unless the step is an elementwise op on several tensors. They must have no named sizes.
func OperandsOf(step *graph.Step) *Operands {
	if step.Op == nil || !step.Op.Elementwise {
		return nil
	}
	var operands Operands
	var layouts []layout.Layout
	for _, arg := range step.Args {
		if t, isTensor := arg.Value.(*ops.Tensor); isTensor && t.Step != ops.Unnumbered && t.Rank() <= step.Tensor.Rank() {
			aligned := t.Layout
			for aligned.Rank() < step.Tensor.Rank() {
				aligned = aligned.Insert(0, dim.Of(1), dim.Of(0))
			}
			operands.Disagree = operands.Disagree || slices.ContainsFunc(layouts, func(l layout.Layout) bool { return disagree(l, aligned) })
			operands.List = append(operands.List, Operand{t.Step, LoopOrder(aligned)})
			layouts = append(layouts, aligned)
		}
	}
	if len(layouts) < 2 {
		return nil
	}
	return &operands
}

// disagree reports whether two layouts nest some pair of dims in opposite ways. Broadcast dims are ignored.
func disagree(a, b layout.Layout) bool {
	outside := func(l layout.Layout, outer, inner int) bool {
		return strideOf(l, inner) != 0 && abs(strideOf(l, outer)) > abs(strideOf(l, inner))
	}
	for _, d := range movingDims(a) {
		for _, e := range movingDims(b) {
			if outside(a, d, e) && outside(b, e, d) {
				return true
			}
		}
	}
	return false
}
