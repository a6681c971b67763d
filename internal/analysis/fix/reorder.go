package fix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/fix/rewrite"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// tryReordering stores the input in the order in which the result reads it.
func (r *region) tryReordering() {
	p, was := r.path, r.path.Start()
	if len(p.Copies) == 0 || !p.FromInput() || p.SplitsElements || p.ReadsStorage() || p.Result().Empty(r.Env) || was.Empty(r.Env) {
		return
	}
	order, found := r.StorageOrder(p)
	if overlap, _ := was.Overlap(r.Env); !found || overlap != nil {
		return
	}
	input := layout.Packed(r.Env, was.Shape(), was.DType, order)
	if input.SameStrides(r.Env, was.Layout) {
		return
	}
	try := func(calls []graph.Call) bool {
		edits := []graph.Edit{{Step: p.Steps[0], Layout: &input}, {Step: r.output, From: p.Steps[0], Calls: calls}}
		return r.try(candidate{reordering, edits, describeOrder(r.Env, input, order, was.Framework)})
	}
	if try(r.callsWithoutCopies()) && r.Env.IsZero(r.found[len(r.found)-1].expression.bytesCopied()) {
		return
	}
	if elements, known := r.ElementsIn(p, input); known {
		if ways := rewrite.Calls(p, input, elements); ways != nil {
			try(ways[0])
		}
	}
}

// callsWithoutCopies returns the user's own calls on the path, less the plain copies, and with reshapes for views.
func (r *region) callsWithoutCopies() (calls []graph.Call) {
	copies := r.plainCopies()
	for _, i := range r.path.Steps[1:] {
		call := r.graph.Steps[i].Call
		if reshape, isView := call.AllowingCopy(); isView && call.Op.Framework == ops.Torch {
			call = reshape
		}
		if _, dropped := slices.BinarySearch(copies, i); !dropped {
			calls = append(calls, withoutInput(call))
		}
	}
	return calls
}

func describeOrder(env *dim.Env, l layout.Layout, order layout.Order, framework ops.Framework) string {
	switch {
	case l.Contiguous(env):
		return "store the input contiguously"
	case l.Rank() == 2:
		return "store the input in column-major order"
	case framework == ops.Torch && l.ChannelsLast(env):
		return "store the input channels-last"
	case l.FContiguous(env):
		return "store the input in Fortran order"
	}
	return "store the input with its dims, from outermost to innermost, in the order " + strings.Join(each.Map(order, strconv.Itoa), ", ")
}

// restoring writes the methods that give any tensor of its shape the strides of a packed one, and keep its values.
func restoring(env *dim.Env, t *ops.Tensor) string {
	copying := ops.ByFramework(t.Framework, ".contiguous()", ".copy()")
	order := t.StrideOrder(env)
	back := order.Inverse()
	permute := func(order []int) string {
		return ops.ByFramework(t.Framework, ".permute(", ".transpose(") + strings.Join(each.Map(order, strconv.Itoa), ", ") + ")"
	}
	switch {
	case t.Contiguous(env):
		return copying
	case t.Rank() == 2:
		return ".T" + copying + ".T"
	case t.Framework == ops.Torch && t.Rank() == 4 && t.ChannelsLast(env):
		return ".contiguous(memory_format=torch.channels_last)"
	}
	return permute(order) + copying + permute(back)
}
