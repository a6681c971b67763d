package checkpoint

import (
	"fmt"
	"math"
	"slices"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// Origin is the likely reason that a tensor is not contiguous.
type Origin string

// The origins, in the order that they are tried.
const (
	Expanded     Origin = "expanded"
	ChannelsLast Origin = "channels_last"
	Transposed   Origin = "transposed" // any order of dims, without gaps
	Unfolded     Origin = "unfolded"   // elements repeat, but no stride is 0
	Sliced       Origin = "sliced"
)

func (r *Report) examineOrder(t *Tensor) {
	l := t.Geometry()
	if l.Contiguous(new(dim.Env)) {
		return
	}
	origin, description := r.origin(t, l)
	remedy := "save t.contiguous()"
	switch {
	case t.NumPy:
		remedy = "save np.ascontiguousarray(a)"
	case origin == ChannelsLast:
		remedy += "; if the model should run channels_last, convert it after loading"
	case origin == Expanded || origin == Unfolded:
		remedy += ", which stores every repeat; or save the tensor that it is a view of"
	}
	r.report([]*Tensor{t}, Finding{
		Rule: NotContiguous, Bytes: t.Bytes(), Origin: origin, Remedy: remedy,
		Message: fmt.Sprintf("not contiguous (%s); shape %s, strides %s", description, ops.Shape(Dims(t.Shape)), ops.Shape(Dims(t.Strides))),
	})
}

func (r *Report) origin(t *Tensor, l layout.Layout) (origin Origin, description string) {
	env := new(dim.Env)
	for i, size := range t.Shape {
		if size > 1 && t.Strides[i] == 0 {
			return Expanded, fmt.Sprintf("expanded along dim %d", i)
		}
	}
	switch {
	case t.NumPy && l.FContiguous(env):
		return Transposed, "transposed or in Fortran order"
	case !t.NumPy && l.ChannelsLast(env) && l.Rank() == 4:
		return ChannelsLast, "channels_last"
	case !t.NumPy && l.ChannelsLast(env):
		return ChannelsLast, "channels_last_3d"
	case l.Dense(env):
		return Transposed, reordering(t, l.StrideOrder(env))
	}
	if bytes, _ := r.counter.count([]footprint{footprintOf(t)}); bytes < t.Bytes() {
		return Unfolded, "windows that overlap, as from unfold or as_strided"
	}
	if moved := reordering(t, l.StrideOrder(env)); moved != "" {
		return Sliced, "sliced and " + moved
	}
	return Sliced, "sliced"
}

// reordering names how the dims above size 1 are out of order, if they are.
func reordering(t *Tensor, order layout.Order) string {
	order = slices.DeleteFunc(order, func(d int) bool { return t.Shape[d] == 1 })
	displaced := 0
	for i, d := range slices.Sorted(slices.Values(order)) {
		if order[i] != d {
			displaced++
		}
	}
	switch displaced {
	case 0:
		return ""
	case 2:
		return "transposed"
	}
	return "permuted"
}

func (r *Report) examineOffsets(t *Tensor) {
	last := t.end() - 1
	if last <= math.MaxInt32 {
		return
	}
	remedy := "index it with 64-bit integers in kernels, or split it and copy each piece"
	if t.Elements() <= math.MaxInt32 {
		remedy = "save t.clone(), whose offsets fit"
	}
	r.report([]*Tensor{t}, Finding{
		Rule: PastInt32, Bytes: t.Bytes(), Remedy: remedy,
		Message: fmt.Sprintf("the last element is at offset %d, past int32", last),
	})
}
