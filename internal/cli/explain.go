package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/analysis/pasted"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
)

type explainCommand struct {
	cmd             *cobra.Command
	output          *output
	engine          *engineFlags
	file, batch     string
	steps, allFixes bool
	onlyPrints      bool // a program without tensors can have an answer
	analyses        []analysis
	options         eval.Options // what the engine flags ask for, once they are read
}

func newExplainCommand() *cobra.Command {
	c := &explainCommand{cmd: &cobra.Command{
		Use:   "explain [CHAIN | PYTHON | FILE | FILE::NAME]",
		Short: "Show what each step does to memory, why, and what would be cheaper",
		Long: `Show each step's shape, strides, offset and contiguity, and whether it copied.

A chain is a shape, then ops separated by |, with the framework's own names and
arguments. Python can be pasted, or be a script or notebook, which is run from
the top. For a model, say what to run with --call, or name a class or function
as FILE::NAME and give its arguments with --let. A long run gets a summary of
its copies by line and layer. No tensor data is ever allocated.

You can also paste the error or warning that brought you here.`,
		Example: `  tlayout explain "3x4 | T | reshape 12"
  tlayout explain "8x1024x768 bf16 | view 8 1024 12 64 | transpose 1 2"
  tlayout explain --framework numpy "3x4 | [::-1] | ravel order=K"
  tlayout explain "(B, T, H*D) | view B T H D | transpose 1 2 | reshape B*H T D"
  tlayout explain train.py
  tlayout explain model.py --call "Block(768, 12)(torch.empty(B, T, 768))"
  tlayout explain model.py::Block --let width=768 --let heads=12 --let x=BxTx768
  tlayout explain --batch chains.txt | jq .bytes_copied`,
		ValidArgsFunction: completeChain,
	}}
	c.cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(args) }
	c.cmd.Flags().StringVarP(&c.file, "file", "f", "", "read a chain or program from `PATH` (- for stdin)")
	c.cmd.Flags().StringVar(&c.batch, "batch", "", "answer each line of `PATH` (- for stdin) in JSON; a line may be a JSON request")
	c.cmd.Flags().BoolVar(&c.steps, "steps", false, "show every step, with its file and layer, however many there are")
	c.engine = addEngineFlags(c.cmd)
	c.cmd.Flags().StringArrayVar(&c.engine.rules, "assert", nil, "fail unless `RULE` holds for the result (repeatable)")
	c.output = addOutputFlags(c.cmd, tableFormat, jsonFormat, markdownFormat, svgFormat).withBytesFlag().withQuietFlag("print only the result: the summary and failed assertions, or JSON without the steps")
	c.analyses = []analysis{c.summarize, c.addFixes(), testAssertions, c.addAccess(), c.addKernel(), c.addLocation(), c.addPictures()}
	return c.cmd
}

func (c *explainCommand) run(args []string) error {
	if len(args) == 0 && c.file+c.batch == "" && hasPipedInput(c.cmd) {
		c.file = "-"
	}
	if err := c.checkUsage(args); err != nil {
		return usageError(c.cmd, err)
	}
	needsTensor := []string{"access", "cache-line", "kernel", "at", "map"}
	c.onlyPrints = c.output.format() != svgFormat && !slices.ContainsFunc(needsTensor, c.cmd.Flags().Changed)
	if c.batch != "" {
		return c.runBatch()
	}
	var g *graph.Graph
	g, c.options = c.engine.evaluate(c.file, args)
	if onlyBinds(g) {
		defer c.output.note("nothing in %s ran on the bound tensors. Say what to run, as in --call \"Net()(x)\".", g.Source.Name)
	}
	return c.output.explanation(c.analyse(new(render.Explanation), g))
}

// onlyBinds reports whether a file's only steps are those of --let, as when it just defines a model.
func onlyBinds(g *graph.Graph) bool {
	return g.Failure == nil && isPythonFile(g.Source.Name) && len(g.Printed)+len(g.Assertions) == 0 &&
		!slices.ContainsFunc(g.Steps, func(step graph.Step) bool { return step.Place.Source.Name != flagNames[diag.Binding] })
}

func (c *explainCommand) checkUsage(args []string) error {
	switch {
	case len(args) == 0 && c.file == "" && c.batch == "":
		return errors.New(`give a chain or a Python file, as in: tlayout explain "3x4 | T"`)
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

// analyse fills an explanation with what the flags ask about a graph, and returns it.
func (c *explainCommand) analyse(e *render.Explanation, g *graph.Graph) *render.Explanation {
	*e = render.Explanation{Graph: g, MayOnlyPrint: c.onlyPrints, AllSteps: c.steps, AllFixes: c.allFixes}
	if g.Failure != nil && !g.Rejected() && len(g.Steps) == 0 && !isPythonFile(g.Source.Name) {
		e.Pasted = pasted.Recognize(g.Source.Text)
	}
	for _, analyse := range c.analyses {
		if !e.Answered() {
			break
		}
		if err := analyse(e); err != nil {
			g.Abandon(err)
		}
	}
	return e
}
