package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/render/json"
	"github.com/tlayout/tlayout/internal/render/text"
	"github.com/tlayout/tlayout/internal/trace"
)

type traceCommand struct {
	cmd            *cobra.Command
	output         *findingOutput
	file, baseline string
	baselineInfo   os.FileInfo
	maxCopied      byteSize
	top            uint
	perCall        bool
	settings       trace.Settings
}

func newTraceCommand() *cobra.Command {
	t := &traceCommand{}
	t.cmd = &cobra.Command{
		Use:   "trace [flags] -- COMMAND [ARG...]",
		Short: "Run a PyTorch program, and find the lines that copy or crash",
		Long: `trace runs your command with a small tracer loaded into its Python, then ranks
the lines whose layouts made PyTorch copy tensors, and says what the copies cost
in time and memory. If the program dies of a layout error, it explains that.

A NAME is a function, a method as in Block.forward, a layer's class, or a
layer's path as in blocks.0.attn. To accept a line's copies, end it with the
comment "# tlayout: ignore".

The command is run directly, not through a shell, and keeps its stdin, stdout
and stderr. If it fails or is interrupted, you get the report so far.

Exit status: 0 fine; 1 over --max-copied or --baseline; 2 the program failed,
or the tracer never attached.`,
		Example: `  tlayout trace -- python train.py --steps 3
  tlayout trace --skip 2 --explain Attention -- python train.py
  tlayout trace --json --output copies.json -- python -m pytest tests/
  tlayout trace --baseline copies.json --per-call -- python -m pytest tests/`,
		RunE: func(_ *cobra.Command, args []string) error { return t.run(args) },
	}
	flags := t.cmd.Flags()
	flags.SetInterspersed(false) // Whatever follows the command's name is the command's.
	flags.StringVarP(&t.file, "output", "o", "", "write the report to `FILE`, apart from the program's own output")
	flags.UintVar(&t.top, "top", 10, "show the `N` largest causes; 0 shows all")
	flags.StringVar(&t.settings.Explain, "explain", "", "show each step of the first call of `NAME`")
	flags.StringVar(&t.settings.Within, "within", "", "count only the copies in calls of `NAME`")
	flags.UintVar(&t.settings.Skip, "skip", 0, "leave out the first `N` calls of the model, or of --within")
	flags.Var(&t.maxCopied, "max-copied", "fail if the layout copies exceed `SIZE` in all, as in 64MiB")
	flags.StringVar(&t.baseline, "baseline", "", "fail on lines that are new or copy more than in this JSON `REPORT`")
	flags.BoolVar(&t.perCall, "per-call", false, "compare one call's bytes with the baseline, not the whole run's")
	t.output = addFindingFlags(t.cmd, tableFormat)
	t.output.withBytesFlag()
	return t.cmd
}

func (t *traceCommand) run(args []string) error {
	if len(args) == 0 {
		return usageError(t.cmd, errors.New("give the command to run, as in: tlayout trace -- python train.py"))
	}
	limits, err := t.limits()
	if err != nil {
		return err
	}
	command := trace.Command{Args: args, Stdin: t.cmd.InOrStdin(), Stdout: t.cmd.OutOrStdout(), Stderr: t.cmd.ErrOrStderr()}
	var file *outputFile
	if t.toFile() {
		if file, err = openOutput(t.file); err != nil {
			return fmt.Errorf("cannot write the report: %w", err)
		}
		t.cmd.SetOut(file.Writer)
	}
	report, runErr := trace.Run(command, t.settings)
	results := &check.Results{Noun: "line", Against: limits.String()}
	if runErr == nil {
		results.Targets, runErr = limits.Check(report), report.Err()
		for i := 0; report.Plan != nil && i < len(results.Targets); i++ {
			report.Plan.Suggest(results.Targets[i].Findings)
		}
	}
	if runErr != nil {
		results.AddError(check.Finding{Rule: check.IncompleteTrace, Message: runErr.Error()})
	}
	outcome := t.write(report, results, limits, runErr)
	if file == nil {
		return outcome
	}
	return cmp.Or(t.saveOrKeep(file, report != nil, results), outcome)
}

