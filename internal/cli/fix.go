package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/json"
	"github.com/tlayout/tlayout/internal/render/text"
	"github.com/tlayout/tlayout/internal/trace"
)

// The most sets of edits that are put to the proof, by reading the edited code and by running it.
const proofsByReading, proofsByRunning = 30, 10

type fixCommand struct {
	cmd         *cobra.Command
	engine      *engineFlags
	output      *findingOutput
	file        string
	write, once bool
}

func newFixCommand() *cobra.Command {
	c := &fixCommand{cmd: &cobra.Command{
		Use:   "fix [flags] FILE | FILE::NAME | -- COMMAND [ARG...]",
		Short: "Edit PyTorch code so that it copies less, or its views work",
		Long: `fix prints a diff that drops or adds contiguous(), repairs a view that raises,
and makes other small edits that save copies. --write applies it.

Given a file, it reads the code as explain does. Given a command, it runs that
several times: once to record it, and then with the edits applied in memory, to
compare its tensors, its copies and its speed.

Only files under the current folder are written, and never installed packages.
To keep a line as it is, end it with the comment "# tlayout: ignore".

Exit status: 0 there are no edits, or they were written; 1 there are edits to
make; 2 no answer.`,
		Example: `  tlayout fix model.py --call "Block(768, 12)(torch.empty(B, T, 768))"
  tlayout fix --write train.py
  tlayout fix --write -- python train.py --steps 2`,
	}}
	c.cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(args) }
	flags := c.cmd.Flags()
	flags.StringVarP(&c.file, "file", "f", "", "read the program from `PATH` (- for stdin)")
	flags.BoolVar(&c.write, "write", false, "apply the edits")
	flags.BoolVar(&c.once, "no-rerun", false, "run the command only once, and do not test the edits on it")
	c.engine = addEngineFlags(c.cmd)
	c.output = addFindingFlags(c.cmd, textFormat)
	return c.cmd
}

func (c *fixCommand) run(args []string) error {
	isCommand := c.cmd.ArgsLenAtDash() == 0 && len(args) > 0
	changed := c.cmd.Flags().Changed
	switch {
	case len(args) == 0 && c.file == "":
		return usageError(c.cmd, errors.New("give a Python file, or a command as in: tlayout fix -- python train.py"))
	case isCommand && slices.ContainsFunc([]string{"file", "call", "let", "framework"}, changed):
		return usageError(c.cmd, errors.New("--file, --call, --let and --framework are for reading a file, and not for running a command"))
	case !isCommand && (len(args) > 1 || len(args) > 0 && c.file != ""):
		return usageError(c.cmd, errors.New("give one file, or put -- before a command, as in: tlayout fix -- python train.py"))
	}
	var report *render.Fixes
	var failure *graph.Failure
	if isCommand {
		report, failure = c.byRunning(args)
	} else {
		report, failure = c.byReading(args)
	}
	if failure != nil {
		return c.output.refuse(failure)
	}
	return c.finish(report)
}

func (c *fixCommand) byReading(args []string) (*render.Fixes, *graph.Failure) {
	g, _ := c.engine.evaluate(c.file, args)
	switch {
	case g.Failure != nil && !g.Rejected():
		return nil, g.Failure
	case !g.Python:
		return nil, graph.FailureAt(&diag.Source{}, diag.Errorf(diag.Unsupported, "fix edits Python, and this is a chain").
			WithHint("tlayout explain shows the fixes for a chain"))
	}
	c.output.noteUnused(g.Unused)
	plan, err := edit.Find(edit.Reading(g), edit.Options{IsOwn: mayWrite, Effort: edit.FullEffort, Proofs: proofsByReading, MoreRounds: 3})
	return answerOf(&render.Fixes{Plan: plan, Unfollowed: g.Unknown}, err)
}

func (c *fixCommand) byRunning(args []string) (*render.Fixes, *graph.Failure) {
	if !c.once {
		c.output.note("the command will run more than once, to test the edits. If it must not, stop now and add --no-rerun.")
	}
	stderr := c.cmd.ErrOrStderr() // standard output is for the diff
	program := &trace.Running{
		Command: trace.Command{Args: args, Stdin: c.cmd.InOrStdin(), Stdout: stderr, Stderr: stderr}, Once: c.once,
		Say: func(why string) { c.output.note("running it again %s.", why) },
	}
	plan, err := edit.Find(program, edit.Options{IsOwn: mayWrite, MayChangeFormats: !c.once, Effort: edit.FullEffort, Proofs: proofsByRunning})
	if err == nil && program.Proof.Passed {
		plan.Rescale(dim.Of(program.Proof.Before), dim.Of(program.Proof.After))
	}
	return answerOf(&render.Fixes{Plan: plan, Proof: &program.Proof}, err)
}

// answerOf returns a failure in place of a report that has nothing to offer for a program that fails.
func answerOf(report *render.Fixes, err error) (*render.Fixes, *graph.Failure) {
	switch {
	case err != nil:
		return nil, unreadable(err)
	case report.Failure != nil && len(report.Edits) == 0 && len(report.Advice) == 0:
		return nil, report.Failure
	}
	return report, nil
}

func (c *fixCommand) finish(report *render.Fixes) error {
	files := editedFiles(report.Edits)
	var err error
	if c.write {
		err = writeAll(files)
	}
	outcome := fine
	for _, file := range files {
		if report.Files = append(report.Files, file.EditedFile); !file.Written {
			outcome = answerNo
		}
	}
	if report.Failure != nil && len(files) == 0 {
		outcome = noAnswer
	}
	var shown error
	switch {
	case c.output.format() == jsonFormat:
		shown = c.output.write(json.Fixes(report, flagNames))
	case c.output.forCI() || c.output.quiet:
		shown = c.output.writeResults(report.Results())
	default:
		shown = c.output.print(func(p *text.Page) { p.Fixes(report, c.write) })
	}
	if err != nil {
		err = fmt.Errorf("%w; run fix again", err)
	}
	return cmp.Or(err, shown, outcome.orNil())
}
