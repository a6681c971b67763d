package json

import (
	"github.com/tlayout/tlayout/internal/bench"
	"github.com/tlayout/tlayout/internal/graph"
)

type benchJSON struct {
	Schema       int        `json:"schema"`
	Framework    string     `json:"framework"`
	Input        string     `json:"input"`
	Shape        []sizeJSON `json:"shape"`
	Strides      []sizeJSON `json:"strides"`
	DType        string     `json:"dtype"`
	AddsAs       string     `json:"adds_as"`
	Allocated    int64      `json:"bytes_allocated"`
	CPU          string     `json:"cpu"`
	Runs         int        `json:"runs"`
	Contiguous   timingJSON `json:"add_contiguous"`
	RowMajor     timingJSON `json:"add_layout"`
	MemoryOrder  timingJSON `json:"add_memory_order"`
	Copy         timingJSON `json:"copy"`
	PaysOffAfter *int       `json:"pays_off_after"`
}

type timingJSON struct {
	Median      float64 `json:"median_seconds"`
	Best        float64 `json:"min_seconds"`
	Worst       float64 `json:"max_seconds"`
	Spread      float64 `json:"spread"`
	Bytes       int64   `json:"bytes"`
	GBPerSecond float64 `json:"gb_per_second"`
	Ratio       float64 `json:"ratio"`
}

// Bench returns what was measured for a report's result.
func Bench(g *graph.Graph, r *bench.Result) ([]byte, error) {
	timing := func(kind bench.Kind) timingJSON {
		t := r.Timings[kind]
		return timingJSON{t.Median(), t.Quantile(0), t.Quantile(1), t.Spread(), t.Bytes, t.GBPerSecond(), r.Ratio(kind)}
	}
	strides, _ := r.Layout.Strides()
	fields := benchJSON{
		Schema: Schema, Framework: string(g.Framework), Input: g.Source.Text,
		Shape: sizesJSON(r.Layout.Shape()), Strides: sizesJSON(strides), DType: r.Layout.DType.String(), AddsAs: r.AddsAs.String(),
		Allocated: r.Allocated, CPU: r.CPU, Runs: len(r.Timings[bench.Copy].Seconds),
		Contiguous: timing(bench.Contiguous), RowMajor: timing(bench.RowMajor), MemoryOrder: timing(bench.MemoryOrder), Copy: timing(bench.Copy),
	}
	if passes, ever := r.PaysOffAfter(); ever {
		fields.PaysOffAfter = &passes
	}
	return Line(fields)
}
