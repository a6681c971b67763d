package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/bench"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/json"
	"github.com/tlayout/tlayout/internal/render/text"
)

const mostRuns = 10_000

type benchCommand struct {
	cmd       *cobra.Command
	output    *output
	engine    *engineFlags
	file      string
	maxMemory byteSize
	runs      int
}

func newBenchCommand() *cobra.Command {
	c := &benchCommand{maxMemory: 1 << 30}
	c.cmd = &cobra.Command{
		Use:   "bench [CHAIN | PYTHON | FILE | FILE::NAME]",
		Short: "Measure what a layout costs on this CPU",
		Long: `Allocate the result's layout for real, and time on one thread: an elementwise
add over it against a contiguous one, the same add walked in memory order, and
the copy that makes it contiguous.`,
		Example: `  tlayout bench "1024x1024 | T"
  tlayout bench "1024x1040 | [:, :1024] | T"
  tlayout bench --json "16x64x56x56 | permute 0 2 3 1" | jq .pays_off_after`,
		ValidArgsFunction: completeChain,
		RunE:              func(_ *cobra.Command, args []string) error { return c.run(args) },
	}
	c.cmd.Flags().StringVarP(&c.file, "file", "f", "", "read a chain or program from `PATH` (- for stdin)")
	c.cmd.Flags().Var(&c.maxMemory, "max-memory", "refuse to allocate more than this")
	c.cmd.Flags().IntVar(&c.runs, "runs", 0, "time each loop `N` times (default 5 to 50, to take a few seconds)")
	c.engine = addEngineFlags(c.cmd)
	c.output = addOutputFlags(c.cmd, tableFormat, jsonFormat, markdownFormat).withBytesFlag()
	return c.cmd
}

func (c *benchCommand) checkUsage(args []string) error {
	switch {
	case len(args) == 0 && c.file == "":
		return errors.New(`give a chain in quotes, as in: tlayout bench "1024x1024 | T"`)
	case len(args) > 0 && c.file != "":
		return errors.New("give only one of a chain and --file")
	case c.cmd.Flags().Changed("runs") && (c.runs < 1 || c.runs > mostRuns):
		return fmt.Errorf("--runs must be from 1 to %d", mostRuns)
	}
	return nil
}

func (c *benchCommand) run(args []string) error {
	if err := c.checkUsage(args); err != nil {
		return usageError(c.cmd, err)
	}
	g, _ := c.engine.evaluate(c.file, args)
	if g.Failure != nil {
		return c.output.explanation(&render.Explanation{Graph: g})
	}
	result, err := c.measure(g)
	if err != nil {
		g.Abandon(err)
		return c.output.explanation(&render.Explanation{Graph: g})
	}
	if c.output.format() == jsonFormat {
		return c.output.write(json.Bench(g, result))
	}
	return c.output.print(func(p *text.Page) { p.Bench(result) })
}

func (c *benchCommand) measure(g *graph.Graph) (*bench.Result, error) {
	result := g.Final().Tensor.Placed()
	if err := access.NeedNumbers("bench", g.Env.Names(), result); err != nil {
		return nil, err
	}
	bar := newProgressBar(c.cmd, "timing", true)
	defer bar.clear()
	return bench.Run(result, bench.Options{MaxMemory: int64(c.maxMemory), Runs: c.runs, Progress: bar.show})
}
