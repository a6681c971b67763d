package cli

import (
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// flagNames is what hints and reports tell the user to type.
var flagNames = diag.Flags{
	diag.Binding: "--let", diag.Framework: "--framework", diag.Assertion: "--assert", diag.Batch: "--batch",
	diag.MemoryLimit: "--max-memory", diag.OpList: "`tlayout ops --names`", diag.JSON: "--json", diag.Fixes: "--fixes",
	diag.AllFindings: "--all", diag.Top: "--top", diag.Call: "--call", diag.AllSteps: "--steps",
}

// flagSource returns a flag's value as a text that errors can point into.
func flagSource(setting diag.Setting, value string) *diag.Source {
	return &diag.Source{Name: flagNames[setting], IsFlag: true, Text: syntax.UnifyLineBreaks(value)}
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   string
	allowed []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "WORD" }

func (c *choice) Set(word string) error {
	word = strings.ToLower(word)
	// The format for people is a table in some commands and lines in others, and answers to both names.
	synonym := map[string]string{textFormat: tableFormat, tableFormat: textFormat, "pytorch": "torch", "md": markdownFormat}[word]
	for _, candidate := range [...]string{word, synonym} {
		if slices.Contains(c.allowed, candidate) {
			c.value = candidate
			return nil
		}
	}
	return diag.Errorf(diag.Syntax, "it must be %s", c.list()).Suggesting(word, c.allowed)
}

func (c *choice) list() string {
	last := len(c.allowed) - 1
	return strings.Join(c.allowed[:last], ", ") + " or " + c.allowed[last]
}

// addChoice adds a flag that takes one of the words.
func addChoice(cmd *cobra.Command, name, fallback, help string, allowed ...string) *choice {
	c := &choice{fallback, allowed}
	cmd.Flags().Var(c, name, help+": "+c.list())
	return c
}

// byteSize is a flag that takes a size such as 4GiB.
type byteSize int64

func (b *byteSize) Type() string { return "SIZE" }

func (b *byteSize) String() string {
	if *b == 0 {
		return "0" // which the help takes for no default
	}
	return diag.Bytes(int64(*b))
}

func (b *byteSize) Set(text string) error {
	bytes, err := check.ParseSize(text)
	if err != nil {
		return err
	}
	*b = byteSize(bytes)
	return nil
}

// cacheLine is a flag that takes the bytes of a cache line.
type cacheLine int64

func (c *cacheLine) String() string { return strconv.FormatInt(int64(*c), 10) }
func (c *cacheLine) Type() string   { return "BYTES" }

func (c *cacheLine) Set(text string) error {
	size, err := strconv.ParseUint(text, 10, 64)
	if err != nil || bits.OnesCount64(size) != 1 || size > access.LargestLine {
		return fmt.Errorf("it must be a power of two, at most %d", access.LargestLine)
	}
	*c = cacheLine(size)
	return nil
}
