package picture

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/layout"
)

func TestReadsMatchEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		n := numbers{offset: 100, itemSize: 1 << random.IntN(3)}
		for range random.IntN(4) {
			n.shape, n.strides = append(n.shape, random.Int64N(4)+1), append(n.strides, random.Int64N(21)-10)
		}
		address := 80 + random.Int64N(40)
		var want Reads
		for position := n.count() - 1; position >= 0; position-- {
			if start := n.address(layout.Unravel(position, n.shape)); start <= address && address < start+n.itemSize {
				want = Reads{Count: want.Count + 1, First: position}
			}
		}
		if got := n.reads(address); got != want {
			t.Fatalf("%+v at %d: got %+v, want %+v", n, address, got, want)
		}
	}
}

func lastPicture(t *testing.T, chain string) Picture {
	t.Helper()
	pictures, err := Of(eval.Explain(&diag.Source{Text: chain}, eval.Options{}))
	if err != nil {
		t.Fatal(err)
	}
	return pictures[len(pictures)-1]
}

func TestStripOfACopyHoldsTheElementsInTheirNewOrder(t *testing.T) {
	var got []int64
	for _, slot := range lastPicture(t, "3x4 | T | reshape 12 | [:2]").Strip {
		got = append(got, slot.Holds.Position)
	}
	// torch.arange(12).view(3, 4).T.reshape(12)
	if want := []int64{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHugeTensorIsDrawnByItsCorners(t *testing.T) {
	const side = 1 << 20
	picture := lastPicture(t, "1048576x1048576 | T")
	rows := picture.Slices[0].Rows
	topRight := rows[0][len(rows[0])-1]
	if len(rows) > 8 || len(picture.Strip) > 20 || topRight.Holds.Position != (side-1)*side {
		t.Errorf("%d rows, %d slots, top right %+v", len(rows), len(picture.Strip), topRight)
	}
}
