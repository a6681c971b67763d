package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tlayout/tlayout/internal/analysis/diff"
	"github.com/tlayout/tlayout/internal/analysis/pasted"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/json"
	"github.com/tlayout/tlayout/internal/render/text"
	"github.com/tlayout/tlayout/internal/syntax"
)

type diffCommand struct {
	cmd        *cobra.Command
	output     *output
	engine     *engineFlags
	frameworkB *choice
	files      []string
}

func newDiffCommand() *cobra.Command {
	c := &diffCommand{cmd: &cobra.Command{
		Use:   "diff A [B]",
		Short: "Tell whether two chains give the same elements and the same layout",
		Long: `Compare the results of two chains, pieces of Python or bare layouts: their
shape, the element in each place, their strides, and what each copies.

A side may be a file, or FILE::NAME for a class or function in it.

One chain alone is run in PyTorch (A) and in NumPy (B). PyTorch's warning that
strides do not match can be pasted whole, as one argument.

Exit status: 0 the same; 1 they differ, or one is rejected; 2 no answer.`,
		Example: `  tlayout diff "2x3x4 | transpose 0 1 | reshape 3 8" "2x3x4 | reshape 3 8"
  tlayout diff "64x3x1x1 strides=(3, 1, 3, 3)" "64x3x1x1"
  tlayout diff "3x4 | T | [::2] | ravel"
  tlayout diff --let x=BxTxC "x.transpose(0, 1)" "x.reshape(T, B, C)"
  tlayout diff --let x=8x64x768 old.py::split_heads new.py::split_heads
  tlayout diff --framework-b numpy "2x3 | permute 1 0" "2x3 | moveaxis 1 0"`,
		ValidArgsFunction: completeChain,
	}}
	c.cmd.RunE = func(_ *cobra.Command, args []string) error { return c.run(append(c.files, args...)) }
	c.cmd.Flags().StringArrayVarP(&c.files, "file", "f", nil, "read a side from `PATH` (- for stdin); files come before arguments")
	c.engine = addEngineFlags(c.cmd)
	c.frameworkB = addChoice(c.cmd, "framework-b", "", "whose rules B follows, if not A's", string(ops.Torch), string(ops.NumPy))
	c.output = addOutputFlags(c.cmd, tableFormat, jsonFormat, markdownFormat).withBytesFlag().withQuietFlag("print only whether they are the same")
	return c.cmd
}

func (c *diffCommand) run(args []string) error {
	switch {
	case len(args) == 0 || len(args) > 2:
		return usageError(c.cmd, errors.New(`give two chains, each in quotes, as in: tlayout diff "3x4 | T" "3x4 | reshape 4 3"`))
	case len(args) == 2 && args[0] == "-" && args[1] == "-":
		return usageError(c.cmd, errors.New("only one side can come from standard input"))
	}
	options, failure := c.engine.options()
	sources, err := c.inputs(args, options.Lets)
	if err != nil {
		failure = unreadable(err)
	}
	if failure != nil {
		unrun := eval.Unrun(&diag.Source{}, options, failure)
		return c.show(diff.Uncompared(unrun, unrun))
	}
	a, b := options, options
	if len(sources) == 1 {
		a.Framework = cmp.Or(a.Framework, ops.Torch)
		b.Framework = a.Framework.Other()
	}
	b.Framework = cmp.Or(ops.Framework(c.frameworkB.value), b.Framework)
	comparison := diff.Compare(sources[0].run(a), sources[len(sources)-1].run(b))
	if first := comparison.Sides[0]; first.Failure == nil {
		c.output.noteUnused(comparison.Sides[1].StillUnused(first.Unused))
	}
	if len(sources) == 1 {
		rewordFrameworkHints(comparison)
	}
	return c.show(comparison)
}

// rewordFrameworkHints is for a chain that is run in both frameworks, where choosing one of them cannot help.
func rewordFrameworkHints(comparison diff.Comparison) {
	for _, side := range comparison.Sides {
		if side.Failure != nil && side.Failure.Hint.Setting == diag.Framework {
			side.Failure.Hint = diag.Hint{Advice: "one chain alone runs in both frameworks; give two, with --framework-b numpy if the second is NumPy's"}
		}
	}
}

// inputs reads the arguments. One that holds the two layouts of a warning makes both sides.
func (c *diffCommand) inputs(args []string, lets []syntax.Let) ([]input, error) {
	var sources []input
	for i, argument := range args {
		var source input
		var err error
		if i < len(c.files) {
			source, err = readInput(c.cmd, argument)
		} else {
			source, err = inputOf(c.cmd, lets, argument)
		}
		if err != nil {
			return nil, err
		}
		if layouts := pasted.Layouts(source.Text); layouts != nil && !isPythonFile(source.Name) {
			sources = append(sources, each.Map(layouts, func(text string) input { return input{Source: argumentSource(text)} })...)
		} else {
			sources = append(sources, source)
		}
	}
	if len(sources) > 2 {
		return nil, fmt.Errorf("there are %d layouts here, and diff compares two", len(sources))
	}
	return sources, nil
}

func (c *diffCommand) show(comparison diff.Comparison) error {
	side := render.WorseSide(&comparison)
	worst := statusOf(comparison.Sides[side])
	exit := cmp.Or(worst, map[dim.Truth]status{dim.No: answerNo, dim.Either: noAnswer}[comparison.Same()]).orNil()
	switch {
	case c.output.format() == jsonFormat:
		return cmp.Or(c.output.write(json.Diff(&comparison, flagNames)), exit)
	case worst == noAnswer && comparison.Sides[0] == comparison.Sides[1]: // the error is in a flag, or a file
		return c.output.showError("", comparison.Sides[side].Failure)
	case worst == noAnswer:
		return c.output.showError("in "+text.SideName(&comparison, side)+": ", comparison.Sides[side].Failure)
	case c.output.quiet:
		return cmp.Or(c.output.print(func(p *text.Page) { p.DiffVerdict(&comparison) }), exit)
	}
	return cmp.Or(c.output.print(func(p *text.Page) { p.Diff(&comparison) }), exit)
}
