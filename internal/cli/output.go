package cli

import (
	"cmp"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/json"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/svg"
	"github.com/tlayout/tlayout/internal/render/text"
)

const (
	tableFormat    = "table"
	textFormat     = "text"
	jsonFormat     = "json"
	markdownFormat = "markdown"
	svgFormat      = "svg"
	sarifFormat    = "sarif"
)

// output is the flags that say how to write a report. They mean the same in every command.
type output struct {
	cmd          *cobra.Command
	formatChoice *choice
	json, ascii  bool
	bytes, quiet bool
}

// addOutputFlags adds --format, whose default is the first of the formats, with --json, --color and --ascii.
func addOutputFlags(cmd *cobra.Command, formats ...string) *output {
	o := &output{cmd: cmd}
	o.formatChoice = addChoice(cmd, "format", formats[0], "output", formats...)
	addChoice(cmd, "color", "auto", "when to colour", "auto", "always", "never")
	cmd.Flags().BoolVar(&o.json, "json", false, "the same as --format json")
	cmd.Flags().BoolVar(&o.ascii, "ascii", false, "draw with ASCII characters only")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if o.json && cmd.Flags().Changed("format") && o.formatChoice.value != jsonFormat {
			return usageError(cmd, fmt.Errorf("--json contradicts --format %s", o.formatChoice.value))
		}
		return nil
	}
	return o
}

// withBytesFlag adds --bytes, for commands that show strides.
func (o *output) withBytesFlag() *output {
	o.cmd.Flags().BoolVar(&o.bytes, "bytes", false, "show strides and offsets in bytes, not elements")
	return o
}

// withQuietFlag adds -q.
func (o *output) withQuietFlag(help string) *output {
	o.cmd.Flags().BoolVarP(&o.quiet, "quiet", "q", false, help)
	return o
}

func (o *output) format() string {
	if o.json {
		return jsonFormat
	}
	return o.formatChoice.value
}

// page returns an empty page that suits the stream.
func (o *output) page(stream io.Writer) *text.Page {
	return &text.Page{Page: page.New(page.Look{
		Width:    columns(stream),
		Color:    wantsColor(o.cmd, stream),
		Terminal: isLiveTerminal(stream),
		ASCII:    o.ascii || !o.cmd.Flags().Changed("ascii") && isLiveTerminal(stream) && localeExcludesUTF8(),
		Markdown: o.format() == markdownFormat && stream != o.cmd.ErrOrStderr(),
		Bytes:    o.bytes,
		Flags:    flagNames,
		Command:  commandLine(o.cmd),
	})}
}

// print draws a report on standard output.
func (o *output) print(draw func(*text.Page)) error { return o.printTo(o.cmd.OutOrStdout(), draw) }

func (o *output) printTo(stream io.Writer, draw func(*text.Page)) error {
	p := o.page(stream)
	draw(p)
	_, err := p.WriteTo(stream)
	return err
}

// write puts a finished report, such as JSON, on standard output. It takes a renderer's two results.
func (o *output) write(report []byte, err error) error {
	if err == nil && len(report) > 0 {
		_, err = o.cmd.OutOrStdout().Write(report)
	}
	return err
}

// showError shows a failure that leaves no answer on standard error, and returns the status for it.
func (o *output) showError(prefix string, failure *graph.Failure) error {
	return cmp.Or(o.printTo(o.cmd.ErrOrStderr(), func(p *text.Page) { p.Failure(prefix, failure) }), error(noAnswer))
}

// refuse reports a failure that leaves no answer, as JSON if that was asked for.
func (o *output) refuse(failure *graph.Failure) error {
	if o.format() != jsonFormat {
		return o.showError("", failure)
	}
	return cmp.Or(o.write(json.Error(failure, flagNames)), error(noAnswer))
}

// explanation writes an explanation in the chosen format, and returns its exit status as a command's error.
func (o *output) explanation(e *render.Explanation) error {
	var err error
	switch o.format() {
	case jsonFormat:
		err = o.write(o.appendJSON(nil, e))
	case svgFormat:
		if e.Pictures != nil {
			err = o.write(svg.Draw(e.Graph, e.Pictures, o.bytes), nil)
		}
	default:
		draw := (*text.Page).Explanation
		if o.quiet {
			draw = (*text.Page).Summary
		}
		err = o.print(func(p *text.Page) { draw(p, e) })
	}
	switch {
	case err != nil:
		return err
	case !e.Answered() && o.format() != jsonFormat && (e.Pasted == nil || o.format() == svgFormat):
		return o.showError("", e.Failure)
	}
	return statusOfExplanation(e).orNil()
}

func (o *output) appendJSON(text []byte, e *render.Explanation) ([]byte, error) {
	if o.quiet {
		return json.AppendResult(text, e, flagNames)
	}
	return json.AppendExplanation(text, e, flagNames)
}

// note writes a remark apart from the report, on standard error.
func (o *output) note(format string, args ...any) {
	_ = o.printTo(o.cmd.ErrOrStderr(), func(p *text.Page) { p.Lead(page.Strong, "note:", format, args...) }) // the report matters more
}

// noteUnused points out the bindings that no chain asked for, as a mistyped one would pass unseen.
func (o *output) noteUnused(names []string) {
	if len(names) > 0 {
		o.note("%s.", o.page(o.cmd.ErrOrStderr()).Unused(names))
	}
}
