package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/render/ci"
	"github.com/tlayout/tlayout/internal/render/json"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// findingOutput is the output flags of a command that reports findings.
type findingOutput struct {
	*output
	quiet bool
}

// addFindingFlags adds the output flags with the formats of findings, and --quiet. The default is the format for
// people, by the command's name for it.
func addFindingFlags(cmd *cobra.Command, forPeople string) *findingOutput {
	o := &findingOutput{output: addOutputFlags(cmd, forPeople, jsonFormat, markdownFormat, githubFormat, sarifFormat, junitFormat)}
	cmd.Flags().BoolVarP(&o.quiet, "quiet", "q", false, "print one line for each finding, and nothing else")
	return o
}

// forCI reports whether the format holds findings and nothing else.
func (o *findingOutput) forCI() bool {
	return slices.Contains([]string{githubFormat, sarifFormat, junitFormat}, o.format())
}

// report writes the results, and returns their exit status as a command's error.
func (o *findingOutput) report(results *check.Results) error {
	return cmp.Or(o.writeResults(results), statusOfResults(results).orNil())
}

func (o *findingOutput) writeResults(results *check.Results) error {
	if o.ascii {
		wording.SpellInASCII(results, flagNames)
	}
	switch o.format() {
	case jsonFormat:
		return o.write(json.Results(results, flagNames))
	case githubFormat:
		return o.write(ci.GitHub(results, flagNames, o.quiet), nil)
	case sarifFormat:
		return o.write(ci.SARIF(results, flagNames, currentVersion()))
	case junitFormat:
		return o.write(ci.JUnit(results, flagNames, o.ascii))
	}
	return o.writeText(results)
}

// writeText writes errors on standard error, as every command does, and the rest on standard output.
func (o *findingOutput) writeText(results *check.Results) error {
	errors, failures := o.page(o.cmd.ErrOrStderr()), o.page(o.cmd.OutOrStdout())
	for _, finding := range results.Findings() {
		p := failures
		if finding.Error {
			p = errors
		}
		p.Finding(&finding, o.quiet)
	}
	totals := results.Totals()
	if !o.quiet && totals.Checked+totals.Failures > 0 {
		failures.Count(results)
		errors.Gap()
	}
	if _, err := errors.WriteTo(o.cmd.ErrOrStderr()); err != nil {
		return err
	}
	_, err := failures.WriteTo(o.cmd.OutOrStdout())
	return err
}
