package trace

import (
	"cmp"
	"slices"
)

// RankedCause is a line that made a layout, with all the copies that followed from it.
type RankedCause struct {
	Location
	Caller      *Location `json:"caller,omitempty"`
	Op          string    `json:"op"`
	Calls       int64     `json:"calls"`
	BytesCopied int64     `json:"bytes_copied"`
	Seconds     float64   `json:"seconds"`
	// Sites has one entry for each op on a line, most bytes first. The report's own sites have the rest.
	Sites []CausedSite `json:"sites"`
	Lines []Line       `json:"-"` // the same, in full
}

// CausedSite is a Line in brief.
type CausedSite struct {
	File        string  `json:"file"`
	Line        int     `json:"line"`
	Op          string  `json:"op"`
	Phase       string  `json:"phase"`
	Module      string  `json:"module,omitempty"`
	Calls       int64   `json:"calls"`
	BytesCopied int64   `json:"bytes_copied"`
	Seconds     float64 `json:"seconds"`
}

// rankCauses groups the sites that have a cause by its line, most bytes first.
func rankCauses(sites []Site) []RankedCause {
	causes := []RankedCause{}
	caused := slices.DeleteFunc(slices.Clone(sites), func(s Site) bool { return s.Cause == nil })
	for _, all := range group(caused, func(s Site) Location { return s.Cause.Location }) {
		largest := group(all.Sites, func(s Site) string { return s.Cause.name })[0].Sites[0].Cause
		cause := RankedCause{
			Location: largest.Location, Caller: largest.Caller, Op: cmp.Or(largest.name, largest.Op),
			Calls: all.Calls, BytesCopied: all.BytesCopied, Seconds: all.Seconds, Lines: byLine(all.Sites),
		}
		for _, line := range cause.Lines {
			site := line.Sites[0]
			cause.Sites = append(cause.Sites, CausedSite{site.File, site.Line, site.Op, site.Phase, line.Module(), line.Calls, line.BytesCopied, line.Seconds})
		}
		causes = append(causes, cause)
	}
	return causes
}

// Uncaused returns the lines whose copies have no known cause, and are not ignored.
func (r *Report) Uncaused() []Line {
	return byLine(slices.DeleteFunc(r.counted(), func(s Site) bool { return s.Cause != nil }))
}
