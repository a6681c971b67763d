package indexmap

import (
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/ops"
)

func TestOrigin(t *testing.T) {
	for _, c := range []struct {
		framework   ops.Framework
		chain       string
		index, want []int64
	}{
		{ops.Torch, "3x4 | T | reshape 12", []int64{5}, []int64{2, 1}},
		{ops.Torch, "3x4 | flip 1 | half | repeat 2 2", []int64{4, 5}, []int64{1, 2}},
		{ops.Torch, "1000000x2000000 | T | reshape -1", []int64{1999999000007}, []int64{7, 1999999}},
		{ops.Torch, "3x4 | view uint8 | T | contiguous | T | contiguous | view float32", []int64{2, 1}, []int64{2, 1}},
		{ops.Torch, "3x2 strides=(2, 3) | contiguous", []int64{2, 0}, []int64{2, 0}},
		{ops.Torch, "3x4 | view uint8", []int64{0, 0}, nil},
		{ops.Torch, "3 strides=(2,) | as_strided (4,) (1,)", []int64{1}, nil},
		{ops.Torch, "3x4", []int64{3, 0}, nil},
		{ops.NumPy, "3x4 | [::-1] | ravel order=F", []int64{3}, []int64{2, 1}},
		{ops.NumPy, "3x4 strides=(-4, 1) | [1:] | copy | [1:] | from_numpy | clone", []int64{0, 3}, []int64{2, 3}},
	} {
		g := evaltest.Answer(t, c.chain, eval.Options{Framework: c.framework})
		if _, got, ok := Origin(g, g.Result, c.index); ok != (c.want != nil) || !slices.Equal(got, c.want) {
			t.Errorf("%s at %v: got %v, %t; want %v", c.chain, c.index, got, ok, c.want)
		}
	}
}
