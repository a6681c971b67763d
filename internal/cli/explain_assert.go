package cli

import (
	"github.com/tlayout/tlayout/internal/check"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/render"
)

func init() { analyses = append(analyses, assertAnalysis) }

// assertAnalysis shows the verdicts of the assertions in a chain or program. It has no flag.
func assertAnalysis(c *explainCommand) analysis {
	return func(report *eval.Report, _ string) (*render.Section, error) {
		if !check.HasAssertions(report) {
			return nil, nil
		}
		options, _ := c.engine.options() // the report was run with them
		verdicts, err := check.Verdicts(report, options)
		if err != nil {
			return nil, err
		}
		return render.Verdicts(verdicts, report.Named != nil), nil
	}
}
