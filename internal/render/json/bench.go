package json

import (
	"github.com/tlayout/tlayout/internal/bench"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
)

// Bench returns what was measured for a graph's result.
func Bench(g *graph.Graph, r *bench.Result) ([]byte, error) {
	w := newReport(nil, diag.Flags{})
	strides, _ := r.Layout.Strides()
	w.key("framework").word(string(g.Framework))
	w.key("input").string(g.Source.Text)
	w.key("shape").exactSizes(r.Layout.Shape())
	w.key("strides").exactSizes(strides)
	w.key("dtype").string(r.Layout.DType.String())
	w.key("adds_as").word(r.AddsAs.String())
	w.key("bytes_allocated").int64(r.Allocated)
	w.key("cpu").string(r.CPU)
	w.key("runs").int(len(r.Timings[bench.Copy].Seconds))
	keys := [...]string{bench.Contiguous: "add_contiguous", bench.RowMajor: "add_layout", bench.MemoryOrder: "add_memory_order", bench.Copy: "copy"}
	for kind, t := range r.Timings {
		w.key(keys[kind]).object(func() {
			w.key("median_seconds").encode(t.Median())
			w.key("min_seconds").encode(t.Quantile(0))
			w.key("max_seconds").encode(t.Quantile(1))
			w.key("spread").encode(t.Spread())
			w.key("bytes").int64(t.Bytes)
			w.key("gb_per_second").encode(t.GBPerSecond())
			w.key("ratio").encode(r.Ratio(bench.Kind(kind)))
		})
	}
	passes, ever := r.PaysOffAfter()
	w.key("pays_off_after").nullUnless(ever, func() { w.int(passes) })
	return w.end()
}
