package cli

import (
	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
)

// addVerdicts shows the verdicts of the assertions in a chain or program. It has no flag.
func addVerdicts(c *explainCommand) analysis {
	return func(g *graph.Graph, _ string) (*render.Section, error) {
		if !check.HasAssertions(g) {
			return nil, nil
		}
		verdicts, err := check.Verdicts(g)
		if err != nil {
			return nil, err
		}
		return render.VerdictsSection(verdicts, g.Named != nil), nil
	}
}
