package syntax

import (
	"cmp"
	"sync"

	"github.com/tlayout/tlayout/internal/arena"
)

// nodes holds the kinds of node that chains are made of.
type nodes struct {
	program Program
	chains  arena.Of[Chain]
	stages  arena.Of[Stage]
	args    arena.Of[Arg]
	items   arena.Of[Expr]
	tuples  arena.Of[Tuple]
	ints    arena.Of[Int]
	signs   arena.Of[Unary]
	names   arena.Of[Name]
	slices  arena.Of[Slice]
}

var (
	heap          nodes // is never reset, so all parsers can share it
	releasedNodes = sync.Pool{New: func() any { return new(nodes) }}
)

func (p *parser) new() *nodes { return cmp.Or(p.nodes, &heap) }

// Release gives up a tree that nothing refers to any more, so that Parse can reuse its memory.
func (p *Program) Release() {
	if n := p.nodes; n != nil {
		n.program = Program{}
		n.chains.Reset()
		n.stages.Reset()
		n.args.Reset()
		n.items.Reset()
		n.tuples.Reset()
		n.ints.Reset()
		n.signs.Reset()
		n.names.Reset()
		n.slices.Reset()
		releasedNodes.Put(n)
	}
}
