package text

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/picture"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

func (p *Page) location(g *graph.Graph, at *picture.Location) {
	t := g.Final().Tensor
	_, wholeStrides := t.Strides()
	_, wholeOffset := t.InElements(t.Offset)
	unit, word, inBytes := t.ItemSize(), "offset", fmt.Sprintf(" (byte %v)", at.Address)
	if p.Bytes || !wholeStrides || !wholeOffset {
		unit, word, inBytes = dim.Of(1), "byte", ""
	}
	terms := []string{t.Offset.FloorDiv(unit).String()}
	for d, i := range at.Index {
		terms = append(terms, ops.Factor(i)+"×"+ops.Factor(t.Axes[d].Stride.FloorDiv(unit)))
	}
	p.Gap()
	p.Lead(page.Strong, "result"+ops.Repr(ops.List(ops.TupleOf(at.Index))), "is at %s %s = %v%s of storage %d.",
		word, strings.Join(terms, " + "), at.Address.FloorDiv(unit), inBytes, t.Storage.ID)
	switch {
	case g.Named != nil:
		p.Detail(page.Strong, "holds", "to see which input element, bind the named sizes with %s.", p.Flags[diag.Binding])
	case !at.Known:
		p.Detail(page.Strong, "holds", "no single element of an input that tlayout can follow.")
	case g.SharesInput():
		p.Detail(page.Strong, "holds", "%s%s itself.", inputName(g, at.Input), wording.Index(at.InputIndex))
	default:
		p.Detail(page.Strong, "holds", "a copy of %s%s.", inputName(g, at.Input), wording.Index(at.InputIndex))
	}
}

func inputName(g *graph.Graph, step int) string {
	switch {
	case g.Steps[step].Variable != "":
		return g.Steps[step].Variable
	case step > 0:
		return fmt.Sprintf("step %d's input", step)
	}
	return "input"
}
