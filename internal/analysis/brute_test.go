package analysis

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/analysis/diff"
	"github.com/tlayout/tlayout/internal/analysis/fix"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/ops"
)

func ints(sizes []dim.Dim) (numbers []int) {
	for _, size := range sizes {
		numbers = append(numbers, int(size.Number()))
	}
	return numbers
}

// elements reads a result through Origin, which shares none of the algebra, as row-major positions in the input.
func elements(t *testing.T, g *graph.Graph) (positions []int) {
	t.Helper()
	if g.Failure != nil {
		t.Fatalf("%s: %v", g.Source.Text, g.Failure)
	}
	result := g.Final().Tensor
	for i := range result.Count().Number() {
		input, index, ok := indexmap.Origin(g, g.Result, result.IndexAt(i))
		if !ok {
			t.Fatalf("%s: element %d has no origin", g.Source.Text, i)
		}
		positions = append(positions, positionOf(index, ints(g.Steps[input].Tensor.Shape())))
	}
	return positions
}

func TestAdviceAgreesWithBruteForce(t *testing.T) {
	random, avoidable, fixes := rand.New(rand.NewPCG(1, 2)), 0, 0
	const chains = 1500
	for range chains {
		m := newModel(random).steps(random, 2+random.IntN(5))
		g := evaltest.Answer(t, m.chain, eval.Options{Framework: m.framework()})
		advice := fix.Find(g)
		if advice.Avoidable != dim.TruthOf(m.strided()) {
			t.Fatalf("%s %s: avoidable is %v", m.framework(), m.chain, advice.Avoidable)
		}
		_, bytes := g.Copies(len(g.Steps))
		if bytes.Number() > 0 && m.strided() {
			avoidable++
			if len(advice.Fixes) == 0 || advice.Fixes[0].BytesCopied.Number() > 0 || strings.Contains(advice.Fixes[0].Chain, "strided") {
				t.Errorf("%s %s: no view in ordinary ops: %+v", m.framework(), m.chain, advice.Fixes)
			}
		}
		for _, f := range advice.Fixes {
			fixes++
			replayed := evaltest.Answer(t, f.Chain, eval.Options{Framework: m.framework()})
			_, cost := replayed.Copies(len(replayed.Steps))
			if !slices.Equal(elements(t, replayed), m.data) || !slices.Equal(ints(replayed.Final().Tensor.Shape()), m.shape) {
				t.Errorf("%s %s: %s gives other elements", m.framework(), m.chain, f.Chain)
			}
			if cost.Number() != f.BytesCopied.Number() || cost.Number() >= bytes.Number() {
				t.Errorf("%s: %s copies %v, claims %v, and the original copies %v", m.chain, f.Chain, cost, f.BytesCopied, bytes)
			}
		}
	}
	if avoidable < chains/10 || fixes < chains/2 {
		t.Errorf("only %d avoidable copies and %d fixes were checked", avoidable, fixes)
	}
}

func TestNamedFixesHoldAtSmallSizes(t *testing.T) {
	stages := []string{
		"transpose 0 1", "transpose 1 2", "contiguous", "clone", "reshape B T C", "reshape T B C", "reshape C T B",
		"[1:]", "[:, ::2]", "[..., :1]", "flip 1", "repeat 1 2 1", "flatten 0 1 | unsqueeze 0",
	}
	random, checked := rand.New(rand.NewPCG(3, 4)), 0
	for range 60 {
		chain := "(B, T, C)"
		for range 2 + random.IntN(3) {
			chain += " | " + stages[random.IntN(len(stages))]
		}
		for _, f := range fix.Find(evaltest.Answer(t, chain, eval.Options{Framework: ops.Torch})).Fixes {
			for i := 0; i < 27 && f.Condition == ""; i++ {
				sizes := dim.Assignment{{Name: "B", Value: int64(1 + i%3)}, {Name: "T", Value: int64(1 + i/3%3)}, {Name: "C", Value: int64(1 + i/9)}}
				original, fixed := graph.Run(evaltest.Answer(t, chain, eval.Options{Framework: ops.Torch}).Program.At(sizes)), graph.Run(evaltest.Answer(t, f.Chain, eval.Options{Framework: ops.Torch}).Program.At(sizes))
				if original.Failure != nil {
					continue
				}
				if checked++; !slices.Equal(elements(t, original), elements(t, fixed)) {
					t.Errorf("%s: %s is wrong at %v", chain, f.Chain, sizes)
				}
			}
		}
	}
	if checked < 500 {
		t.Errorf("only %d cases were checked", checked)
	}
}

func TestCompareAgreesWithBruteForce(t *testing.T) {
	random, seen := rand.New(rand.NewPCG(5, 6)), map[bool]int{}
	for range 4000 {
		input := newModel(random)
		shared := input.steps(random, random.IntN(3))
		a, b := shared.steps(random, random.IntN(4)), shared.steps(random, random.IntN(4))
		if len(a.data) != len(b.data) {
			continue
		}
		b = b.reshaped(a.shape)
		c, same := diff.Compare(evaltest.Answer(t, a.chain, eval.Options{Framework: a.framework()}), evaltest.Answer(t, b.chain, eval.Options{Framework: b.framework()})), slices.Equal(a.data, b.data)
		if seen[same]++; c.Elements.Same != dim.TruthOf(same) {
			t.Fatalf("%s against %s: got %v", a.chain, b.chain, c.Elements.Same)
		}
		if same {
			continue
		}
		first := 0
		for a.data[first] == b.data[first] {
			first++
		}
		d := c.Difference
		got := []int{positionOf(d.Index, a.shape), positionOf(d.Held[0].Index, input.shape), positionOf(d.Held[1].Index, input.shape)}
		if want := []int{first, a.data[first], b.data[first]}; !d.First || !slices.Equal(got, want) {
			t.Errorf("%s against %s: got %v, want %v", a.chain, b.chain, got, want)
		}
	}
	if min(seen[true], seen[false]) < 300 {
		t.Errorf("too few pairs: %v", seen)
	}
}
