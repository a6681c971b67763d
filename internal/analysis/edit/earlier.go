package edit

import (
	"slices"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
)

// earlier is the edits that a program has had so far. Later ones are found in the edited text, and these map them back.
type earlier []Edit

// with returns these edits and then the later ones, all as edits to the original text.
func (made earlier) with(later []Edit) []Edit {
	all := slices.Clone(made)
	for _, e := range later {
		if e.Place = made.original(e.Place); e.Reaches != nil {
			e.Reaches = each.Map(e.Reaches, made.original)
		}
		all = append(all, e)
	}
	return all
}

// fit reports whether later edits keep clear of the text that these put in.
func (made earlier) fit(later []Edit) bool {
	all := made.with(later)
	for _, edited := range Files(later) {
		own := In(all, edited.Name)
		for i := 1; i < len(own); i++ {
			if own[i].Span.Start < own[i-1].Span.End {
				return false
			}
		}
		if last := own[len(own)-1]; last.Span.End > len(last.Source.Text) || Apply(last.Source, own).Text != Apply(edited, later).Text {
			return false
		}
	}
	return true
}

// original maps a place in the edited text back. An offset within new text goes to where that starts.
func (made earlier) original(place graph.Place) graph.Place {
	isEmpty := place.Span.Start == place.Span.End
	for _, e := range In(made, place.Source.Name) {
		back := func(offset int) int {
			if offset < e.Span.Start+len(e.Text) {
				return min(offset, e.Span.Start)
			}
			return offset + e.Span.End - e.Span.Start - len(e.Text)
		}
		if place.Source = e.Source; isEmpty || place.Span.End > e.Span.Start {
			place.Span.End = back(place.Span.End)
		}
		place.Span.Start = back(place.Span.Start)
	}
	return place
}
