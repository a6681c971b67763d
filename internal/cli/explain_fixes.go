package cli

import (
	"github.com/tlayout/tlayout/internal/advise"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
)

func addFixes(c *explainCommand) analysis {
	asked := c.cmd.Flags().Bool("fixes", false, "add copy_avoidable and fixes to the JSON (the table always shows fixes)")
	return func(g *graph.Graph, format string) (*render.Section, error) {
		if format == svgFormat || format == jsonFormat && !*asked {
			return nil, nil
		}
		return render.FixesSection(g, advise.Fixes(g, c.options)), nil
	}
}
