package json

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/advise"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render/wording"
)

type fixJSON struct {
	Message      string     `json:"message"`
	Chain        string     `json:"chain"`
	Python       string     `json:"python"`
	BytesCopied  sizeJSON   `json:"bytes_copied"`
	InputStrides []sizeJSON `json:"input_strides,omitempty"`
	HoldsWhen    string     `json:"holds_when,omitempty"`
	InputStep    int        `json:"input_step"`
	OutputStep   int        `json:"output_step"`
}

func fixesFields(g *graph.Graph, advice advise.Advice) []fixJSON {
	fixes := []fixJSON{}
	for _, fix := range advice.Fixes {
		sentences := slices.Concat([]string{wording.Capitalized(fix.Action) + "."}, wording.WhatXIs(g, advice), wording.WhereItEnds(advice), wording.Caveats(g, fix))
		fixes = append(fixes, fixJSON{
			Message: strings.Join(sentences, " "),
			Chain:   fix.Chain, Python: fix.Python, BytesCopied: sizeJSON(fix.BytesCopied), InputStrides: sizesJSON(fix.InputStrides),
			HoldsWhen: fix.Condition, InputStep: advice.Input, OutputStep: advice.Output,
		})
	}
	return fixes
}
