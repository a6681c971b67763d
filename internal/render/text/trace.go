package text

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/trace"
)

// mostLinesOfCause bounds the lines that are listed under one cause.
const mostLinesOfCause = 4

// Trace writes why the program crashed, what its copies cost, and their largest causes: so many, or all if top is zero.
// explained names the call whose steps were recorded.
func (p *Page) Trace(report *trace.Report, top int, explained string) {
	if report.Failure != nil {
		p.traceFailure(report.Failure)
	}
	p.Gap()
	p.traceSummary(report)
	entries := rankEntries(report)
	shown := entries
	if top > 0 {
		shown = entries[:min(top, len(entries))]
	}
	if len(shown) > 0 {
		p.Gap()
		p.causeTable(report, shown)
	}
	if rest := entries[len(shown):]; len(rest) > 0 {
		var bytes int64
		for _, entry := range rest {
			bytes += entry.BytesCopied
		}
		p.Say("Not shown: %s, %s; %s 0 shows all.", diag.Count(len(rest), "more line"), diag.Bytes(bytes), p.Flags[diag.Top])
	}
	if slices.ContainsFunc(shown, func(e entry) bool { return e.difference() != "" }) {
		p.Say("* This is what the run showed; tlayout's own rules predict something else.")
	}
	if report.Explained != nil {
		p.explainedCall(*report.Explained, explained)
	} else {
		for i, entry := range shown {
			p.tracedCause(i+1, entry)
		}
		if report.Plan != nil {
			p.suggestedEdits(report.Plan, "These edits were checked against a recording of the first steps. To test and time them, run tlayout fix -- COMMAND; add --write to apply them.")
		}
	}
	p.traceWarnings(report.Warnings)
	p.Gap()
	for _, note := range report.Notes {
		p.Lead(page.Strong, "note:", "%s.", note)
	}
}

// explainedCall writes explain's table, with the layers named from the one that was called.
func (p *Page) explainedCall(g graph.Graph, name string) {
	outer := slices.MinFunc(g.Steps, func(a, b graph.Step) int { return len(a.Module) - len(b.Module) }).Module
	g.Steps = slices.Clone(g.Steps)
	for i := range g.Steps {
		if inner, within := strings.CutPrefix(g.Steps[i].Module+".", outer+"."); within {
			g.Steps[i].Module = strings.TrimSuffix(inner, ".")
		}
	}
	if outer == name {
		outer = ""
	}
	p.Heading(p.Clean("The first call of " + name + inLayer(outer)))
	p.Say("As in explain, this counts every copy, including those made by cat, clone and dtype conversions.")
	p.steps(&g, true)
	p.stepByStep(&render.Explanation{Graph: &g})
}

// entry is a row of the ranking: a cause, or a line whose copies have no known cause.
type entry struct {
	trace.RankedCause
	isCause bool
}

func rankEntries(report *trace.Report) []entry {
	entries := each.Map(report.Causes, func(cause trace.RankedCause) entry { return entry{cause, true} })
	for _, line := range report.Uncaused() {
		site := line.Sites[0]
		entries = append(entries, entry{RankedCause: trace.RankedCause{
			Location: site.Location, Caller: site.Caller, Op: site.Op,
			Calls: line.Calls, BytesCopied: line.BytesCopied, Seconds: line.Seconds, Lines: []trace.Line{line},
		}})
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.BytesCopied, a.BytesCopied) })
	return entries
}

// difference says how the engine's prediction differs for one of the entry's sites, if it does.
func (e entry) difference() string {
	for _, line := range e.Lines {
		for _, site := range line.Sites {
			if site.EngineDiffers != "" {
				return site.EngineDiffers
			}
		}
	}
	return ""
}

