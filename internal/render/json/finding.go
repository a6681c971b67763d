package json

import (
	"cmp"
	"io"
	"slices"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
)

// WriteResults writes the report of check. The counts come last, since the checking may go on while it writes.
func WriteResults(out io.Writer, results *check.Results, flags diag.Flags) error {
	w := newReport(nil, flags)
	w.key("findings").streamFindings(out, results, w.finding)
	w.counts(results.Totals())
	return w.endOn(out)
}

// streamFindings writes a list with an object for each finding, and passes the text on whenever there is enough.
func (w *writer) streamFindings(out io.Writer, results *check.Results, fields func(*check.Finding)) {
	const enough = 64 << 10
	w.raw("[")
	separator := ""
	results.EachFinding(func(f *check.Finding) {
		if len(w.text) > enough {
			_, err := out.Write(w.text)
			w.text, w.err = w.text[:0], cmp.Or(w.err, err)
		}
		w.raw(separator)
		w.object(func() { fields(f) })
		separator = ","
	})
	w.raw("]")
}

// endOn writes the rest of a report.
func (w *writer) endOn(out io.Writer) error {
	text, err := w.end()
	if err == nil {
		_, err = out.Write(text)
	}
	return err
}

func (w *writer) counts(totals check.Totals) {
	w.key("checked").int(totals.Checked)
	w.key("assertions").int(totals.Assertions)
}

func (w *writer) findings(list []check.Finding) {
	w.objects(len(list), func(i int) { w.finding(&list[i]) })
}

func (w *writer) finding(f *check.Finding) {
	message, notes := f.Message, f.Notes
	if f.Error {
		message = f.Hint.After(message, w.flags) // as in explain's errors
	}
	if !f.Hint.IsZero() {
		notes = append(slices.Clip(notes), check.Note{Label: "hint", Message: f.Hint.Text(w.flags)})
	}
	w.key("rule").string(f.Rule)
	w.key("message").string(message)
	w.key("file").string(f.At.File)
	w.position(f.At.Position())
	w.optionalInt("end_column", f.At.EndColumn())
	w.optionalString("name", f.Name)
	w.optionalString("wanted", f.Wanted)
	w.optionalString("found", f.Found)
	if i := slices.IndexFunc(notes, func(note check.Note) bool { return note.Label == check.Responsible }); i >= 0 {
		w.key("step").int(notes[i].Step)
	}
	w.optionalBool("error", f.Error)
	w.optionalBool("undecided", f.Undecided)
	w.optionalString("fails_when", f.When)
	if len(f.Counterexample) > 0 {
		w.key("counterexample").encode(f.Counterexample.Map())
	}
	if len(notes) > 0 {
		w.key("notes").objects(len(notes), func(i int) {
			w.key("label").string(notes[i].Label)
			w.key("message").string(notes[i].Message)
			w.optionalString("file", notes[i].At.File)
			w.optionalInt("cell", notes[i].At.Cell)
			w.optionalInt("line", notes[i].At.Line)
			w.optionalInt("column", notes[i].At.Column)
		})
	}
}

func (w *writer) verdict(v *check.Verdict) {
	w.key("rule").string(v.Rule)
	w.key("text").string(v.Text)
	w.key("step").int(v.Step)
	w.file(v.At.Source)
	w.position(v.At.Position())
	w.key("holds").bool(v.Finding == nil)
	if v.Finding != nil {
		w.key("finding").object(func() { w.finding(v.Finding) })
	}
}
