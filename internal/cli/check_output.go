package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/render/ci"
	"github.com/tlayout/tlayout/internal/render/json"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// findingOutput is the output flags of a command that reports findings.
type findingOutput struct{ *output }

// addFindingFlags adds the output flags with the formats of findings, and --quiet. The default is the format for
// people, which a command may call table or text.
func addFindingFlags(cmd *cobra.Command, forPeople string) *findingOutput {
	names := each.Map(findingFormats[:], func(f findingFormat) string { return f.name })
	o := addOutputFlags(cmd, append([]string{forPeople}, names...)...)
	return &findingOutput{o.withQuietFlag("print one line for each finding, and nothing else")}
}

// findingFormat is a way to write findings, other than as text for people.
type findingFormat struct {
	name  string
	forCI bool // it holds findings and nothing else
	write func(*findingOutput, *check.Results) error
}

// findingFormats has a row for each, in the order of the help. A row is all that a new format needs.
var findingFormats = [...]findingFormat{
	{name: jsonFormat, write: func(o *findingOutput, results *check.Results) error {
		return json.WriteResults(o.cmd.OutOrStdout(), results, flagNames)
	}},
	{name: markdownFormat, write: streamText},
	{name: "github", forCI: true, write: func(o *findingOutput, results *check.Results) error {
		return ci.WriteGitHub(o.cmd.OutOrStdout(), results, flagNames, o.quiet)
	}},
	{name: sarifFormat, forCI: true, write: func(o *findingOutput, results *check.Results) error {
		return json.WriteSARIF(o.cmd.OutOrStdout(), results, flagNames, currentVersion())
	}},
	{name: "junit", forCI: true, write: func(o *findingOutput, results *check.Results) error {
		return ci.WriteJUnit(o.cmd.OutOrStdout(), results, flagNames, o.ascii)
	}},
}

func (o *findingOutput) chosenFormat() findingFormat {
	if i := slices.IndexFunc(findingFormats[:], func(f findingFormat) bool { return f.name == o.format() }); i >= 0 {
		return findingFormats[i]
	}
	return findingFormat{write: streamText}
}

// forCI reports whether the format holds findings and nothing else.
func (o *findingOutput) forCI() bool { return o.chosenFormat().forCI }

// report writes the results, and returns their exit status as a command's error.
func (o *findingOutput) report(results *check.Results) error {
	return cmp.Or(o.writeResults(results), statusOfResults(results).orNil())
}

// writeResults writes them in the chosen format, as they come.
func (o *findingOutput) writeResults(results *check.Results) error {
	if o.ascii {
		wording.SpellInASCII(results, flagNames)
	}
	return o.chosenFormat().write(o, results)
}

// streamText writes errors on standard error, as every command does, and the rest on standard output.
func streamText(o *findingOutput, results *check.Results) (err error) {
	stderr, stdout := o.cmd.ErrOrStderr(), o.cmd.OutOrStdout()
	errors, failures := o.page(stderr), o.page(stdout)
	results.EachFinding(func(finding *check.Finding) {
		p, stream := failures, stdout
		if finding.Error {
			p, stream = errors, stderr
		}
		err = cmp.Or(err, p.WriteIfFull(stream))
		p.Finding(finding, o.quiet)
	})
	if totals := results.Totals(); !o.quiet && totals.Checked+totals.Failures > 0 {
		failures.Count(results)
		errors.Gap()
	}
	_, errorsErr := errors.WriteTo(stderr)
	_, failuresErr := failures.WriteTo(stdout)
	return cmp.Or(err, errorsErr, failuresErr)
}
