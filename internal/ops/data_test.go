package ops_test

import (
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/ops"
)

const masked = "x = torch.rand(3, 4); y = torch.rand(3, 4); m = x > 0.5; "

func TestOneCountHasOneName(t *testing.T) {
	for program, want := range map[string][]string{
		"x[m] + y[m]":                            {"n1"},
		"i, j = torch.where(m); x[i, j] + y[m]":  {"n1"},
		"u, c = x.unique(return_counts=True); c": {"n1"},
		"a = x[m]; m[0] = False; y[m]":           {"n1", "n2"},
		"a = x[0][m[0]]; x[1][m[1]]":             {"n1", "n2"},
		"x[m] = torch.rand(5); x":                nil,
		"x[y[0].argmax()] = 0; x":                nil,
	} {
		g := evaltest.Result(t, masked+program, eval.Options{})
		notes := 0
		for _, step := range g.Steps {
			notes += len(slices.DeleteFunc(slices.Clone(step.Notes), func(note *ops.Reason) bool { return note.Code != ops.DataDependent }))
		}
		if got := g.Env.Names(); !slices.Equal(got, want) || notes != len(want) {
			t.Errorf("%s: the names are %v with %d notes, want %v", program, got, notes, want)
		}
	}
}

func TestConditionsCoverCountsOfZeroAndOne(t *testing.T) {
	for program, want := range map[string]string{
		"x[m].max()":           "n1 == 0",
		"x.unique().max()":     "False",
		"m.nonzero().view(-1)": "n1 > 1",
		"x[m][12]":             "True",
	} {
		if got := evaltest.Answer(t, masked+program, eval.Options{}).Named.FailsWhen().String(); got != want {
			t.Errorf("%s fails if %s, want %s", program, got, want)
		}
	}
}

func TestKnownValuesSayWhereElementsComeFrom(t *testing.T) {
	for call, want := range map[string][][]int64{
		"masked_select(torch.tensor([[False, True], [True, False]]))": {{1, 0}, {0, 1}},
		"repeat_interleave(torch.tensor([0, 2, 0, 1]))":               {{1, 0}, {1, 0}, {1, 1}},
		"index_select(1, torch.tensor([1]))[:, 0]":                    {{1, 0}, {1, 1}},
	} {
		g := evaltest.Result(t, "torch.rand(2, 2).T."+call, eval.Options{})
		for i, from := range want {
			if _, got, ok := indexmap.Origin(g, g.Result, []int64{int64(i)}); !ok || !slices.Equal(got, from) {
				t.Errorf("%s: element %d comes from %v, want %v", call, i, got, from)
			}
		}
	}
}

func TestACallIsNotWrittenOutWithASizeFromData(t *testing.T) {
	for program, want := range map[string]bool{"x[m].view(-1, 1)": true, "v = x[m]; v.view(len(v), 1)": false, "x[:len(x[m])]": false} {
		g := evaltest.Result(t, masked+program, eval.Options{})
		if _, got := g.Final().Op.Spell(g.Env, g.Final().Args); got != want {
			t.Errorf("%s: written out is %t", program, got)
		}
	}
}
