package advise

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

func advise(t testing.TB, framework ops.Framework, text string) Advice {
	t.Helper()
	return Fixes(run(t, framework, text), eval.Options{Framework: framework})
}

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
		input, index, ok := Origin(g, g.Result, result.IndexAt(i))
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
		g := run(t, m.framework(), m.chain)
		advice := Fixes(g, eval.Options{Framework: m.framework()})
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
		for _, fix := range advice.Fixes {
			fixes++
			replayed := run(t, m.framework(), fix.Chain)
			_, cost := replayed.Copies(len(replayed.Steps))
			if !slices.Equal(elements(t, replayed), m.data) || !slices.Equal(ints(replayed.Final().Tensor.Shape()), m.shape) {
				t.Errorf("%s %s: %s gives other elements", m.framework(), m.chain, fix.Chain)
			}
			if cost.Number() != fix.BytesCopied.Number() || cost.Number() >= bytes.Number() {
				t.Errorf("%s: %s copies %v, claims %v, and the original copies %v", m.chain, fix.Chain, cost, fix.BytesCopied, bytes)
			}
		}
	}
	if avoidable < chains/10 || fixes < chains/2 {
		t.Errorf("only %d avoidable copies and %d fixes were checked", avoidable, fixes)
	}
}

func TestOffersEachKindOfRewrite(t *testing.T) {
	for _, c := range []struct {
		framework   ops.Framework
		chain, want string
	}{
		{ops.Torch, "3x4 | T | contiguous", "x.T"},
		{ops.Torch, "2x3x4 | transpose 0 1 | clone | reshape 6 4", "x.transpose(0, 1).reshape(6, 4)"},
		{ops.Torch, "100x100 | T | contiguous | [:10]", "x[:, :10].T.contiguous()"},
		{ops.Torch, "100x100 | half | [:10]", "x[:10].to(dtype=torch.float16)"},
		{ops.Torch, "3x1 | repeat 1 4", "x.expand(3, 4)"},
		{ops.Torch, "3x4 | T | reshape 12 | repeat 5 1", "x.T.reshape(1, 12).expand(5, 12)"},
		{ops.Torch, "3x4 | flip 0 | flip 0", "x"},
		{ops.Torch, "6x6 | [:, :5] | reshape 30 | [:25:6]", "x[:5, :5].diagonal()"},
		{ops.Torch, "10 | [[0, 1, 3, 4, 6, 7]] | view 3 2", "x.unfold(0, 2, 3)"},
		{ops.Torch, "3x4 | T | view 12 | [::3]", "x[0]"},
		{ops.Torch, "64x4096x32x128 | transpose 1 2 | contiguous | transpose 1 2 | reshape 64 4096 4096", "x.view(64, 4096, 4096)"},
		{ops.Torch, "(B, T, C) | view B T H C//H | transpose 1 2 | contiguous | transpose 1 2 | reshape B T C", "x"},
		{ops.Torch, "q = torch.empty(4, 6); a, b = q.T.contiguous().chunk(2); y = b", "x.T.chunk(2)[1]"},
		{ops.Torch, "2x8x4 strides=(1, 1, 8) | reshape 16 4 | [2]", "x[0, 2]"},
		{ops.Torch, "4x4 | flip 0 | view uint8 | [1]", "x.view(dtype=torch.uint8)[2]"},
		{ops.Torch, "3x4 | detach | flip 0 | flip 0", "x.detach()"},
		{ops.Torch, "3x4 | log | T | contiguous", "x.log().T"},
		{ops.Torch, "(B, H*D) | rearrange 'b (H D) -> H b D' | clone", `einops.rearrange(x, 'b (H D) -> H b D', H=H)`},
		{ops.NumPy, "4 | tile 3 1", "np.broadcast_to(x, (3, 4))"},
		{ops.NumPy, "3x4 | flatten", "x.reshape(12)"},
		{ops.NumPy, "3x4 | [1, 2]", "x[1, 2, ...]"},
		{ops.NumPy, "4 | [[3, 2, 1]]", "x[1:][::-1]"},
	} {
		fixes := advise(t, c.framework, c.chain).Fixes
		if !slices.ContainsFunc(fixes, func(fix Fix) bool { return fix.Python == c.want && fix.Condition == "" }) {
			t.Errorf("%s: want %s among %+v", c.chain, c.want, fixes)
		}
	}
}

func TestNoFixChangesWhatTheProgramComputes(t *testing.T) {
	for program, want := range map[string][]string{
		"exp = torch.log; exp(torch.ones(3)).clone()": {"x"},
		"3x4 | flip 0 | flip 0 | requires_grad_":      nil,
	} {
		var got []string
		for _, fix := range advise(t, ops.Torch, program).Fixes {
			got = append(got, fix.Python)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", program, got, want)
		}
	}
}

