package eval_test

import (
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/graph"

	"github.com/tlayout/tlayout/internal/ops"
)

func TestWhatCannotBeKnownIsNotPrintedAsIfItWere(t *testing.T) {
	const start = "import lib\nx, r, w = torch.zeros(2, 3), torch.rand(1), torch.ones(3, requires_grad=True)\n"
	for _, test := range [][2]string{
		{"seen, n = [], 1\nlib.net().hook(lambda y: seen.append(y))\nprint(len(seen), n)", "<unknown> 1"},
		{"n = 1\ndef bump():\n    global n\n    n += 1\nlib.run(lambda: bump())\nprint(n)", "<unknown>"},
		{"class C:\n    def f(self, y): self.outs[0] = y\nc = C()\nc.outs, c.n = {}, 1\nlib.hook(c.f)\nprint(c.outs, c.n)", "<unknown> 1"},
		{"order = [0, 1]\nnp.random.shuffle(order)\nprint(order[0], len(order))", "<unknown> 2"},
		{"out = torch.empty(0)\nlib.f(x, out=out)\nprint(out.shape)", "<unknown>"},
		{"print(torch.nan_to_num(torch.empty_strided((3, 1), (1, 7)), out=torch.empty(0)).stride())", "<unknown>"},
		{"torch.utils.swap_tensors(r, w)\nprint(r.shape, w.shape)", "<unknown> <unknown>"},
		{"c = nn.Conv2d(3, 4, 3)\nnn.utils.made_up_conversion(c, torch.channels_last)\nprint(c.weight.stride())", "<unknown>"},
		{"from torch.nn.utils import prune\nc = nn.Linear(2, 3)\nprune.identity(c, 'weight')\nprint(c.weight_mask, c.weight_orig.shape, hasattr(c, 'weight_mask'))", "<unknown> <unknown> <unknown>"},
		{"c = nn.Linear(2, 3)\nnn.utils.prune.global_unstructured([(c, 'weight')])\nprint(c.weight.is_leaf, c.weight_mask, c.in_features)", "<unknown> <unknown> 2"},
		{"c = nn.Sequential(nn.Linear(2, 3))\nlib.tag(c)\nprint(c[0].tag, c[0].bias.shape, hasattr(c, 'module'))", "<unknown> torch.Size([3]) False"},
		{"print(type(x.max(0)), isinstance(x.max(0), tuple), type(x.split(1)))", "<unknown> True <class 'tuple'>"},
		{"print(np.random.choice(5, 2, replace=False).flags.owndata, np.random.choice(5, 2).flags.owndata)", "<unknown> True"},
		{"print(np.polyfit([0, 1], [0, 1], 1).flags.owndata)", "<unknown>"},
		{"a = np.zeros(1)\na.flat[0] = 1\nprint(a.item())", "<float>"},
		{"a, b = copy.deepcopy([x, x.view(6)])\nprint(a.shape, b.shape)", "<unknown> <unknown>"},
		{"items = iter([1, 2])\nlib.take(items)\nprint(list(items))", "<unknown>"},
		{"print(nn.__dict__['ReLU'](), vars(nn.functional)['relu'](x).shape, 'relu' in F.__dict__)", "ReLU() torch.Size([2, 3]) <unknown>"},
		{"seen = []\nw.register_hook(lambda g: seen.append(g))\nprint(seen)\nw.sum().backward()\nprint(seen)", "[]|<unknown>"},
		{"w.grad = None\nprint(w.grad)\nlib.scale(w.sum()).backward()\nprint(w.grad)", "None|<unknown>"},
		{"torch.distributed.init_process_group()\nprint(torch.distributed.is_initialized(), np.nan is np.nan)", "<unknown> <unknown>"},
		{"y = torch.zeros(1)\nF.batch_norm(torch.ones(3, 1), y, torch.ones(1), training=True)\nprint(y.item())", "<float>"},
		{"y = torch.tensor([[3.0]])\nF.embedding(torch.tensor([0]), y, max_norm=1.0)\nprint(y.item())", "<float>"},
		{"x -= lib.grad(x)\nprint(x.stride(), x[0, 0].item())", "(3, 1) <float>"},

		{"n = 0\ndef bump():\n    global n\n    n += 1\nif r > 0 and bump(): pass\nprint(n)", "<unknown>"},
		{"b = torch.ones(2, 3)\nc = x if r > 0 else b\nc += 1\nprint(b[0, 0].item())", "<float>"},
		{"y = x[:] if r > 0 else x\nprint(y is x)", "<unknown>"},
		{"y = x * w if r > 0 else x * 2\nprint(y.requires_grad)", "<unknown>"},
		{"if r > 0: x.add_(w)\nprint(x.requires_grad)", "<unknown>"},
		{"b = nn.Linear(2, 1).bias\nif r > 0: b.data.fill_(1)\nprint(b.item())", "<float>"},
		{"if r > 0 or x.T.contiguous().sum() > 0: raise ValueError\nprint(1)", "1"},
		{"import sys\ntry:\n    if r > 0: raise ValueError\nexcept Exception:\n    sys.exit(1)\nprint(1)", "1"},
		{"if r > 0: lib.save(x)\nprint(x.shape)", "torch.Size([2, 3])"},
	} {
		g := explainWith(t, start+test[0]+"\nx.T")
		if got := strings.Join(g.Printed, "|"); got != test[1] || g.Failure != nil {
			t.Errorf("%s\n got %s (%v)\nwant %s", test[0], got, g.Failure, test[1])
		}
	}
}

