package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
)

type explainCommand struct {
	cmd         *cobra.Command
	output      *output
	engine      *engineFlags
	file, batch string
	analyses    []analysis
	options     eval.Options // what the engine flags ask for, once they are read
}

func newExplainCommand() *cobra.Command {
	c := &explainCommand{cmd: &cobra.Command{
		Use:   "explain [CHAIN | PYTHON]",
		Short: "Show what each step does to memory, why, and what would be cheaper",
		Long: `Show each step's shape, strides, offset and contiguity, and whether it copied.

A chain is a shape, then ops separated by |, with the framework's own names and
arguments. Pasted Python works too. No tensor data is ever allocated.`,
		Example: `  tlayout explain "3x4 | T | reshape 12"
  tlayout explain "8x1024x768 bf16 | view 8 1024 12 64 | transpose 1 2"
  tlayout explain --framework numpy "3x4 | [::-1] | ravel order=K"
  tlayout explain "(B, T, H*D) | view B T H D | transpose 1 2 | reshape B*H T D"
  tlayout explain --let x=8x1024x768 --let self.n_head=12 -f forward.py
  tlayout explain --batch chains.txt | jq .bytes_copied`,
		ValidArgsFunction: completeChain,
	}}
	c.cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(args) }
	c.cmd.Flags().StringVarP(&c.file, "file", "f", "", "read a chain or program from `PATH` (- for stdin)")
	c.cmd.Flags().StringVar(&c.batch, "batch", "", "answer each line of `PATH` (- for stdin) in JSON")
	c.engine = addEngineFlags(c.cmd)
	c.output = addOutputFlags(c.cmd, tableFormat, jsonFormat, markdownFormat, svgFormat).withBytesFlag()
	c.analyses = []analysis{c.addFixes(), testAssertions, c.addAccess(), c.addKernel(), c.addLocation(), c.addPictures()}
	return c.cmd
}

func (c *explainCommand) run(args []string) error {
	if err := c.checkUsage(args); err != nil {
		return usageError(c.cmd, err)
	}
	if c.batch != "" {
		return c.runBatch()
	}
	var g *graph.Graph
	g, c.options = c.engine.evaluate(c.cmd, c.file, args)
	return c.output.explanation(c.analyse(g))
}

func (c *explainCommand) checkUsage(args []string) error {
	switch {
	case len(args) == 0 && c.file == "" && c.batch == "":
		return errors.New(`give a chain in quotes, as in: tlayout explain "3x4 | T | reshape 12"`)
	case len(args) > 0 && c.file+c.batch != "" || c.file != "" && c.batch != "":
		return errors.New("give only one of a chain, --file and --batch")
	case c.batch != "" && c.cmd.Flags().Changed("format") && c.output.format() != jsonFormat:
		return errors.New("--batch writes JSON, one line for each input")
	case c.cmd.Flags().Changed("map") && (c.batch != "" || c.output.format() == jsonFormat):
		return errors.New("--map draws a picture, so it goes with --format table, markdown or svg")
	}
	c.output.json = c.output.json || c.batch != ""
	return nil
}

func (c *explainCommand) analyse(g *graph.Graph) *render.Explanation {
	e := &render.Explanation{Graph: g}
	for _, analyse := range c.analyses {
		if statusOf(g) == noAnswer {
			break
		}
		if err := analyse(e); err != nil {
			g.Abandon(err)
		}
	}
	return e
}
