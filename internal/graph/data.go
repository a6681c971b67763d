package graph

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/ops"
)

// Data holds the answers that an op got about its tensors' values, in the order asked.
type Data struct {
	Elements [][]ops.Value
	Sizes    []dim.Dim
}

// Recorder is an ops.Scope that repeats its Data. Past the end of that, it asks the program, if there is one.
type Recorder struct {
	Data
	Program         ops.Scope
	elements, sizes int // how many were asked for
}

// SizeNamed implements ops.Scope. Such a size becomes an argument of the step, so it needs no record.
func (r *Recorder) SizeNamed(name string, declare bool) (dim.Dim, bool) {
	if r.Program == nil {
		return dim.Dim{}, false
	}
	return r.Program.SizeNamed(name, declare)
}

// Elements implements ops.Scope.
func (r *Recorder) Elements(t *ops.Tensor) []ops.Value {
	if r.elements == len(r.Data.Elements) {
		if r.Program == nil {
			return nil
		}
		r.Data.Elements = append(r.Data.Elements, r.Program.Elements(t))
	}
	r.elements++
	return r.Data.Elements[r.elements-1]
}

// DataSize implements ops.Scope.
func (r *Recorder) DataSize(most dim.Dim) (size dim.Dim, ok bool) {
	if r.sizes == len(r.Sizes) {
		if r.Program != nil {
			size, ok = r.Program.DataSize(most)
		}
		if !ok {
			return size, false
		}
		r.Sizes = append(r.Sizes, size)
	}
	r.sizes++
	return r.Sizes[r.sizes-1], true
}
