package text

import (
	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render/page"
)

func (p *Page) verdicts(verdicts []check.Verdict, everySize bool) {
	holds := "holds"
	if everySize {
		holds = "holds for every size"
	}
	p.Gap()
	for _, verdict := range verdicts {
		lead := "assert " + diag.Clip(verdict.Text)
		if f := verdict.Finding; f == nil {
			p.Lead(page.Good, lead, "%s at step %d.", holds, verdict.Step)
		} else {
			p.Lead(page.Bad, lead, "FAILS at step %d: %s.", verdict.Step, f.Message)
			p.findingNotes(f)
		}
	}
}
