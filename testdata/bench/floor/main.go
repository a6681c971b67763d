// Command floor starts the libraries that tlayout is built on, and does nothing with them.
package main

import (
	_ "github.com/fatih/color"
	_ "github.com/olekukonko/tablewriter/renderer"
	"github.com/spf13/cobra"
)

func main() { _ = (&cobra.Command{Run: func(*cobra.Command, []string) {}}).Execute() }
