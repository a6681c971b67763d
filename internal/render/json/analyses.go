package json

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/analysis/fix"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/picture"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/kernel"
	"github.com/tlayout/tlayout/internal/render/wording"
)

func (w *writer) analyses(e *render.Explanation) {
	if e.Advice != nil {
		w.key("copy_avoidable").truth(e.Advice.Avoidable)
		w.key("fixes").fixes(e.Graph, e.Advice.Fixes)
		w.key("other_fixes").fixes(e.Graph, e.Advice.Elsewhere)
	}
	if e.Plan != nil {
		w.plan(e.Plan)
	}
	if e.Verdicts != nil {
		w.key("assertions").objects(len(e.Verdicts), func(i int) { w.verdict(&e.Verdicts[i]) })
	}
	if e.Kernel != nil {
		w.key("kernel").object(func() { w.kernel(e.Kernel) })
	}
	if e.Location != nil {
		w.key("at").object(func() { w.location(e.Steps[e.Result].Tensor, e.Location) })
	}
}

func (w *writer) access(step *access.Step) {
	w.key("cache_lines").int64(step.CacheLines)
	w.key("cache_line_bytes").int64(step.Line)
	w.key("bytes_used").int64(step.BytesUsed)
	w.key("share_used").encode(step.ShareUsed())
	w.key("exact").bool(step.Exact)
	w.key("longest_run").int64(step.LongestRun)
	w.key("sectors_per_request").encode(step.SectorsPerRequest)
	w.key("ideal_sectors_per_request").int64(step.IdealSectors)
	w.key("loop_order").ints(step.LoopOrder)
	w.key("backward_dims").ints(step.Backward)
	w.key("sectors_in_loop_order").encode(step.SectorsInLoopOrder)
	w.key("vector_bytes").int64(step.VectorBytes)
	if c := step.Crowding; c != nil {
		w.key("set_crowding").object(func() {
			w.key("reads").int64(c.Size)
			w.key("byte_stride").int64(c.Stride)
			w.key("sets").int64(c.Sets)
			w.key("all_sets").int64(c.AllSets)
			w.key("padded_byte_stride").int64(c.PaddedStride)
		})
	}
	if operands := step.Operands; operands != nil {
		w.key("operands").objects(len(operands.List), func(i int) {
			w.key("step").int(operands.List[i].Step)
			w.key("loop_order").ints(operands.List[i].LoopOrder)
		})
		w.key("orders_disagree").bool(operands.Disagree)
	}
}

func (w *writer) kernel(k *kernel.Source) {
	w.key("language").word(string(k.Language))
	w.key("code").string(strings.Join(k.Lines, "\n") + "\n")
	w.key("expression").string(k.Expression)
	w.key("parameters").strings(k.Identifiers)
	w.key("index_bits").int(k.IndexBits)
	w.key("unit").word(k.Unit())
	w.key("elements").exactSize(k.Count)
	w.key("shape").exactSizes(k.Sizes)
	w.key("strides").exactSizes(k.Strides)
	w.key("if_contiguous").object(func() {
		m := cmp.Or(k.Misread, &access.Misread{Exact: true})
		w.key("wrong_elements").nullUnless(k.Misread == nil || m.Wrong > 0, func() { w.int64(m.Wrong) })
		w.key("exact").bool(m.Exact)
		w.key("first_wrong").encode(m.FirstIndex)
		w.key("runs_past_storage").bool(m.RunsPast)
		w.key("bytes_past_storage").exactSize(m.Overrun)
	})
}

func (w *writer) location(result *ops.Tensor, at *picture.Location) {
	offset, whole := result.InElements(at.Address)
	w.key("index").exactSizes(at.Index)
	w.key("offset").nullUnless(whole, func() { w.exactSize(offset) })
	w.key("byte_offset").exactSize(at.Address)
	w.key("input_step").nullUnless(at.Known, func() { w.int(at.Input) })
	w.key("input_index").nullUnless(at.Known, func() { w.int64s(at.InputIndex) })
}

func (w *writer) fixes(g *graph.Graph, fixes []fix.Fix) {
	w.objects(len(fixes), func(i int) {
		f := fixes[i]
		sentences := slices.Concat([]string{wording.Capitalized(f.Action) + "."}, wording.WhatXIs(g, f), wording.WhereItEnds(f), wording.Caveats(f, "x"))
		w.key("message").string(strings.Join(sentences, " "))
		w.key("chain").string(f.Chain)
		w.key("python").string(f.Python)
		w.key("bytes_copied").exactSize(f.BytesCopied)
		w.key("bytes_saved").exactSize(f.BytesSaved)
		if len(f.InputStrides) > 0 {
			w.key("input_strides").exactSizes(f.InputStrides)
			w.key("input_python").string("x" + f.Restore)
		}
		w.optionalString("holds_when", f.Condition)
		w.key("input_step").int(f.Input)
		w.key("output_step").int(f.Output)
	})
}
