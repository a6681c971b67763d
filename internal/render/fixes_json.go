package render

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/advise"
	"github.com/tlayout/tlayout/internal/graph"
)

type fixesJSON struct {
	CopyAvoidable *bool     `json:"copy_avoidable"`
	Fixes         []fixJSON `json:"fixes"`
}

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

func fixesFields(g *graph.Graph, advice advise.Advice) fixesJSON {
	fields := fixesJSON{CopyAvoidable: truthJSON(advice.Avoidable), Fixes: []fixJSON{}}
	for _, fix := range advice.Fixes {
		sentences := slices.Concat([]string{capitalized(fix.Action) + "."}, whatXIs(g, advice), whereItEnds(advice), caveats(g, fix))
		fields.Fixes = append(fields.Fixes, fixJSON{
			Message: strings.Join(sentences, " "),
			Chain:   fix.Chain, Python: fix.Python, BytesCopied: sizeJSON(fix.BytesCopied), InputStrides: sizesJSON(fix.InputStrides),
			HoldsWhen: fix.Condition, InputStep: advice.Input, OutputStep: advice.Output,
		})
	}
	return fields
}
