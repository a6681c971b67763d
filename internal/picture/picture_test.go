package picture

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/layout"
)

func TestReadsMatchEnumeration(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		l := layout.Layout{Offset: dim.Of(100), DType: []layout.DType{layout.Bool, layout.Float16, layout.Float32}[random.IntN(3)]}
		for range random.IntN(4) {
			l = l.Insert(0, dim.Of(random.Int64N(4)+1), dim.Of(random.Int64N(21)-10))
		}
		address := 80 + random.Int64N(40)
		var want Reads
		for position := l.Count().Number() - 1; position >= 0; position-- {
			if start := addressOf(l, l.IndexAt(position)); start <= address && address < start+l.DType.Size() {
				want = Reads{Count: want.Count + 1, First: position}
			}
		}
		if got := readsOf(l, address); got != want {
			t.Fatalf("%+v at %d: got %+v, want %+v", l, address, got, want)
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

func TestLocateMindsWritesAfterTheResultWasMade(t *testing.T) {
	for write, known := range map[string]bool{"y[:1].zero_()": false, "x.zero_()": true} {
		g := eval.Explain(&diag.Source{Text: "x = torch.ones(3); y = x.clone(); " + write + "; y"}, eval.Options{})
		if at, err := Locate(g, []int64{0}); err != nil || at.Known != known {
			t.Errorf("after %s: %+v, %v", write, at, err)
		}
	}
}

func TestLimits(t *testing.T) {
	for steps, want := range map[int]int{mostSteps: mostSteps - 1, mostSteps + 1: mostSteps} {
		pictures, _ := Of(eval.Explain(&diag.Source{Text: "2x2" + strings.Repeat(" | T", steps-1)}, eval.Options{}))
		if last := pictures[len(pictures)-1].Step; len(pictures) != mostSteps || last != want {
			t.Errorf("of %d steps, %d are drawn, the last being %d", steps, len(pictures), last)
		}
	}
	// Each window that covers the byte takes a try for each of the two dims.
	for windows, partial := range map[int64]bool{mostTries / 2: false, mostTries/2 + 1: true} {
		axis := layout.Axis{Size: dim.Of(windows), Stride: dim.Of(1)}
		l := layout.Layout{Axes: []layout.Axis{axis, axis}, DType: layout.Bool}
		if got := readsOf(l, windows-1); got.Partial != partial || got.Count != mostTries/2 {
			t.Errorf("%d windows: %+v", windows, got)
		}
	}
}
