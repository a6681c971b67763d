package trace

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/trace/journal"
)

// SchemaVersion is the version of a saved report. Every release must go on reading all earlier ones as baselines.
const SchemaVersion = 1

// The phases. A copy is in Backward if it was made while gradients were computed.
const Forward, Backward = "forward", "backward"

const eagerNote = "traced in eager mode: torch.compile and the fused paths of torch.nn's transformer layers were off"

// Report is the result of a trace. Its JSON form is also a baseline.
type Report struct {
	Schema      int    `json:"schema"`
	Torch       string `json:"torch"`
	BytesCopied int64  `json:"bytes_copied"`
	// BytesIgnored is the part of those on lines that a comment accepts.
	BytesIgnored int64         `json:"bytes_ignored,omitempty"`
	Seconds      Times         `json:"seconds"`
	Memory       []Memory      `json:"memory"`
	NotCounted   []NotCounted  `json:"not_counted"`
	Failure      *Failure      `json:"failure,omitempty"`
	Warnings     []Warning     `json:"warnings"`
	Causes       []RankedCause `json:"causes"`
	// Sites are in order of bytes copied, most first.
	Sites []Site   `json:"sites"`
	Notes []string `json:"notes"`
	// Incomplete lists the reasons, if any, why the sites are not those of a whole, successful run.
	Incomplete []string `json:"incomplete"`
	// Explained is the graph of the call that Settings.Explain names.
	Explained *graph.Graph `json:"-"`
	// Plan has the edits that hold for the first round of the run. It may be nil.
	Plan *edit.Plan `json:"-"`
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
	ForwardOp   string    `json:"-"` // in backward, the op whose autograd node this is, if that is known
	Phase       string    `json:"phase"`
	Module      string    `json:"module"`
	Test        string    `json:"test,omitempty"` // the first under pytest that made the copy
	Device      string    `json:"device"`
	Calls       int64     `json:"calls"`
	BytesCopied int64     `json:"bytes_copied"`
	// BytesPerCall is all that one call of the op copied, of which this site may be one operand.
	BytesPerCall int64   `json:"bytes_per_call"`
	Seconds      float64 `json:"seconds"`
	Ignored      bool    `json:"ignored,omitempty"`
	Explanation
	// Mixed marks the site that sums a line's remaining layouts, if it has too many to list. Chain shows the first of them.
	Mixed bool `json:"mixed,omitempty"`
}

// Explanation is what the graph shows of a site's copy.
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

// Cause is the call that made a layout.
type Cause struct {
	Op string `json:"op"`
	// Did is what it did to the two dims that the reason names.
	Did string `json:"did"`
	Location
	Caller *Location `json:"caller,omitempty"`
	Phase  string    `json:"phase,omitempty"`

	name    string // of the forward op, without arguments
	ignored bool
}

func (c Cause) String() string { return fmt.Sprintf("%s (%s) %s", c.Location, c.Op, c.Did) }

// siteKey identifies a site. Copies with the same key, as from several processes, are added up.
type siteKey struct {
	site, caller, cause                       Location
	op, phase, module, device, layout, wanted string
	mixed                                     bool
}

func newReport(run *journal.Run, roots roots) *Report {
	e := &explainer{roots: roots}
	report := &Report{
		Schema: SchemaVersion, Torch: run.Torch, Sites: sitesOf(run, e), Notes: []string{eagerNote}, Incomplete: []string{},
		Failure: e.failure(run), Warnings: e.warnings(run), Memory: peaksOf(run), NotCounted: notCountedIn(run),
	}
	for _, failure := range run.Failures {
		report.Incomplete = append(report.Incomplete, "the tracer failed, so copies may be missing ("+failure+")")
	}
	for _, site := range report.Sites {
		report.BytesCopied += site.BytesCopied
		if report.Seconds.Copies += site.Seconds; site.Ignored {
			report.BytesIgnored += site.BytesCopied
		}
	}
	report.Causes, report.Seconds.Ops = rankCauses(report.counted()), max(seconds(run.Busy), report.Seconds.Copies)
	return report
}

// sitesOf lists the sites, most bytes first.
func sitesOf(run *journal.Run, e *explainer) []Site {
	sites, indices := []Site{}, map[siteKey]int{}
	for _, call := range run.Calls {
		var perCall int64
		for _, copied := range call.Copies {
			perCall += copied.Bytes / max(copied.Calls, 1)
		}
		for i, copied := range call.Copies {
			if copied.Calls == 0 || copied.Bytes == 0 { // The process was killed before it counted the first.
				continue
			}
			site := newSite(call, i, e)
			key := site.key(copied)
			index, known := indices[key]
			if !known {
				index, indices[key], sites = len(sites), len(sites), append(sites, site)
			}
			sum := &sites[index]
			sum.Calls, sum.BytesCopied, sum.Seconds = sum.Calls+copied.Calls, sum.BytesCopied+copied.Bytes, sum.Seconds+seconds(copied.Nanoseconds)
			sum.BytesPerCall = max(sum.BytesPerCall, perCall)
		}
	}
	slices.SortStableFunc(sites, func(a, b Site) int {
		return cmp.Or(cmp.Compare(b.BytesCopied, a.BytesCopied), cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line),
			cmp.Compare(b.Phase, a.Phase), cmp.Compare(a.Op, b.Op), cmp.Compare(a.Chain, b.Chain))
	})
	return sites
}

func (s *Site) key(copied journal.Copy) siteKey {
	key := siteKey{site: s.Location, op: s.Op, phase: s.Phase, module: s.Module, device: s.Device, wanted: copied.Wanted, mixed: s.Mixed}
	key.layout = fmt.Sprint(copied.Operand.Shape, copied.Operand.Strides, copied.Operand.DType)
	if s.Caller != nil {
		key.caller = *s.Caller
	}
	if s.Cause != nil {
		key.cause = s.Cause.Location
	}
	return key
}

func newSite(call *journal.Call, index int, e *explainer) Site {
	place := call.Place
	site := Site{
		Location: e.roots.locate(place.Site), Caller: e.roots.locateCaller(place), Op: call.Op, ForwardOp: call.ForwardOp, Phase: call.Phase,
		Module: call.Module, Test: call.Test, Explanation: e.explain(call, index), Mixed: call.Mixed,
	}
	site.Device, _, _ = strings.Cut(call.Copies[index].Operand.Device, ":")
	site.Ignored = place.Site.Ignore || place.Caller != nil && place.Caller.Ignore || site.Cause != nil && site.Cause.ignored
	return site
}
