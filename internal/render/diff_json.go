package render

import (
	"github.com/tlayout/tlayout/internal/advise"
	"github.com/tlayout/tlayout/internal/eval"
)

type differenceJSON struct {
	Index []int64          `json:"index"`
	First bool             `json:"first"`
	A     []int64          `json:"a"`
	B     []int64          `json:"b"`
	Sizes map[string]int64 `json:"sizes,omitempty"`
}

// DiffJSON returns a comparison as one line of JSON, with its line break.
func DiffJSON(c *advise.Comparison) ([]byte, error) {
	w := &jsonWriter{text: []byte("{")}
	w.key("schema").int(Schema)
	for aspect, verdict := range aspects(c) {
		w.key("same_" + aspect).value(truthJSON(verdict.Same))
		if verdict.DiffersWhen != "" {
			w.key("different_" + aspect + "_when").string(verdict.DiffersWhen)
		}
	}
	if d := c.Difference; d != nil {
		w.key("difference").value(differenceJSON{d.Index, d.First, d.Held[0].Index, d.Held[1].Index, d.Sizes.Map()})
	}
	if c.Doubt != "" {
		w.key("undecided").string(c.Doubt)
	}
	if !c.Failed() {
		w.key("different_strides").list(len(c.OtherStrides), func(i int) { w.int(c.OtherStrides[i]) })
		w.key("strides_set_aside").list(len(c.SetAside), func(i int) { w.int(c.SetAside[i]) })
	}
	sideJSON(w.key("a"), c.Sides[0])
	sideJSON(w.key("b"), c.Sides[1])
	if worst := worstFailure(c); worst != nil {
		w.env = worst.Env
		(&Explanation{Report: worst}).failureJSON(w.key("error"))
	}
	w.raw("}\n")
	return w.text, w.err
}

// worstFailure returns the side that decides the exit status, or nil if both have a result.
func worstFailure(c *advise.Comparison) (worst *eval.Report) {
	for _, r := range c.Sides {
		if r.Failure != nil && (worst == nil || worst.Rejected() && !r.Rejected()) {
			worst = r
		}
	}
	return worst
}

func sideJSON(w *jsonWriter, r *eval.Report) {
	e := &Explanation{Report: r}
	w.env = r.Env
	w.raw("{")
	w.key("framework").string(string(r.Framework))
	w.key("input").string(e.echoedInput())
	if r.Failure == nil {
		e.stepJSON(w.key("result"), r.Result)
	} else {
		e.failureJSON(w.key("error"))
	}
	e.totalsJSON(w)
	if r.Named != nil {
		w.key("copies_when").string(r.Named.CopiesWhen().String())
		w.key("fails_when").string(r.Named.FailsWhen().String())
		w.key("assumes").strings(r.Env.Assumes())
	}
	w.raw("}")
}
