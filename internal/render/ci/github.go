// Package ci writes findings as GitHub annotations and as JUnit XML. SARIF is in package json.
package ci

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// WriteGitHub writes a workflow command for each finding, which GitHub Actions shows as an annotation, and then
// the closing count unless quiet is set.
func WriteGitHub(stream io.Writer, results *check.Results, flags diag.Flags, quiet bool) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	out := bufio.NewWriter(stream) // Flush returns the error of any write
	results.EachFinding(func(f *check.Finding) {
		fmt.Fprint(out, "::error ")
		if f.At.File != "" {
			fmt.Fprintf(out, "file=%s,", page.EscapeControls(property.Replace(filepath.ToSlash(f.At.File))))
		}
		at := f.At.InFile()
		if at.Line > 0 {
			fmt.Fprintf(out, "line=%d,", at.Line)
		}
		if at.Column > 0 {
			fmt.Fprintf(out, "col=%d,endColumn=%d,", at.Column, at.EndColumn())
		}
		// The log shows only the message, so it repeats the place.
		message := strings.TrimPrefix(page.EscapeControls(wording.Where(f.At))+": ", ": ") + strings.Join(wording.FindingLines(f, flags), "\n")
		fmt.Fprintf(out, "title=%s::%s\n", property.Replace("tlayout ("+f.Rule+")"), data.Replace(message))
	})
	if !quiet {
		verdict, checked := wording.Summary(results)
		fmt.Fprintln(out, verdict, checked)
	}
	return out.Flush()
}
