package checkpoint

import (
	"fmt"
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
)

// examineStorage finds what a storage's tensors leave unused, and what they have in common.
func (r *Report) examineStorage(size int64, tensors []*Tensor) {
	// With elements that are not whole bytes, there is no telling which bytes are read.
	if slices.ContainsFunc(tensors, func(t *Tensor) bool { return t.ItemSize == 0 }) {
		return
	}
	views := groupTied(tensors)
	footprints := make([]footprint, len(views))
	var clones int64
	for i, tied := range views {
		footprints[i], clones = footprintOf(tied[0]), sum(clones, tied[0].Bytes())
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
	if len(tensors) == 1 && tensors[0].occupiesStorage() {
		return [][]*Tensor{tensors}
	}
	var views [][]*Tensor
	index := map[string]int{}
	for _, t := range tensors {
		if !t.occupiesStorage() {
			continue
		}
		key := fmt.Sprint(t.DType, t.Shape, t.Strides, t.Offset)
		if _, seen := index[key]; !seen {
			index[key] = len(views)
			views = append(views, nil)
		}
		views[index[key]] = append(views[index[key]], t)
	}
	return views
}

func (r *Report) reportTied(tied []*Tensor) {
	if len(tied) < 2 {
		return
	}
	r.report(tied, Finding{
		Rule: Tied, Bytes: tied[0].Bytes(),
		Message: fmt.Sprintf("tied weights; one tensor under %d names, stored and counted once", len(tied)),
		Remedy:  "none, if they are meant to be tied; t.clone() unties them",
	})
}

func (r *Report) reportWaste(tensors []*Tensor, size, used, clones int64, exact bool) {
	r.WasteAtLeast = r.WasteAtLeast || !exact
	if used == size {
		return
	}
	r.WastedBytes = sum(r.WastedBytes, size-used)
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
		f.Remedy = "clone the slice first and take these views of the clone; clones of the views would be no smaller"
	case slices.ContainsFunc(tensors, func(t *Tensor) bool { return t.Part }):
		f.Remedy = "save a clone() of the whole sparse, nested or quantized tensor"
	default:
		f.Remedy = "save t.clone(); t.contiguous() keeps the whole storage of a slice that is already contiguous"
	}
	r.report(tensors, f)
}

// reportShared tells views that meet from views that lie side by side: together, those read fewer bytes than apart.
func (r *Report) reportShared(tensors []*Tensor, footprints []footprint, together int64, exact bool) {
	apart, apartExact := int64(0), true
	for i := range footprints {
		bytes, bytesExact := r.counter.count(footprints[i : i+1])
		apart, apartExact = sum(apart, bytes), apartExact && bytesExact
	}
	f := Finding{Rule: SharedStorage, Bytes: together, Remedy: "save t.clone() of each, to give each its own storage"}
	switch {
	case apartExact && together < apart:
		f.Rule, f.Message = OverlappingStorage, "overlapping views of one storage; a write to one can change another"
	case apartExact && exact:
		f.Message = "shared storage; the views are disjoint, but keeping one keeps all in memory"
	default:
		f.Message = "shared storage; the views are too finely interleaved to tell whether they overlap"
	}
	r.report(tensors, f)
}
