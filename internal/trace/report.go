package trace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// SchemaVersion is the version of a saved report. Every release must go on reading all earlier ones as baselines.
const SchemaVersion = 1

// Backward is the Phase of a copy made while gradients were computed. The other is "forward".
const Backward = "backward"

const eagerNote = "traced in eager mode: torch.compile and the fused paths of torch.nn's transformer layers were off"

// Report is the result of a trace. Its JSON form is also a baseline.
type Report struct {
	Schema      int    `json:"schema"`
	Torch       string `json:"torch"`
	BytesCopied int64  `json:"bytes_copied"`
	// Sites are in order of bytes copied, most first.
	Sites []Site   `json:"sites"`
	Notes []string `json:"notes"`
	// Incomplete lists the reasons, if any, why the sites are not those of a whole, successful run.
	Incomplete []string `json:"incomplete"`
}

// Err says why the report is incomplete, or is nil.
func (r *Report) Err() error {
	if len(r.Incomplete) == 0 {
		return nil
	}
	return errors.New(strings.Join(r.Incomplete, "; "))
}

// Location is a line of the traced program. File is empty if no line is known.
type Location struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Function string `json:"function"`
	Code     string `json:"code"`
}

func (l Location) String() string {
	if l.File == "" {
		return "(no Python line)"
	}
	return fmt.Sprintf("%s:%d", l.File, l.Line)
}

// Site is one line making one copy, Calls times over. Chain replays that copy once.
type Site struct {
	Location
	// Caller is the user's own line, if the site is in an installed package.
	Caller      *Location `json:"caller,omitempty"`
	Op          string    `json:"op"`
	Phase       string    `json:"phase"`
	Device      string    `json:"device"`
	Calls       int64     `json:"calls"`
	BytesCopied int64     `json:"bytes_copied"`
	Explanation
	// Mixed marks the site that sums a line's remaining layouts, if it has too many to list. Chain shows the first of them.
	Mixed bool `json:"mixed,omitempty"`
}

// Explanation is what replaying a site's copy as a chain shows.
type Explanation struct {
	Chain string `json:"chain"`
	Why   *Why   `json:"why,omitempty"`
	Cause *Cause `json:"cause,omitempty"`
	// EngineDiffers says how the engine's prediction differs from what was observed, if it does.
	EngineDiffers string `json:"engine_differs,omitempty"`
}

// Why is the engine's reason for a copy.
type Why struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

// Cause is the view that made a copy necessary.
type Cause struct {
	Op string `json:"op"`
	// Did is what it did to the two dims that the reason names.
	Did string `json:"did"`
	Location
}

func (c Cause) String() string { return fmt.Sprintf("%s (%s) %s", c.Location, c.Op, c.Did) }

// siteKey identifies a site. Entries with the same key, as from several processes, are added up.
type siteKey struct {
	site, caller                      Location
	op, phase, device, layout, ending string
	mixed                             bool
}

func newReport(records *records, roots roots) *Report {
	report := &Report{
		Schema: SchemaVersion, Torch: records.torch,
		Sites: []Site{}, Notes: []string{eagerNote}, Incomplete: []string{},
	}
	for _, failure := range records.failures {
		report.Incomplete = append(report.Incomplete, "the tracer failed, so copies may be missing ("+failure+")")
	}
	indices := map[siteKey]int{}
	for _, entry := range records.entries {
		key := entry.key()
		index, known := indices[key]
		if !known {
			index = len(report.Sites)
			indices[key] = index
			report.Sites = append(report.Sites, newSite(entry, roots))
		}
		report.Sites[index].Calls += entry.Calls
		report.Sites[index].BytesCopied += entry.Bytes
		report.BytesCopied += entry.Bytes
	}
	slices.SortStableFunc(report.Sites, func(a, b Site) int {
		return cmp.Or(cmp.Compare(b.BytesCopied, a.BytesCopied), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(b.Phase, a.Phase), cmp.Compare(a.Op, b.Op), cmp.Compare(a.Chain, b.Chain))
	})
	return report
}

func (e *entry) key() siteKey {
	key := siteKey{
		site: e.Copy.Site, op: e.Copy.Op, phase: e.Copy.Phase, device: e.Copy.Device,
		layout: e.Copy.Operand.Result, ending: e.Copy.Ending, mixed: e.Mixed,
	}
	if e.Copy.Caller != nil {
		key.caller = *e.Copy.Caller
	}
	return key
}

func newSite(entry *entry, roots roots) Site {
	observed := entry.Copy
	site := Site{
		Location: roots.locate(observed.Site), Op: observed.Op, Phase: observed.Phase, Device: observed.Device,
		Explanation: explain(observed, roots), Mixed: entry.Mixed,
	}
	if observed.Caller != nil {
		site.Caller = new(roots.locate(*observed.Caller))
	}
	return site
}

// Line is the sites of one op on one line, whatever their layouts and callers.
type Line struct {
	// Sites are in order of bytes copied, most first.
	Sites       []Site
	Calls       int64
	BytesCopied int64
}

// Lines groups the sites, in order of bytes copied, most first.
func (r *Report) Lines() []Line {
	type lineKey struct {
		Location
		op, phase string
	}
	return group(r.Sites, func(s Site) lineKey { return lineKey{s.Location, s.Op, s.Phase} })
}

// group sums the sites that have the same key, and orders the sums by bytes copied, most first.
func group[Key comparable](sites []Site, keyOf func(Site) Key) []Line {
	var lines []Line
	indices := map[Key]int{}
	for _, site := range sites {
		index, known := indices[keyOf(site)]
		if !known {
			index = len(lines)
			indices[keyOf(site)] = index
			lines = append(lines, Line{})
		}
		line := &lines[index]
		line.Sites = append(line.Sites, site)
		line.Calls += site.Calls
		line.BytesCopied += site.BytesCopied
	}
	slices.SortStableFunc(lines, func(a, b Line) int { return cmp.Compare(b.BytesCopied, a.BytesCopied) })
	return lines
}
