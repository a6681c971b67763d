package cli

import (
	"sync"

	"github.com/tlayout/tlayout/internal/advise"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/render"
)

func init() { analyses = append(analyses, addFixes) }

func addFixes(c *explainCommand) analysis {
	asked := c.cmd.Flags().Bool("fixes", false, "add copy_avoidable and fixes to the JSON (the table always shows fixes)")
	// A binding that does not parse has ended the command before any analysis runs.
	options := sync.OnceValues(c.engine.options)
	return func(report *eval.Report, format string) (*render.Section, error) {
		if format == svgFormat || format == jsonFormat && !*asked {
			return nil, nil
		}
		engine, _ := options()
		return render.FixesSection(report, advise.Fixes(report, engine)), nil
	}
}