func (p *Page) causeTable(report *trace.Report, entries []entry) {
	table := &page.Table{Columns: []page.Column{
		{Title: "#", Right: true}, {Title: "cause", Narrowest: 16}, {Title: "op", Narrowest: 10},
		{Title: "copies", Right: true}, {Title: "copied", Right: true}, {Title: "share", Right: true}, {Title: "time", Right: true},
	}}
	for i, entry := range entries {
		copied := diag.Bytes(entry.BytesCopied)
		if entry.difference() != "" {
			copied = "* " + copied
		}
		table.Rows = append(table.Rows, []page.Cell{
			plain(strconv.Itoa(i + 1)), plain(entry.Location.String()), plain(entry.Op), plain(strconv.FormatInt(entry.Calls, 10)),
			page.Text(page.Costly, copied), plain(percent(float64(entry.BytesCopied), float64(report.BytesCopied))), plain(duration(entry.Seconds)),
		})
	}
	if !p.Fits(table) {
		for _, row := range table.Rows {
			row[1].Lines[0] = path.Base(row[1].Lines[0]) // The whole path follows below.
		}
	}
	p.Table(table)
}

func (p *Page) tracedCause(rank int, e entry) {
	p.Gap()
	outcome := "leads to"
	if !e.isCause {
		outcome = "receives a tensor whose layout tlayout could not trace back, and makes"
	}
	p.Lead(page.Strong, fmt.Sprintf("#%d %s", rank, e.Location), "(%s) %s %s, %s", e.Op, outcome, diag.Count(int(e.Calls), "copy"), diag.Bytes(e.BytesCopied))
	p.tracedCode(e.Location, e.Caller)
	shown := e.Lines[:min(len(e.Lines), mostLinesOfCause)]
	rest, label := e.BytesCopied, "copy"
	for _, line := range shown {
		p.Detail(page.Costly, label, "%s", describeLine(line, e.Location))
		rest, label = rest-line.BytesCopied, ""
	}
	if rest > 0 {
		p.Detail(page.Plain, "", "%s more on %s, in %s", diag.Bytes(rest), diag.Count(len(e.Lines)-len(shown), "line"), p.Flags[diag.JSON])
	}
	largest := e.Lines[0].Sites[0]
	if largest.Test != "" {
		p.Detail(page.Strong, "test", "%s", largest.Test)
	}
	if largest.Why != nil {
		p.Detail(page.Strong, "why", "%s.", largest.Why.Message)
		p.Code(page.DetailIndent, `tlayout explain "`+largest.Chain+`"`)
	}
	if difference := e.difference(); difference != "" {
		p.Detail(page.Costly, "mark", "%s.", difference)
	}
}

func (p *Page) tracedCode(at trace.Location, caller *trace.Location) {
	if at.Code != "" {
		p.Detail(page.Strong, "code", "%s", at.Code)
	}
	if caller != nil {
		p.Detail(page.Strong, "from", "%s", caller)
	}
}

// describeLine writes "9 MiB by layer_norm at line 7, in layer blocks.*.norm" for a reader who is at another line.
func describeLine(line trace.Line, reader trace.Location) string {
	site := line.Sites[0]
	op, at := site.Op, " at "+site.Location.String()
	switch {
	case op == "AccumulateGrad":
		op = "storing the .grad of a parameter used"
	case site.ForwardOp != "":
		op = "the backward of " + site.ForwardOp
	case site.Phase == trace.Backward:
		op += " in backward"
	}
	if site.Location == reader {
		at = " on this line"
	} else if site.File == reader.File {
		at = fmt.Sprint(" at line ", site.Line)
	}
	if layer := line.Module(); layer != "" {
		at += ", in layer " + layer
	}
	return diag.Bytes(line.BytesCopied) + " by " + op + at
}

// TraceFindings writes the limits that a trace broke, and the closing count unless quiet is set.
func (p *Page) TraceFindings(results *check.Results, quiet bool) {
	results.EachFinding(func(finding *check.Finding) {
		if !finding.Error { // which goes to standard error
			p.Finding(finding, quiet)
		}
	})
	if !quiet {
		p.Count(results)
	}
}
