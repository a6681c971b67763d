package text

import (
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/render/kernel"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

func (p *Page) kernel(g *graph.Graph, k *kernel.Source) {
	result := g.Final().Tensor
	p.Gap()
	p.Lead(page.Strong, "kernel:", "with adjacent dims merged, step %d has shape %s and strides %s in %s. %s",
		g.Result, tuple(g.Env, k.Sizes), tuple(g.Env, k.Strides), k.Unit(), indexWidth(k.Kernel))
	if offset := g.Env.Simplify(result.Offset); !dim.Identical(offset, dim.Of(0)) {
		p.Detail(page.Strong, "note", "the data pointer already includes the storage offset of %s.", p.distance(result.Layout, offset))
	}
	p.Gap()
	p.Code(0, k.Lines...)
	p.Gap()
	p.misread(result.Layout, k.Kernel, g.Named != nil)
}

func indexWidth(k *access.Kernel) string {
	switch {
	case len(k.Parameters) > 0:
		return "Indices have 64 bits, because the sizes are not fixed."
	case k.IndexBits == 64:
		return "Indices need 64 bits: 32 would overflow."
	}
	return "Indices fit in 32 bits."
}

func (p *Page) misread(l layout.Layout, k *access.Kernel, named bool) {
	const lead = "A kernel that assumes contiguous input"
	m := k.Misread
	switch {
	case m == nil:
		p.Lead(page.Good, lead, "reads every element correctly.")
		return
	case m.Wrong == 0:
		p.Lead(page.Bad, lead, "reads the wrong elements; to count them, set %s with %s.", strings.Join(k.Parameters, ", "), p.Flags[diag.Binding])
	case m.Exact:
		p.Lead(page.Bad, lead, "reads %d of %v elements wrongly.", m.Wrong, k.Count)
	default:
		p.Lead(page.Bad, lead, "reads at least %d of %v elements wrongly.", m.Wrong, k.Count)
	}
	p.Detail(page.Strong, "first", "[%s] is at offset %s, but it reads offset %s.",
		wording.Numbers(m.FirstIndex), p.distance(l, m.Needs), p.distance(l, m.Reads))
	where := ""
	if named {
		where = "at the sizes for which the table holds, "
	}
	if m.RunsPast {
		p.Detail(page.Bad, "bounds", "%sit runs %s past the end of the storage.", where, wording.Bytes(m.Overrun))
	} else {
		p.Detail(page.Strong, "bounds", "%sit stays inside the storage, so nothing crashes.", where)
	}
}
