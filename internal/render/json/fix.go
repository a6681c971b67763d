package json

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// Fixes returns fix's report.
func Fixes(report *render.Fixes, flags diag.Flags) ([]byte, error) {
	w := newReport(nil, flags)
	w.key("bytes_before").exactSize(report.Before)
	w.key("bytes_after").exactSize(report.After)
	w.plan(report.Plan)
	w.key("files").objects(len(report.Files), func(i int) {
		file := report.Files[i]
		w.key("file").string(file.Name)
		w.key("diff").string(file.Diff)
		w.key("written").bool(file.Written)
		w.optionalString("not_writable", file.Kept)
	})
	w.key("notes").strings(wording.ProofOfEdits(report))
	if proof := report.Proof; proof != nil {
		w.key("proof").object(func() {
			w.key("runs").int(proof.Runs)
			w.key("tensors_compared").int(proof.Compared)
			w.key("deterministic").nullUnless(proof.Passed, func() { w.bool(proof.Varying == 0) })
			w.key("time_ratio").nullUnless(proof.TimeRatio > 0, func() { w.encode(proof.TimeRatio) })
		})
	}
	if report.Failure != nil {
		w.key("error").object(func() { w.placedFailure(report.Failure) })
	}
	return w.end()
}

// Error says why fix has no answer.
func Error(failure *graph.Failure, flags diag.Flags) ([]byte, error) {
	w := newReport(nil, flags)
	w.key("error").object(func() { w.placedFailure(failure) })
	return w.end()
}

func (w *writer) placedFailure(failure *graph.Failure) {
	w.key("message").string(failure.Message())
	w.optionalString("hint", failure.Hint.Text(w.flags))
	if source := failure.Place.Source; source != nil && source.Text != "" {
		w.file(source)
		w.position(failure.Place.Position())
	}
}

func (w *writer) plan(plan *edit.Plan) {
	w.key("edits").objects(len(plan.Edits), func(i int) {
		e := plan.Edits[i]
		end := e.Source.Position(e.Span.End)
		w.key("file").string(e.Source.Name)
		w.position(e.Position())
		w.key("end_line").int(end.Line)
		w.key("end_column").int(end.Column)
		w.key("text").string(e.Text)
		w.key("message").string(strings.Join(slices.Concat([]string{wording.Capitalized(e.Message) + "."}, e.Notes), " "))
		w.key("bytes_saved").exactSize(e.BytesSaved)
		w.optionalBool("serves_previous", e.Serves)
	})
	w.key("advice").objects(len(plan.Advice), func(i int) {
		advice := plan.Advice[i]
		w.key("file").string(advice.Source.Name)
		w.position(advice.Position())
		w.key("message").string(advice.Message)
		w.key("bytes").exactSize(advice.Bytes)
	})
}
