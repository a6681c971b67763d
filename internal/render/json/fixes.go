package json

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/fix"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render/wording"
)

type fixJSON struct {
	Message      string     `json:"message"`
	Chain        string     `json:"chain"`
	Python       string     `json:"python"`
	BytesCopied  sizeJSON   `json:"bytes_copied"`
	BytesSaved   sizeJSON   `json:"bytes_saved"`
	InputStrides []sizeJSON `json:"input_strides,omitempty"`
	HoldsWhen    string     `json:"holds_when,omitempty"`
	InputStep    int        `json:"input_step"`
	OutputStep   int        `json:"output_step"`
}

func fixesFields(g *graph.Graph, fixes []fix.Fix) []fixJSON {
	fields := []fixJSON{}
	for _, f := range fixes {
		sentences := slices.Concat([]string{wording.Capitalized(f.Action) + "."}, wording.WhatXIs(g, f), wording.WhereItEnds(f), wording.Caveats(f, "x"))
		fields = append(fields, fixJSON{
			Message: strings.Join(sentences, " "), Chain: f.Chain, Python: f.Python,
			BytesCopied: sizeJSON(f.BytesCopied), BytesSaved: sizeJSON(f.BytesSaved), InputStrides: sizesJSON(f.InputStrides),
			HoldsWhen: f.Condition, InputStep: f.Input, OutputStep: f.Output,
		})
	}
	return fields
}

// sizeJSON is a dim.Dim in JSON: a number, or a Python expression in a string.
type sizeJSON dim.Dim

// MarshalJSON implements json.Marshaler.
func (s sizeJSON) MarshalJSON() ([]byte, error) {
	var w writer
	w.exactSize(dim.Dim(s))
	return w.text, nil
}

func sizesJSON(sizes []dim.Dim) []sizeJSON {
	list := make([]sizeJSON, len(sizes))
	for i, size := range sizes {
		list[i] = sizeJSON(size)
	}
	return list
}
