package cli

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/checkpoint"
	"github.com/tlayout/tlayout/internal/render"
)

func init() { commands = append(commands, newInspectCommand) }

type inspectCommand struct {
	cmd      *cobra.Command
	output   *output
	all      bool
	patterns []string
}

func newInspectCommand() *cobra.Command {
	c := &inspectCommand{cmd: &cobra.Command{
		Use:   "inspect FILE|FOLDER...",
		Short: "Find strided, shared and bloated tensors in checkpoint files",
		Long: `Find tensors that are not contiguous, share storage or waste it, and say what to
do about each. It reads metadata only, and runs nothing from the file.

Formats, told by content: torch.save, safetensors, a sharded checkpoint's
index.json, .npy and .npz.`,
		Example: `  tlayout inspect model.pt
  tlayout inspect checkpoints/ --all --match '*.weight'
  tlayout inspect model.pt --assert contiguous --assert max-wasted=1MiB
  tlayout explain "model.pt:fc.weight | T | reshape -1"`,
	}}
	c.cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(args) }
	c.cmd.Flags().BoolVar(&c.all, "all", false, "list every tensor and every finding")
	c.cmd.Flags().StringArrayVar(&c.patterns, "match", nil, "only the tensors whose whole name matches `GLOB` (repeatable)")
	c.output = addOutputFlags(c.cmd, "text", jsonFormat, markdownFormat)
	return c.cmd
}

func (c *inspectCommand) run(paths []string) error {
	if len(paths) == 0 {
		return usageError(c.cmd, errors.New("name a checkpoint file or a folder"))
	}
	selects, err := checkpoint.Matcher(c.patterns)
	if err != nil {
		return usageError(c.cmd, fmt.Errorf("--match: %w", err))
	}
	survey := c.survey(checkpoint.Find(paths), selects)
	if len(survey.Files) == 0 {
		for _, path := range paths {
			survey.Files = append(survey.Files, checkpoint.Inspection{Path: path, Err: errors.New("there is no checkpoint in this folder")})
		}
	}
	if err := c.report(survey); err != nil {
		return err
	}
	return c.complain(survey).orNil()
}

func (c *inspectCommand) survey(candidates []checkpoint.Candidate, selects func(string) bool) *checkpoint.Survey {
	const manyFiles = 8
	stderr := c.cmd.ErrOrStderr()
	bar := progressbar.NewOptions(len(candidates),
		progressbar.OptionSetVisibility(len(candidates) >= manyFiles && isTerminal(stderr) && os.Getenv("TERM") != "dumb"),
		progressbar.OptionSetWriter(stderr),
		progressbar.OptionSetDescription("reading"),
		progressbar.OptionSetTheme(progressbar.ThemeASCII),
		progressbar.OptionSetWidth(columns(stderr)/4),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
	survey := &checkpoint.Survey{}
	for _, candidate := range candidates {
		survey.Add(candidate, selects)
		_ = bar.Add(1) // a bar that cannot be drawn is no reason to stop
	}
	return survey
}

func (c *inspectCommand) report(survey *checkpoint.Survey) error {
	if c.output.format() == jsonFormat {
		return c.output.write(render.InspectJSON(survey))
	}
	// In a pipe, names stay whole for grep.
	view := render.InspectView{All: c.all, WrapNames: isTerminal(c.cmd.OutOrStdout()) || os.Getenv("COLUMNS") != ""}
	return c.output.print(func(p *render.Page) { p.Survey(survey, view) })
}

// complain names each unreadable file on standard error.
func (c *inspectCommand) complain(survey *checkpoint.Survey) status {
	worst := fine
	for _, file := range survey.Files {
		if file.Err != nil {
			fmt.Fprintln(c.cmd.ErrOrStderr(), render.EscapeControls(fmt.Sprintf("error: %s: %v", file.Path, file.Err)))
			worst = noAnswer
		}
	}
	return worst
}
