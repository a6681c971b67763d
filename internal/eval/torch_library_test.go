package eval_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/python/lib"
)

const torchImports = "import absent, torch\nimport torch.nn.functional as F\nfrom torch import nn\n"

func TestEveryListedLayerAndFunctionExists(t *testing.T) {
	rows := lib.Ops()
	if !slices.ContainsFunc(rows, func(op *ops.Op) bool { return op.Usage() == "Flatten [start_dim=1] [end_dim=-1]" }) {
		t.Error("the rows lack Flatten, or its parameters")
	}
	for _, op := range rows {
		for use := range strings.SplitSeq(op.Python(), " or ") {
			g := runScript(t, torchImports+"print("+strings.TrimSuffix(use, "(…)")+".__name__)")
			if !slices.Equal(g.Printed, []string{op.Name()}) {
				t.Errorf("%s is %q", use, g.Printed)
			}
		}
	}
}

func TestALayerIsOneStepForEachResult(t *testing.T) {
	for text, want := range map[string][]string{
		"nn.Sequential(nn.Conv2d(2, 2, 1, padding=1, padding_mode='reflect'), nn.ReLU()).half().float()(x)": {"0", "1"},
		"nn.Sequential(nn.utils.weight_norm(nn.Linear(4, 4)), nn.Sequential(nn.Identity()))(x)":             {"0", "1.0"},
		"nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8), 2, nn.LayerNorm(4))(x)":                 {"layers.0", "layers.1", "norm"},
		"nn.Sequential(nn.LSTM(4, 4))(x)": {"0", "0", "0"},
	} {
		g := runScript(t, torchImports+"x = torch.ones(2, 3, 4)\n"+text)
		var paths []string
		for _, step := range g.Steps[1 : len(g.Steps)-1] {
			paths = append(paths, step.Module)
		}
		if !slices.Equal(paths, want) {
			t.Errorf("%s\nmakes steps in %q, want %q", text, paths, want)
		}
	}
}

func TestModulesGoOnPastWhatIsUnknown(t *testing.T) {
	const model = "m = nn.Sequential(nn.Linear(2, 3))\n"
	for text, want := range map[string]string{
		"m.extra = absent.Layer()\nprint(m.eval().half()[0].weight.dtype, sum(p.numel() for p in m.parameters()))":              "torch.float16 <unknown>",
		"m.append(nn.LSTM(absent.size, 2))\nprint(len(m), m(torch.ones(2)))":                                                    "2 <unknown>",
		"m.load_state_dict(absent.state)\nprint(m[0].weight.stride())":                                                          "(2, 1)",
		"print(nn.init.normal_(torch.zeros(1)).item() == 0, F.mse_loss(torch.ones(1), torch.ones(1), reduce=False).item() > 1)": "<unknown> <unknown>",
		"w = torch.zeros(1, requires_grad=True)\ntorch.optim.SGD([w]).step()\nprint(w.item() == 0)":                             "<unknown>",
	} {
		if got := strings.Join(runScript(t, torchImports+model+text).Printed, "\n"); got != want {
			t.Errorf("%s\nprinted %q, want %q", text, got, want)
		}
	}
}

func TestSettingsThatWouldChangeLayoutsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"with torch.autocast('cpu', torch.float64): pass":             "autocast",
		"torch.compile(nn.ReLU())":                                    "torch.compile",
		"torch.set_default_dtype(torch.float64)":                      "default dtype",
		"import lib\ntorch.set_default_device(lib.device)":            "default device",
		"x = torch.ones(4); y = x[1:]; x.resize_(8)":                  "a larger storage",
		"nn.GRU(2, 2).cuda()(torch.ones(3, 2, device='cuda'))":        "on the CPU",
		"F.huber_loss(torch.ones(2), torch.ones(2, dtype=torch.int))": "one floating dtype",
		"layer = nn.TransformerEncoderLayer(4, 2, batch_first=True)\nencoder = nn.TransformerEncoder(layer, 1).eval().requires_grad_(False)\n" +
			"encoder(torch.ones(2, 3, 4), src_key_padding_mask=torch.rand(2, 3) > 0.5)": "enable_nested_tensor",
	} {
		g := eval.Explain(&diag.Source{Text: torchImports + text + "\ntorch.ones(1)"}, eval.Options{})
		if g.Failure == nil || g.Failure.Kind != diag.Unsupported || !strings.Contains(g.Failure.Message(), want) {
			t.Errorf("%s\n got %s\nwant unsupported, with %q", text, describe(g), want)
		}
	}
}

// Each want is what PyTorch 2.13's profiler shows.
func TestCopiesInAGroupedConvolution(t *testing.T) {
	const operands = "x = torch.ones(9).double().as_strided((1, 4, 1, 2), (16, 1, 3, 4), 1)\n" +
		"w = torch.ones(55).double().as_strided((4, 1, 4, 3), (13, 1, 3, 1), 4)\n"
	for call, want := range map[string]int64{
		operands + "F.conv_transpose2d(x, w, None, 1, 1, 0, 2, 1)":                                   576,
		"F.conv3d(torch.ones(2, 4, 2, 2, 2).double(), torch.ones(2, 2, 1, 1, 1).double(), groups=2)": 0,
	} {
		var got int64
		for _, hidden := range explainWith(t, call).Final().Hidden {
			got += hidden.Bytes.Number()
		}
		if got != want {
			t.Errorf("%s copies %d bytes inside, want %d", call, got, want)
		}
	}
}
