package cli

import (
	"cmp"
	"slices"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/render/ci"
	"github.com/tlayout/tlayout/internal/render/json"
	"github.com/tlayout/tlayout/internal/render/wording"
)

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

// stream writes the results in the chosen format, as they come.
func (o *findingOutput) stream(results *check.Results) error {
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
