package trace

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/analysis/summary"
	"github.com/tlayout/tlayout/internal/each"
)

// Line is the sites of one op on one line, whatever their layouts, layers and callers.
type Line struct {
	// Sites are in order of bytes copied, most first.
	Sites       []Site
	Calls       int64
	BytesCopied int64
	Seconds     float64
}

// Module names the line's layers as one path, with a * for each number that differs. Of several such paths, it is
// that of the largest site.
func (l Line) Module() string {
	path, _ := summary.FoldPaths(each.Map(l.Sites, func(s Site) string { return s.Module }))
	return path
}

// Lines groups the sites that are not ignored, in order of bytes copied, most first.
func (r *Report) Lines() []Line { return byLine(r.counted()) }

func (r *Report) counted() []Site {
	return slices.DeleteFunc(slices.Clone(r.Sites), func(s Site) bool { return s.Ignored })
}

func byLine(sites []Site) []Line {
	type lineKey struct {
		Location
		op, phase string
	}
	return group(sites, func(s Site) lineKey { return lineKey{s.Location, s.Op, s.Phase} })
}

// group sums the sites that have the same key, and orders the sums by bytes copied, most first.
func group[Key comparable](sites []Site, keyOf func(Site) Key) []Line {
	lines := each.Map(each.Group(sites, keyOf), func(sites []Site) Line {
		line := Line{Sites: sites}
		for _, site := range sites {
			line.Calls += site.Calls
			line.BytesCopied += site.BytesCopied
			line.Seconds += site.Seconds
		}
		return line
	})
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(b.BytesCopied, a.BytesCopied) })
	return lines
}
