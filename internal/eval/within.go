package eval

import (
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/syntax"
)

// ExplainWithin is Explain for the one case of the named sizes that env stands for. Called from Options.Observe
// with the report's Env, it runs a second text at the same sizes as the first.
func ExplainWithin(env *dim.Env, source *diag.Source, options Options) *Report {
	program, err := syntax.Parse(source.Text)
	if err != nil {
		return unparsed(source, program, err, options)
	}
	return newMachine(source, program, options, env).run(program)
}
