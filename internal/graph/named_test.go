package graph_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/dim/dimtest"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/syntax"
)

func withX(t *testing.T, shape string) eval.Options {
	let, err := syntax.ParseLet(&diag.Source{Text: "x=" + shape})
	if err != nil {
		t.Fatal(err)
	}
	return eval.Options{Lets: []syntax.Let{let}}
}

// branching returns a program with one op to a line, whose steps depend on its sizes.
func branching(random *rand.Rand) string {
	ops := []string{"x = x.T", "x = x.contiguous()", "x = x.clone()", "y = x.reshape(-1)", "y = x.view(-1)", "x = x[:, ::2]"}
	heads := []string{"if True:", "if x.shape[0] == 1:", "if x.shape[1] > 2:", "for _ in range(2):", "for _ in range(2 if x.shape[0] > 1 else 1):"}
	text := ""
	for range 4 {
		text += heads[random.IntN(len(heads))] + "\n"
		for range 1 + random.IntN(2) {
			text += "    " + ops[random.IntN(len(ops))] + "\n"
		}
	}
	return text
}

// lineAndRound names each step, and then the failure, in a way that does not depend on the sizes.
func lineAndRound(g *graph.Graph) (names []string) {
	rounds := map[int]int{}
	add := func(place graph.Place) {
		line := place.Position().Line
		rounds[line]++
		names = append(names, fmt.Sprint(line, "/", rounds[line]))
	}
	names = []string{"x"}
	for _, step := range g.Steps[1:] {
		add(step.Place)
	}
	if g.Failure != nil {
		add(g.Failure.Place)
	}
	return names
}

func TestStepConditionsHoldWhereCasesBranch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 150 {
		text := branching(random)
		g := evaltest.Answer(t, text, withX(t, "BxT"))
		for sizes := range 16 {
			b, n := int64(sizes/4+1), int64(sizes%4+1)
			concrete := graph.Run(g.Program.At(dim.Assignment{{Name: "B", Value: b}, {Name: "T", Value: n}}))
			outcome := map[string]string{}
			for i, name := range lineAndRound(concrete) {
				if outcome[name] = "fails"; i < len(concrete.Steps) {
					outcome[name] = map[bool]string{true: "copies", false: "runs"}[concrete.Steps[i].Copied()]
				}
			}
			for i, name := range lineAndRound(g) {
				holds := func(c dim.Condition) bool {
					return dimtest.Python(t, c.String())(map[string]int64{"B": b, "T": n}) == 1
				}
				did := outcome[name]
				if did == "" && concrete.Failure != nil {
					continue
				}
				if holds(g.Named.StepFailsWhen(i)) != (did == "fails") || did != "fails" && holds(g.Named.StepCopiesWhen(i)) != (did == "copies") {
					t.Fatalf("at B=%d T=%d, step %s %s, but copies if %v and fails if %v:\n%s", b, n, name, did,
						g.Named.StepCopiesWhen(i), g.Named.StepFailsWhen(i), text)
				}
			}
		}
	}
}

func TestOnlyTheGenericCaseOfALongProgram(t *testing.T) {
	const head = "x.unsqueeze(sum(size == 1 for size in x.shape))\n"
	for rounds, exact := range map[int]bool{10: true, 5000: false} {
		g := evaltest.Result(t, head+fmt.Sprintf("for _ in range(%d): x = x.detach()", rounds), withX(t, "AxBxCxDxExG"))
		if g.Named.Exact() != exact || g.Named.GenericOnly() == exact || strings.Join(g.Named.Names(), "") != "ABCDEG" {
			t.Errorf("with %d rounds: %+v", rounds, g.Named)
		}
	}
}

func TestTotalsOfSomeSteps(t *testing.T) {
	// The input of 100 bytes stays. The first two copies are alive together, and are freed before the last.
	g := evaltest.Result(t, "x = torch.empty(25); x.clone().clone(); x[:5].clone()", eval.Options{})
	if count, bytes := g.CopiesBetween(2, 5); count != 2 || bytes.Number() != 120 {
		t.Errorf("%d copies of %v bytes", count, bytes)
	}
	if whole, last := g.PeakBetween(0, 5), g.PeakBetween(3, 5); whole.Number() != 300 || last.Number() != 120 {
		t.Errorf("peaks of %v and %v bytes", whole, last)
	}
}

func TestBlame(t *testing.T) {
	for text, want := range map[string]string{
		"x = torch.empty(4, 8); x[:, ::2].unsqueeze(0).contiguous()":              "[:, ::2]",
		"x = torch.empty(4, 8); x.T.sin().contiguous()":                           "T",
		"x = torch.empty(4, 8, 2); x[..., 0].unsqueeze(0)[0] @ torch.empty(8, 3)": "[..., 0]",
		"x = torch.empty(4, 8); x.T.clone()":                                      "",
	} {
		g, got := evaltest.Result(t, text, eval.Options{}), ""
		if cause, found := g.Blame(g.Final().Reason(), g.Final().ReasonArgs()); found {
			got = g.Steps[cause.Step].Text
		}
		if got != want {
			t.Errorf("%s: blames %q, want %q", text, got, want)
		}
	}
}

func TestTheLargestOfPeaksIsThePeak(t *testing.T) {
	g := evaltest.Result(t, "for _ in range(2):\n  x @ x.T; x.repeat(1, 3); x.T @ x; x[:1].clone()\nx", withX(t, "BxT"))
	for sizes := range 64 {
		b, n := int64(sizes/8+2), int64(sizes%8+2)
		var largest int64
		for _, peak := range g.Peaks() {
			largest = max(largest, dimtest.Python(t, peak.String())(map[string]int64{"B": b, "T": n}))
		}
		concrete := graph.Run(g.Program.At(dim.Assignment{{Name: "B", Value: b}, {Name: "T", Value: n}}))
		if want := concrete.Peak(len(concrete.Steps)).Number(); largest != want || len(g.Env.Assumes()) > 0 {
			t.Fatalf("at B=%d T=%d, %v gives %d, not %d, and assumes %v", b, n, g.Peaks(), largest, want, g.Env.Assumes())
		}
	}
}
