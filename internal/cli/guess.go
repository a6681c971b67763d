package cli

import (
	"bufio"
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/checkpoint"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/ops"
)

// withCommand puts explain or inspect before a first argument that can only be their input.
func withCommand(args []string) []string {
	switch {
	case len(args) == 0 || strings.HasPrefix(args[0], "-") || !strings.ContainsAny(args[0], "0123456789|(. "):
		return args
	case !isProgramFile(args[0]) && exists(args[0]) && checkpoint.Is(args[0]):
		return append([]string{"inspect"}, args...)
	case hasExtension(args[0], ".tl"):
		return append([]string{"check"}, args...)
	}
	return append([]string{"explain"}, args...)
}

// hasPipedInput reports whether standard input is a pipe or a file with something in it.
func hasPipedInput(cmd *cobra.Command) bool {
	info := statOf(cmd.InOrStdin())
	if info == nil || info.Mode()&os.ModeNamedPipe == 0 && !info.Mode().IsRegular() {
		return false
	}
	stdin := bufio.NewReader(cmd.InOrStdin())
	cmd.SetIn(stdin)
	_, err := stdin.Peek(1)
	return err == nil
}

// guessedCommands says what to run for the commands that people guess.
var guessedCommands = map[string]string{
	"shrink size ls list info stat checkpoint ckpt compact": "inspect FILE, which says why a checkpoint is big and how to shrink it",
	"access cache coalesce":                                 "explain CHAIN --access for cache lines, or --kernel cuda for the index formula to compare with yours",
	"kernel index":                                          "explain CHAIN --kernel cuda, which prints the index formula to compare with yours",
	"map draw plot visualize":                               "explain CHAIN --map",
	"why show eval strides layout view analyze error":       "explain, with a chain, Python, a file or an error message",
	"run profile":                                           "trace -- python train.py",
	"lint test assert verify ci":                            "check FILE --assert RULE",
	"optimize repair rewrite patch":                         "fix FILE",
	"compare":                                               "diff A B",
	"time benchmark":                                        "bench CHAIN",
}

func unknownCommand(root *cobra.Command, word string) error {
	err := diag.Errorf(diag.Syntax, "unknown command %q", diag.Clip(word))
	for words, command := range guessedCommands {
		if ops.HasWord(words, word) {
			return err.WithHint("run tlayout %s", command)
		}
	}
	var names []string
	for _, cmd := range root.Commands() {
		names = append(names, cmd.Name())
	}
	return err.WithHint("see tlayout --help").Suggesting(word, names)
}

// guessedFlags says what to type for the flags that people guess. The advice is given if the command has that flag.
var guessedFlags = []struct{ words, flag, advice string }{
	{"shape dtype size sizes dims stride strides var bind set", "let", "give a tensor its shape and dtype as in --let 'x=8x1024x768 bf16', and a size as in --let B=8"},
	{"input inputs input-shape input-size model module class entry", "call", `say what to run, as in --call "Net()(torch.empty(4, 3, 32, 32))"; pasted code takes --let x=4x3x32x32`},
	{"numpy np", "framework", "write --framework numpy"},
	{"torch pytorch", "framework", "write --framework torch"},
	{"index element locate", "at", "locate an element as in --at 2,1"},
	{"max-copies", "assert", "write --assert copies=N"},
	{"max-copy max-bytes max-copy-bytes budget threshold", "assert", "write --assert max-copied=SIZE"},
	{"max-memory max-mem", "assert", "write --assert max-peak=SIZE"},
	{"max-waste max-size", "match", "write --assert max-wasted=SIZE"},
	{"fail-on-copy no-copies strict", "assert", "write --assert no-copy"},
	{"verbose all", "steps", "write --steps to show every step"},
	{"apply in-place inplace", "write", "write --write to apply the edits"},
	{"no-color", "color", "write --color never"},
	{"cuda triton", "kernel", "write --kernel cuda or --kernel triton"},
	{"device gpu", "let", "write the device in the code, as in torch.empty(3, 4, device='cuda')"},
}

// flagError adds the likely meaning of a flag that does not exist.
func flagError(cmd *cobra.Command, err error) error {
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if invalid, isInvalid := errors.AsType[*pflag.InvalidValueError](err); isInvalid {
		_, usage := pflag.UnquoteUsage(invalid.GetFlag())
		return diag.Errorf(diag.Syntax, "%v", err).WithHint("--%s: %s", invalid.GetFlag().Name, usage)
	} else if !ok {
		return usageError(cmd, err)
	}
	name, advice := unknown.GetSpecifiedName(), ""
	for _, guess := range guessedFlags {
		if ops.HasWord(guess.words, name) && cmd.Flag(guess.flag) != nil {
			advice = guess.advice
		}
	}
	if i := slices.IndexFunc(check.Kinds(), func(kind check.Kind) bool { return kind.Name == name }); i >= 0 && advice == "" && cmd.Flag("assert") != nil {
		advice = "write --assert " + check.Kinds()[i].Usage()
	}
	fault := diag.Errorf(diag.Syntax, "%v", err).WithHint("%s", cmp.Or(advice, "see "+cmd.CommandPath()+" --help"))
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	if nearest, found := diag.Nearest(name, names); found && advice == "" {
		fault.Hint.Meant = "--" + nearest
	}
	return fault
}
