package checkpoint

import (
	"math/rand/v2"
	"testing"
)

// markBytes adds every byte that the tensor reads to a set.
func markBytes(read map[int64]bool, t *Tensor, dim int, offset int64) {
	if dim == len(t.Shape) {
		for b := range t.ItemSize {
			read[offset*t.ItemSize+b] = true
		}
		return
	}
	for i := range t.Shape[dim] {
		markBytes(read, t, dim+1, offset+i*t.Strides[dim])
	}
}

func TestByteCountMatchesBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		var tensors []Tensor
		var footprints []footprint
		read := map[int64]bool{}
		rows := random.Int64N(40) // often common to all, as in the columns of one matrix
		for range 1 + random.IntN(3) {
			tensor := Tensor{ItemSize: 1 + random.Int64N(5)/4, Offset: random.Int64N(12), Shape: []int64{3}, Strides: []int64{rows}}
			if random.IntN(4) == 0 {
				tensor.Shape[0] = 1
			}
			for range random.IntN(3) {
				tensor.Shape = append(tensor.Shape, 1+random.Int64N(4))
				tensor.Strides = append(tensor.Strides, random.Int64N(7))
			}
			markBytes(read, &tensor, 0, tensor.Offset)
			tensors, footprints = append(tensors, tensor), append(footprints, footprintOf(&tensor))
		}
		if got, exact := new(byteCounter).count(footprints); got != int64(len(read)) || !exact {
			t.Fatalf("%+v: %d bytes (exact: %t), want %d", tensors, got, exact, len(read))
		}
		spent := byteCounter{spent: maxRuns}
		if got, exact := spent.count(footprints); got < int64(len(read)) || exact && got != int64(len(read)) {
			t.Fatalf("%+v: with no budget, %d bytes (exact: %t), want %d", tensors, got, exact, len(read))
		}
	}
}

func TestColumnsOfAHugeMatrixNeedNoBudget(t *testing.T) {
	const rows = 1 << 32
	var footprints []footprint
	for _, offset := range []int64{0, 60, 200} {
		footprints = append(footprints, footprintOf(&Tensor{ItemSize: 2, Offset: offset, Shape: []int64{rows, 100}, Strides: []int64{300, 1}}))
	}
	var counter byteCounter
	if got, exact := counter.count(footprints); got != rows*260*2 || !exact || counter.spent != 0 {
		t.Errorf("%d bytes (exact: %t) after %d runs", got, exact, counter.spent)
	}
}
