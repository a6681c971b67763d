package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render"
)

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
	synonym := map[string]string{"text": "table", "table": "text", "pytorch": "torch", "md": markdownFormat}[word]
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

// addChoice adds a flag that takes one of the words, and completes them.
func addChoice(cmd *cobra.Command, name, fallback, help string, allowed ...string) *choice {
	c := &choice{fallback, allowed}
	cmd.Flags().Var(c, name, help+": "+c.list())
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp))
	return c
}

const (
	jsonFormat     = "json"
	markdownFormat = "markdown"
)

// output is the flags that say how to write a report. They mean the same in every command.
type output struct {
	cmd          *cobra.Command
	formatChoice *choice
	color        *choice
	json, ascii  bool
	bytes        bool
}

// addOutputFlags adds --format, whose default is the first of the formats, with --json, --color and --ascii.
func addOutputFlags(cmd *cobra.Command, formats ...string) *output {
	o := &output{cmd: cmd}
	o.formatChoice = addChoice(cmd, "format", formats[0], "output", formats...)
	o.color = addChoice(cmd, "color", "auto", "when to colour", "auto", "always", "never")
	cmd.Flags().BoolVar(&o.json, "json", false, "the same as --format json")
	cmd.Flags().BoolVar(&o.ascii, "ascii", false, "draw with ASCII characters only")
	before := cmd.PreRunE
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if o.json && cmd.Flags().Changed("format") && o.formatChoice.value != jsonFormat {
			return usageError(cmd, fmt.Errorf("--json contradicts --format %s", o.formatChoice.value))
		}
		if before == nil {
			return nil
		}
		return before(cmd, args)
	}
	return o
}

// withBytesFlag adds --bytes, for commands that show strides.
func (o *output) withBytesFlag() *output {
	o.cmd.Flags().BoolVar(&o.bytes, "bytes", false, "show strides and offsets in bytes, not elements")
	return o
}

func (o *output) format() string {
	if o.json {
		return jsonFormat
	}
	return o.formatChoice.value
}

// page returns an empty page that suits the stream.
func (o *output) page(stream io.Writer) *render.Page {
	colorful := isTerminal(stream) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return render.NewPage(render.Look{
		Width:    columns(stream),
		Color:    o.color.value == "always" || o.color.value == "auto" && colorful,
		ASCII:    o.ascii,
		Markdown: o.format() == markdownFormat && stream != o.cmd.ErrOrStderr(),
		Bytes:    o.bytes,
	})
}

// print draws a report on standard output.
func (o *output) print(draw func(*render.Page)) error {
	page := o.page(o.cmd.OutOrStdout())
	draw(page)
	_, err := page.WriteTo(o.cmd.OutOrStdout())
	return err
}

// write puts a finished report, such as JSON, on standard output. It takes a renderer's two results.
func (o *output) write(report []byte, err error) error {
	if err == nil && len(report) > 0 {
		_, err = o.cmd.OutOrStdout().Write(report)
	}
	return err
}

// fault shows an error in the user's text on standard error, and returns the status for it.
func (o *output) fault(source *diag.Source, span diag.Span, message, hint string) error {
	page := o.page(o.cmd.ErrOrStderr())
	page.Fault(source, span, message, hint)
	if _, err := page.WriteTo(o.cmd.ErrOrStderr()); err != nil {
		return err
	}
	return noAnswer
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// columns returns the width to draw at: $COLUMNS, the terminal's, or 80.
func columns(stream io.Writer) int {
	const narrowest, usual, widest = 40, 80, 1000
	width, err := strconv.Atoi(os.Getenv("COLUMNS"))
	if file, ok := stream.(*os.File); ok && err != nil {
		width, _, err = term.GetSize(int(file.Fd()))
	}
	if err != nil || width <= 0 {
		return usual
	}
	return min(max(width, narrowest), widest)
}
