package cli

import (
	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/check"
	"github.com/tlayout/tlayout/internal/render"
)

const (
	githubFormat = "github"
	sarifFormat  = "sarif"
	junitFormat  = "junit"
)

// findingOutput is the output flags of a command that reports findings.
type findingOutput struct {
	*output
	quiet bool
}

// addFindingFlags adds the output flags with the five formats of findings, and --quiet. The first format, which is
// the default, is the command's name for text. More are the command's own, and it writes them itself.
func addFindingFlags(cmd *cobra.Command, text string, more ...string) *findingOutput {
	formats := append([]string{text, jsonFormat, githubFormat, sarifFormat, junitFormat}, more...)
	o := &findingOutput{output: addOutputFlags(cmd, formats...)}
	cmd.Flags().BoolVarP(&o.quiet, "quiet", "q", false, "print one line for each finding, and nothing else")
	return o
}

// report writes the results in the chosen format, and returns their exit status as a command's error.
func (o *findingOutput) report(results *check.Results) error {
	if o.ascii {
		render.SpellInASCII(results)
	}
	var err error
	switch o.format() {
	case jsonFormat:
		err = o.write(render.ResultsJSON(results))
	case githubFormat:
		err = o.write(render.ResultsGitHub(results, o.quiet), nil)
	case sarifFormat:
		err = o.write(render.ResultsSARIF(results, currentVersion()))
	case junitFormat:
		err = o.write(render.ResultsJUnit(results, o.ascii))
	default:
		err = o.reportText(results)
	}
	if err != nil {
		return err
	}
	return statusOfResults(results).orNil()
}

// reportText writes errors on standard error, as every command does, and the rest on standard output.
func (o *findingOutput) reportText(results *check.Results) error {
	errors, failures := o.page(o.cmd.ErrOrStderr()), o.page(o.cmd.OutOrStdout())
	for _, finding := range results.Findings() {
		page := failures
		if finding.Error {
			page = errors
		}
		if o.quiet {
			page.FindingLine(&finding)
		} else {
			page.Finding(&finding)
		}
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

func statusOfResults(results *check.Results) status {
	switch totals := results.Totals(); {
	case totals.Errors > 0:
		return noAnswer
	case totals.Failures > 0:
		return answerNo
	}
	return fine
}
