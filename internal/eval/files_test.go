package eval_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
)

// inFolder writes files, and makes their folder the current one.
func inFolder(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for path, text := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// explainFile runs "FILE" or "FILE::Name". An argument with a ( before any = is a call, and any other a binding.
func explainFile(t *testing.T, input string, args ...string) *graph.Graph {
	t.Helper()
	path, target, _ := strings.Cut(input, "::")
	var lets []string
	var calls []*diag.Source
	for _, arg := range args {
		if name, _, _ := strings.Cut(arg, "="); strings.Contains(name, "(") {
			calls = append(calls, &diag.Source{Text: arg, IsFlag: true})
		} else {
			lets = append(lets, arg)
		}
	}
	options := optionsWith(t, lets)
	options.Target, options.Calls, options.Read = target, calls, readSource
	source, err := readSource(path)
	if err != nil {
		t.Fatal(err)
	}
	return eval.Explain(source, options)
}

func TestImportsOfTheUsersFiles(t *testing.T) {
	inFolder(t, map[string]string{
		"pkg/__init__.py":     "from .shapes import *\nimport missing\nmissing.setup()",
		"pkg/shapes.py":       "__all__ = ['WIDTH']\nWIDTH, HEIGHT = 4, 3\nprint('loaded once')",
		"pkg/nets/ops.py":     "from .. import shapes\nfrom ..shapes import WIDTH\ndef flip(x): return x.view(shapes.HEIGHT, WIDTH).T",
		"pkg/nets/model.py":   "from . import ops\nfrom pkg.shapes import HEIGHT\ndef run(x): return ops.flip(x)[:HEIGHT]",
		"pkg/partial.py":      "import missing\nSIZES = [1]\nfor n in missing.sizes(): SIZES.append(n)\nGOOD = 5",
		"pkg/broken.py":       "def f(:",
		"pkg/ping.py":         "from pkg import pong\ndef size(): return pong.SIZE",
		"pkg/pong.py":         "import pkg.ping\nSIZE = 6",
		"random.py":           "SIZE = 7",
		"vendor/extra.py":     "SIZE = 8",
		"script.py":           "",
		"pkg/nets/runner.py":  "from .ops import flip\nflip(torch.zeros(12))",
		"pkg/nets/guarded.py": "def f(x): return x.T\nif __name__ == '__main__':\n    raise ValueError",
	})
	for _, test := range [][2]string{
		{"import pkg.nets.model\npkg.nets.model.run(torch.zeros(12))", "(3, 3):(1, 4)"},
		{"from pkg.nets import ops as o\nfrom pkg import *\no.flip(torch.zeros(3 * WIDTH))", "(4, 3):(1, 4)"},
		{"from pkg import ping\ntorch.zeros(ping.size())", "(6,):(1,)"},
		{"import random\ntorch.zeros(random.SIZE)", "(7,):(1,)"},
		{"import sys\nsys.path.append('vendor')\nimport extra\ntorch.zeros(extra.SIZE)", "(8,):(1,)"},
		{"from pkg.partial import GOOD, SIZES\nimport pkg.broken\ntorch.zeros(GOOD)", "(5,):(1,)"},
		{"from pkg.partial import SIZES\ntorch.zeros(SIZES)", "unsupported 3:10 tlayout cannot know what missing.sizes returns"},
		{"from pkg.broken import f\nf(torch.zeros(1))", "unsupported 2:1 tlayout cannot know what pkg.broken.f returns: pkg/broken.py cannot be read: line 1"},
		{"from pkg import *\ntorch.zeros(HEIGHT)", "syntax 2:13 HEIGHT has no value"},
	} {
		if err := os.WriteFile("script.py", []byte(test[0]), 0o644); err != nil {
			t.Fatal(err)
		}
		g := explainFile(t, "script.py")
		if got := filepath.ToSlash(describe(g)); !strings.HasPrefix(got, test[1]) || len(g.Printed) > 1 || g.Failure == nil && g.Unknown != nil {
			t.Errorf("%s\n got %s, printed %q, unknown %v\nwant %s", test[0], got, g.Printed, g.Unknown, test[1])
		}
	}
	g := explainFile(t, "pkg/nets/runner.py")
	if got := describe(g); !strings.HasPrefix(got, "(4, 3):(1, 4)") || filepath.Base(g.Final().Place.Source.Name) != "ops.py" {
		t.Errorf("a relative import in the main file: %s", got)
	}
	if got := describe(explainFile(t, "pkg/nets/guarded.py::f", "x=3x4")); !strings.HasPrefix(got, "(4, 3):(1, 4)") {
		t.Errorf("a file with a target runs its main block: %s", got)
	}
}

const model = `
from dataclasses import dataclass
import torch
from torch import nn

@dataclass
class Config:
    width: int = 8

class Block(nn.Module):
    def __init__(self, config, window=(2, 2)):
        super().__init__()
        self.window = window
        self.mlp = nn.Sequential(nn.Linear(config.width, 16), nn.GELU())

    @torch.no_grad()
    def forward(self, x):
        return self.mlp(x).unflatten(-1, (*self.window, -1))

    def weight(self, rows):
        return self.mlp[0].weight[:rows].T

    @staticmethod
    def flip(x):
        return x.T

class Wide(nn.Linear):
    pass

class Passing(Block):
    def __init__(self, **settings):
        super().__init__(**settings)

def halve(x, /, dim=0):
    return x.chunk(2, dim)
`

func TestTargetsAndCalls(t *testing.T) {
	inFolder(t, map[string]string{"model.py": model, "marked.py": model + "# tlayout: call halve(torch.empty(B, 6), 1)"})
	for _, test := range []struct {
		input, want string
		args        []string
	}{
		{"model.py::Block", "(3, 2, 2, 4):(16, 8, 4, 1)", []string{"config=Config()", "x=3x8"}},
		{"model.py::Block.forward", "(B, 4, 1, 4):(16, 4, 4, 1)", []string{"config=Config(width=C)", "x=BxC", "window=(4, 1)"}},
		{"model.py::Block.weight", "(8, 2):(1, 8)", []string{"config=Config()", "rows=2"}},
		{"model.py::Block.flip", "(4, 3):(1, 4)", []string{"x=3x4"}},
		{"model.py::Wide", "(3, 5):(5, 1)", []string{"in_features=4", "out_features=5", "input=3x4"}},
		{"model.py::Passing", "(3, 4, 1, 4):(16, 4, 4, 1)", []string{"config=Config()", "B=3", "x=Bx8", "window=(4, 1)"}},
		{"model.py::halve", "(3, 2):(4, 1)", []string{"x=(3, 4)", "dim=1"}},
		{"model.py", "(B, T, 2, 2, 4):(16*T, 16, 8, 4, 1)", []string{"Block(Config())(torch.empty(B, T, 8))"}},
		{"model.py", "(5, 3):(6, 1)", []string{"halve(x, 1)", "x=5x6"}},
		{"marked.py", "(B, 3):(6, 1)", nil},
		{"marked.py", "(7, 3):(6, 1)", []string{"B=7"}},
		{"model.py", "syntax 1:1 model.py defines no Blok; did you mean Block?", []string{"Blok(Config())"}},
		{"model.py", "unsupported 35:12 x has no value, so tlayout assumed that it is a size", []string{"halve(x)"}},
		{"model.py::Blok", "syntax 1:1 model.py defines no Blok; did you mean Block?", nil},
		{"model.py::Block.wieght", "syntax 1:1 Block has no method wieght; did you mean weight?", nil},
		{"model.py::Block", "syntax 17:9 config and x have no value", nil},
		{"model.py", "syntax 1:1 this code defines Config, Block, Wide, Passing and halve, but makes no tensor", nil},
	} {
		g := explainFile(t, test.input, test.args...)
		if got := describe(g); !strings.HasPrefix(got, test.want) || g.Failure == nil && g.Unused != nil {
			t.Errorf("%s with %q\n got %s, unused %q\nwant %s", test.input, test.args, got, g.Unused, test.want)
		}
	}
}

func TestALayerIsOneStepAndAWeightIsOneOnceItIsUsed(t *testing.T) {
	g := explainWith(t, `
class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stack = nn.ModuleList(nn.Sequential(nn.Conv1d(4, 4, 3, padding=1, padding_mode="reflect"), nn.ReLU()) for _ in range(2))
        self.head = nn.Linear(4, 2)
    def forward(self, x):
        x = self.stack[1](x)
        return x.mT @ self.head.weight.T
Net()(torch.zeros(2, 4, 5))`)
	var got []string
	for _, step := range g.Steps {
		got = append(got, fmt.Sprint(step.Module, ":", step.Text, step.Inputs))
	}
	want := ":torch.zeros(2, 4, 5)[] | stack.1.0:Conv1d in self.stack[1](x)[0] | stack.1.1:ReLU in self.stack[1](x)[1] | " +
		":mT[2] | :self.head.weight[] | :T[4] | :x.mT @ self.head.weight.T[3 5]"
	if strings.Join(got, " | ") != want {
		t.Fatalf("got  %s (%v)\nwant %s", strings.Join(got, " | "), g.Failure, want)
	}
	replay := g.Replay(nil)
	for i := range g.Steps {
		if was, now := &g.Steps[i], &replay.Steps[i]; fmt.Sprint(was.Tensor.ByteStrides(), was.BytesCopied()) != fmt.Sprint(now.Tensor.ByteStrides(), now.BytesCopied()) {
			t.Errorf("step %d differs in a replay", i)
		}
	}
}

func TestLoadingReadsTheHeader(t *testing.T) {
	options := optionsWith(t, nil)
	options.LoadAll = func(string) ([]eval.Stored, error) {
		stored := *explainWith(t, "3x4 | T").Final().Tensor
		stored.Step, stored.Storage.ID = -1, -1
		return []eval.Stored{{Name: "model.fc.weight", Tensor: &stored}}, nil
	}
	for _, test := range [][2]string{
		{"torch.load('a.pt', map_location='cpu')['model']['fc.weight'][1:]", "(3, 3):(1, 4)+1"},
		{"from safetensors.torch import load_file\n[t for t in load_file('a.safetensors').values()][0].T", "(3, 4):(4, 1)"},
		{"torch.load('a.pt')['epoch']", "unsupported 1:1 of a PyTorch checkpoint"},
		{"torch.load('a.pt', map_location='cuda')", "unsupported 1:1 tlayout does not know these options"},
		{"import lib\nlib.save('a.pt')\ntorch.load('a.pt')", "unsupported 3:1 the program may have written this file"},
	} {
		if got := describe(eval.Explain(&diag.Source{Text: test[0]}, options)); !strings.HasPrefix(got, test[1]) {
			t.Errorf("%s\n got %s\nwant %s", test[0], got, test[1])
		}
	}
}
