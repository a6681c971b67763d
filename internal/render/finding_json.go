package render

import "github.com/tlayout/tlayout/internal/check"

// FindingJSON is a finding as every JSON report writes it.
type FindingJSON struct {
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

// FindingsJSON returns findings ready for Marshal. The list is never null.
func FindingsJSON(findings []check.Finding) []FindingJSON {
	list := make([]FindingJSON, len(findings))
	for i := range findings {
		list[i] = findingJSON(&findings[i])
	}
	return list
}

func findingJSON(f *check.Finding) FindingJSON {
	object := FindingJSON{
		Rule: f.Rule, Message: f.Message, File: f.At.File, Line: f.At.Line, Column: f.At.Column, EndColumn: f.At.EndColumn(),
		Name: f.Name, Wanted: f.Wanted, Found: f.Found, Error: f.Error, Undecided: f.Undecided,
		FailsWhen: f.When, Counterexample: f.Counterexample.Map(),
	}
	for _, note := range f.Notes {
		object.Notes = append(object.Notes, noteJSON{note.Label, note.Message, note.At.File, note.At.Line, note.At.Column})
		if note.Label == check.Responsible {
			object.Step = &note.Step
		}
		if note.Label == "hint" && f.Error {
			object.Message += "; " + note.Message // as in explain's errors
		}
	}
	return object
}

// ResultsJSON returns the JSON report of check.
func ResultsJSON(results *check.Results) ([]byte, error) {
	totals := results.Totals()
	return Marshal(struct {
		Schema     int           `json:"schema"`
		Checked    int           `json:"checked"`
		Assertions int           `json:"assertions"`
		Findings   []FindingJSON `json:"findings"`
	}{Schema, totals.Checked, totals.Assertions, FindingsJSON(results.Findings())})
}
