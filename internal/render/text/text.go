// Package text writes reports for people, in a terminal or as Markdown.
package text

import (
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render/page"
)

// Page is a page that can write each kind of report.
type Page struct{ *page.Page }

// plain is short for the commonest cell.
func plain(lines ...string) page.Cell { return page.Lines(lines...) }

// stridesAndOffset writes them in the page's unit. What is no whole number of elements is marked as bytes.
func (p *Page) stridesAndOffset(env *dim.Env, l layout.Layout) (strides, offset string) {
	strides, offset = tuple(env, l.ByteStrides()), env.Simplify(l.Offset).String()
	if p.Bytes {
		return strides, offset
	}
	strides, offset = strides+" B", offset+" B"
	if elements, whole := l.Strides(); whole {
		strides = tuple(env, elements)
	}
	if elements, whole := l.InElements(l.Offset); whole {
		offset = env.Simplify(elements).String()
	}
	return strides, offset
}

// distance writes a number of bytes in the page's unit, marked if that is bytes.
func (p *Page) distance(l layout.Layout, bytes dim.Dim) string {
	if elements, whole := l.InElements(bytes); whole && !p.Bytes {
		return elements.String()
	}
	return bytes.String() + " B"
}

// inUnit returns the title of a column of strides or offsets, in the page's unit.
func (p *Page) inUnit(title string) string {
	if p.Bytes {
		return "byte " + title
	}
	return title
}

func contiguity(env *dim.Env, t *ops.Tensor) string {
	switch {
	case t.Contiguous(env):
		return "yes"
	case t.Framework == ops.Torch && t.ChannelsLast(env):
		return "no (channels_last)"
	case t.FContiguous(env):
		return "no (F)"
	}
	return "no"
}

func tuple(env *dim.Env, sizes []dim.Dim) string {
	simple := make(ops.Shape, len(sizes))
	for i, size := range sizes {
		simple[i] = env.Simplify(size)
	}
	return simple.String()
}
