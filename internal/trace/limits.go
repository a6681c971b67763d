package trace

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
)

// maxCopiedRule is check's rule of that name, applied to a whole run.
const maxCopiedRule = "max-copied"

// Limits are what a trace may copy. Either may be nil.
type Limits struct {
	MaxCopied *int64
	Baseline  *Report
	PerCall   bool // the baseline limits the bytes of one call, and not of the whole run
}

// Any reports whether a limit is set.
func (l Limits) Any() bool { return l.MaxCopied != nil || l.Baseline != nil }

// String names the limits that are set, as in "the baseline and a total of 64 MiB".
func (l Limits) String() string {
	var names []string
	if l.Baseline != nil {
		names = append(names, "the baseline")
	}
	if l.MaxCopied != nil {
		names = append(names, "a total of "+diag.Bytes(*l.MaxCopied))
	}
	return strings.Join(names, " and ")
}

// Check tests the limits. It returns a target for each line that copied, and one for the total if it has a limit.
func (l Limits) Check(report *Report) []check.Target {
	var targets []check.Target
	if l.MaxCopied != nil {
		targets = append(targets, checkTotal(report, *l.MaxCopied))
	}
	if l.Baseline == nil {
		for _, line := range report.Lines() {
			targets = append(targets, line.target())
		}
		return targets
	}
	for _, line := range report.compare(l.Baseline, l.PerCall) {
		targets = append(targets, line.check())
	}
	return targets
}

func checkTotal(report *Report, limit int64) check.Target {
	target := check.Target{Name: "all copies", Assertions: 1, Uncounted: true}
	if total := report.BytesCopied - report.BytesIgnored; total > limit {
		largest := report.Lines()[0]
		finding := largest.finding(maxCopiedRule, fmt.Sprintf("the program copies %s, which is %s over the limit of %s; this line copies the most, %s",
			diag.Bytes(total), diag.Bytes(total-limit), diag.Bytes(limit), diag.Bytes(largest.BytesCopied)))
		target.Findings = []check.Finding{finding}
	}
	return target
}

func (c comparison) check() check.Target {
	target := c.target()
	target.Assertions = 1
	copies := "copies " + diag.Bytes(c.now)
	if c.perCall {
		copies += " in one call"
	}
	switch {
	case c.before == 0:
		target.Findings = append(target.Findings, c.finding(check.NewCopy, copies+", and is not in the baseline"))
	case c.now > c.before:
		target.Findings = append(target.Findings, c.finding(check.GrownCopy, fmt.Sprintf("%s, which is %s more than the baseline's %s",
			copies, diag.Bytes(c.now-c.before), diag.Bytes(c.before))))
	}
	return target
}

// target points at the user's own line even for a copy in an installed package, because
// CI can annotate only the files of their repository.
func (l Line) target() check.Target {
	site := l.Sites[0]
	at := site.Location
	if site.Caller != nil {
		at = *site.Caller
	}
	name := site.Op
	if site.Function != "" {
		name += " in " + site.Function
	}
	return check.Target{File: at.File, Line: at.Line, Name: name}
}

func (l Line) finding(rule, message string) check.Finding {
	site, target := l.Sites[0], l.target()
	finding := check.Finding{Rule: rule, Message: message, Name: target.Name, At: check.Location{File: target.File, Line: target.Line}}
	note := func(label, message string) {
		finding.Notes = append(finding.Notes, check.Note{Label: label, Message: message})
	}
	if site.Caller != nil {
		note("site", site.Location.String())
	}
	if site.Test != "" {
		note("test", site.Test)
	}
	if site.Why != nil {
		note("why", site.Why.Message)
	}
	if site.Cause != nil {
		note("cause", site.Cause.String())
	}
	note("chain", site.Chain)
	return finding
}
