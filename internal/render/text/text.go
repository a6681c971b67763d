// Package text writes reports for people, in a terminal or as Markdown.
package text

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render/page"
)

// Page is a page that can write each kind of report.
type Page struct{ *page.Page }

// plain is short for the commonest cell.
func plain(lines ...string) page.Cell { return page.Lines(lines...) }

// strides writes them in the page's unit, or with a B for bytes if they are not whole elements.
func (p *Page) strides(env *dim.Env, l layout.Layout, marked ...int) string {
	if p.Bytes {
		return tuple(env, l.ByteStrides(), marked...)
	} else if elements, whole := l.Strides(); whole {
		return tuple(env, elements, marked...)
	}
	return tuple(env, l.ByteStrides(), marked...) + " B"
}

// offset is like strides.
func (p *Page) offset(env *dim.Env, l layout.Layout) string {
	if p.Bytes {
		return env.Simplify(l.Offset).String()
	} else if elements, whole := l.InElements(l.Offset); whole {
		return env.Simplify(elements).String()
	}
	return env.Simplify(l.Offset).String() + " B"
}

// distance writes a number of bytes in the page's unit, marked if that is bytes.
func (p *Page) distance(l layout.Layout, bytes dim.Dim) string {
	if elements, whole := l.InElements(bytes); whole && !p.Bytes {
		return elements.String()
	}
	return bytes.String() + " B"
}

// inBytes converts strides that were read from a file or from a running program.
func inBytes(strides []int64, itemSize int64) ops.Shape {
	return each.Map(strides, func(stride int64) dim.Dim { return dim.Of(stride).Scale(itemSize) })
}

// unit goes under a table of strides. With --bytes, the titles say it.
func (p *Page) unit() {
	if !p.Bytes {
		p.Lead(page.Faint, "Strides and offsets are in elements.", "")
	}
}

// inUnit returns the title of a column of strides or offsets, in the page's unit.
func (p *Page) inUnit(title string) string {
	if p.Bytes {
		return "byte " + title
	}
	return title
}

// contiguity is the words for a tensor's order in memory: in a wide table, in a narrow one, and in a sentence.
type contiguity struct{ long, short, inProse string }

func contiguityOf(env *dim.Env, t *ops.Tensor) contiguity {
	switch {
	case t.Contiguous(env):
		return contiguity{"yes", "yes", "contiguous"}
	case t.Framework == ops.Torch && t.ChannelsLast(env):
		return contiguity{"no (channels_last)", "no (CL)", "channels_last"}
	case t.FContiguous(env):
		return contiguity{"no (F)", "no (F)", "column-major"}
	}
	return contiguity{"no", "no", "not contiguous"}
}

// tuple writes sizes as Python does, with a ~ before the marked ones.
func tuple(env *dim.Env, sizes []dim.Dim, marked ...int) string {
	items := make([]string, len(sizes))
	for i, size := range sizes {
		if items[i] = env.Simplify(size).String(); slices.Contains(marked, i) {
			items[i] = "~" + items[i]
		}
	}
	if len(items) == 1 {
		items[0] += ","
	}
	return "(" + strings.Join(items, ", ") + ")"
}
