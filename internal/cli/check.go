package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/checkpoint"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// What findings call the inputs that are not files.
const (
	argumentName = "<argument>"
	stdinName    = "<stdin>"
)

type checkCommand struct {
	cmd          *cobra.Command
	output       *findingOutput
	engine       *engineFlags
	rules, files []string
	lets         []syntax.Let
	checker      *check.Checker
	visited      map[string]bool // the real paths of files, which arguments and links may repeat
	folders      map[string]bool // likewise, with whether their Python files were read

	onlyMarked     bool
	skipped        bool // some file, for lack of a mark
	readCheckpoint bool // by the file that is being checked
}

func newCheckCommand() *cobra.Command {
	c := &checkCommand{visited: map[string]bool{}, folders: map[string]bool{}, cmd: &cobra.Command{
		Use:   "check (CHAIN | FILE | FILE::NAME | FOLDER | -)...",
		Short: "Test assertions about layouts and copies, for CI",
		Long: `Test the assertions in chains, .tl files, Python files and notebooks. An
assertion over named sizes must hold for every size.

In Python, "# tlayout: call EXPR" says what to run. "# tlayout: assert RULES"
tests the tensor of its line, each time that the line runs. In a folder, check
reads every .tl file and every Python file that has such a comment.

Rules:
` + listRules(),
		Example: `  tlayout check "8x1024x768 | transpose 0 1 | assert no-copy last-stride=1"
  tlayout check layouts/ --format github
  tlayout check model.py --call "Block(768, 12)(torch.empty(8, 1024, 768))"
  tlayout check forward.py --let x=BxTx768 --let B=2..64 --assert no-copy`,
	}}
	c.cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(append(args, c.files...)) }
	c.cmd.Flags().StringArrayVarP(&c.files, "file", "f", nil, "check the file at `PATH` (- for stdin; repeatable)")
	c.cmd.Flags().StringArrayVar(&c.rules, "assert", nil, "add a `RULE` at the end of every chain (repeatable)")
	c.cmd.Flags().BoolVar(&c.onlyMarked, "only-marked", false, "pass over Python files that have no \"# tlayout:\" comment")
	c.engine = addEngineFlags(c.cmd)
	c.output = addFindingFlags(c.cmd, textFormat)
	return c.cmd
}

// chainRules leaves out the rules that apply only to checkpoints.
func chainRules() []check.Kind {
	return slices.DeleteFunc(check.Kinds(), func(kind check.Kind) bool { return kind.About == check.AboutWaste })
}

func listRules() string {
	lines := each.Map(chainRules(), func(kind check.Kind) string { return fmt.Sprintf("  %-17s%s", kind.Usage(), kind.Help) })
	return strings.Join(lines, "\n")
}

func (c *checkCommand) run(args []string) error {
	if len(args) == 0 && c.output.format() == textFormat {
		return usageError(c.cmd, errors.New("there is nothing to check: give a chain in quotes, a file, a folder, or - for stdin"))
	}
	c.prepare()
	results := &check.Results{Noun: c.checker.Noun}
	results.More = func(report func(*check.Target)) {
		c.checker.Report = report
		c.checkAll(args, results)
	}
	return c.output.report(results)
}

// checkAll runs while the report is written, and so the results count what it has checked so far.
func (c *checkCommand) checkAll(args []string, results *check.Results) {
	if len(c.checker.Targets) == 0 { // or else a flag has an error
		for _, argument := range args {
			c.checkArgument(argument)
		}
	}
	if len(c.checker.Targets)+results.Totals().Targets == 0 && !c.skipped {
		message := strings.TrimSuffix("there is no chain to check in "+strings.Join(args, ", "), " in ")
		c.checker.AddError(check.Finding{Rule: check.NothingChecked, Message: message, Hint: diag.Hint{
			Advice: `in a folder, check reads .tl files, and Python files with a "# tlayout:" comment; name any other file, as in: tlayout check model.py --assert no-copy`,
		}})
	}
	c.checker.Finish()
	if totals := results.Totals(); !c.output.quiet && totals.Targets > 0 && totals.Errors == 0 {
		c.output.noteUnused(c.checker.Unused)
	}
}

