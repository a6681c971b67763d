package fix

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
)

func advise(t testing.TB, framework ops.Framework, text string) Advice {
	t.Helper()
	return Find(evaltest.Answer(t, text, eval.Options{Framework: framework}))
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
		{ops.Torch, "3x4 | cuda | cpu | [:2]", "x[:2].to(device='cuda').to(device='cpu')"},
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
		"exp = torch.log; exp(torch.ones(3)).clone()": {"x.log()"},
		"f = nn.GELU(); f(torch.ones(3)).clone()":     {"x"},
		"3x4 | flip 0 | flip 0 | requires_grad_":      nil,
		"3x4 | pin_memory | cuda":                     nil,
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
		"x = torch.rand(4, 4).T; x.view(-1)":                         {"x0.T.reshape(-1)", "x.reshape(-1)"},
		"x = torch.rand(4, 4); x = x.T; x = x.view(-1)":              {"x0.T.reshape(-1)", "x.reshape(-1)"},
		"a = torch.rand(4, 4); a.T.view(-1)":                         {"a.T.reshape(-1)", "a.T.reshape(-1)"},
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

// adviseOn runs a program over a 4x4 x and w, in which f is unknown code.
func adviseOn(t *testing.T, program string) Advice {
	t.Helper()
	var options eval.Options
	for _, text := range []string{"x=4x4", "w=4x4", "f()=4x4", "y.method()=()", "step()=()"} {
		let, err := syntax.ParseLet(&diag.Source{Text: text})
		if err != nil {
			t.Fatal(err)
		}
		options.Lets = append(options.Lets, let)
	}
	return Find(evaltest.Answer(t, program, options))
}

func TestCopiesBeforeAComputationGoTogether(t *testing.T) {
	for program, want := range map[string]struct {
		python string
		saved  int64
	}{
		"a = x.T.contiguous(); b = x.T.contiguous(); y = a + b": {"x.T + x.T", 128},
		"a = x.T.contiguous(); (-2) ** (a - 1)":                 {"(-2) ** (x.T - 1)", 64},
		"(x.T.contiguous() * x).relu().T":                       {"(x.T * x).relu().T", 64},
		"torch.maximum(x.clone(), -x.T.contiguous())":           {"x.maximum(-x.T)", 128},
		"h = x.exp().clone(); h * h":                            {"x * x", 64},
		"h = x.exp(); y = h.clone().sin(); h.sum(); y":          {"x.sin()", 64}, // h has another reader, so it is not computed anew
		"h = x.exp(); x += 1; h.clone().sin()":                  {"x.sin()", 64},
		"x.T.reshape(16)[::4].sin()":                            {"x[0].sin()", 64},
	} {
		fixes := adviseOn(t, program).Fixes
		if len(fixes) == 0 || fixes[0].Python != want.python || fixes[0].BytesSaved.Number() != want.saved {
			t.Errorf("%s: want %v first among %+v", program, want, fixes)
			continue
		}
		alone := evaltest.Answer(t, fixes[0].Chain, eval.Options{Framework: ops.Torch})
		if copies, _ := alone.Copies(len(alone.Steps)); alone.Failure != nil || copies != 0 {
			t.Errorf("%s copies %d times, and fails with %v", fixes[0].Chain, copies, alone.Failure)
		}
	}
}

func TestFixThatBreaksAnotherLineIsWithheld(t *testing.T) {
	const y = "y = x.T.contiguous(); " // step 3
	for program, want := range map[string]*Blocker{
		y + "flat = y.view(-1); y":                    {4, Fails},
		y + "z = y + 1; flat = z.view(-1); y":         {5, Fails},
		y + "f(y); y":                                 {3, ReachesUnknown},
		y + "f(x); y":                                 {0, ReachesUnknown},
		y + "y.method(); y":                           {3, ReachesUnknown},
		y + "f({'image': y}); y":                      {3, ReachesUnknown},
		y + "f(lambda: y.view(-1)); y":                {3, ReachesUnknown},
		y + "step(); y":                               {0, ReachesUnknown},
		y + "print(y.stride()); y":                    {3, LayoutIsRead},
		y + "assert y.is_contiguous(); y":             {3, LayoutIsRead},
		y + "same = y is x; y":                        {3, LayoutIsRead},
		y + "y\n# tlayout: assert contiguous\n":       {3, BreaksAssert},
		y + "y[0] = 1; y":                             nil,
		y + "x += 1; y":                               nil,
		y + "z = y.as_strided((4,), (1,)); y":         nil,
		y + "z = y + 1; v = z.reshape(-1); v += 1; y": nil,
		y + "y.softmax(0); y":                         nil,
	} {
		advice := adviseOn(t, program)
		if drops := slices.ContainsFunc(advice.Fixes, func(f Fix) bool { return f.InputStrides == nil }); drops || !reflect.DeepEqual(advice.Blocker, want) {
			t.Errorf("%s: blocked by %v, want %v; fixes %+v", program, advice.Blocker, want, advice.Fixes)
		}
	}
}

func TestNoFixAtAll(t *testing.T) {
	for _, program := range []string{
		"old = w.clone(); step(); w - old",
		"c = w.half(); step(); c[:2]",
		"x.T.view(-1).zero_(); x",
		"flat = x.T.view(-1); x += 1; flat",
		"with torch.inference_mode():\n  a = x * 2\nw * a.clone()",
		"torch.cat([x[:1], x[1:].detach()])",
		"data = torch.utils.data; next(iter(data.DataLoader(data.TensorDataset(torch.ones(8, 4)), 2)))[0] + 1",
	} {
		if advice := adviseOn(t, program); len(advice.Fixes)+len(advice.Elsewhere) > 0 {
			t.Errorf("%s: %+v", program, advice)
		}
	}
}

// In PyTorch, each of these prints or computes something else without the clone.
func TestACloneThatIsUsedAsAnObjectStays(t *testing.T) {
	for _, use := range []string{
		"print(id(y) == id(x))", "print(len({x, y}))", "print({x: 1}.get(y))", "y.tag = 1; print(hasattr(x, 'tag'))",
		"x.tag = 1; print(hasattr(y, 'tag'))", "y.register_hook(lambda g: g * 0)", "y.retain_grad()", "print(y.is_leaf)",
		"y.grad = x * 2; print(x.grad)", "x.requires_grad_(False); print(y.requires_grad)", "print(isinstance(y, nn.Parameter))",
		"m = nn.Module(); m.y = y; print(len(list(m.parameters())))", "y.contiguous().tag = 1; print(hasattr(x, 'tag'))",
		"print(type(y) is nn.Parameter)", "print(y.__class__)",
	} {
		advice := advise(t, ops.Torch, "x = nn.Parameter(torch.ones(4, 4)); y = x.clone(); "+use+"; (x * y).sum()")
		if len(advice.Fixes)+len(advice.Elsewhere) > 0 {
			t.Errorf("%s: %+v", use, advice)
		}
	}
}

// In the frameworks, each expression gives other values if it is pasted after the write.
func TestAFixIsNotPastedAcrossAnUnseenWrite(t *testing.T) {
	for text, wrong := range map[string]string{
		"y = x.clone().double(); nn.init.ones_(x); y + 1":                                   "x.double() + 1",
		"y = x.clone() * 5; nn.init.ones_(x); y + 1":                                        "(x * 5) + 1",
		"y = x * 2; nn.init.ones_(x); y.clone() + 1":                                        "(x * 2) + 1",
		"y = x * 2; z = y.clone(); nn.init.ones_(z); z + 1":                                 "(x * 2) + 1",
		"a = np.zeros(4); b = a.copy(); s = b * 2; a.flat[0] = 9; print(np.split(b, 2)); s": "x * 2",
	} {
		advice := advise(t, ops.Torch, "x = torch.zeros(4, 4); "+text)
		if fixes := slices.Concat(advice.Fixes, advice.Elsewhere); slices.ContainsFunc(fixes, func(f Fix) bool { return f.Python == wrong }) {
			t.Errorf("%s: %+v", text, fixes)
		}
	}
}

func TestFixKeepsTheTensorThatHasAHook(t *testing.T) {
	advice := advise(t, ops.Torch, "x = torch.ones(4, 4, requires_grad=True); v = x.T; v.register_hook(lambda g: g * 0); v.contiguous().T")
	if len(advice.Fixes) == 0 || slices.ContainsFunc(advice.Fixes, func(f Fix) bool { return f.Python != "x.T" || f.InProgram != "v.T" }) {
		t.Errorf("got %+v", advice.Fixes)
	}
}

func TestFixIsNotWrittenAcrossNoGrad(t *testing.T) {
	advice := adviseOn(t, "t = x.tanh().T.contiguous()\nwith torch.no_grad():\n  m = t.mean()\nt - m")
	fixes := slices.Concat(advice.Fixes, advice.Elsewhere)
	if len(fixes) != 1 || fixes[0].Python != "x.tanh().T" {
		t.Errorf("got %+v", fixes)
	}
}

func TestFixSaysWhatElseTheProgramReturnsDifferently(t *testing.T) {
	fixes := adviseOn(t, "y = x.T.contiguous(); z = y * 2; return y, z").Fixes
	want := []string{"Then the result shares memory with the input and is no longer contiguous.", "Also, step 4 (z) is no longer contiguous."}
	if len(fixes) == 0 || !slices.Equal(fixes[0].Changes, want) {
		t.Errorf("got %+v", fixes)
	}
}

func TestFixesElsewhereWorkTogether(t *testing.T) {
	for program, want := range map[string][]string{
		"x = x.T.contiguous(); w = w.T.contiguous(); x @ w":     {"x.T", "w.T"},
		"f(x.T.contiguous().exp().T.contiguous()); w":           {"x.T.exp().T"},
		"a = x.T.contiguous(); b = w.clone(); (a + b).view(-1)": {"w"},
		// A sum is laid out as its first operand, so only the second copy can go.
		"a = x.T.contiguous(); b = w.T.contiguous(); (a + b).view(-1)": {"w.T"},
	} {
		var got []string
		for _, f := range adviseOn(t, program).Elsewhere {
			got = append(got, f.InProgram)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", program, got, want)
		}
	}
}

func TestOnlyReshapeIsOfferedWhereLaterCodeIsUnknown(t *testing.T) {
	fixes := adviseOn(t, "y = x.T.view(-1); unknown(x)").Fixes
	if len(fixes) != 1 || fixes[0].Python != "x.T.reshape(-1)" {
		t.Errorf("got %+v", fixes)
	}
}

func TestEveryRejectedViewIsRepaired(t *testing.T) {
	fixes := advise(t, ops.Torch, "3x4"+strings.Repeat(" | T | view 3 4", 20)).Fixes
	if !slices.ContainsFunc(fixes, func(f Fix) bool { return !f.Partial && f.Python == "x"+strings.Repeat(".T.reshape(3, 4)", 20) }) {
		t.Errorf("got %+v", fixes)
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
					if g := evaltest.Answer(b, c.chain, eval.Options{Framework: ops.Torch}); advised && len(Find(g).Fixes) == 0 {
						b.Fatal("no fix")
					}
				}
			})
		}
	}
}
