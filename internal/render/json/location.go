package json

import (
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/picture"
)

type locationJSON struct {
	Index      []sizeJSON `json:"index"`
	Offset     *sizeJSON  `json:"offset"`
	ByteOffset sizeJSON   `json:"byte_offset"`
	InputStep  *int       `json:"input_step"`
	InputIndex *[]int64   `json:"input_index"`
}

func locationFields(g *graph.Graph, at *picture.Location) locationJSON {
	fields := locationJSON{Index: sizesJSON(at.Index), ByteOffset: sizeJSON(at.Address)}
	if offset, whole := g.Steps[g.Result].Tensor.InElements(at.Address); whole {
		fields.Offset = (*sizeJSON)(&offset)
	}
	if at.Known {
		fields.InputStep, fields.InputIndex = &at.Input, &at.InputIndex
	}
	return fields
}
