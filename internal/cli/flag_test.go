package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestHintsNameRealFlagsAndCommands(t *testing.T) {
	commands := NewRoot().Commands()
	for _, name := range flagNames[1:] {
		if !slices.ContainsFunc(commands, func(cmd *cobra.Command) bool {
			return cmd.Flag(strings.TrimPrefix(name, "--")) != nil || name == "`"+cmd.CommandPath()+" --names`" && cmd.Flag("names") != nil
		}) {
			t.Errorf("no command has %q", name)
		}
	}
}
