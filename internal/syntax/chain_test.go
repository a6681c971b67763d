package syntax

import (
	"slices"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
)

func TestChainSources(t *testing.T) {
	expectTrees(t, [][2]string{
		{"3x4", "[Tuple[3 4]]"},
		{"3 x 4", "[Tuple[3 4]]"},
		{"3, 4", "[Tuple[3 4]]"},
		{"[3 4]", "[List[3 4]]"},
		{"()", "[Tuple[]]"},
		{"BxTx768 complex64", "[Tuple[B T 768] complex64]"},
		{"bxhxw", "[Tuple[b h w]]"},
		{"(H*D)x2", "[Tuple[Paren((H * D)) 2]]"},
		{"(max_len, 2) strides=1x8 offset=3", "[Tuple[max_len 2] strides=Tuple[1 8] offset=3]"},
		{"x | T", "[x] | T[]"},
		{"(out, in) | T", "[Tuple[out in]] | T[]"},
		{"(out in)", "[Tuple[out in]]"},
		{"match | T", "[match] | T[]"},
		{"model.pt:weight", "[Stored(model.pt weight)]"},
		{"runs/epoch=3.ckpt:fc.weight | T", "[Stored(runs/epoch=3.ckpt fc.weight)] | T[]"},
		{`"my (old) file.npy"`, "[Stored(my (old) file.npy )]"},
	})
}

func TestChainStages(t *testing.T) {
	for _, test := range [][2]string{
		{"view 3 -1", "view[3 Unary(- 1)]"},
		{"view T - 1 T-1", "view[(T - 1) (T - 1)]"},
		{"view 2x6", "view[Tuple[2 6]]"},
		{"view(2, 6)", "view[2 6]"},
		{"view (2, 6)", "view[Tuple[2 6]]"},
		{"sum (0, keepdim=True)", "sum[0 keepdim=True]"},
		{"max axis=0", "max[axis=0]"},
		{"torch.nn.functional.relu", "relu[]"},
		{".T.view(12)", "T[] | view[12]"},
		{"T[0]", "T[] | index[0]"},
		{"permute[1, 0]", "permute[List[1 0]]"},
		{"[:, ::2]", "index[Tuple[Slice(_ _ _) Slice(_ _ 2)]]"},
		{"rearrange 'a b -> b a' a=2", `rearrange["a b -> b a" a=2]`},
		{"T # a comment\n\n| t |\nmT", "T[] | t[] | mT[]"},
		{"assert No_Copy, shape=3 x 4 max-copy=4 MiB | T", "assert[no-copy shape=3 x 4 max-copy=4 MiB] | T[]"},
	} {
		expectTrees(t, [][2]string{{"3 | " + test[0], "[3] | " + test[1]}})
	}
}

func TestOnlyASubscriptRightAfterACallIsAttached(t *testing.T) {
	for text, want := range map[string]bool{"4 | chunk(2)[1]": true, "4 | chunk(2) | [1]": false, "4 | T[1]": false} {
		if got := mustParse(t, text).Chain.Stages[1].Attached; got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestChainSpans(t *testing.T) {
	const text = " Bx12 half ｜ view −1 4 # c\n| [1:] | assert offset=4"
	chain := mustParse(t, text).Chain
	var got []string
	for _, node := range []Expr{
		chain.Source, chain.Source.Args[0].Value.(*Tuple).Items[1],
		chain.Stages[0], chain.Stages[0].Args[0].Value, chain.Stages[1], chain.Stages[2].Rules[0], chain.Stages[2].Rules[0].Value,
	} {
		got = append(got, textOf(text, node))
	}
	if want := []string{"Bx12 half", "12", "view −1 4", "−1", "[1:]", "offset=4", "4"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestStagesBeforeAnErrorAreKept(t *testing.T) {
	program, err := Parse("3x4 | T | 5 | t")
	if err == nil || showChain(program.Chain) != "[Tuple[3 4]] | T[]" {
		t.Errorf("got %s, %v", showChain(program.Chain), err)
	}
}

func TestBindings(t *testing.T) {
	for text, want := range map[string]string{
		"B=8":                 "B value 8",
		"C = H*64":            "C value (H * 64)",
		"B=2..64":             "B range Range(2 64)",
		"k=[7, 7]":            "k value List[7 7]",
		"self.window=(7, 7)":  "self.window value Tuple[7 7]",
		"self.w=(7, 7) half":  "self.w tensor [Tuple[7 7] half]",
		"x=(3, 4)":            "x tensor [Tuple[3 4]]",
		"x=3x4 | T; 2x2":      "x tensor [Tuple[3 4]] | T[] tensor [Tuple[2 2]]",
		"self.proj()=8":       "self.proj call tensor [8]",
		"w=a/b.pt:weight | T": "w tensor [Stored(a/b.pt weight)] | T[]",
	} {
		let, err := ParseLet(&diag.Source{Text: text})
		got := let.Name
		if let.Call {
			got += " call"
		}
		if let.Value != nil {
			got += " value " + show(let.Value)
		}
		if let.Range != nil {
			got += " range " + show(let.Range)
		}
		for _, chain := range let.Tensors {
			got += " tensor " + showChain(chain)
		}
		if err != nil || got != want {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
}
