package json

import (
	"bytes"
	"encoding/json"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/trace"
)

// Trace returns a report as JSON. For a file it is indented, so that a baseline's changes can be reviewed.
func Trace(report *trace.Report, findings []check.Finding, flags diag.Flags, forFile bool) ([]byte, error) {
	line, err := Line(struct {
		*trace.Report
		Findings []findingJSON `json:"findings"`
	}{report, findingsJSON(findings, flags)})
	if err != nil || !forFile {
		return line, err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, line, "", "  ")
	return indented.Bytes(), err
}

// TraceError says why there is no report.
func TraceError(cause error) ([]byte, error) {
	return Line(struct {
		Schema int       `json:"schema"`
		Error  errorJSON `json:"error"`
	}{trace.SchemaVersion, errorJSON{cause.Error()}})
}
