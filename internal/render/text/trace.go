package text

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/trace"
)

// mostLayoutsShown bounds the copies explained under one line: enough for both operands of a matmul.
const mostLayoutsShown = 2

// Trace ranks the lines that copied, then explains each. It shows the first top lines, or all if top is zero.
func (p *Page) Trace(report *trace.Report, top int) {
	lines := report.Lines()
	shown := lines
	if top > 0 {
		shown = lines[:min(top, len(lines))]
	}
	if len(shown) > 0 {
		p.tracedLines(shown)
	}
	p.traceSummary(report, lines, len(shown))
	for i, line := range shown {
		p.Gap()
		p.tracedLine(i+1, line)
	}
	p.Gap()
	for _, note := range report.Notes {
		p.Lead(page.Strong, "note:", "%s.", note)
	}
}

func (p *Page) tracedLines(lines []trace.Line) {
	table := &page.Table{Columns: []page.Column{
		{Title: "#", Right: true}, {Title: "line", Narrowest: 16}, {Title: "op", Narrowest: 12}, {Title: "phase"},
		{Title: "calls", Right: true}, {Title: "copied", Right: true},
	}}
	for i, line := range lines {
		site := line.Sites[0]
		copied := diag.Bytes(line.BytesCopied)
		if engineDiffers(line) {
			copied = "* " + copied
		}
		// The phase has its own column, so ViewBackward0 can be View.
		op, _, _ := strings.Cut(site.Op, "Backward")
		table.Rows = append(table.Rows, []page.Cell{
			plain(strconv.Itoa(i + 1)), plain(site.Location.String()), plain(op), plain(site.Phase),
			plain(strconv.FormatInt(line.Calls, 10)), page.Text(page.Costly, copied),
		})
	}
	if !p.Fits(table) {
		for _, row := range table.Rows {
			row[1].Lines[0] = path.Base(row[1].Lines[0]) // The whole path follows below.
		}
	}
	p.Table(table)
}

func isMarked(site trace.Site) bool { return site.EngineDiffers != "" }

func engineDiffers(line trace.Line) bool { return slices.ContainsFunc(line.Sites, isMarked) }

func (p *Page) traceSummary(report *trace.Report, lines []trace.Line, shown int) {
	var calls, backward, rest int64
	for i, line := range lines {
		calls += line.Calls
		if line.Sites[0].Phase == trace.Backward {
			backward += line.BytesCopied
		}
		if i >= shown {
			rest += line.BytesCopied
		}
	}
	switch {
	case len(lines) > 0:
		p.Lead(page.Costly, fmt.Sprintf("%s, %s:", diag.Count(int(calls), "copy"), diag.Bytes(report.BytesCopied)),
			"%s forward, %s backward.", diag.Bytes(report.BytesCopied-backward), diag.Bytes(backward))
	case len(report.Incomplete) == 0:
		p.Lead(page.Good, "No layout copies.", "")
	default:
		p.Say("No layout copies were seen.")
	}
	if shown < len(lines) {
		p.Say("Not shown: %s, %s; %s 0 shows all.", diag.Count(len(lines)-shown, "more line"), diag.Bytes(rest), p.Flags[diag.Top])
	}
	if slices.ContainsFunc(lines[:shown], engineDiffers) {
		p.Say("* As observed; the engine's prediction differs.")
	}
	for _, reason := range report.Incomplete {
		p.Lead(page.Bad, "Incomplete:", "%s.", reason)
	}
}

func (p *Page) tracedLine(rank int, line trace.Line) {
	first := line.Sites[0]
	p.Lead(page.Strong, fmt.Sprintf("#%d %s", rank, first.Location), "%s", first.Op)
	if first.Code != "" {
		p.Detail(page.Strong, "code", "%s", first.Code)
	}
	if first.Caller != nil {
		p.Detail(page.Strong, "from", "%s", first.Caller)
	}
	rest, restBytes := len(line.Sites), line.BytesCopied
	for _, site := range line.Sites[:min(rest, mostLayoutsShown)] {
		p.tracedSite(site, first, len(line.Sites) > 1)
		rest, restBytes = rest-1, restBytes-site.BytesCopied
	}
	if rest > 0 {
		p.Detail(page.Strong, "more", "%s on this line, %s, in %s.", diag.Count(rest, "other site"), diag.Bytes(restBytes), p.Flags[diag.JSON])
	}
	if i := slices.IndexFunc(line.Sites, isMarked); i >= 0 {
		p.Detail(page.Costly, "mark", "%s.", line.Sites[i].EngineDiffers)
	}
}

func (p *Page) tracedSite(site, first trace.Site, oneOfSeveral bool) {
	if oneOfSeveral {
		what := ""
		if site.Mixed {
			what = " of many layouts, such as this"
		} else if site.Caller != nil && first.Caller != nil && *site.Caller != *first.Caller {
			what = " from " + site.Caller.String()
		}
		p.Detail(page.Costly, "site", "%s in %s%s", diag.Bytes(site.BytesCopied), diag.Count(int(site.Calls), "call"), what)
	}
	if site.Why != nil {
		p.Detail(page.Strong, "why", "%s.", site.Why.Message)
	}
	if cause := site.Cause; cause != nil {
		p.Detail(page.Strong, "cause", "%s.", cause)
	}
	p.Verbatim(page.DetailIndent, p.Paint(page.Code, `tlayout explain "`+p.Clean(site.Chain)+`"`))
}

// TraceFindings writes the limits that a trace broke, and the closing count unless quiet is set.
func (p *Page) TraceFindings(results *check.Results, quiet bool) {
	for _, finding := range results.Findings() {
		if !finding.Error { // which goes to standard error
			p.Finding(&finding, quiet)
		}
	}
	if !quiet {
		p.Count(results)
	}
}
