package edit_test

import (
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
)

const prelude = "x = torch.empty(2, 8, 6)\nnorm = nn.LayerNorm(8)\n"

func planFor(t *testing.T, text string, options edit.Options) (*edit.Plan, string) {
	t.Helper()
	g := evaltest.Answer(t, text, eval.Options{})
	options.Effort, options.Proofs, options.MoreRounds = edit.FullEffort, 10, 3
	plan, err := edit.Find(edit.Reading(g), options)
	if err != nil {
		t.Fatal(err)
	}
	return plan, edit.Apply(g.Source, plan.Edits).Text
}

// In each program, «old»new» is an edit that must be made.
func sides(marked string) (before, after string) {
	for {
		same, rest, found := strings.Cut(marked, "«")
		if before, after = before+same, after+same; !found {
			return before, after
		}
		parts := strings.SplitN(rest, "»", 3)
		before, after, marked = before+parts[0], after+parts[1], parts[2]
	}
}

func TestAnEditKeepsThePeakWithinItsLimit(t *testing.T) {
	// x takes 4 MB. Without the copy, big stays alive beside x and x * 3.
	const program = `def f(x):
    big = x * 2
    part = big[:, :10]«.contiguous()»»
    del big
    return part * (x * 3).sum()  # tlayout: assert max-peak=LIMIT
f(torch.empty(1000, 1000))`
	for limit, isDropped := range map[string]bool{"8.5MB": false, "13MB": true} {
		before, after := sides(strings.Replace(program, "LIMIT", limit, 1))
		if _, got := planFor(t, before, edit.Options{}); got == after != isDropped {
			t.Errorf("with a limit of %s, the program becomes\n%s", limit, got)
		}
	}
}

func TestManyEditsAreAllMadeButTheUnsafeOnes(t *testing.T) {
	const safe, unsafe = "(x.mT«.contiguous()»» * 2).sum()\n", "x.mT.contiguous().stride()\n"
	before, after := sides(prelude + strings.Repeat(strings.Repeat(safe, 40)+unsafe, 3) + "x.sum()")
	plan, got := planFor(t, before, edit.Options{})
	if got != after {
		t.Errorf("the program becomes\n%s", got)
	}
	if saved := plan.Before.Sub(plan.After).Number(); saved != 120*2*8*6*4 {
		t.Errorf("the edits save %d bytes", saved)
	}
}

