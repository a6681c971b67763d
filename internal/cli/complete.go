package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/ops/catalog"
)

// completeFlags is for a shell's request alone, because cobra keeps what is registered, and with it the whole tree of
// commands, for as long as the process lives.
func completeFlags(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			// Registering fails only for a flag that does not exist.
			if words, ok := flag.Value.(*choice); ok {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, cobra.FixedCompletions(words.allowed, cobra.ShellCompDirectiveNoFileComp))
			} else if flag.Name == "assert" {
				_ = cmd.RegisterFlagCompletionFunc(flag.Name, completeRule)
			}
		})
	}
}

// completeChain completes the op after a chain's last |.
func completeChain(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	framework := cmp.Or(ops.Framework(cmd.Flag("framework").Value.String()), ops.Torch)
	var completions []string
	if pipe := strings.LastIndex(typed, "|"); pipe >= 0 {
		start := strings.TrimLeft(typed[pipe+1:], " ")
		steps := slices.DeleteFunc(slices.Clone(catalog.All()), func(op *ops.Op) bool { return op.Framework != framework || !op.InChains() })
		for _, name := range opNames(steps) {
			if strings.HasPrefix(name, start) {
				completions = append(completions, strings.TrimSuffix(typed, start)+name)
			}
		}
	}
	return completions, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}

func completeRule(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var words []cobra.Completion
	for _, kind := range chainRules() {
		if kind.Value != "" {
			kind.Name += "="
		}
		words = append(words, cobra.CompletionWithDesc(kind.Name, kind.Help))
	}
	return words, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
