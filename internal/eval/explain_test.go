package eval_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

func explainWith(t testing.TB, text string, lets ...string) *graph.Graph {
	t.Helper()
	return eval.Explain(&diag.Source{Text: text}, optionsWith(t, lets))
}

func optionsWith(t testing.TB, lets []string) (options eval.Options) {
	t.Helper()
	for _, text := range lets {
		if text == "numpy" {
			options.Framework = ops.NumPy
			continue
		}
		let, err := syntax.ParseLet(&diag.Source{Text: text})
		if err != nil {
			t.Fatalf("--let %s: %v", text, err)
		}
		options.Lets = append(options.Lets, let)
	}
	return options
}

// describe writes the result as "shape:strides+offset dtype", or the failure as "kind line:column message".
func describe(g *graph.Graph) string {
	if failure := g.Failure; failure != nil {
		at := failure.Place.Position()
		return fmt.Sprintf("%s %d:%d %v", failure.Kind, at.Line, at.Column, failure)
	}
	t := g.Final().Tensor
	strides, _ := t.Strides()
	offset, _ := t.InElements(t.Offset)
	return fmt.Sprintf("%v:%v+%v %v", ops.Shape(t.Shape()), ops.Shape(strides), offset, t.DType)
}

func TestEverySpellingGivesTheSameAnswer(t *testing.T) {
	const want = "(2, 2, 3):(2, 1, 4)+0 float32" // torch.zeros(3, 4).T.view(2, 2, 3)
	for _, text := range []string{
		"3x4 | T | view 2 2 3", "3X4|T|view 2x2x3", "3×4 | .T | view(2, 2, 3)", "3 x 4 | t | view (2, 2, 3)",
		"3,4 | t() | view [2, 2, 3]", "(3, 4) | mT | View 2, 2, 3", "[3,4] | transpose (0, 1) | view((2, -1, 3))",
		"torch.Size([3, 4]) | transpose(dim0=0, dim1=1) | view 2 −1 3", "（3，4）｜T｜view（2，2，3）", "３ｘ４ | T | view 2 2 3",
		"3x4\u00a0|\u00a0T\u3000|\u200bview 2 2 3", "3x4 “float32” | T | reshape 2 2 3", "3x4 fp32 | T.view(2, 2, 3)",
		"3x4 dtype=torch.float | torch.permute 1 0 | unflatten 0 2 2", "\ufeff3x4 | T | view 2 2 3",
		"# heads\n3x4  # a comment\n  | T\n\n  | view 2 2 3\n", "3x4 |\n T |\n view 2 \\\n 2 3", "3x4\r\n| T\r\n| view 2 2 3\r\n",
		"3x4 | rearrange “a (b c) -> b c a” b=2", "3x4 | T | view 4//2 (1 + 1) 3", "3 4 | T | […] | view 2 2 3",
		"torch.zeros(3, 4).T.view(2, 2, 3)", ">>> x = torch.zeros(3, 4)\n>>> x.T.view(2,\n... 2, 3)\ntensor([[[0., 0.\n",
		"```python\n    x = torch.zeros((3, 4))\n    y = x.t().view(2, 2, 3)\n```",
	} {
		if got := describe(explainWith(t, text)); got != want {
			t.Errorf("%q: got %s", text, got)
		}
	}
}

func TestBadInputNamesItsPlaceAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "syntax 1:1 the input is empty",
		"3x":                                "syntax 1:3 expected another size",
		"3*4 | T":                           "syntax 1:1 this could be one size or several",
		"batchxseqx8":                       "syntax 1:1 batchxseq could be one size or several",
		"3x4xf32":                           "syntax 1:5 f32 is a dtype, not a size",
		"(8, 1,024)":                        "syntax 1:7 a number cannot start with 0",
		"batchxseq | T":                     "syntax 1:1 batchxseq could be one size or several",
		"BxC | view B H C/H":                "syntax 1:16 view takes integers, and this is a float; divide with //",
		"BxC | reshape B*C contiguous":      "syntax 1:19 contiguous is an op",
		"3x4 T":                             "syntax 1:5 T is an op; put a | before it",
		"3x4 |":                             "syntax 1:5 an op must follow this |",
		"3x4 | reshape (12":                 "syntax 1:15 this ( is never closed",
		"3x4 | reshape twelve":              "syntax 1:15 twelve has no value",
		"3x4 | view flaot16":                "syntax 1:12 flaot16 has no value; did you mean float16?",
		"3x4 | transpose 0":                 "syntax 1:7 transpose needs its dim1 argument",
		"3x4 | T 1":                         "syntax 1:9 too many arguments for T",
		"3x4 | flatten strat_dim=1":         "syntax 1:15 flatten has no argument strat_dim; did you mean start_dim?",
		"3x4 | reshape 12 order=F":          "syntax 1:18 reshape has no argument order; only NumPy has it",
		"（3，4）｜premute 1 0":                 "unsupported 1:7 unknown op premute; did you mean permute?",
		"3x4\n| T\n| expand_dims 0":         "unsupported 3:3 expand_dims is a NumPy op, and this tensor follows PyTorch; PyTorch's equivalent: unsqueeze",
		"3x4 | T | view 12":                 "rejected 1:11 a view with this shape is not possible",
		"3x4 | [::-1]":                      "rejected 1:7 PyTorch has no negative strides",
		"3 | numpy | flip | from_numpy":     "rejected 1:20 PyTorch has no negative strides",
		"torch.zeros(3)[:2] | T; 1":         "syntax 1:22 T can be written like this only in a chain, and this is Python code; only the last line",
		"torch.zeros(3) | view(3); 1":       "syntax 1:18 view can be written like this only in a chain",
		"x[0] | reshape 12; 1":              `syntax 1:16 expected the end of the statement, found "12"; only the last line`,
		"x.T":                               "syntax 1:1 x has no value; bind it to a tensor or a number, as in x=3x4",
		"rope(torch.zeros(3))":              "unsupported 1:1 tlayout cannot know what rope returns; give the shape that it returns (if it returns several tensors, separate them with ;), as in 'rope()=",
		"torch.zeros(3) if a else 1":        "syntax 1:19 a has no value",
		"a, b = torch.zeros(3, 4).chunk(3)": "rejected 1:1 cannot unpack 3 tensors into 2 names",
	} {
		if got := describe(explainWith(t, text)); !strings.HasPrefix(got, want) {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestCauseIsTheStepThatPartedTheDims(t *testing.T) {
	for text, want := range map[string]string{
		"3x4 | T | reshape 12":                                     "[0 1] 1",
		"3x4 strides=(1, 3) | unsqueeze 0 | view 12":               "[1 2] 0",
		"3x8 | [:, :4] | T | T | detach | reshape 12":              "[0 1] 1",
		"3x1 | expand 3 4 | [None] | reshape 12":                   "[1 2] 1",
		"2x3x4 | [:, 0] | view 8":                                  "[0 1] 1",
		"3x4 | T | clone | view 12":                                "[0 1] 1",
		"3x4 | T | contiguous | T | view 12":                       "[0 1] 3",
		"2x6x8 | view 2 6 2 4 | transpose 1 2 | [1:] | reshape -1": "[2 3] 2",
		"2x3x4x5 | contiguous channels_last | [0] | view -1":       "[0 1] 1",
		"4x6 | T | view 6 2 2 | permute 0 1 2 | view 12 2":         "[0 1] 1",
	} {
		g := explainWith(t, text)
		last := g.Steps[len(g.Steps)-1]
		why, args := last.Why, last.Args
		if g.Failure != nil {
			why, args = g.Failure.Why, g.Failure.Args
		}
		cause, found := g.CauseOf(why, args)
		if got := fmt.Sprint([]int{why.Merge.Outer, why.Merge.Inner}, cause.Step); !found || got != want {
			t.Errorf("%s: got dims and cause %s, want %s", text, got, want)
		}
	}
}

func TestPeakFreesWhatNothingHolds(t *testing.T) {
	for text, want := range map[string]string{
		"3x4 | T":                                    "48",
		"3x4 | clone | clone | clone":                "144",
		"3x4 | clone | [0] | clone | clone":          "112",
		"3x4 | to float64 | to float16 | to float16": "168",
		"x = torch.zeros(12); a = x.clone(); b = x.clone(); c = x.clone()":        "192",
		"x = torch.zeros(12); a = x.clone(); a = x.clone(); a = x.clone()":        "144",
		"x = torch.zeros(12); a = x.clone(); del a; b = x.clone(); x.T":           "96",
		"x = torch.zeros(12); a = x.clone()[:1]; b = x.clone(); b = 0; x.clone()": "144",
	} {
		g := explainWith(t, text)
		if got := g.Peak(len(g.Steps)).String(); got != want {
			t.Errorf("%s: peak %s, want %s", text, got, want)
		}
	}
}

func TestNotesOnTheResult(t *testing.T) {
	for text, want := range map[string]string{
		"3x4 | T":                         "",
		"3 | expand 2 3":                  "overlap",
		"6 | unfold 0 2 2":                "",
		"6 | unfold 0 3 2":                "overlap",
		"12 | as_strided (3, 2) (2, 3)":   "",
		"3x3 | numpy | diagonal":          "read-only",
		"100000 | [:8]":                   "keeps-storage",
		"2147483648 uint8":                "",
		"2147483649 uint8":                "past-int32",
		"1x3 | T":                         "unit-stride",
		"2x1x4x4":                         "both-formats",
		"2x3x4x4 | to channels_last | mT": "",
	} {
		var codes []string
		for _, note := range explainWith(t, text).ResultNotes() {
			codes = append(codes, string(note.Code))
		}
		if got := strings.Join(codes, " "); got != want {
			t.Errorf("%s: notes %q, want %q", text, got, want)
		}
	}
}
