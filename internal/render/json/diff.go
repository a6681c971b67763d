package json

import (
	"github.com/tlayout/tlayout/internal/analysis/diff"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// Diff returns a comparison as one line of JSON, with its line break.
func Diff(c *diff.Comparison, flags diag.Flags) ([]byte, error) {
	w := newReport(nil, flags)
	for aspect, verdict := range wording.Aspects(c) {
		w.key("same_" + aspect).truth(verdict.Same)
		w.optionalString("different_"+aspect+"_when", verdict.DiffersWhen)
	}
	if d := c.Difference; d != nil {
		w.key("difference").object(func() {
			w.key("index").int64s(d.Index)
			w.key("first").bool(d.First)
			w.key("a").int64s(d.Held[0].Index)
			w.key("b").int64s(d.Held[1].Index)
			if len(d.Sizes) > 0 {
				w.key("sizes").encode(d.Sizes.Map())
			}
		})
	}
	if c.Doubt != "" {
		w.key("undecided").string(c.Hint.After(c.Doubt, flags))
	}
	if !c.Failed() {
		w.key("different_strides").ints(c.OtherStrides)
		w.key("strides_set_aside").ints(c.SetAside)
	}
	w.key("a").object(func() { w.side(c.Sides[0]) })
	w.key("b").object(func() { w.side(c.Sides[1]) })
	if worst := c.Sides[render.WorseSide(c)]; worst.Failure != nil {
		w.env = worst.Env
		w.key("error").object(func() { w.failure(worst) })
	}
	return w.end()
}

func (w *writer) side(g *graph.Graph) {
	if w.input(g); g.Failure == nil {
		w.key("result").object(func() { w.step(g, g.Result) })
	} else {
		w.key("error").object(func() { w.failure(g) })
	}
	if w.totals(g); g.Named != nil {
		w.conditions(g)
	}
}