func TestFixIsWrittenOverTheProgramsOwnNames(t *testing.T) {
	for program, want := range map[string][]string{
		"x = torch.rand(4, 4).T; x.view(-1)":                         {"x0.T.view(-1)", "x.reshape(-1)"},
		"x = torch.rand(4, 4); x = x.T; x = x.view(-1)":              {"x0.T.view(-1)", "x.reshape(-1)"},
		"a = torch.rand(4, 4); a.T.view(-1)":                         {"a.T.view(-1)", "a.T.reshape(-1)"},
		"y = F.relu((torch.rand(4, 4) @ torch.eye(4)).T.view(-1))":   {"(torch.rand(4, 4) @ torch.eye(4)).T.reshape(-1)"},
		"np.reshape(np.ones((4, 4)).T, -1, copy=False)":              {"x.T.reshape(-1)", "(np.ones((4, 4)).T).reshape(-1)"},
		"a = torch.rand(4); b = a[1:]; b.clone()":                    {"b"},
		"a = torch.rand(4); b = a[1:]; c = b.clone(); del b; c":      {"a[1:]"},
		"x = torch.rand(4); x = x.clone()":                           {"x0"},
		"a = torch.rand(4); b = a.clone(); (_, [a]) = 1, [b]; b":     {"x"},
		"x, x0 = 1, 2; torch.rand(4).clone()":                        {"x0_"},
		"x = torch.rand(4); y = torch.rand(4); z = y.clone(); y = z": {"x1"},
	} {
		var got []string
		for _, fix := range advise(t, ops.Torch, program).Fixes {
			got = append(got, fix.InProgram)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", program, got, want)
		}
	}
}

func TestFixListsTheStepsThatItMayBreak(t *testing.T) {
	for program, want := range map[string][][]int{ // for dropping the copy, and for storing x by columns
		"y = x.T.contiguous(); y":                      {nil, nil},
		"y = x.T.contiguous(); flat = y.view(-1); y":   {{3}, {3}},
		"y = x.T.contiguous(); flat = x.view(-1); y":   {nil, {3}},
		"t = x.T; y = t.contiguous(); t + 1; y @ y; y": {{4}, {3, 4}},
	} {
		var got [][]int
		for _, fix := range advise(t, ops.Torch, "x = torch.rand(4, 4); "+program).Fixes {
			got = append(got, fix.Readers)
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Errorf("%s: got %v, want %v", program, got, want)
		}
	}
}

func TestMoveBetweenDevicesIsNeverFree(t *testing.T) {
	advice := advise(t, ops.Torch, `torch.zeros(3, 4, device="cuda").cpu()`)
	if advice.Avoidable != dim.No || len(advice.Fixes) > 0 {
		t.Errorf("got %+v", advice)
	}
}

func TestAvoidableAtAnySize(t *testing.T) {
	for chain, want := range map[string]dim.Truth{
		"1000000x3000000 | T | reshape -1":                                   dim.No,
		"1000000x3000000 | T | reshape -1 | view 3000000 1000000":            dim.Yes,
		"100003x100019 | T | reshape 100003 100019 | T | contiguous":         dim.No,
		"100003x100019 | T | reshape 100003 100019 | T | clone | T | t | mT": dim.No,
		"1000000x3000000 | roll 5 1 | [:, 5:]":                               dim.Yes,
		"1000x1000 | roll 5 1 | roll -5 1":                                   dim.Yes,
		"3000x3000 | view -1 | roll 5 | view 3000 3000 | roll -5":            dim.Either,
		"3x4 | half":                                          dim.No,
		"3x4 | double | float":                                dim.Either,
		"3x4 | relu | T | contiguous":                         dim.Either,
		"3x4 | view uint8 | T | contiguous":                   dim.Yes,
		"3x4 | T | contiguous | view uint8":                   dim.No,
		"(B, T) | T | reshape B*T":                            dim.No,
		"x = torch.ones(3); y = x.clone(); x += 1; z = y[1:]": dim.Either,
	} {
		if got := advise(t, ops.Torch, chain).Avoidable; got != want {
			t.Errorf("%s: got %v, want %v", chain, got, want)
		}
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
		for _, fix := range advise(t, ops.Torch, chain).Fixes {
			for i := 0; i < 27 && fix.Condition == ""; i++ {
				sizes := dim.Assignment{{Name: "B", Value: int64(1 + i%3)}, {Name: "T", Value: int64(1 + i/3%3)}, {Name: "C", Value: int64(1 + i/9)}}
				original, fixed := graph.Run(side(ops.Torch, chain).Program.At(sizes)), graph.Run(side(ops.Torch, fix.Chain).Program.At(sizes))
				if original.Failure != nil {
					continue
				}
				if checked++; !slices.Equal(elements(t, original), elements(t, fixed)) {
					t.Errorf("%s: %s is wrong at %v", chain, fix.Chain, sizes)
				}
			}
		}
	}
	if checked < 500 {
		t.Errorf("only %d cases were checked", checked)
	}
}

// BenchmarkFixes times an explanation with its advice, beside the explanation alone.
func BenchmarkFixes(b *testing.B) {
	const heads = " | transpose 1 2 | contiguous | transpose 1 2 | reshape "
	for _, c := range []struct{ name, chain string }{
		{"small", "2x4x2x4" + heads + "2 4 8"},
		{"large", "64x4096x32x128" + heads + "64 4096 4096"},
		{"named", "(B, T, H, D)" + heads + "B T H*D"},
		{"steps=1000", "64x48" + strings.Repeat(" | T | contiguous", 500)},
		{"steps=10000", "64x48" + strings.Repeat(" | T | contiguous", 5000)},
	} {
		for _, advised := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/fixes=%t", c.name, advised), func(b *testing.B) {
				for b.Loop() {
					if g := run(b, ops.Torch, c.chain); advised && len(Fixes(g, eval.Options{}).Fixes) == 0 {
						b.Fatal("no fix")
					}
				}
			})
		}
	}
}
