package cli

import (
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/access"
	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/analysis/fix"
	"github.com/tlayout/tlayout/internal/analysis/summary"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/picture"
	"github.com/tlayout/tlayout/internal/render"
	"github.com/tlayout/tlayout/internal/render/kernel"
	"github.com/tlayout/tlayout/internal/syntax"
)

// analysis adds its result to an explanation that has steps or a rejection to show. It returns an error if it cannot
// do what a flag asked. A batch calls it from several goroutines.
type analysis func(e *render.Explanation) error

// forPeople reports whether the output is text or Markdown.
func (c *explainCommand) forPeople() bool {
	return c.output.format() != svgFormat && c.output.format() != jsonFormat
}

func (c *explainCommand) summarize(e *render.Explanation) error {
	if c.forPeople() && e.Long() {
		e.Lines = summary.Copies(e.Graph)
	}
	return nil
}

func (c *explainCommand) addFixes() analysis {
	c.cmd.Flags().BoolVar(&c.allFixes, "fixes", false, "show every fix, not only the best; with --json, add the fixes")
	return func(e *render.Explanation) error {
		if !c.forPeople() && (c.output.format() != jsonFormat || !c.allFixes) {
			return nil
		}
		if !c.forPeople() || !e.Long() {
			e.Advice = new(fix.Find(e.Graph))
		}
		if copies, _ := e.Copies(len(e.Steps)); e.Python && (copies > 0 || e.Rejected()) {
			e.Plan = suggestEdits(e.Graph)
		}
		return nil
	}
}

// suggestEdits is fix's search, with less effort.
func suggestEdits(g *graph.Graph) *edit.Plan {
	const proofs = 3
	plan, _ := edit.Find(edit.Reading(g), edit.Options{Effort: edit.QuickEffort, Proofs: proofs}) // Reading gives no error.
	return plan
}

// testAssertions has no flag: the assertions are in the chain or program.
func testAssertions(e *render.Explanation) (err error) {
	e.Verdicts, err = check.Verdicts(e.Graph)
	return err
}

func (c *explainCommand) addAccess() analysis {
	flags, line := c.cmd.Flags(), cacheLine(access.UsualLine)
	wanted := flags.Bool("access", false, "show what each step costs to read: cache lines, GPU sectors, loop order")
	flags.Var(&line, "cache-line", "the size of a cache line; implies --access")
	lineFlag := flags.Lookup("cache-line")
	return func(e *render.Explanation) (err error) {
		if (*wanted || lineFlag.Changed) && len(e.Steps) > 0 {
			e.Access, err = access.Steps(e.Graph, int64(line))
		}
		return err
	}
}

func (c *explainCommand) addKernel() analysis {
	language := addChoice(c.cmd, "kernel", "", "print the result's index arithmetic for a kernel",
		string(kernel.C), string(kernel.CUDA), string(kernel.Triton))
	return func(e *render.Explanation) error {
		if language.value == "" || e.Failure != nil {
			return nil
		}
		arithmetic, err := access.KernelFor(e.Env, e.Final().Tensor)
		if err == nil {
			e.Kernel, err = kernel.Write(arithmetic, kernel.Language(language.value))
		}
		return err
	}
}

func (c *explainCommand) addLocation() analysis {
	text := c.cmd.Flags().String("at", "", "locate the result's element at `INDEX`, such as 1,2")
	return func(e *render.Explanation) error {
		if *text == "" || e.Failure != nil {
			return nil
		}
		index, err := parseIndex(*text)
		if err == nil {
			e.Location, err = picture.Locate(e.Graph, index)
		}
		if err != nil {
			return diag.Errorf(err.Kind, "--at: %s", err.Message)
		}
		return nil
	}
}

func parseIndex(text string) ([]int64, *diag.Error) {
	var index []int64
	for word := range strings.FieldsFuncSeq(syntax.Fold(text), func(r rune) bool { return strings.ContainsRune(" ,()[]", r) }) {
		i, err := strconv.ParseInt(word, 10, 64)
		if err != nil {
			return nil, diag.Errorf(diag.Syntax, "%q is not a whole number; write an index as in 1,2", diag.Clip(word))
		}
		index = append(index, i)
	}
	return index, nil
}

func (c *explainCommand) addPictures() analysis {
	wanted := c.cmd.Flags().Bool("map", false, "draw each step as a grid of offsets beside its storage")
	return func(e *render.Explanation) (err error) {
		if *wanted || c.output.format() == svgFormat {
			e.Pictures, err = picture.Of(e.Graph)
		}
		return err
	}
}
