package cli

import (
	"errors"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/render"
)

const svgFormat = "svg"

// analysis adds a section to a report that has steps or a rejection to show. It returns nil if it has nothing to
// add, and an error if it cannot do what a flag asked. A batch calls it from several goroutines.
type analysis func(report *eval.Report, format string) (*render.Section, error)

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
	c.output = addOutputFlags(c.cmd, "table", jsonFormat, markdownFormat, svgFormat).withBytesFlag()
	c.analyses = []analysis{addFixes(c), addVerdicts(c), addAccess(c), addKernel(c), addLocation(c), addPictures(c)}
	return c.cmd
}

func (c *explainCommand) run(args []string) error {
	if err := c.checkUsage(args); err != nil {
		return usageError(c.cmd, err)
	}
	if c.batch != "" {
		defer relaxCollector()()
		return c.runBatch()
	}
	return c.show(c.analyse(c.evaluate(args)))
}

// relaxCollector trades a few megabytes for speed, and returns the way back. Little that a batch allocates outlives
// its line.
func relaxCollector() (restore func()) {
	const percent = 400
	before := debug.SetGCPercent(percent)
	return func() { debug.SetGCPercent(before) }
}

// evaluate reads the bindings and the one input, and runs it.
func (c *explainCommand) evaluate(args []string) *eval.Report {
	var failure *eval.Failure
	c.options, failure = c.engine.options()
	source, err := c.source(args)
	if err != nil {
		source, failure = &diag.Source{}, unreadable(err)
	}
	if failure != nil {
		return eval.Unrun(source, c.options, failure)
	}
	return eval.Explain(source, c.options)
}

func (c *explainCommand) checkUsage(args []string) error {
	inputs := 0
	for _, given := range []bool{len(args) > 0, c.file != "", c.batch != ""} {
		if given {
			inputs++
		}
	}
	switch {
	case inputs == 0:
		return errors.New(`give a chain in quotes, as in: tlayout explain "3x4 | T | reshape 12"`)
	case inputs > 1:
		return errors.New("give only one of a chain, --file and --batch")
	case c.batch != "" && c.cmd.Flags().Changed("format") && c.output.format() != jsonFormat:
		return errors.New("--batch writes JSON, one line for each input")
	case c.cmd.Flags().Changed("map") && (c.batch != "" || c.output.format() == jsonFormat):
		return errors.New("--map draws a picture, so it goes with --format table, markdown or svg")
	}
	c.output.json = c.output.json || c.batch != ""
	return nil
}

func (c *explainCommand) source(args []string) (*diag.Source, error) {
	switch {
	case c.file != "":
		return readSource(c.cmd, c.file)
	case len(args) == 1 && (args[0] == "-" || isProgramFile(args[0])):
		return readSource(c.cmd, args[0])
	}
	return argumentSource(strings.Join(args, " ")), nil
}

// isProgramFile spares users --file where the argument can be nothing else.
func isProgramFile(argument string) bool {
	_, err := os.Stat(argument)
	return (strings.HasSuffix(argument, ".py") || strings.HasSuffix(argument, ".tl")) && (err == nil || !strings.Contains(argument, " "))
}

func (c *explainCommand) analyse(report *eval.Report) *render.Explanation {
	explanation := &render.Explanation{Report: report}
	for _, analyse := range c.analyses {
		if statusOf(explanation.Report) == noAnswer {
			break
		}
		if section, err := analyse(explanation.Report, c.output.format()); err != nil {
			explanation.Abandon(err)
		} else if section != nil {
			explanation.Sections = append(explanation.Sections, *section)
		}
	}
	return explanation
}

func statusOfExplanation(e *render.Explanation) status {
	worst := statusOf(e.Report)
	for _, section := range e.Sections {
		if section.Failed {
			worst = max(worst, answerNo)
		}
	}
	return worst
}

func (c *explainCommand) show(e *render.Explanation) error {
	var err error
	switch c.output.format() {
	case jsonFormat:
		if err = c.output.write(e.AppendJSON(nil)); err != nil {
			return err
		}
		return statusOfExplanation(e).orNil()
	case svgFormat:
		for _, section := range e.Sections {
			if section.SVG != nil {
				err = c.output.write(section.SVG(), nil)
			}
		}
	default:
		err = c.output.print(func(p *render.Page) { p.Explanation(e) })
	}
	if failure := e.Failure; err == nil && statusOf(e.Report) == noAnswer {
		err = c.output.fault(failure.Place.Source, failure.Place.Span, failure.Message(), failure.Hint)
	}
	if err != nil {
		return err
	}
	return statusOfExplanation(e).orNil()
}
