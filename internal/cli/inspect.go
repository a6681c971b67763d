package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/checkpoint"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render/json"
	"github.com/tlayout/tlayout/internal/render/text"
)

type inspectCommand struct {
	cmd      *cobra.Command
	output   *findingOutput
	files    []string
	asserts  []string
	all      bool
	patterns []string
}

func newInspectCommand() *cobra.Command {
	c := &inspectCommand{cmd: &cobra.Command{
		Use:   "inspect FILE|FOLDER...",
		Short: "Find strided, shared and bloated tensors in checkpoint files",
		Long: `Find tensors that are not contiguous, share storage or waste it, and say what to
do about each. It reads metadata only, and runs nothing from the file.

Formats, recognised by content: torch.save, TorchScript, torch.export (.pt2),
torch.distributed.checkpoint folders, safetensors, a sharded checkpoint's
index.json, GGUF, .npy and .npz.`,
		Example: `  tlayout inspect model.pt
  tlayout inspect checkpoints/ --all --match '*.weight'
  tlayout inspect model.pt --assert contiguous --assert max-wasted=1MiB
  tlayout explain "model.pt:fc.weight | T | reshape -1"`,
	}}
	c.cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(append(args, c.files...)) }
	c.cmd.Flags().StringArrayVarP(&c.files, "file", "f", nil, "inspect the file at `PATH` (repeatable)")
	c.cmd.Flags().BoolVar(&c.all, "all", false, "list every tensor and every finding")
	c.cmd.Flags().StringArrayVar(&c.patterns, "match", nil, "only the tensors whose whole name matches `GLOB` (repeatable)")
	c.cmd.Flags().StringArrayVar(&c.asserts, "assert", nil, "fail unless `RULE` holds: one of check's, or max-wasted=SIZE (repeatable)")
	c.output = addFindingFlags(c.cmd, textFormat)
	c.output.withBytesFlag()
	return c.cmd
}

func (c *inspectCommand) run(paths []string) error {
	if err := c.checkUsage(paths); err != nil {
		return usageError(c.cmd, err)
	}
	selects, err := checkpoint.Matcher(c.patterns)
	if err != nil {
		return usageError(c.cmd, fmt.Errorf("--match: %w", err))
	}
	rules, invalid := c.rules()
	if len(invalid.Targets) > 0 {
		return c.output.report(invalid)
	}
	survey := c.survey(paths, selects)
	// If none matches, the report says so.
	if unmatched := survey.Unmatched(c.patterns); len(unmatched) < len(c.patterns) && !c.output.quiet {
		for _, pattern := range unmatched {
			c.output.note("no name matches --match %s.", pattern)
		}
	}
	return c.report(survey, rules)
}

func (c *inspectCommand) checkUsage(paths []string) error {
	switch {
	case len(paths) == 0:
		return errors.New("name a checkpoint file or a folder")
	case slices.Contains(paths, "-"):
		return errors.New("a checkpoint cannot be read from standard input, since the readers need to seek")
	case len(c.asserts) > 0:
		return nil
	case c.output.forCI():
		return fmt.Errorf("--format %s reports assertions; add one, as in --assert contiguous", c.output.format())
	case c.output.quiet:
		return errors.New("--quiet shortens the report of assertions; add one, as in --assert contiguous")
	}
	return nil
}

func (c *inspectCommand) rules() (rules []check.Rule, invalid *check.Results) {
	invalid = &check.Results{Noun: "tensor"}
	for _, text := range c.asserts {
		source := flagSource(diag.Assertion, text)
		parsed, err := check.ParseRules(source.Text)
		if err != nil {
			invalid.AddError(check.ErrorFinding(source, err))
		}
		rules = append(rules, parsed...)
	}
	return rules, invalid
}

func (c *inspectCommand) survey(paths []string, selects func(string) bool) *checkpoint.Survey {
	candidates := checkpoint.Find(paths)
	const manyFiles = 8
	survey, bar := &checkpoint.Survey{}, newProgressBar(c.cmd, "reading", len(candidates) >= manyFiles)
	defer bar.clear()
	for i, candidate := range candidates {
		bar.show(i, len(candidates))
		survey.Add(candidate, selects)
	}
	if len(survey.Files) == 0 {
		for _, path := range paths {
			survey.Files = append(survey.Files, checkpoint.Inspection{Path: path, Err: errors.New("there is no checkpoint in this folder")})
		}
	}
	return survey
}

// report shows the survey, or if there are rules, their results. Unreadable files go to standard error unless the
// JSON has them.
func (c *inspectCommand) report(survey *checkpoint.Survey, rules []check.Rule) error {
	var asserted *check.Results
	if len(rules) > 0 {
		asserted = survey.Assert(rules)
	}
	results := cmp.Or(asserted, survey.Faults())
	switch {
	case c.output.format() == jsonFormat:
		return cmp.Or(c.output.write(json.Survey(survey, asserted, flagNames)), statusOfResults(results).orNil())
	case asserted == nil:
		return cmp.Or(c.output.print(func(p *text.Page) { p.Survey(survey, c.all) }), c.output.report(results))
	case c.all && !c.output.forCI():
		return cmp.Or(c.output.print(func(p *text.Page) { p.Survey(survey, c.all); p.Gap() }), c.output.report(results))
	}
	return c.output.report(results)
}
