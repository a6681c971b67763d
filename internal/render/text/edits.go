package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// Fixes writes fix's diff, and then what each edit does. patch and git apply skip all but the diff.
func (p *Page) Fixes(report *render.Fixes, writes bool) {
	for _, file := range report.Files {
		p.UnifiedDiff(file.Diff)
	}
	for _, group := range report.Groups() {
		p.Gap()
		p.Lead(page.Strong, group[0].Place.Where()+":", "%s.", group[0].Summary())
		p.servingEdits(group)
	}
	p.adviceList(report.Advice)
	p.Gap()
	groups := len(report.Groups())
	switch {
	case groups == 0 && report.Failure != nil:
	case groups == 0 && dim.Identical(report.Before, dim.Of(0)):
		p.Lead(page.Good, "No edits:", "nothing is copied.")
	case groups == 0:
		p.Lead(page.Good, "No edits:", "tlayout found no safe way to copy less than the current %s.", wording.Bytes(report.Before))
	case dim.Identical(report.Before, report.After):
		p.Lead(page.Good, diag.Count(groups, "edit")+".", "")
	case wording.Bytes(report.Before) == wording.Bytes(report.After):
		p.Lead(page.Good, diag.Count(groups, "edit")+":", "the program copies %s less, out of %s.", wording.Bytes(report.Before.Sub(report.After)), wording.Bytes(report.Before))
	default:
		p.Lead(page.Good, diag.Count(groups, "edit")+":", "the memory copied falls from %s to %s.", wording.Bytes(report.Before), wording.Bytes(report.After))
	}
	if sentences := wording.ProofOfEdits(report); len(sentences) > 0 {
		p.Say("%s", strings.Join(sentences, " "))
	}
	if failure := report.Failure; failure != nil && failure.Place.Source.Text != "" {
		p.Lead(page.Bad, "It still fails, at "+failure.Place.Where()+":", "%s.", failure.Message())
	} else if failure != nil {
		p.Lead(page.Bad, "It still fails:", "%s.", failure.Message())
	}
	for _, file := range report.Files {
		if file.Written {
			p.Lead(page.Good, "Wrote", "%s.", file.Name)
		} else if file.Kept != "" && (writes || file.Name != "input") {
			p.Lead(page.Costly, "Make the edits to "+file.Name+" by hand:", "tlayout does not write it, because %s.", file.Kept)
		}
	}
	if !writes && slices.ContainsFunc(report.Files, func(file render.EditedFile) bool { return file.Kept == "" }) {
		p.Say("Add --write to apply the diff.")
	}
}

// servingEdits lists what goes with an edit, and what else then changes.
func (p *Page) servingEdits(group []edit.Edit) {
	for _, e := range group[1:] {
		if !e.Continues {
			p.Detail(page.Strong, "and", "%s: %s.", whereFrom(group[0].Place, e.Place), e.Message)
		}
	}
	if notes := group[0].Notes; notes != nil {
		p.Detail(page.Strong, "note", "%s", strings.Join(notes, " "))
	}
}

func (p *Page) adviceList(list []edit.Advice) {
	for _, advice := range list {
		p.Gap()
		lead := advice.Place.Where() + ":"
		if !dim.Identical(advice.Bytes, dim.Of(0)) {
			lead = fmt.Sprintf("%s (%s):", advice.Place.Where(), wording.Bytes(advice.Bytes))
		}
		p.Lead(page.Strong, "advice for "+lead, "%s.", advice.Message)
	}
}

// suggestedEdits writes each edit as the lines to paste, for a command that does not apply them.
func (p *Page) suggestedEdits(plan *edit.Plan, closing string) {
	const most = 5
	groups := plan.Groups()
	for _, group := range groups[:min(len(groups), most)] {
		p.Gap()
		p.Lead(page.Good, "fix at "+group[0].Place.Where()+":", "%s.", group[0].Summary())
		for _, line := range plan.EditedLines(group) {
			p.Code(2, line)
		}
		p.servingEdits(group)
	}
	if len(groups) > most {
		closing = fmt.Sprintf("Not shown: %s. %s", diag.Count(len(groups)-most, "more edit"), closing)
	}
	if len(groups) > 0 && closing != "" {
		p.Gap()
		p.Say("%s", closing)
	}
	p.adviceList(plan.Advice)
}

func applyEdits(g *graph.Graph) string {
	if !g.Source.IsFile() {
		return ""
	}
	return "tlayout fix --write, with the same arguments, makes these edits."
}
