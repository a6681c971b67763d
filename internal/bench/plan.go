package bench

import (
	"os"
	"slices"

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
	if !l.WholeElements() {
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
	tooMuch := func(format string, limit int64) *diag.Error {
		if diag.Bytes(bytes) == diag.Bytes(limit) { // rounding would hide the difference
			return diag.Errorf(diag.Limit, needs+format, diag.Count(int(bytes), "byte"), diag.Count(int(limit), "byte"))
		}
		return diag.Errorf(diag.Limit, needs+format, diag.Bytes(bytes), diag.Bytes(limit))
	}
	switch available := availableMemory(os.DirFS("/")); {
	case !fits:
		return 0, diag.Errorf(diag.Limit, needs+"which no memory limit allows", "over 8 EiB")
	case bytes > maxMemory:
		return 0, tooMuch("above the limit of %s", maxMemory).With(diag.Set("time a smaller tensor, or raise the limit", diag.MemoryLimit))
	case bytes > available:
		return 0, tooMuch("but only %s is available", available)
	}
	return bytes, nil
}

// loop is one level of a nest that reads a strided buffer and writes a packed one. Its strides are in elements.
type loop struct{ size, from, to int }

// nestOf returns a pattern's loops, outermost first, with loops of size 1 added to make at least two.
func nestOf(p access.Pattern) []loop {
	var loops []loop
	packed := 1
	for _, l := range slices.Backward(p.Loops) {
		loops = append(loops, loop{int(l.Size), int(l.Stride / p.Item), packed})
		packed *= int(l.Size)
	}
	for len(loops) < 2 {
		loops = append(loops, loop{1, packed, packed})
	}
	slices.Reverse(loops)
	return loops
}
