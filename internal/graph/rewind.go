package graph

import (
	"slices"

	"github.com/tlayout/tlayout/internal/ops"
)

// Mark is a graph as it was at some point of its building.
type Mark struct{ was Graph }

// Mark returns the present, for Rewind. It takes time in proportion to the steps.
func (g *Graph) Mark() *Mark {
	m := &Mark{*g}
	m.was.storages = slices.Clone(g.storages)
	return m
}

// Steps returns how many steps there were.
func (m *Mark) Steps() int { return len(m.was.Steps) }

// Rewind takes back all that was added since the mark. The writes that were made meanwhile become unseen ones.
func (g *Graph) Rewind(m *Mark) {
	written := slices.Clone(g.UnseenWrites[len(m.was.UnseenWrites):])
	for i := m.Steps(); i < len(g.Steps); i++ {
		if g.Steps[i].InPlace {
			written = append(written, Write{Storage: g.Steps[i].Tensor.Storage})
		}
	}
	for _, use := range g.storages[len(m.was.storages):] {
		g.Steps[use.maker].Tensor.Storage.ID = ops.Unnumbered // a weight's storage outlives its step
	}
	*g = m.was
	g.storages = slices.Clone(g.storages)
	for _, w := range written {
		g.Overwrite(w.Storage)
	}
}
