package checkpoint

import (
	"slices"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/each"
)

// Rule names a kind of [Finding].
type Rule string

// The kinds of finding.
const (
	NotContiguous      Rule = "not-contiguous"
	WastedStorage      Rule = "wasted-storage"
	Tied               Rule = "tied"
	OverlappingStorage Rule = "overlapping-storage"
	SharedStorage      Rule = "shared-storage"
	SafetensorsRefuses Rule = "safetensors"
	PastInt32          Rule = "past-int32"
)

// Finding is something about a checkpoint that its users would want to know.
type Finding struct {
	Rule    Rule
	Tensors []string
	Bytes   int64  // wasted, or taken by the tensors
	Origin  Origin // for NotContiguous
	Message string // what was found, without the tensors' names
	Remedy  string
}

// Report is the analysis of some or all of the tensors in a file.
type Report struct {
	*File
	Selected     []*Tensor
	StoredBytes  int64 // of the storages that they use, each counted once
	WastedBytes  int64 // the part of that which no tensor in the file reads
	WasteAtLeast bool  // counting it exactly would have passed maxRuns
	Findings     []Finding

	selects func(name string) bool
	counter byteCounter
	orders  map[string]Finding // by layoutKey
}

// analyze reports on the tensors whose names selects accepts; on all, if it is nil.
// Findings come largest first.
func analyze(file *File, selects func(name string) bool) *Report {
	r := &Report{File: file, Selected: make([]*Tensor, 0, len(file.Tensors)), selects: selects, orders: map[string]Finding{}}
	users := make([][]*Tensor, len(file.Storages))
	for i := range file.Tensors {
		t := &file.Tensors[i]
		if r.isSelected(t) {
			r.Selected = append(r.Selected, t)
		}
		if t.Storage != listing.NoStorage {
			users[t.Storage] = append(users[t.Storage], t)
		}
	}
	for storage, tensors := range users {
		if selects == nil || slices.ContainsFunc(tensors, r.isSelected) {
			r.StoredBytes = listing.Sum(r.StoredBytes, file.Storages[storage])
			r.examineStorage(file.Storages[storage], tensors)
		}
	}
	for _, t := range r.Selected {
		if t.HasData() && !t.Part {
			r.examineOrder(t)
			r.examineOffsets(t)
		}
	}
	r.examineForSafetensors(users)
	listing.SortBy(r.Findings, func(f *Finding) int64 { return -f.Bytes })
	return r
}

func (r *Report) isSelected(t *Tensor) bool {
	return r.selects == nil || r.selects(t.Name) || t.Chunk != nil && r.selects(t.Chunk.Of)
}

// report adds a finding about tensors, unless none of them is selected.
func (r *Report) report(tensors []*Tensor, f Finding) {
	if r.selects != nil && !slices.ContainsFunc(tensors, r.isSelected) {
		return
	}
	f.Tensors = each.Map(tensors, func(t *Tensor) string { return t.Name })
	r.Findings = append(listing.Doubled(r.Findings, 1), f)
}
