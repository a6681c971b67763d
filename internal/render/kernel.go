package render

import (
	"strings"

	"github.com/tlayout/tlayout/internal/access"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/layout"
)

type kernelJSON struct {
	Language     Language    `json:"language"`
	Code         string      `json:"code"`
	Expression   string      `json:"expression"`
	Parameters   []string    `json:"parameters"`
	IndexBits    int         `json:"index_bits"`
	Unit         string      `json:"unit"`
	Elements     Size        `json:"elements"`
	Shape        []Size      `json:"shape"`
	Strides      []Size      `json:"strides"`
	IfContiguous misreadJSON `json:"if_contiguous"`
}

type misreadJSON struct {
	WrongElements    *int64 `json:"wrong_elements"`
	Exact            bool   `json:"exact"`
	FirstWrong       []int  `json:"first_wrong"`
	RunsPastStorage  bool   `json:"runs_past_storage"`
	BytesPastStorage Size   `json:"bytes_past_storage"`
}

// KernelSection shows the index arithmetic for a report's result, and what a kernel would do without it.
func KernelSection(r *eval.Report, k *access.Kernel, language Language) (*Section, error) {
	source, err := writeKernel(k, language)
	if err != nil {
		return nil, err
	}
	fields := kernelJSON{
		Language: language, Code: strings.Join(source.lines, "\n") + "\n", Expression: source.expression,
		Parameters: source.parameters, IndexBits: k.IndexBits, Unit: kernelUnit(k), Elements: Size(k.Count),
		Shape: jsonSizes(k.Sizes), Strides: jsonSizes(k.Strides), IfContiguous: misreadFields(k.Misread),
	}
	return &Section{
		Prose: func(p *Page) { p.kernel(r, k, source) },
		Fields: struct {
			Kernel kernelJSON `json:"kernel"`
		}{fields},
	}, nil
}

func kernelUnit(k *access.Kernel) string {
	if k.InBytes {
		return "bytes"
	}
	return "elements"
}

func jsonSizes(sizes []dim.Dim) []Size {
	list := make([]Size, len(sizes))
	for i, size := range sizes {
		list[i] = Size(size)
	}
	return list
}

func misreadFields(m *access.Misread) misreadJSON {
	if m == nil {
		return misreadJSON{WrongElements: new(int64), Exact: true}
	}
	fields := misreadJSON{Exact: m.Exact, FirstWrong: m.FirstIndex, RunsPastStorage: m.RunsPast, BytesPastStorage: Size(m.Overrun)}
	if m.Wrong > 0 {
		fields.WrongElements = &m.Wrong
	}
	return fields
}

func (p *Page) kernel(r *eval.Report, k *access.Kernel, source kernelSource) {
	result := r.Final().Tensor
	p.Gap()
	p.Lead(Strong, "kernel:", "with its dims joined, step %d has shape %s and strides %s in %s. %s",
		r.Result, tuple(r.Env, k.Sizes), tuple(r.Env, k.Strides), kernelUnit(k), indexWidth(k))
	if offset := r.Env.Simplify(result.Offset); !dim.Identical(offset, dim.Of(0)) {
		p.Detail(Strong, "note", "the data pointer already includes the storage offset of %s.", p.distance(result.Layout, offset))
	}
	p.Gap()
	lines := make([]string, len(source.lines))
	for i, line := range source.lines {
		lines[i] = p.Paint(Code, p.Clean(line))
	}
	p.Verbatim(0, lines...)
	p.Gap()
	p.misread(result.Layout, k, r.Named != nil)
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
		commaList(m.FirstIndex), p.distance(l, m.Needs), p.distance(l, m.Reads))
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

// distance writes a number of bytes in the page's unit, marked if that is bytes.
func (p *Page) distance(l layout.Layout, bytes dim.Dim) string {
	if elements, whole := l.InElements(bytes); whole && !p.Bytes {
		return elements.String()
	}
	return bytes.String() + " B"
}