func TestEdits(t *testing.T) {
	for name, marked := range map[string]string{
		"a copy that nothing needs":           "(x.mT«.contiguous()»» * 2).sum()",
		"a clone that nothing needs":          "(x«.clone()»» * 2).sum()",
		"a view after it":                     "x[..., 0]«.contiguous()»».«view»reshape»(-1).sum()",
		"a copy that is needed":               "x.mT.contiguous().view(-1)",
		"two copies in a row":                 "x.mT«.contiguous()»».«view»reshape»(2, 6, 2, 4).transpose(1, 2).contiguous().view(-1)",
		"one copy for three":                  "y = x.mT«».contiguous()»\nfor _ in range(3):\n    y = y + norm(y)",
		"after an operator":                   "a = x.mT\nb = «»(»a + 1«»).contiguous()»\nassert a.stride(1) == 1\nnorm(b) + norm(b)",
		"a whole statement":                   "y = x.mT\n«y = y.contiguous()\n»»y.sum()",
		"all that a block has":                "y = x.mT\nif y.dim():\n    «y = y.contiguous()»pass»\ny.sum()",
		"a statement with a comment":          "y = x.mT\n«y = y.contiguous()  »»# why\ny.sum()",
		"a line of its own":                   "y = (x\n     .mT«\n     .contiguous()»»\n     .sum())",
		"after a comment":                     "y = (x.mT  # a. b\n     «.contiguous()»».sum())",
		"a line of its own after a comment":   "y = (x.mT  # a«\n     .contiguous()»»\n     .sum())",
		"a comment within the call":           "y = x.mT.contiguous(  # why\n).sum()",
		"a caller's batch of one":             "def f(y):\n    return y.repeat(5, 1, 1).sum()\nf(x[0].unsqueeze(0))",
		"a write to another tensor":           "y = x.mT«.contiguous()»»; m = nn.BatchNorm1d(8); m.running_mean.sum(); m(x); y.sum()",
		"expand":                              "x[:, None].«repeat»expand»(«1»-1», 5, «1»-1», «1»-1»).sum()",
		"a dim that is 1 by chance":           "y = torch.empty(x.shape[0] // 2, 8)\ny.repeat(5, 1).sum()",
		"a slice of a cast":                   "x«»[:1]».double()«[:1]»».sum()",
		"a view that raises":                  "x.mT.«view»reshape»(-1)",
		"two that raise, and a drop":          "a = x.mT.«view»reshape»(-1); b = x.mT.«view_as»reshape_as»(a); (x.mT«.contiguous()»» * 2).sum()",
		"negative strides":                    "torch.from_numpy(np.ones((3, 4))[::-1]«».copy()»)",
		"a view that did not run":             "def f(y, flat):\n    y = y.mT«.contiguous()»»\n    if flat:\n        y = y.«view»reshape»(-1)\n    return y.sum()\nf(x, False)",
		"a view of a view that did not run":   "y = x.mT«.contiguous()»».mT\nif x.dim() == 1:\n    y.mT.«view»reshape»(-1)\ny.sum()",
		"a view in a helper that did not run": "def flat(z):\n    return z.«view»reshape»(-1)\ny = x.mT«.contiguous()»»\nif x.dim() == 1:\n    flat(y)\ny.sum()",
		"a view in a caller that did not run": "def f(z):\n    return z.mT«.contiguous()»»\ndef g(z):\n    return f(z).«view»reshape»(-1)\nf(x).sum()",
		"a view in a subclass": "class A:\n    def f(self, z):\n        return z.mT«.contiguous()»»\n" +
			"class B(A):\n    def f(self, z):\n        return super().f(z).«view»reshape»(-1)\nA().f(x).sum()",
		"a view after a branch that ran": "y = x.mT«.contiguous()»»\nif x.dim() == 3:\n    y = y.sum(0, keepdim=True)[0, 0, :1]\ny.«view»reshape»(-1).sum()",
		"a repeat that goes to cat":      "y = x[:, None].«repeat»expand»(«1»-1», 5, «1»-1», «1»-1»)\ntorch.cat((y, y), y.dim() - 1).sum()",
		"a write to a new tensor":        "y = x.mT«.contiguous()»»\nif x.dim() == 1:\n    z = y.new_zeros(3)\n    z[0] = 1\ny.sum()",
		"a log that only prints":         "def log(text): print(text)\nold = x«.clone()»»\nif x.dim() == 1: log('a')\nold.sum()",
		"a logger":                       "import logging\nlog = logging.getLogger()\nold = x«.clone()»»\nif x.dim() == 1: log.info('a')\nold.sum()",
		"a list":                         "a, b = [], []\ny = x.mT«.contiguous()»»\nif x.dim() == 1: b.append(y)\ny.sum()",
		"a change of mode":               "old = x«.clone()»»; norm.eval(); norm(torch.ones(8)); old.sum()",
		"a layer that ran in a branch": "class M(nn.Module):\n    def forward(self, z): return z.sum()\nm = M()\n" +
			"y = x.mT«.contiguous()»»\nif x.dim() == 3: y = m(y)\ny",
		"ops on another tensor":  "m = torch.ones(2); old = x«.clone()»»\nif x.dim() == 1: m = m.float().view(m.size(0), 1)\nold.sum()",
		"every call of the line": "def f(y):\n    return y.mT.contiguous()\nf(x).sum()\nf(x).stride()\nx",
		"named sizes":            "def f(y):\n    return y[..., 0]«.contiguous()»».«view»reshape»(-1).sum()\n# tlayout: call f(torch.empty(B, T, 8))",
		"a constant": "class M(nn.Module):\n    def __init__(self):\n        super().__init__()\n" +
			"        self.register_buffer('w', torch.ones(8, 6)«».t().contiguous().t()»)\n" +
			"    def forward(self, x):\n        return x.flatten(1) * self.w.t().reshape(-1)\nM()(x)",
	} {
		t.Run(name, func(t *testing.T) {
			before, want := sides(prelude + marked)
			plan, got := planFor(t, before, edit.Options{})
			if got != want {
				t.Fatalf("got\n%s\nwant\n%s\nwith the advice %+v", got, want, plan.Advice)
			}
			if again, _ := planFor(t, got, edit.Options{}); len(again.Edits) > 0 || again.Before.String() != plan.After.String() {
				t.Errorf("a second search finds %d edits and %v bytes, after a promise of %v", len(again.Edits), again.Before, plan.After)
			}
		})
	}
}

