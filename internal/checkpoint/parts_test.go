package checkpoint

import (
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

func TestPartsCountEachStorageOnce(t *testing.T) {
	r := Report{File: &File{Storages: []int64{40, 30, 30}}, Selected: []*Tensor{
		{Name: "model.embed", Storage: 0}, {Name: "ema.embed", Storage: 0}, {Name: "meta.w", Storage: listing.NoStorage},
		{Name: "optimizer.state.0", Storage: 1}, {Name: "optimizer.state.1", Storage: 2},
	}}
	if got, want := r.Parts(), []Part{{"optimizer", 60}, {"model", 40}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
