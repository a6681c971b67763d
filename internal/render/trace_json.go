package render

import (
	"bytes"
	"encoding/json"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/trace"
)

// TraceJSON returns a report as JSON. For a file it is indented, so that a baseline's changes can be reviewed.
func TraceJSON(report *trace.Report, findings []check.Finding, forFile bool) ([]byte, error) {
	line, err := marshal(struct {
		*trace.Report
		Findings []findingJSON `json:"findings"`
	}{report, findingsJSON(findings)})
	if err != nil || !forFile {
		return line, err
	}
	var indented bytes.Buffer
	err = json.Indent(&indented, line, "", "  ")
	return indented.Bytes(), err
}

// TraceErrorJSON says why there is no report.
func TraceErrorJSON(cause error) ([]byte, error) {
	return marshal(struct {
		Schema int       `json:"schema"`
		Error  errorJSON `json:"error"`
	}{trace.SchemaVersion, errorJSON{cause.Error()}})
}
