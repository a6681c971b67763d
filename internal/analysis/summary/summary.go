// Package summary groups the copies of a long program by source line and layer.
package summary

import (
	"slices"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
)

// Line is the copies that one line of source makes in one layer, or in layers whose paths differ only in numbers.
type Line struct {
	Steps []int // in order
	Bytes dim.Dim
	// Ops has the largest copy of each op on the line, largest first.
	Ops []int
}

// Key is the same for the steps of one Line.
type Key struct {
	source *diag.Source
	line   int
	layer  string
}

// KeyOf returns the key of a place in a layer.
func KeyOf(place graph.Place, layer string) Key {
	return Key{place.Source, place.Source.LineAt(place.Span.Start).Start, withoutNumbers(layer)}
}

// Copies lists the lines that copy, the most bytes first.
func Copies(g *graph.Graph) []Line {
	var copies []int
	for i := range g.Steps {
		if g.Steps[i].Copied() {
			copies = append(copies, i)
		}
	}
	largerFirst := descending(g)
	byLine := each.Group(copies, func(i int) Key { return KeyOf(g.Steps[i].Place, g.Steps[i].Module) })
	lines := each.Map(byLine, func(steps []int) Line {
		bySize := slices.SortedStableFunc(slices.Values(steps), func(a, b int) int {
			return largerFirst(g.Steps[a].BytesCopied(), g.Steps[b].BytesCopied())
		})
		line := Line{Steps: steps, Ops: each.Firsts(bySize, func(i int) diag.Span { return g.Steps[i].Place.Span })}
		for _, i := range steps {
			line.Bytes = line.Bytes.Add(g.Steps[i].BytesCopied())
		}
		return line
	})
	slices.SortStableFunc(lines, func(a, b Line) int { return largerFirst(a.Bytes, b.Bytes) })
	return lines
}

// descending orders sizes as in the generic case. It asks an Env of its own, since an order is no assumption to report.
func descending(g *graph.Graph) func(a, b dim.Dim) int {
	env := new(dim.Env)
	for _, name := range g.Env.Names() {
		env.Name(name)
	}
	return func(a, b dim.Dim) int {
		switch {
		case dim.Identical(a, b):
			return 0
		case env.Less(env.Import(a), env.Import(b)):
			return 1
		}
		return -1
	}
}
