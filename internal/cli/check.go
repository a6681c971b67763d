package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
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
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

// What findings call the inputs that are not files.
const (
	argumentName = "<argument>"
	stdinName    = "<stdin>"
)

type checkCommand struct {
	cmd     *cobra.Command
	output  *findingOutput
	engine  *engineFlags
	rules   []string
	lets    []syntax.Let
	checker *check.Checker
	visited map[string]bool // the real paths of files and folders, which arguments and links may repeat

	readCheckpoint bool // by the file that is being checked
}

func newCheckCommand() *cobra.Command {
	c := &checkCommand{visited: map[string]bool{}, cmd: &cobra.Command{
		Use:   "check (CHAIN | FILE | FOLDER | -)...",
		Short: "Test assertions about the layouts and copies of chains and Python, for CI",
		Long: `Test the assertions in chains, .tl files, folders (every *.tl below) and Python
files. An assertion over named sizes must hold for every size.

Rules:
` + listRules(),
		Example: `  tlayout check "8x1024x768 | transpose 0 1 | assert no-copy last-stride=1"
  tlayout check layouts/ --format github
  tlayout check forward.py --let x=BxTx768 --let B=2..64 --assert no-copy`,
	}}
	c.cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(args) }
	c.cmd.Flags().StringArrayVar(&c.rules, "assert", nil, "add a `RULE` at the end of every chain (repeatable)")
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
	defer relaxCollector()()
	if c.prepare(); len(c.checker.Targets) == 0 {
		for _, argument := range args {
			c.checkArgument(argument)
		}
	}
	if len(c.checker.Targets) == 0 {
		message := strings.TrimSuffix("there is no chain to check in "+strings.Join(args, ", "), " in ")
		c.checker.AddError(check.Finding{Rule: check.NothingChecked, Message: message})
	}
	if !c.output.quiet && c.checker.Totals().Errors == 0 {
		c.output.noteUnused(c.checker.Unused)
	}
	return c.output.report(&c.checker.Results)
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
	switch info, err := os.Stat(argument); {
	case argument == "-":
		c.checkFile(argument, stdinName)
	case err == nil && info.IsDir():
		c.checkFolder(argument)
	case err == nil && !isProgramFile(argument) && checkpoint.Is(argument):
		c.refuseCheckpoint(argument)
	case err == nil || c.looksLikePath(argument):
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
	root, _, _ := strings.Cut(argument, ".")
	isBound := slices.ContainsFunc(c.lets, func(let syntax.Let) bool { return let.Name == root || let.Name == argument })
	hasSyntax := strings.ContainsAny(syntax.Fold(argument), " |([:=×\n")
	hasWord := strings.ContainsFunc(argument, func(r rune) bool { return unicode.IsLower(r) && r != 'x' })
	return hasWord && !hasSyntax && !isBound
}

// checkFolder checks every .tl file below a folder. Links come last, so that findings name a file by its own path.
func (c *checkCommand) checkFolder(folder string) {
	var links []string
	// The separator makes the walk enter a folder that is a link. Errors become findings, so the walk returns none.
	_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			c.unreadable(path, err)
		case entry.IsDir():
			resolved := realPath(path)
			if c.visited[resolved] {
				return fs.SkipDir
			}
			c.visited[resolved] = true
		case entry.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a junction on Windows is irregular
			links = append(links, path)
		case hasExtension(path, ".tl"):
			c.checkFile(path, path)
		}
		return nil
	})
	for _, link := range links {
		switch info, err := os.Stat(link); {
		case err == nil && info.IsDir():
			c.checkFolder(link)
		case hasExtension(link, ".tl"):
			c.checkFile(link, link)
		case err != nil:
			c.output.note("%v.", cannotRead(link, err))
		}
	}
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

func (c *checkCommand) unreadable(name string, err error) {
	for errors.Unwrap(err) != nil { // the finding's place already names the file
		err = errors.Unwrap(err)
	}
	c.checker.AddError(check.Finding{Rule: check.Unreadable, Message: "cannot read it: " + err.Error(), At: check.Location{File: name}})
}