func TestWhatForbidsAnEdit(t *testing.T) {
	const model = "m = nn.BatchNorm1d(8)\n"
	for text, why := range map[string]string{
		"y = x.mT.contiguous(); x.add_(1); y.sum()":                      "would change different tensors",
		"y = x.mT.contiguous(); y.add_(1); x.sum()":                      "would change different tensors",
		"y = x.mT.contiguous(); s = y.sum(); x.add_(1); y.tolist(); s":   "would change different tensors",
		"y = x.mT.contiguous(); s = y.sum(); x.add_(1); print(y); s":     "would change different tensors",
		"kept = [x.mT.contiguous()]; x.add_(1); x.sum()":                 "would change different tensors",
		"v = x.mT; y = v.contiguous(); print(len({v, y})); y.sum()":      "identity",
		"y = x.mT; norm(y) + norm(y); x.add_(1); y.sum()":                "would change different tensors",
		"y = x.mT.contiguous(); print(y.stride()); y.sum()":              "checks the layout",
		"import kernels; y = x.mT.contiguous(); kernels.run(y); y.sum()": "cannot see",
		"x.mT.contiguous().as_strided((2,), (1,)).sum()":                 "depends on the layout",
		"x.mT.contiguous().numpy().ravel('K').sum()":                     "depends on the layout",
		"F.dropout(x.mT.contiguous()).sum()":                             "random numbers",
		"nn.Parameter(x.mT.contiguous()).sum()":                          "parameter",
		"y = x[:1, None].repeat(1, 5, 1, 1); y[0, 0].zero_(); y.sum()":   "would change different",
		"x.clone()":                     "would share its memory",
		"x[:, None].repeat(1, 5, 1, 1)": "would share its memory",
		"y = x.mT.contiguous()  # tlayout: assert contiguous\ny.sum()":                                        "assertion",
		"y = x.clone()\nif x.dim() == 1:\n    y[0] = 1\ny.sum()":                                              "code that did not run",
		"y = x.mT.contiguous()\nif x.dim() == 1:\n    y.view(torch.int8)\ny.sum()":                            "code that did not run",
		"kept = []\nfor _ in range(1):\n    kept.append(x.clone())\ntorch.stack(kept).sum()":                  "kept, returned or passed on",
		"def f(z):\n    y = z.clone()\n    y[0] = 0\n    return y.sum()\nf(x * 2)":                            "writes to the tensor",
		"y = x.mT.contiguous()\nif x.dim() == 1:\n    F.relu(y, inplace=True)\ny.sum()":                       "code that did not run",
		"y = x.mT.contiguous()\nif x.dim() == 1:\n    for row in y:\n        row.zero_()\ny.sum()":            "code that did not run",
		"y = x.mT.contiguous()\nif x.dim() == 1:\n    nn.init.zeros_(y)\ny.sum()":                             "code that did not run",
		"def f(z):\n    z[0] = 0\ny = x.mT.contiguous()\nif x.dim() == 1:\n    f(y)\ny.sum()":                 "code that did not run",
		"y = x.mT.contiguous()\nif x.dim() == 1:\n    assert y.is_contiguous()\ny.sum()":                      "depends on the layout",
		"y = x.mT.contiguous()\nif x.dim() == 1:\n    y.register_hook(print)\ny.sum()":                        "autograd",
		"F.dropout(x.mT.contiguous(), training=False, inplace=True).sum() + x.sum()":                          "would change different tensors",
		"y = (x[:1] * 2).mT.contiguous(); y.view(-1, 8).add_(1); y.sum()":                                     "would copy at other sizes",
		model + "old = m.weight.data.clone(); torch.optim.SGD(m.parameters()).step(); (m.weight - old).sum()": "would change different tensors",
		model + "old = m.weight.data.clone(); nn.init.zeros_(m.weight); old.sum()":                            "would change different tensors",
		model + "old = m.bias.data.clone(); m.load_state_dict(m.state_dict()); old.sum()":                     "would change different tensors",
		model + "old = m.running_mean.clone(); m(x); old.sum()":                                               "would change different tensors",
		"old = x.clone(); x.data = x * 2; old.sum()":                                                          "would change different tensors",
		"import timer; old = x.clone(); timer.run(lambda: x.zero_()); old.sum()":                              "would change different tensors",
		"y = x * 2; old = y.clone()\nif x.sum() > 0: pass\nelse: nn.init.zeros_(y)\nold.sum()":                "would change different tensors",
		"y = x.mT.contiguous(); x.sum().requires_grad_().register_hook(lambda g: y.view(-1)); y.sum()":        "cannot see",
		"with torch.inference_mode():\n    y = x * 2\n(y.clone() * x).sum()":                                  "inference mode",
		"def f(a):\n    return torch.as_tensor(a)\nf(np.ones(3)[::-1]); f(x); x":                              "other kinds of value",
		model + "old = m.bias.data.clone()\nif x.dim() == 1:\n    m.reset_parameters()\nold.sum()":            "may write to the original",
		"held = [x]; old = x.clone()\nif x.dim() == 1:\n    held[0][0] = 1\nold.sum()":                        "code that did not run",
		"act = nn.ReLU(True); y = x.mT.contiguous()\nif x.dim() == 1:\n    y = act(y)\ny.sum()":               "code that did not run",
		"y = x.mT.contiguous() * 2\nif x.dim() == 1:\n    y.flatten()[0] = 1\ny.sum()":                        "code that did not run",
		"kept = []; kept.append((x * 2)[:, 0].contiguous()); torch.stack(kept).sum()":                         "keep a much larger one alive",
		"def f(z):\n    return (z * 2)[:, 0].contiguous()\nf(x).sum()":                                        "keep a much larger one alive",
		"def log(): x.zero_()\nold = x.clone()\nif x.dim() == 1: log()\nold.sum()":                            "code that did not run",
		"def log(): x.data = x * 2\nold = x.clone()\nif x.dim() == 1: log()\nold.sum()":                       "code that did not run",
		"def reset():\n    global x\n    x += 1\nold = x.clone()\nif x.dim() == 1: n = reset()\nold.sum()":    "code that did not run",
		"from store import cache, print\nold = x.clone()\nif x.dim() == 1: print()\nold.sum()":                "may write to the original",
		"from store import cache\ny = x.mT.contiguous()\nif x.dim() == 1: cache.append(y)\ny.sum()":           "code that did not run",
		"from lora import m\nold = x.clone()\nif x.dim() == 1: m.eval(); m(x)\nold.sum()":                     "may write to the original",
		"act = nn.ReLU(True); y = x.mT.contiguous()\n(act(y) if x.dim() == 1 else y * 2).sum()":               "code that did not run",
		"class M(nn.Module):\n    def forward(self, z): return z.relu_()\nm = nn.ModuleDict({'act': M()}); nn.Sequential(m.act)(x * 2); m.act(x * 2)\n" +
			"y = x.mT.contiguous()\nif x.dim() == 1: y = m.act(y)\ny.sum()": "code that did not run",
		"x.mT.view(-1).add_(1); x": "change only one of the two",
		"w = x.requires_grad_()\nwith torch.no_grad():\n    y = w.clone()\n(y * 2).sum()": "autograd",
		"nn.Conv2d(8, 64, 3)(torch.empty(1, 3, 3, 8).permute(0, 3, 1, 2))":                "another memory format",
	} {
		plan, _ := planFor(t, prelude+text, edit.Options{})
		if len(plan.Edits) > 0 || len(plan.Advice) == 0 || !strings.Contains(plan.Advice[0].Message, why) {
			t.Errorf("%s\ngot the edits %+v and the advice %+v, want none because of %q", text, plan.Edits, plan.Advice, why)
		}
	}
	if plan, _ := planFor(t, prelude+"x.mT.contiguous().sum()  # tlayout: ignore", edit.Options{}); len(plan.Edits) > 0 {
		t.Errorf("an accepted line was edited: %+v", plan.Edits)
	}
}

