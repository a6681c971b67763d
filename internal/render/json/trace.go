package json

import (
	"bytes"
	"encoding/json"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/trace"
)

// Trace returns a report as JSON. For a file it is indented, so that a baseline's changes can be reviewed.
func Trace(report *trace.Report, findings []check.Finding, flags diag.Flags, forFile bool) ([]byte, error) {
	w := writer{flags: flags}
	w.encode(report)
	w.text = bytes.TrimSuffix(w.text, []byte("}")) // the findings are one more field of the report
	w.key("findings").findings(findings)
	if report.Plan != nil {
		w.plan(report.Plan)
	}
	if report.Explained != nil && w.err == nil {
		w.text, w.err = AppendExplanation(w.key("explained").text, &render.Explanation{Graph: report.Explained}, flags)
		w.text = bytes.TrimSuffix(w.text, []byte("\n"))
	}
	line, err := w.end()
	if err != nil || !forFile {
		return line, err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, line, "", "  ")
	return indented.Bytes(), err
}

// TraceError says why there is no report.
func TraceError(cause error) ([]byte, error) {
	w := newReport(nil, diag.Flags{})
	w.errorMessage(cause)
	return w.end()
}
