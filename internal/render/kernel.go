package render

import (
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/layout"
)

// KernelSection shows the index arithmetic for a report's result, and what a kernel would do without it.
func KernelSection(g *graph.Graph, k *access.Kernel, language Language) (*Section, error) {
	source, err := writeKernel(k, language)
	if err != nil {
		return nil, err
	}
	return &Section{Prose: func(p *Page) { p.kernel(g, k, source) }, Fields: kernelFields(k, language, source)}, nil
}

func kernelUnit(k *access.Kernel) string {
	if k.InBytes {
		return "bytes"
	}
	return "elements"
}

func (p *Page) kernel(g *graph.Graph, k *access.Kernel, source kernelSource) {
	result := g.Final().Tensor
	p.Gap()
	p.Lead(Strong, "kernel:", "with its dims joined, step %d has shape %s and strides %s in %s. %s",
		g.Result, tuple(g.Env, k.Sizes), tuple(g.Env, k.Strides), kernelUnit(k), indexWidth(k))
	if offset := g.Env.Simplify(result.Offset); !dim.Identical(offset, dim.Of(0)) {
		p.Detail(Strong, "note", "the data pointer already includes the storage offset of %s.", p.distance(result.Layout, offset))
	}
	p.Gap()
	lines := make([]string, len(source.lines))
	for i, line := range source.lines {
		lines[i] = p.Paint(Code, p.Clean(line))
	}
	p.Verbatim(0, lines...)
	p.Gap()
	p.misread(result.Layout, k, g.Named != nil)
}

func indexWidth(k *access.Kernel) string {
	switch {
	case len(k.Parameters) > 0:
		return "Indices have 64 bits, because the sizes are open."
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
		p.Lead(Good, lead, "reads every element correctly.")
		return
	case m.Wrong == 0:
		p.Lead(Bad, lead, "reads wrong elements; bind %s with --let to count them.", strings.Join(k.Parameters, ", "))
	case m.Exact:
		p.Lead(Bad, lead, "reads %d of %v elements wrongly.", m.Wrong, k.Count)
	default:
		p.Lead(Bad, lead, "reads at least %d of %v elements wrongly.", m.Wrong, k.Count)
	}
	p.Detail(Strong, "first", "[%s] is at offset %s, but it reads offset %s.",
		joinNumbers(m.FirstIndex, ", "), p.distance(l, m.Needs), p.distance(l, m.Reads))
	where := ""
	if named {
		where = "at the sizes for which the table holds, "
	}
	if m.RunsPast {
		p.Detail(Bad, "bounds", "%sit runs %s past the end of the storage.", where, Bytes(m.Overrun))
	} else {
		p.Detail(Strong, "bounds", "%sit stays inside the storage, so nothing crashes.", where)
	}
}