func TestABranchOnDataStopsWhereItsSidesCanBeToldApart(t *testing.T) {
	const start = "x, y, r = torch.zeros(2, 3), torch.ones(2, 3), torch.rand(1)\n"
	for _, program := range []string{
		"try:\n    if r > 0: raise KeyError\nexcept LookupError:\n    x = x.T\nx",
		"try:\n    assert r > 0\nexcept AssertionError:\n    x = x.T\nx",
		"a, b = [1], [1]\n(a if r > 0 else b).append(2)\ntorch.zeros(len(b))",
		"if r > 0: x.data = y\nx",
		"(x if r > 0 else y).t_()\ny",
		"(x * torch.ones(3, requires_grad=True) if r > 0 else x * 2).numpy()",
	} {
		if got := describe(explainWith(t, start+program)); !strings.HasPrefix(got, "unsupported") {
			t.Errorf("%s\n got %s", program, got)
		}
	}
}

func TestWhatIsAssumedOfAnUnknownCallIsListed(t *testing.T) {
	g := explainWith(t, "import lib\nlib.f([1])\nlib.f(1)\ntry:\n    lib.f()\nexcept OSError:\n    pass\ntorch.zeros(1)")
	if got := lines(g.Assumed); got != "[2 5]" {
		t.Errorf("assumptions at %s", got)
	}
}

func TestARandomOrderLeavesValuesUnknown(t *testing.T) {
	const start = "from torch.utils.data import *\nx = torch.arange(4)\n" +
		"class Logged(Dataset):\n    last = None\n    def __len__(self): return 4\n    def __getitem__(self, i):\n        self.last = i\n        return i\n" +
		"def first(*args, **options): return next(iter(DataLoader(*args, **options)))\n"
	for _, test := range [][2]string{
		{"print(first(TensorDataset(x), 2, True)[0].tolist(), x.tolist())", "[<unknown>, <unknown>] [0, 1, 2, 3]"},
		{"print(first(random_split(x, [2, 2])[0]).item(), first(x, sampler=torch.randperm(4).tolist()).item())", "<unknown> <unknown>"},
		{"d = Logged()\nd.last = None\nprint(first(d, 2, True, collate_fn=list), d.last)", "[<unknown>, <unknown>] <unknown>"},
		{"d = Logged()\nd.last = None\nprint(first(d, 2, num_workers=1), d.last)", "tensor([0, 1]) <unknown>"},
		{"print(first(x, 2, True, collate_fn=list)[0].storage_offset(), first(x, num_workers=1, collate_fn=list)[0].data_ptr() == x.data_ptr())", "<unknown> <unknown>"},
		{"first(x, num_workers=1, collate_fn=lambda b: b[0].add_(1) * 1)\nprint(x[0].item())", "<unknown>"},
		{"class Some(Logged):\n    def __getitems__(self, some): return [x[:i] for i in some]\nprint(first(Some(), shuffle=True).shape)", "<unknown>"},
		{"class Flips(Logged):\n    def __getitem__(self, i):\n        if torch.rand(1) < 0.5: return x.flip(0)\n        return x\nprint(first(Flips(), shuffle=True).shape)", "<unknown>"},
		{"class Slow(Logged):\n    def __getitem__(self, i): return sum(1 for _ in range(10**7))\nprint(first(Slow(), shuffle=True).shape)", "<unknown>"},
		{"class Stops(Logged):\n    def __getitem__(self, i):\n        with torch.autocast('cpu'), torch.device('meta'): torch.compile(len)\n" +
			"first(Stops(), shuffle=True)\ny = torch.eye(2) @ torch.eye(2)\nprint(y.dtype, y.device)", "torch.float32 cpu"},
		{"some = TensorDataset(x[torch.rand(4) > 0.5])\nprint(first(some), random_split(some, [0.5, 0.5])[0])", "<unknown> <unknown>"},
		{"print(len(random_split(range(3_000_000), [0.5, 0.5])[0]))", "<unknown>"},
		{"print(first([x, x[:2]], shuffle=True).shape, first({'a': 1}, sampler=SubsetRandomSampler(['a'])))", "<unknown> <unknown>"},
	} {
		g := explainWith(t, start+test[0]+"\nx + 1")
		if got := strings.Join(g.Printed, "|"); got != test[1] || g.Failure != nil {
			t.Errorf("%s\n got %s (%v)\nwant %s", test[0], got, g.Failure, test[1])
		}
	}
}

