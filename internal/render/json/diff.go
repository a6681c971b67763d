package json

import (
	"github.com/tlayout/tlayout/internal/analysis/diff"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render/wording"
)

type differenceJSON struct {
	Index []int64          `json:"index"`
	First bool             `json:"first"`
	A     []int64          `json:"a"`
	B     []int64          `json:"b"`
	Sizes map[string]int64 `json:"sizes,omitempty"`
}

// Diff returns a comparison as one line of JSON, with its line break.
func Diff(c *diff.Comparison, flags diag.Flags) ([]byte, error) {
	w := &writer{text: []byte("{"), flags: flags}
	w.key("schema").int(Schema)
	for aspect, verdict := range wording.Aspects(c) {
		w.key("same_" + aspect).value(truthJSON(verdict.Same))
		if verdict.DiffersWhen != "" {
			w.key("different_" + aspect + "_when").string(verdict.DiffersWhen)
		}
	}
	if d := c.Difference; d != nil {
		w.key("difference").value(differenceJSON{d.Index, d.First, d.Held[0].Index, d.Held[1].Index, d.Sizes.Map()})
	}
	if c.Doubt != "" {
		w.key("undecided").string(c.Hint.After(c.Doubt, flags))
	}
	if !c.Failed() {
		w.key("different_strides").list(len(c.OtherStrides), func(i int) { w.int(c.OtherStrides[i]) })
		w.key("strides_set_aside").list(len(c.SetAside), func(i int) { w.int(c.SetAside[i]) })
	}
	sideJSON(w.key("a"), c.Sides[0])
	sideJSON(w.key("b"), c.Sides[1])
	if worst := worstFailure(c); worst != nil {
		w.env = worst.Env
		(&explanation{Graph: worst}).failureJSON(w.key("error"))
	}
	w.raw("}\n")
	return w.text, w.err
}

// worstFailure returns the side that decides the exit status, or nil if both have a result.
func worstFailure(c *diff.Comparison) (worst *graph.Graph) {
	for _, g := range c.Sides {
		if g.Failure != nil && (worst == nil || worst.Rejected() && !g.Rejected()) {
			worst = g
		}
	}
	return worst
}

func sideJSON(w *writer, g *graph.Graph) {
	e := &explanation{Graph: g}
	w.env = g.Env
	w.raw("{")
	w.key("framework").string(string(g.Framework))
	w.key("input").string(e.echoedInput())
	if g.Failure == nil {
		e.stepJSON(w.key("result"), g.Result)
	} else {
		e.failureJSON(w.key("error"))
	}
	e.totalsJSON(w)
	if g.Named != nil {
		w.key("copies_when").string(g.Named.CopiesWhen().String())
		w.key("fails_when").string(g.Named.FailsWhen().String())
		w.key("assumes").strings(g.Env.Assumes())
	}
	w.raw("}")
}
