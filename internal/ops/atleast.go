package ops

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

func atLeastOps() []Op {
	row := func(name string, rank int, help string) Op {
		return Op{Names: name, Signature: "x", Forms: Function, Copies: Never, Run: toRank(rank), Help: help}
	}
	return []Op{
		row("atleast_1d", 1, "Give a 0-d tensor one dim."),
		row("atleast_2d", 2, "Add leading dims of size 1, up to two dims."),
		row("atleast_3d", 3, "As atleast_2d, then add a last dim of size 1, up to three dims."),
	}
}

func toRank(rank int) func(*Call) (Result, error) {
	return func(c *Call) (Result, error) {
		if c.X.Rank() >= rank {
			return c.same()
		}
		return c.view(c.raised(c.X.Layout, rank))
	}
}

// raised adds dims of size 1 up to a rank of at most 3: the second goes first, and the third last.
func (c *Call) raised(l layout.Layout, rank int) layout.Layout {
	if l.Rank() == 0 { // it is reshaped, not indexed
		return atLeastRank(l, rank)
	}
	for l.Rank() < rank {
		d := 0
		if l.Rank() == 2 {
			d = 2
		}
		if c.Op.Framework == NumPy {
			l = l.Insert(d, dim.Of(1), dim.Of(0))
		} else {
			l = unsqueezed(l, d)
		}
	}
	return l
}
