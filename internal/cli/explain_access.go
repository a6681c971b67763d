package cli

import (
	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
)

func addAccess(c *explainCommand) analysis {
	flags, line := c.cmd.Flags(), cacheLine(access.UsualLine)
	wanted := flags.Bool("access", false, "show what each step costs to read: cache lines, GPU sectors, loop order")
	flags.Var(&line, "cache-line", "the size of a cache line; implies --access")
	lineFlag := flags.Lookup("cache-line")
	return func(g *graph.Graph, _ string) (*render.Section, error) {
		if !*wanted && !lineFlag.Changed || len(g.Steps) == 0 {
			return nil, nil
		}
		steps, err := access.Steps(g, int64(line))
		if err != nil {
			return nil, err
		}
		return render.AccessSection(g, steps), nil
	}
}
