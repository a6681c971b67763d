package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// The elements wanted are what the real frameworks give for x = arange(24).reshape(2, 3, 4), in row-major order.
func TestMovesSayWhereElementsComeFrom(t *testing.T) {
	sources := map[ops.Framework]string{ops.Torch: "torch.zeros(2, 3, 4)", ops.NumPy: "np.zeros((2, 3, 4))"}
	for _, c := range []struct {
		framework  ops.Framework
		code, want string
	}{
		{ops.Torch, "torch.cat([x.mT, x.mT[:, :1]], 1)", "0 4 8 1 5 9 2 6 10 3 7 11 0 4 8 12 16 20 13 17 21 14 18 22 15 19 23 12 16 20"},
		{ops.Torch, "torch.stack([x[0], x[1]], 1)", "0 1 2 3 12 13 14 15 4 5 6 7 16 17 18 19 8 9 10 11 20 21 22 23"},
		{ops.Torch, "torch.stack([x[0], x[1]], -1)", "0 12 1 13 2 14 3 15 4 16 5 17 6 18 7 19 8 20 9 21 10 22 11 23"},
		{ops.Torch, "torch.vstack([x[0, 1], x[1]])", "4 5 6 7 12 13 14 15 16 17 18 19 20 21 22 23"},
		{ops.Torch, "x.mT.roll((1, -1, 2), (1, 2, 1))", "5 9 1 6 10 2 7 11 3 4 8 0 17 21 13 18 22 14 19 23 15 16 20 12"},
		{ops.Torch, "x[1].roll(3)", "21 22 23 12 13 14 15 16 17 18 19 20"},
		{ops.Torch, "x.mT.repeat_interleave(2, 1)", "0 4 8 0 4 8 1 5 9 1 5 9 2 6 10 2 6 10 3 7 11 3 7 11 12 16 20 12 16 20 13 17 21 13 17 21 14 18 22 14 18 22 15 19 23 15 19 23"},
		{ops.Torch, "x[1].T.repeat_interleave(2)", "12 12 16 16 20 20 13 13 17 17 21 21 14 14 18 18 22 22 15 15 19 19 23 23"},
		{ops.Torch, "F.pixel_shuffle(x.view(4, 2, 3)[:, :, 1:], 2)", "1 7 2 8 13 19 14 20 4 10 5 11 16 22 17 23"},
		{ops.Torch, "F.pixel_unshuffle(x[:, 1:], 2)", "4 6 5 7 8 10 9 11 16 18 17 19 20 22 21 23"},
		{ops.Torch, "x[[1, 0, 1], :, [[-1], [2]]]", "15 19 23 3 7 11 15 19 23 14 18 22 2 6 10 14 18 22"},
		{ops.Torch, "x[1, :, [3, 0]]", "15 12 19 16 23 20"},
		{ops.Torch, "x[:, [True, False, True], 1:3]", "1 2 9 10 13 14 21 22"},
		{ops.NumPy, "x[1, :, [3, 0]]", "15 19 23 12 16 20"},
		{ops.NumPy, "x[:, [[2], [0]], [1, 3]]", "9 11 1 3 21 23 13 15"},
		{ops.NumPy, "np.concatenate([x[1].T, x[0, :1]], axis=None)", "12 16 20 13 17 21 14 18 22 15 19 23 0 1 2 3"},
		{ops.NumPy, "np.stack([x[0, ::-1], x[1]], 2)", "8 12 9 13 10 14 11 15 4 16 5 17 6 18 7 19 0 20 1 21 2 22 3 23"},
		{ops.NumPy, "np.roll(x.T, -1, (0, 2))", "13 1 17 5 21 9 14 2 18 6 22 10 15 3 19 7 23 11 12 0 16 4 20 8"},
		{ops.NumPy, "np.repeat(x[:, :2, ::-2], 2, 0)", "3 1 7 5 3 1 7 5 15 13 19 17 15 13 19 17"},
	} {
		g := eval.Explain(&diag.Source{Text: "x = " + sources[c.framework] + "; " + c.code}, eval.Options{Framework: c.framework})
		if g.Failure != nil {
			t.Fatalf("%s: %v", c.code, g.Failure)
		}
		step := g.Steps[g.Result]
		origins := map[int64]int64{}
		for _, move := range step.Moves {
			from := elementPlaces(move.From)
			for i, to := range elementPlaces(move.To) {
				origins[to] = from[i]
			}
		}
		var got []string
		for _, place := range elementPlaces(step.Tensor.Layout) {
			got = append(got, fmt.Sprint(origins[place]))
		}
		if strings.Join(got, " ") != c.want || len(origins) != len(got) {
			t.Errorf("%s: want elements %s, got %v", c.code, c.want, got)
		}
	}
}

// elementPlaces lists where the elements lie in their storage, in row-major order.
func elementPlaces(l layout.Layout) []int64 {
	offset := l.Offset.Number()
	places := []int64{offset / l.DType.Size()}
	for _, a := range l.Axes {
		size := a.Size.Number()
		stride := a.Stride.Number()
		var next []int64
		for _, place := range places {
			for i := range size {
				next = append(next, place+i*stride/l.DType.Size())
			}
		}
		places = next
	}
	return places
}