// A suggested fix is written from a step's arguments.
func TestAMoveToMetaKeepsItsArgumentAndIsNoted(t *testing.T) {
	step := explainWith(t, "torch.ones(2).to('meta')").Final()
	if step.Args[1].Value != ops.Str(ops.Meta) || len(step.Notes) != 1 || !step.HasNote(ops.DeviceDependent) {
		t.Errorf("arguments %v, notes %v", step.Args, step.Notes)
	}
}

func TestOneThreadIsListedAsAnAssumption(t *testing.T) {
	if got := lines(explainWith(t, "torch.set_num_threads(2)\ntorch.set_num_threads(1)\ntorch.zeros(1)").Assumed); got != "[2]" {
		t.Errorf("assumptions at %s", got)
	}
}

// A fix keeps the layout and the memory of a tensor that is passed to other code.
func TestATensorEscapesToWhatTheGraphDoesNotShow(t *testing.T) {
	for _, use := range []string{"nn.init.zeros_(y)", "y.t_()", "z = x * 2 if torch.rand(1) > 0 else y.view(-1).view(2, 3) * 2"} {
		if g := explainWith(t, "x = torch.zeros(2, 3)\ny = x.clone()\n"+use+"\nx + 1"); g.Steps[1].Escapes&graph.Passed == 0 {
			t.Errorf("y does not escape in %s (%v)", use, g.Failure)
		}
	}
}

func TestAStatementThatIsPassedOverSpoilsWhatItsFunctionsChange(t *testing.T) {
	inFolder(t, map[string]string{
		"sizes.py": "import lib\nA, B = {'n': 1}, 2\nclass C: n = 1\ndef init():\n    for n in lib.sizes(): A['n'] = C.n = n\ninit()\n",
		"main.py":  "import sizes, torch\nprint(sizes.A['n'], sizes.C.n, sizes.B)\ntorch.zeros(1)\n",
	})
	if g := explainFile(t, "main.py"); strings.Join(g.Printed, "|") != "<unknown> <unknown> 2" {
		t.Errorf("got %q (%v)", g.Printed, g.Failure)
	}
}

func TestPeakCountsWhatContainersHeld(t *testing.T) {
	for _, program := range []string{
		"kept = [x + i for i in range(3)]\nkept.clear()",
		"kept = {}\nkept['a'] = x + 1\nb, c = x + 2, x + 3\ndel kept['a']",
		"class C: pass\ndef f():\n    c = C()\n    c.a = x + 1\n    b = x + 2\n    return x + 3\nf()",
	} {
		g := explainWith(t, "x = torch.zeros(25)\n"+program)
		if got := g.Peak(len(g.Steps)).String(); got != "400" {
			t.Errorf("%s\n has a peak of %s (%v), want four tensors of 100 bytes", program, got, g.Failure)
		}
	}
}
