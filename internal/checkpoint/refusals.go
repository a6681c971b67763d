package checkpoint

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/layout"
)

// obstacle is a reason for safetensors.torch.save_file to refuse a tensor.
type obstacle struct{ reason, remedy string }

// examineForSafetensors makes one finding for each obstacle. users lists each storage's tensors.
func (r *Report) examineForSafetensors(users [][]*Tensor) {
	var obstacles []obstacle
	refused := map[obstacle][]*Tensor{}
	refuse := func(o obstacle, t *Tensor) {
		if refused[o] == nil {
			obstacles = append(obstacles, o)
		}
		refused[o] = append(refused[o], t)
	}
	for _, t := range r.Selected {
		if o, ok := obstacleOf(t); ok {
			refuse(o, t)
		}
	}
	sharing := obstacle{"share memory", "save t.clone() of each; for a module's tied weights, safetensors.torch.save_model keeps one name"}
	for _, tensors := range users {
		for _, t := range withOverlappingRanges(tensors) {
			if r.isSelected(t) {
				refuse(sharing, t)
			}
		}
	}
	for _, o := range obstacles {
		r.report(refused[o], Finding{
			Rule: SafetensorsRefuses, Bytes: r.bytesOnce(refused[o]), Remedy: o.remedy,
			Message: "safetensors would refuse tensors that " + o.reason,
		})
	}
}

func obstacleOf(t *Tensor) (obstacle, bool) {
	switch {
	case t.NumPy, t.Part, t.Kind == listing.Packed, t.Kind == listing.Chunked, t.Kind == listing.BareStorage, t.Block != nil:
		return obstacle{}, false // not what save_file is given
	case t.Kind == listing.Subclass:
		return obstacle{"are subclasses that wrap other tensors", "save plain tensors: t.full_tensor() for a DTensor, or the tensors inside t"}, true
	case strings.HasPrefix(string(t.Kind), "sparse"):
		return obstacle{"are sparse", "save t.to_dense()"}, true
	case t.Kind == listing.Quantized:
		return obstacle{"are quantized", "save t.dequantize(), or t.int_repr() and the scales"}, true
	case t.Kind == listing.Nested:
		return obstacle{"are nested", "save t.to_padded_tensor(0)"}, true
	case t.Kind == listing.Meta:
		return obstacle{"have no data", "leave them out, or give them data before saving"}, true
	case !safetensorsHas(t.DType):
		return obstacle{"have a dtype that it does not support", "save t.contiguous().flatten().view(torch.uint8), and restore dtype and shape after loading"}, true
	}
	return obstacle{"are not contiguous", "save t.contiguous()"}, !t.Contiguous()
}

func safetensorsHas(name string) bool {
	dtype, known := layout.DTypeNamed(name)
	return known && dtype != layout.Complex32 && dtype != layout.Complex128
}

// withOverlappingRanges returns those of a storage's tensors whose range, from first byte to last, overlaps another's.
// That is what safetensors calls sharing, whether or not they have an element in common.
func withOverlappingRanges(tensors []*Tensor) []*Tensor {
	if len(tensors) < 2 {
		return nil
	}
	tensors = slices.DeleteFunc(slices.Clone(tensors), func(t *Tensor) bool {
		return t.Kind != listing.Strided || t.NumPy || t.Part || !t.HasData()
	})
	start := func(t *Tensor) int64 { return t.Offset * t.ItemSize }
	listing.SortBy(tensors, func(t **Tensor) int64 { return start(*t) })
	var overlapping []*Tensor
	reached := int64(0)
	for i, t := range tensors {
		end := t.End() * t.ItemSize
		if start(t) < reached || i+1 < len(tensors) && start(tensors[i+1]) < end {
			overlapping = append(overlapping, t)
		}
		reached = max(reached, end)
	}
	return overlapping
}

// bytesOnce adds up the tensors' sizes, counting no more for a storage than it holds.
func (r *Report) bytesOnce(tensors []*Tensor) int64 {
	counted, total := make([]int64, len(r.Storages)), int64(0)
	for _, t := range tensors {
		if t.Storage != listing.NoStorage {
			bytes := min(t.Bytes(), r.Storages[t.Storage]-counted[t.Storage])
			counted[t.Storage] += bytes
			total = listing.Sum(total, bytes)
		}
	}
	return total
}