// In PyTorch, each of these gives other values without its copies, at least once flag is true.
func TestACopyStaysForCodeThatMadeNoStep(t *testing.T) {
	const clone, repacked, write = "y = x.clone()\n", "y = x.mT.contiguous(); s = y.sum()\n", "def write(z): z.zero_()\n"
	for _, text := range []string{
		clone + "n = store.reset() if flag else 0\ny.sum()",
		clone + "flag and store.reset()\ny.sum()",
		clone + "for _ in range(flag): n = store.reset()\ny.sum()",
		clone + "try: assert not flag\nexcept AssertionError: n = store.reset()\ny.sum()",
		"def f():\n    if flag: x.zero_()\n" + clone + "n = f()\ny.sum()",
		"def f():\n    if flag: return F.threshold(x, 9., 3., True)\n" + clone + "f()\ny.sum()",
		"a = np.ones(4); y = torch.from_numpy(a).clone(); flag and a.fill(2); y.sum()",
		"def f():\n    if flag: y.zero_()\n" + repacked + "f()\nx.sum()",
		"y = x.mT\nif flag: store.write(x)\nnorm(y) + norm(y)",
		"def f():\n    if flag: store.reset()\n" + clone + "n = f()\ny.sum()",
		clone + "s = y.sum()\nif flag: store.run(lambda: y.zero_())\nx.sum() + s",
		"def f(z): return store.write(z)\n" + repacked + "if flag: f(y)\nx.sum()",
		write + repacked + "if flag: [write(z) for z in [y]]\nx.sum()",
		"def f(d): d['k'].zero_()\n" + repacked + "if flag: f({'k': y})\nx.sum()",
		repacked + "x.add_(1)\nif flag: s = s + y\ns.sum()",
		"w = x * 2; y = w.mT.contiguous(); y.add_(1)\nif flag: y = y + w.mT\ny.sum()",
		repacked + "x.add_(1); print(y.max(0)); s",
		repacked + "x.add_(1); store.show(y.max(0)); s",
		"w = nn.Parameter(x); y = w.clone(); (y * (2 if type(y) is nn.Parameter else 3)).sum()",
	} {
		if plan, got := planFor(t, prelude+"import store; flag = False\n"+text, edit.Options{}); len(plan.Edits) > 0 {
			t.Errorf("%s\nbecomes\n%s", text, got)
		}
	}
}

