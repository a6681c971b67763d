package checkpoint

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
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
	const mostRemembered = 4096 // a model's many tensors have few layouts
	if t.Contiguous() {
		return
	}
	var buffer [64]byte
	key := layoutKey(buffer[:0], t)
	f, known := r.orders[string(key)]
	if !known {
		if f = r.describeOrder(t); len(r.orders) < mostRemembered {
			r.orders[string(key)] = f
		}
	}
	r.report([]*Tensor{t}, f)
}

func (r *Report) describeOrder(t *Tensor) Finding {
	origin, description := r.origin(t)
	remedy := "save t.contiguous()"
	switch {
	case t.NumPy:
		remedy = "save np.ascontiguousarray(a)"
	case origin == ChannelsLast:
		remedy += "; if the model should run channels_last, convert it after loading"
	case origin == Expanded || origin == Unfolded:
		remedy += ", which stores every repeat; or save the tensor that it is a view of"
	}
	message := "not contiguous (" + description + "); shape " + ops.Shape(Dims(t.Shape)).String() + ", strides " + ops.Shape(Dims(t.Strides)).String()
	return Finding{Rule: NotContiguous, Bytes: t.Bytes(), Origin: origin, Remedy: remedy, Message: message}
}

func (r *Report) origin(t *Tensor) (origin Origin, description string) {
	env, l := new(dim.Env), t.Geometry()
	for i, size := range t.Shape {
		if size > 1 && t.Strides[i] == 0 {
			return Expanded, fmt.Sprintf("expanded along dim %d", i)
		}
	}
	switch {
	case t.NumPy && l.FContiguous(env):
		return Transposed, "transposed or in Fortran order"
	case !t.NumPy && l.ChannelsLast(env):
		return ChannelsLast, string(ops.ChannelsLastFor(l.Rank()))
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
	last := t.End() - 1
	if last <= math.MaxInt32 {
		return
	}
	remedy := "index it with 64-bit integers in kernels, or split it and copy each piece"
	if t.Elements() <= math.MaxInt32 {
		remedy = "save t.clone(), which starts at offset 0 and has no gaps"
	}
	r.report([]*Tensor{t}, Finding{
		Rule: PastInt32, Bytes: t.Bytes(), Remedy: remedy,
		Message: fmt.Sprintf("the last element is at offset %d, which does not fit in int32", last),
	})
}

// Dims converts sizes or strides for the engine.
func Dims(numbers []int64) []dim.Dim {
	return each.Map(numbers, dim.Of)
}

// examineStorage finds what a storage's tensors leave unused, and what they have in common.
func (r *Report) examineStorage(size int64, tensors []*Tensor) {
	// With elements that are not whole bytes, it is not known which bytes are read.
	if slices.ContainsFunc(tensors, func(t *Tensor) bool { return t.ItemSize == 0 }) {
		return
	}
	// Most storages hold one contiguous tensor and nothing else.
	if len(tensors) == 1 && tensors[0].Bytes() == size && tensors[0].Contiguous() {
		return
	}
	views := groupTied(tensors)
	footprints := make([]footprint, len(views))
	var clones int64
	for i, tied := range views {
		footprints[i], clones = footprintOf(tied[0]), listing.Sum(clones, tied[0].Bytes())
		r.reportTied(tied)
	}
	used, exact := r.counter.count(footprints)
	r.reportWaste(tensors, size, used, clones, exact)
	if len(views) > 1 {
		r.reportShared(slices.Concat(views...), footprints, used, exact)
	}
}

// groupTied groups the tensors that are the same view under several names, leaving out empty ones.
func groupTied(tensors []*Tensor) [][]*Tensor {
	if len(tensors) == 1 && tensors[0].HasData() {
		return [][]*Tensor{tensors}
	}
	var views [][]*Tensor
	var key []byte
	index := make(map[string]int, len(tensors))
	for _, t := range tensors {
		if !t.HasData() {
			continue
		}
		key = layoutKey(binary.AppendVarint(key[:0], t.Offset), t)
		i, seen := index[string(key)]
		if !seen {
			i, index[string(key)], views = len(views), len(views), append(listing.Doubled(views, 1), nil)
		}
		views[i] = append(views[i], t)
	}
	return views
}

// layoutKey appends bytes that are the same for two tensors only if they read memory in the same way, from their offsets.
func layoutKey(key []byte, t *Tensor) []byte {
	key = binary.AppendVarint(binary.AppendVarint(key, t.ItemSize), int64(len(t.Shape)))
	for i, size := range t.Shape {
		key = binary.AppendVarint(binary.AppendVarint(key, size), t.Strides[i])
	}
	for _, flag := range [...]bool{t.NumPy, t.Conjugated, t.Negated} {
		key = strconv.AppendBool(key, flag)
	}
	return append(key, t.DType...)
}

func (r *Report) reportTied(tied []*Tensor) {
	if len(tied) < 2 {
		return
	}
	r.report(tied, Finding{
		Rule: Tied, Bytes: tied[0].Bytes(),
		Message: fmt.Sprintf("tied weights; one tensor under %d names, stored and counted once", len(tied)),
		Remedy:  "none needed if they are meant to be tied; t.clone() unties them",
	})
}

func (r *Report) reportWaste(tensors []*Tensor, size, used, clones int64, exact bool) {
	r.WasteAtLeast = r.WasteAtLeast || !exact
	if used == size {
		return
	}
	r.WastedBytes = listing.Sum(r.WastedBytes, size-used)
	f := Finding{Rule: WastedStorage, Bytes: size - used}
	bound := ""
	if !exact {
		bound = "at most "
	}
	f.Message = fmt.Sprintf("wasted storage; %s%s of the %s saved is used", bound, diag.Bytes(used), diag.Bytes(size))
	switch {
	case len(tensors) == 0:
		f.Message, f.Remedy = "wasted storage; no tensor refers to it", "load the file and save it again"
	case clones >= size:
		f.Remedy = "clone the slice first and take these views of the clone; cloning each view would not make the file smaller"
	case slices.ContainsFunc(tensors, func(t *Tensor) bool { return t.Part }):
		f.Remedy = "save a clone() of the whole sparse, nested or quantized tensor"
	default:
		f.Remedy = "save t.clone(); t.contiguous() keeps the whole storage of a slice that is already contiguous"
	}
	r.report(tensors, f)
}

// reportShared says whether views overlap: they do if together they read fewer bytes than they do apart.
func (r *Report) reportShared(tensors []*Tensor, footprints []footprint, together int64, exact bool) {
	apart, apartExact := int64(0), true
	for i := range footprints {
		bytes, bytesExact := r.counter.count(footprints[i : i+1])
		apart, apartExact = listing.Sum(apart, bytes), apartExact && bytesExact
	}
	f := Finding{Rule: SharedStorage, Bytes: together, Remedy: "save t.clone() of each, to give each its own storage"}
	switch {
	case apartExact && together < apart:
		f.Rule, f.Message = OverlappingStorage, "overlapping views of one storage; a write to one can change another"
	case apartExact && exact:
		f.Message = "shared storage; the views do not overlap, but keeping one keeps them all in memory"
	default:
		f.Message = "shared storage; the views are interleaved, and tlayout cannot tell whether they overlap"
	}
	r.report(tensors, f)
}
