// Package ci writes findings as GitHub annotations and as JUnit XML. SARIF is in package json.
package ci

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// GitHub returns a workflow command for each finding, which GitHub Actions shows as an annotation, and then
// the closing count unless quiet is set.
func GitHub(results *check.Results, flags diag.Flags, quiet bool) []byte {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	var text []byte
	for _, f := range results.Findings() {
		text = append(text, "::error "...)
		if f.At.File != "" {
			text = fmt.Appendf(text, "file=%s,", page.EscapeControls(property.Replace(filepath.ToSlash(f.At.File))))
		}
		at := f.At.InFile()
		if at.Line > 0 {
			text = fmt.Appendf(text, "line=%d,", at.Line)
		}
		if at.Column > 0 {
			text = fmt.Appendf(text, "col=%d,endColumn=%d,", at.Column, at.EndColumn())
		}
		// The log shows only the message, so it repeats the place.
		message := strings.TrimPrefix(page.EscapeControls(wording.Where(f.At))+": ", ": ") + strings.Join(wording.FindingLines(&f, flags), "\n")
		text = fmt.Appendf(text, "title=%s::%s\n", property.Replace("tlayout ("+f.Rule+")"), data.Replace(message))
	}
	if !quiet {
		verdict, checked := wording.Summary(results)
		text = fmt.Appendln(text, verdict, checked)
	}
	return text
}