// saveOrKeep replaces the output file, unless that would lose a report for nothing or accept a regression.
func (t *traceCommand) saveOrKeep(file *outputFile, traced bool, results *check.Results) error {
	switch isBaseline := os.SameFile(file.old, t.baselineInfo); {
	case file.old != nil && !traced:
		t.output.note("nothing was traced, so %s is unchanged.", t.file)
	case isBaseline && (statusOfResults(results) != fine || t.output.format() != jsonFormat):
		t.cmd.SetOut(t.cmd.ErrOrStderr())
		_ = t.output.print(func(p *text.Page) { p.TraceFindings(results, t.output.quiet) }) // The status says it too.
		t.output.note("the baseline %s is unchanged; only a passing run with --json replaces it.", t.file)
	default:
		if err := file.save(); err != nil {
			return fmt.Errorf("cannot write the report: %w", err)
		}
		if isBaseline {
			t.output.note("this run has replaced the baseline %s, so the next is compared with this one.", t.file)
		} else if hasExtension(t.file, ".json") && t.output.format() == tableFormat {
			t.output.note("%s holds a table; add --json for a report that --baseline reads.", t.file)
		}
	}
	return nil
}

func (t *traceCommand) toFile() bool { return t.file != "" && t.file != "-" }

func (t *traceCommand) limits() (trace.Limits, error) {
	limits := trace.Limits{PerCall: t.perCall}
	if t.cmd.Flags().Changed("max-copied") {
		limits.MaxCopied = new(int64(t.maxCopied))
	}
	// An empty value, as from an unset variable, must not turn the gate off.
	if t.cmd.Flags().Changed("baseline") {
		file, err := open(t.cmd, t.baseline)
		if err != nil {
			return limits, err
		}
		defer file.Close()
		if limits.Baseline, err = trace.ReadBaseline(file); errors.Is(err, trace.ErrNotReport) {
			return limits, fmt.Errorf("%w; save one with trace --json --output FILE", cannotRead(t.baseline, err))
		} else if err != nil {
			return limits, cannotRead(t.baseline, err)
		}
		if t.baselineInfo = statOf(file); t.baseline == "-" {
			t.baselineInfo = statOf(t.cmd.InOrStdin())
		}
		if err := limits.Baseline.Err(); err != nil {
			t.output.note("the baseline %s is from a run that did not finish, so it may lack copies: %v.", t.baseline, err)
		}
	}
	if (t.output.forCI() || t.output.quiet) && !limits.Any() {
		return limits, usageError(t.cmd, errors.New("--quiet and the github, sarif and junit formats show only findings, "+
			"so they need --max-copied or --baseline"))
	}
	return limits, nil
}

func (t *traceCommand) write(report *trace.Report, results *check.Results, limits trace.Limits, runErr error) error {
	var err error
	switch format := t.output.format(); {
	case format == jsonFormat && report == nil:
		err = t.output.write(json.TraceError(runErr))
	case format == jsonFormat:
		err = t.output.write(json.Trace(report, results.Findings(), flagNames, t.toFile()))
	case t.output.forCI():
		err = t.output.writeResults(results)
	case report != nil:
		err = t.output.print(func(p *text.Page) {
			if !t.output.quiet {
				p.Trace(report, int(t.top), t.settings.Explain)
			}
			if limits.Any() {
				p.TraceFindings(results, t.output.quiet)
			}
		})
	}
	// The JSON on standard output has the error. Any other report may go unread, so standard error has it too.
	if t.output.format() == jsonFormat && !t.toFile() {
		runErr = nil
	}
	return cmp.Or(errors.Join(runErr, err), statusOfResults(results).orNil())
}
