package bench

import (
	"os"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// plan is how a layout will be read, before anything is allocated.
type plan struct {
	rowMajor, memoryOrder access.Pattern // in the source buffer
	sourceBytes           int64
	allBytes              int64 // of the source and the three packed buffers
}

func planFor(l layout.Layout, maxMemory int64) (plan, error) {
	rowMajor, err := access.PatternOf(l)
	if err != nil {
		return plan{}, err
	}
	if rowMajor.Count() == 0 {
		return plan{}, diag.Errorf(diag.Unsupported, "the result has no elements, so there is nothing to time")
	}
	_, wholeStrides := l.Strides()
	if _, wholeOffset := l.InElements(l.Offset); !wholeStrides || !wholeOffset {
		return plan{}, diag.Errorf(diag.Unsupported, "bench needs strides and an offset that are whole numbers of elements")
	}
	// The source holds only the part of the storage that is read, and keeps its place in a cache line.
	first, end := l.Extent(nil)
	start := first.Sub(first.Mod(dim.Of(access.UsualLine)))
	l.Offset = l.Offset.Sub(start)
	var p plan
	source := end.Sub(start)
	p.sourceBytes, _ = source.Int()
	if p.allBytes, err = checkMemory(source.Add(l.Bytes().Scale(3)), maxMemory); err != nil {
		return plan{}, err
	}
	if p.rowMajor, err = access.PatternOf(l); err != nil {
		return plan{}, err
	}
	for _, d := range access.BackwardDims(l) {
		l = l.Flip(d)
	}
	p.memoryOrder, err = access.PatternOf(l.Permute(access.LoopOrder(l)))
	return p, err
}

func checkMemory(needed dim.Dim, maxMemory int64) (int64, error) {
	const needs = "bench needs %s for the tensor and three contiguous buffers, "
	bytes, fits := needed.Int()
	switch available := availableMemory(os.DirFS("/")); {
	case !fits:
		return 0, diag.Errorf(diag.Limit, needs+"which no memory limit allows", "over 8 EiB")
	case bytes > maxMemory:
		return 0, diag.Errorf(diag.Limit, needs+"above the limit of %s", tellApart(bytes, maxMemory)...).
			With(diag.Set("time a smaller tensor, or raise the limit", diag.MemoryLimit))
	case bytes > available:
		return 0, diag.Errorf(diag.Limit, needs+"but only %s is available", tellApart(bytes, available)...)
	}
	return bytes, nil
}

// tellApart writes two sizes for a message, in exact bytes if they would round alike.
func tellApart(a, b int64) []any {
	if diag.Bytes(a) == diag.Bytes(b) {
		return []any{diag.Count(int(a), "byte"), diag.Count(int(b), "byte")}
	}
	return []any{diag.Bytes(a), diag.Bytes(b)}
}
