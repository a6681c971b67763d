package render

import (
	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
)

// VerdictsSection returns the section of an explanation that says what became of its assertions.
func VerdictsSection(verdicts []check.Verdict, everySize bool) *Section {
	section := &Section{Prose: func(p *Page) { p.verdicts(verdicts, everySize) }, Fields: verdictFields(verdicts)}
	for _, verdict := range verdicts {
		section.Failed = section.Failed || verdict.Finding != nil
	}
	return section
}

func (p *Page) verdicts(verdicts []check.Verdict, everySize bool) {
	holds := "holds"
	if everySize {
		holds = "holds for every size"
	}
	p.Gap()
	for _, verdict := range verdicts {
		lead := "assert " + diag.Clip(verdict.Text)
		if f := verdict.Finding; f == nil {
			p.Lead(Good, lead, "%s at step %d.", holds, verdict.Step)
		} else {
			p.Lead(Bad, lead, "FAILS at step %d: %s.", verdict.Step, f.Message)
			p.findingNotes(f)
		}
	}
}

type verdictJSON struct {
	Rule    string       `json:"rule"`
	Text    string       `json:"text"`
	Step    int          `json:"step"`
	Line    int          `json:"line"`
	Column  int          `json:"column"`
	Holds   bool         `json:"holds"`
	Finding *findingJSON `json:"finding,omitzero"`
}

func verdictFields(verdicts []check.Verdict) any {
	list := make([]verdictJSON, len(verdicts))
	for i, v := range verdicts {
		list[i] = verdictJSON{Rule: v.Rule, Text: v.Text, Step: v.Step, Line: v.At.Line, Column: v.At.Column, Holds: v.Finding == nil}
		if v.Finding != nil {
			list[i].Finding = new(findingFields(v.Finding))
		}
	}
	return map[string][]verdictJSON{"assertions": list}
}
