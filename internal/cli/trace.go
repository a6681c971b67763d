package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/trace"
)

func init() { commands = append(commands, newTraceCommand) }

type traceCommand struct {
	cmd    *cobra.Command
	output *output
	file   string
	top    uint
}

func newTraceCommand() *cobra.Command {
	t := &traceCommand{}
	t.cmd = &cobra.Command{
		Use:   "trace [flags] -- COMMAND [ARG...]",
		Short: "Run a PyTorch program and rank its layout copies by source line",
		Long: `trace runs your command with a small tracer loaded into its Python, then ranks
the lines that copied a tensor only to change its layout. Each comes with the
reason, and a chain that explain replays.

The command is run directly, not through a shell, and keeps its stdin, stdout
and stderr. If it fails or is interrupted, you get the report so far.

Exit status: 0 fine; 1 over --max-copied or --baseline; 2 the program failed,
or the tracer never attached.`,
		Example: `  tlayout trace -- python train.py --steps 3
  tlayout trace --json --output copies.json -- python -m pytest tests/
  tlayout trace --baseline copies.json -- python -m pytest tests/`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usageError(cmd, errors.New("give the command to run, as in: tlayout trace -- python train.py"))
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error { return t.run(args) },
	}
	flags := t.cmd.Flags()
	flags.SetInterspersed(false) // Whatever follows the command's name is the command's.
	flags.StringVarP(&t.file, "output", "o", "", "write the report to `FILE`, apart from the program's own output")
	flags.UintVar(&t.top, "top", 10, "show the `N` lines that copy most; 0 shows all")
	t.output = addOutputFlags(t.cmd, "table", jsonFormat, markdownFormat)
	return t.cmd
}

func (t *traceCommand) run(args []string) error {
	command := trace.Command{Args: args, Stdin: t.cmd.InOrStdin(), Stdout: t.cmd.OutOrStdout(), Stderr: t.cmd.ErrOrStderr()}
	if t.file == "" || t.file == "-" {
		return t.traceAndReport(command, false)
	}
	// A path that cannot be written should be found out before a long run, not after it.
	file, err := os.Create(t.file)
	if err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	t.cmd.SetOut(file)
	outcome := t.traceAndReport(command, true)
	if err := file.Close(); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return outcome
}

func (t *traceCommand) traceAndReport(command trace.Command, toFile bool) error {
	report, err := trace.Run(command)
	if err != nil {
		if t.output.format() == jsonFormat {
			return errors.Join(err, t.output.write(render.TraceErrorJSON(err)))
		}
		return err
	}
	if t.output.format() == jsonFormat {
		err = t.output.write(render.TraceJSON(report, toFile))
	} else {
		err = t.output.print(func(p *render.Page) { p.Trace(report, int(t.top)) })
	}
	if err == nil && len(report.Incomplete) > 0 {
		return errors.New(strings.Join(report.Incomplete, "; "))
	}
	return err
}
