// Package cli holds the commands, a file each: flags in, exit status out.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/text"
)

// version is set by the linker for a release archive.
var version string

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// NewRoot returns the whole tree of commands.
func NewRoot() *cobra.Command {
	return rootOf(newExplainCommand(), newCheckCommand(), newDiffCommand(), newInspectCommand(), newTraceCommand(), newFixCommand(),
		newBenchCommand(), newOpsCommand(), newVersionCommand())
}

func newVersionCommand() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, Run: func(cmd *cobra.Command, _ []string) {
		fmt.Fprintln(cmd.OutOrStdout(), "tlayout version", currentVersion())
	}}
}

func rootOf(commands ...*cobra.Command) *cobra.Command {
	root := &cobra.Command{
		Use:   "tlayout",
		Short: "Inspect tensor memory layouts: strides, contiguity, and which ops copy",
		Long: `tlayout gives PyTorch's and NumPy's own answer about strides, contiguity and
copies, without running either.

Exit status: 0 fine; 1 the answer is no (the framework would reject the chain,
a check failed, chains differ); 2 no answer (usage, syntax, a limit).`,
		Example: `  tlayout explain "3x4 | T | reshape 12"
  tlayout explain "torch.randn(3, 4).T.reshape(12)"
  tlayout explain model.py --call "Block(768, 12)(torch.empty(8, 1024, 768))"`,
		Version:       currentVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(flagError)
	for _, cmd := range commands {
		if cmd.RunE != nil && cmd.Flags().Lookup("output") == nil {
			addOutputFile(cmd)
		}
	}
	root.AddCommand(commands...)
	return root
}

// Main runs a command line and returns its exit status.
func Main(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	reserveStack(0)
	args = withCommand(args)
	var root *cobra.Command
	if len(args) > 0 && args[0] == "explain" { // its time is mostly start-up, and it shows nothing of the other commands
		root = rootOf(newExplainCommand())
	} else {
		root = NewRoot()
	}
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		completeFlags(root)
	}
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	var helpErr error
	root.SetHelpFunc(func(cmd *cobra.Command, _ []string) { helpErr = writeHelp(cmd) })
	root.SetErr(stderr)
	cmd, err := root.ExecuteContextC(context.WithValue(context.Background(), commandLineKey{}, args))
	if err = cmp.Or(err, helpErr); err == nil {
		return int(fine)
	}
	if exit, ok := errors.AsType[status](err); ok {
		return int(exit)
	}
	if len(args) > 0 && cmd == root && !strings.HasPrefix(args[0], "-") {
		err = unknownCommand(root, args[0])
	}
	p := text.Page{Page: page.New(page.Look{Width: columns(stderr), Color: wantsColor(cmd, stderr)})}
	p.Error(err)
	_, _ = p.WriteTo(stderr) // there is nowhere left to report an error
	return int(noAnswer)
}

type commandLineKey struct{}

// commandLine returns the words that the user typed.
func commandLine(cmd *cobra.Command) []string {
	args, _ := cmd.Context().Value(commandLineKey{}).([]string)
	return append([]string{cmd.Root().Name()}, args...)
}

// usageError adds the command that shows the help.
func usageError(cmd *cobra.Command, err error) error {
	return diag.Errorf(diag.Syntax, "%v", err).WithHint("see %s --help", cmd.CommandPath())
}

// status is an exit status. As an error it ends a command that has already printed its output.
type status int

const (
	fine     status = 0
	answerNo status = 1 // the framework would reject the chain, a check failed, chains differ
	noAnswer status = 2 // usage, syntax, an unsupported op, a limit, an unreadable file
)

func (s status) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// orNil returns the status as a command's error.
func (s status) orNil() error {
	if s == fine {
		return nil
	}
	return s
}

// statusOf returns the exit status for a graph.
func statusOf(g *graph.Graph) status {
	switch {
	case g.Failure == nil:
		return fine
	case g.Rejected():
		return answerNo
	}
	return noAnswer
}

func statusOfExplanation(e *render.Explanation) status {
	worst := statusOf(e.Graph)
	if e.OnlyPrints() {
		worst = fine
	} else if e.Pasted != nil {
		worst = answerNo
	}
	for _, verdict := range e.Verdicts {
		if verdict.Finding != nil {
			worst = max(worst, answerNo)
		}
	}
	return worst
}

func statusOfResults(results *check.Results) status {
	switch totals := results.Totals(); {
	case totals.Errors > 0:
		return noAnswer
	case totals.Failures > 0:
		return answerNo
	}
	return fine
}
