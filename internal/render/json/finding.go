package json

import (
	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
)

// findingJSON is a finding as every JSON report writes it.
type findingJSON struct {
	Rule           string           `json:"rule"`
	Message        string           `json:"message"`
	File           string           `json:"file"`
	Line           int              `json:"line"`
	Column         int              `json:"column"`
	EndColumn      int              `json:"end_column,omitzero"`
	Name           string           `json:"name,omitzero"`
	Wanted         string           `json:"wanted,omitzero"`
	Found          string           `json:"found,omitzero"`
	Step           *int             `json:"step,omitzero"`
	Error          bool             `json:"error,omitzero"`
	Undecided      bool             `json:"undecided,omitzero"`
	FailsWhen      string           `json:"fails_when,omitzero"`
	Counterexample map[string]int64 `json:"counterexample,omitempty"`
	Notes          []noteJSON       `json:"notes,omitempty"`
}

type noteJSON struct {
	Label   string `json:"label"`
	Message string `json:"message"`
	File    string `json:"file,omitzero"`
	Line    int    `json:"line,omitzero"`
	Column  int    `json:"column,omitzero"`
}

// findingsJSON returns findings ready for marshal. The list is never null.
func findingsJSON(findings []check.Finding, flags diag.Flags) []findingJSON {
	list := make([]findingJSON, len(findings))
	for i := range findings {
		list[i] = findingFields(&findings[i], flags)
	}
	return list
}

func findingFields(f *check.Finding, flags diag.Flags) findingJSON {
	object := findingJSON{
		Rule: f.Rule, Message: f.Message, File: f.At.File, Line: f.At.Line, Column: f.At.Column, EndColumn: f.At.EndColumn(),
		Name: f.Name, Wanted: f.Wanted, Found: f.Found, Error: f.Error, Undecided: f.Undecided,
		FailsWhen: f.When, Counterexample: f.Counterexample.Map(),
	}
	for _, note := range f.Notes {
		object.Notes = append(object.Notes, noteJSON{note.Label, note.Message, note.At.File, note.At.Line, note.At.Column})
		if note.Label == check.Responsible {
			object.Step = &note.Step
		}
	}
	if !f.Hint.IsZero() {
		object.Notes = append(object.Notes, noteJSON{Label: "hint", Message: f.Hint.Text(flags)})
	}
	if f.Error {
		object.Message = f.Hint.After(f.Message, flags) // as in explain's errors
	}
	return object
}

type resultsJSON struct {
	Checked    int           `json:"checked"`
	Assertions int           `json:"assertions"`
	Findings   []findingJSON `json:"findings"`
}

func resultFields(results *check.Results, flags diag.Flags) *resultsJSON {
	totals := results.Totals()
	return &resultsJSON{totals.Checked, totals.Assertions, findingsJSON(results.Findings(), flags)}
}

// Results returns the JSON report of check.
func Results(results *check.Results, flags diag.Flags) ([]byte, error) {
	return Line(struct {
		Schema int `json:"schema"`
		*resultsJSON
	}{Schema, resultFields(results, flags)})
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

func verdictFields(verdicts []check.Verdict, flags diag.Flags) []verdictJSON {
	list := make([]verdictJSON, len(verdicts))
	for i, v := range verdicts {
		list[i] = verdictJSON{Rule: v.Rule, Text: v.Text, Step: v.Step, Line: v.At.Line, Column: v.At.Column, Holds: v.Finding == nil}
		if v.Finding != nil {
			list[i].Finding = new(findingFields(v.Finding, flags))
		}
	}
	return list
}
