package eval_test

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
)

// runScript runs Python, with a last line that gives it a result.
func runScript(t *testing.T, text string) *graph.Graph {
	t.Helper()
	g := eval.Explain(&diag.Source{Name: "script.py", Text: text + "\nimport numpy\nnumpy.zeros(1)"}, eval.Options{})
	if g.Failure != nil {
		t.Fatalf("%s\n%s", text, describe(g))
	}
	return g
}

func TestEveryLibraryModuleImports(t *testing.T) {
	modules := 0
	err := fs.WalkDir(os.DirFS("../python/lib/py"), ".", func(path string, _ fs.DirEntry, err error) error {
		if path, isPython := strings.CutSuffix(path, ".py"); isPython {
			modules++
			name := strings.ReplaceAll(strings.TrimSuffix(path, "/__init__"), "/", ".")
			// A module's Python runs when its names are first needed.
			if g := runScript(t, "from "+name+" import *\nprint('done')"); len(g.Unknown)+len(g.Assumed) > 0 || !slices.Equal(g.Printed, []string{"done"}) {
				t.Errorf("%s: printed %q, unknown %v, assumed %v", name, g.Printed, g.Unknown, g.Assumed)
			}
		}
		return err
	})
	if err != nil || modules == 0 {
		t.Fatal(modules, err)
	}
}

// Real Python cannot be the reference for what tlayout does not know.
func TestLibraryKeepsUnknownValuesApartFromKnownOnes(t *testing.T) {
	const imports = "import absent, argparse, collections.abc, copy, dataclasses, enum, functools, inspect, os, random, sys, time, tqdm.auto\n"
	for _, c := range []struct {
		text, printed    string
		unknown, assumed int
	}{
		{"@dataclasses.dataclass\nclass C:\n a: int = absent.a\n b: int = 2\nprint(copy.deepcopy(C()), C(absent.b, 3).b)", "C(a=<unknown>, b=2) 3", 0, 0},
		{"print(collections.namedtuple('P', 'a b')(absent.a, 2), functools.partial(absent.f, 1).args)", "P(a=<unknown>, b=2) (1,)", 0, 0},
		{"class E(enum.Enum):\n A = absent.a\n B = 2\nprint(E.A.name, E.A.value, E.B.value)", "A <unknown> 2", 0, 0},
		{"class M(absent.Base): pass\nprint(isinstance(M(), collections.abc.Mapping))", "<unknown>", 0, 0},
		{"print(functools.cache(lambda f: 1)(absent.f))", "1", 0, 1},
		{"print(inspect.signature(functools.reduce))", "<unknown>", 1, 0},
		{"random.seed(0)\nprint(random.randint(0, 9), random.choice((1, 2)), random.random() < 0.5, time.time() > 0)", "<unknown> <unknown> <unknown> <unknown>", 0, 0},
		{"items = [1, 2]\nrandom.shuffle(items)\nprint(items, random.choice([len, max]))", "[<unknown>, <unknown>] <unknown>", 1, 0},
		{"print(os.getenv('RANK', 0), os.path.exists('.'), os.path.join(os.getcwd(), 'a'))", "0 <unknown> <unknown>", 0, 1},
		{"print(os.environ['RANK'])", "<unknown>", 1, 0},
		{"p = argparse.ArgumentParser()\np.add_argument('data')\np.add_argument('-n', default=2)\nprint(p.parse_args())", "Namespace(data=<unknown>, n=2)", 1, 1},
		{"print('hidden', file=sys.stderr)\nprint(list(tqdm.auto.tqdm('ab', desc='x')), list(tqdm.trange(2)))", "['a', 'b'] [0, 1]", 0, 0},
	} {
		g := runScript(t, imports+c.text)
		if got := strings.Join(g.Printed, "\n"); got != c.printed || len(g.Unknown) != c.unknown || len(g.Assumed) != c.assumed {
			t.Errorf("%s\nprinted %q, unknown %v, assumed %v", c.text, got, g.Unknown, g.Assumed)
		}
	}
}