// prepare makes the checker. Errors in the flags' text become its first findings.
func (c *checkCommand) prepare() {
	options, failure := c.engine.options()
	load := options.Load
	options.Load = func(path, name string) (*ops.Tensor, error) {
		c.readCheckpoint = true
		return load(path, name)
	}
	c.lets, c.checker = options.Lets, check.NewChecker(options)
	if c.output.format() == sarifFormat {
		c.checker.Suggest = func(g *graph.Graph, findings []check.Finding) { suggestEdits(g).Suggest(findings) }
	}
	if failure != nil {
		c.checker.AddError(check.FailureFinding(failure))
	}
	for _, text := range c.rules {
		source := flagSource(diag.Assertion, text)
		if err := c.checker.Require(source); err != nil {
			c.checker.AddError(check.ErrorFinding(source, err))
		}
	}
}

func (c *checkCommand) checkArgument(argument string) {
	path, target := splitTarget(argument)
	switch info, err := os.Stat(argument); {
	case argument == "-":
		c.checkFile(argument, stdinName)
	case target != "":
		c.checkPython(path, target)
	case err == nil && info.IsDir():
		c.checkFolder(argument, true)
	case c.onlyMarked && isPythonFile(argument) && !c.isMarked(argument):
		c.skipped = true
	case err == nil && !isProgramFile(argument) && checkpoint.Is(argument):
		c.refuseCheckpoint(argument)
	case err == nil || c.looksLikePath(argument) || slices.Contains(c.files, argument):
		c.checkFile(argument, argument)
	default:
		source := argumentSource(argument)
		source.Name = argumentName
		c.checker.Chain(source)
	}
}

func (c *checkCommand) refuseCheckpoint(path string) {
	c.checker.AddError(check.Finding{
		Rule: check.Unreadable, Message: "this is a checkpoint, and check reads chains and Python", At: check.Location{File: path},
		Hint: diag.Hint{Advice: "to test a rule on its tensors, run: tlayout inspect " + path + " --assert contiguous"},
	})
}

// looksLikePath catches a mistyped path. A word such as fixtures would otherwise pass, as the shape fi x tures.
func (c *checkCommand) looksLikePath(argument string) bool {
	if hasExtension(argument, ".tl") || isProgramFile(argument) {
		return true
	}
	hasSyntax := strings.ContainsAny(syntax.Fold(argument), " |([:=×\n")
	hasWord := strings.ContainsFunc(argument, func(r rune) bool { return unicode.IsLower(r) && r != 'x' })
	return hasWord && !hasSyntax && !isBound(argument, c.lets)
}

// realPath returns the absolute path without links, or with them if it leads nowhere.
func realPath(path string) string {
	if folder, err := os.Getwd(); err == nil && !filepath.IsAbs(path) {
		path = folder + string(filepath.Separator) + path // Join would remove "link/.." without following the link
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return cmp.Or(resolved, path)
}

// checkFile checks a file once, whatever path leads to it. But a file that reads checkpoints finds them from the folder
// that it is linked into, so it is checked once in each.
func (c *checkCommand) checkFile(path, name string) {
	resolved := realPath(name)
	inFolder := realPath(filepath.Dir(name)) + "\x00" + resolved
	if c.visited[resolved] || c.visited[inFolder] {
		return
	}
	c.readCheckpoint = false
	defer func() { c.visited[resolved], c.visited[inFolder] = !c.readCheckpoint, true }()
	if isPythonFile(path) {
		c.checkPython(path, "")
		return
	}
	file, err := open(c.cmd, path)
	if err != nil {
		c.unreadable(name, err)
		return
	}
	defer file.Close()
	if err := c.checker.File(name, file); err != nil {
		c.unreadable(name, err)
	}
}

func (c *checkCommand) checkPython(path, target string) {
	source, err := readSource(c.cmd, path)
	if err != nil {
		c.unreadable(path, err)
		return
	}
	source.Name = cmp.Or(source.Name, stdinName)
	c.checker.Python(source, target)
}

func (c *checkCommand) unreadable(name string, err error) {
	for errors.Unwrap(err) != nil { // the finding's place already names the file
		err = errors.Unwrap(err)
	}
	c.checker.AddError(check.Finding{Rule: check.Unreadable, Message: "cannot read it: " + err.Error(), At: check.Location{File: name}})
}
