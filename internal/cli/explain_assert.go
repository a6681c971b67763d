package cli

import (
	"github.com/tlayout/tlayout/internal/check"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/render"
)

// addVerdicts shows the verdicts of the assertions in a chain or program. It has no flag.
func addVerdicts(c *explainCommand) analysis {
	return func(report *eval.Report, _ string) (*render.Section, error) {
		if !check.HasAssertions(report) {
			return nil, nil
		}
		verdicts, err := check.Verdicts(report, c.options)
		if err != nil {
			return nil, err
		}
		return render.VerdictsSection(verdicts, report.Named != nil), nil
	}
}
