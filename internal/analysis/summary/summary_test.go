package summary

import (
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/graph"
)

func TestLayersFoldOnlyTheNumbersThatDiffer(t *testing.T) {
	for want, paths := range map[string][]string{
		"blocks.*.attn": {"blocks.9.attn", "blocks.10.attn"},
		"layers.*.0":    {"layers.0.0", "layers.1.0", "layers.2.0"},
		"up*.conv2":     {"up1.conv2", "up4.conv2"},
		"":              {""},
	} {
		g, steps := &graph.Graph{}, []int{}
		for i, path := range slices.Repeat(paths, 2) {
			g.Steps, steps = append(g.Steps, graph.Step{Module: path}), append(steps, i)
		}
		if got, count := Layers(g, steps); got != want || count != len(paths) {
			t.Errorf("%v folds to %q of %d", paths, got, count)
		}
	}
}

func TestCopiesAreByLineAndLargestFirst(t *testing.T) {
	g := evaltest.Result(t, "x = torch.empty(10)\nfor _ in range(3):\n  x[:1].clone(); x[:2].clone()\nx.clone()", eval.Options{})
	lines := Copies(g)
	if len(lines) != 2 || lines[0].Bytes.Number() != 40 || lines[1].Bytes.Number() != 3*(4+8) || len(lines[1].Steps) != 6 {
		t.Fatalf("%+v", lines)
	}
	if ops := lines[1].Ops; !slices.Equal(ops, []int{4, 2}) {
		t.Errorf("the ops of the loop are steps %v", ops)
	}
}
