package ops

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
)

// pieces describes a cut without making it, since a dim may fall into billions of pieces.
type pieces struct {
	count func() dim.Dim
	// at returns piece i, from 0, or false if there are not so many.
	at func(i dim.Dim) (layout.Layout, bool)
}

// cutter checks an op's arguments and cuts dim d.
type cutter func(c *Call, d int) (pieces, error)

func (cut cutter) pieces(c *Call) (pieces, error) {
	name := "dim"
	if c.Op.Framework == NumPy {
		name = "axis"
	}
	d, err := axis(c.integer(name), c.X.Rank())
	if err != nil {
		return pieces{}, err
	}
	return cut(c, d)
}

func (cut cutter) count(c *Call) (dim.Dim, bool, error) {
	p, err := cut.pieces(c)
	if err != nil {
		return dim.Dim{}, true, err
	}
	return p.count(), true, nil
}

func (cut cutter) run(c *Call) (Result, error) {
	p, err := cut.pieces(c)
	if err != nil {
		return Result{}, err
	}
	pick := c.size("pick")
	if c.integer("pick") < 0 {
		pick = pick.Add(p.count())
	}
	if c.atLeast(pick, 0) {
		if piece, ok := p.at(pick); ok {
			return c.view(piece)
		}
	}
	if count, known := p.count().Int(); known {
		return Result{}, reject(outOfRange, "there is no piece %v: %s gives %s", c.size("pick"), c.Op.Name(), diag.Count(int(count), "piece"))
	}
	return Result{}, reject(outOfRange, "there is no piece %v: %s gives too few", c.size("pick"), c.Op.Name())
}