func TestNotesAndAdvice(t *testing.T) {
	const heads = "q, k = torch.empty(2, 8, 5, 4), torch.empty(2, 2, 5, 4)\n"
	for text, want := range map[string]string{
		"def f(y):\n    z = y.mT.contiguous()\n    return z\nf(x).sum()": "f() at line 3 then returns a tensor with different strides",
		"x.mT.contiguous()": "The result then has strides (48, 1, 6) instead of (48, 8, 1)",
		heads + "k = k.repeat_interleave(4, 1)\nF.scaled_dot_product_attention(q, k, k)":                               "enable_gqa",
		heads + "k = k[:, :, None].expand(2, 2, 4, 5, 4).reshape(2, 8, 5, 4)\nF.scaled_dot_product_attention(q, k, k)": "enable_gqa",
		heads + "k = k.repeat(1, 4, 1, 1)\nF.scaled_dot_product_attention(q, k, k)":                                    "",
		"q = torch.empty(2, 5, 8, 4).transpose(1, 2)\nq.stride()\n((q @ q.mT) / 2).softmax(-1) @ q":                    "scaled_dot_product_attention",
		"nn.Conv2d(8, 4, 3)(torch.empty(1, 30, 30, 8).permute(0, 3, 1, 2))":                                            "channels_last",
	} {
		plan, _ := planFor(t, prelude+text, edit.Options{})
		var said []string
		for _, e := range plan.Edits {
			said = append(said, e.Notes...)
		}
		for _, advice := range plan.Advice {
			said = append(said, advice.Message)
		}
		if all := strings.Join(said, "\n"); !strings.Contains(all, want) || want == "" && all != "" {
			t.Errorf("%s\ngot %q, want %q", text, all, want)
		}
	}
}

func TestAFileKeepsItsBytes(t *testing.T) {
	const marked = "# caf\xe9\nx = torch.empty(2, 8, 6)\ny = (x\n\t[..., 0]«\n\t.contiguous()»»)\ny.«view»reshape»(-1).sum()  # end"
	before, after := sides(marked)
	plan, _ := planFor(t, before, edit.Options{})
	for name, saved := range map[string]func(string) string{
		"LF":   func(text string) string { return text },
		"CRLF": func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":   func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
	} {
		got, err := edit.ApplyToFile([]byte(saved(before)), &diag.Source{Text: before}, plan.Edits)
		if err != nil || string(got) != saved(after) {
			t.Errorf("%s: got %q and %v", name, got, err)
		}
		for _, changed := range []string{saved(before) + "\n", saved(before[:len(before)-1]), saved("#" + before)} {
			if _, err := edit.ApplyToFile([]byte(changed), &diag.Source{Text: before}, plan.Edits); err != edit.ErrChanged {
				t.Errorf("%s: %q gives %v", name, changed, err)
			}
		}
	}
	if got := edit.LineBefore(plan.Edits, "", 5); got != 6 {
		t.Errorf("the last line was line %d", got)
	}
}
