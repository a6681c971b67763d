package main

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/cli"
)

func run(stdin string, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = cli.Main(args, strings.NewReader(stdin), &out, &errs)
	return status, out.String(), errs.String()
}

// explainEveryWay requires that no input panics, that the formats agree on the status, and that each stays well formed.
func explainEveryWay(t *testing.T, text string, flags ...string) {
	explain := func(more ...string) (int, string, string) {
		return run(text, append(append([]string{"explain", "--file", "-"}, flags...), more...)...)
	}
	status, report, _ := explain("--json", "--fixes")
	badFormat := strings.Contains(report, "%!") && !strings.Contains(text+strings.Join(flags, ""), "!")
	if !json.Valid([]byte(report)) || badFormat {
		t.Fatalf("bad JSON: %s", report)
	}
	tableStatus, table, errors := explain()
	if tableStatus != status || (status == 2) != (errors != "") {
		t.Fatalf("status %d with --json, and %d without, with %q on stderr", status, tableStatus, errors)
	}
	if strings.ContainsAny(table+errors, "\x00\a\b\r\x1b") {
		t.Fatalf("a control character got through: %q", table+errors)
	}
	if status == 2 {
		return
	}
	explain("--access", "--kernel", "c", "--format", "markdown")
	_, picture, _ := explain("--format", "svg")
	for decoder := xml.NewDecoder(strings.NewReader(picture)); ; {
		if _, err := decoder.Token(); err == io.EOF {
			return
		} else if err != nil {
			t.Fatalf("bad SVG: %v", err)
		}
	}
}

func frameworkFlag(numpy bool) string {
	if numpy {
		return "--framework=numpy"
	}
	return "--framework=torch"
}

func FuzzChain(f *testing.F) {
	for _, chain := range []string{
		"3x4 | T | reshape 12 | assert no-copy max-peak=1KiB shape=(12,)",
		"(8, 16, 12) bf16 | view 8 16 3 4 | transpose 1 2 | [..., ::2, None] | contiguous | view int16",
		"2x3x4x5 strides=(60, 1, 15, 3) offset=8 | chunk 3 1 pick=0 | to float16 channels_last | flip 0 1",
		"3x4 float64 order=F | reshape 2x6 order=F copy=False | rot90 | sliding_window_view 2 axis=0 | ravel K",
		"(B, T, H*D) | view B T H D | transpose 1 2 | [1:] | reshape -1 T D | unfold 1 2 2",
		"6 complex64 | as_strided (2, 2) (1, 2) 1 | view_as_real | diagonal | expand 2 -1 -1 | repeat 1 2 1 | numpy | from_numpy",
		"0 int8 order=C | as_strided (3, 4) (4, 2) | diagonal | ascontiguousarray | T | copy", // elements of no input
		"（3，4）｜.T # comment\n| softmax -1 | roll 1 0 | pad (1, 1) reflect | split [1, 4] 1 | tile 2 | sum 0",
	} {
		f.Add(chain, strings.Contains(chain, "order="))
	}
	f.Fuzz(func(t *testing.T, chain string, numpy bool) { explainEveryWay(t, chain, frameworkFlag(numpy)) })
}

func FuzzPython(f *testing.F) {
	f.Add("def f(self, x, n=2):\n  B, *r = x.size()\n  q, k = self.l(x).chunk(n, dim=-1)\n  return (q @ k.mT).softmax(-1)[:, ::2]", "self.l=nn.Linear(4, 8)")
	f.Add(">>> import numpy as np\n>>> a = np.zeros((2, 3), 'f4').T[[0, 1]]; a += 1\n>>> print(f'{a.shape=}', len(a), a.flags.c)", "n=2..8")
	f.Add("y = torch.cat([x, x * 2], 1); y[0] = 1; del x  # tlayout: assert no-copy\nassert y.stride()[-1] == 1, 'no'", "x=BxTx4 half")
	f.Add("a, b = g(x, **kw); s = list(range(3))[::-1] + [1] * 2\nF.pad(a, (1, 1)).permute(*s[1:3]).max(0).values", "g()=2x3 | T; 4x4")
	f.Add("with torch.no_grad():\n  z = F.conv2d(torch.ones(1, 2, 4, 4), torch.ones(2, 2, 1, 1)).where(x[0, 0] > 0, 0.)", "w=[1, 2]")
	f.Add("class A(nn.Module):\n def __init__(s, n):\n  super().__init__()\n  s.p = nn.Parameter(torch.ones(4))\n"+
		"  s.l = nn.ModuleList(nn.Linear(4, 4) for _ in range(n))\n def forward(s, x):\n  for l in s.l:\n"+
		"   x = l(x.transpose(0, 1)).contiguous() * s.p  # tlayout: assert contiguous\n  return x[:, [-1]]\nA(n)(x)", "n=15")
	f.Add("def g(t):\n for i in range(3):\n  try: yield t.mT.view(-1)\n  except RuntimeError: yield t[i % 2].T.flatten()\n"+
		"d = {i: v for i, v in enumerate(g(y))}\nmatch d:\n case {0: a, **r}: print(a.stride(), a._base is y)\nd[2][d[2] > 0]", "y=BxTx4")
	f.Add("m = nn.Sequential(nn.Conv2d(2, 4, 1), nn.BatchNorm2d(4), nn.ReLU(True)).eval().to(memory_format=torch.channels_last)\n"+
		"while len(y) < 64: y = torch.cat([y, y]); z = m(y)\nassert all(p.dim() for p in m.parameters())\nz.view(len(z), -1)", "y=1x2xHx4")
	f.Fuzz(func(t *testing.T, program, let string) { explainEveryWay(t, program, "--let=x=2x3x4", "--let="+let) })
}

func FuzzEinops(f *testing.F) {
	f.Add("b t (h d) -> b h t d", uint8(0), int8(2))
	f.Add("b ... -> (b h ...) 3 ()", uint8(1), int8(1))
	f.Add("b (t 2) (h d) -> 1 (d b)", uint8(2), int8(3))
	f.Fuzz(func(t *testing.T, pattern string, choice uint8, length int8) {
		op := []string{`rearrange "%s"`, `repeat "%s"`, `reduce "%s" "max"`}[choice%3]
		source := []string{"2x4x6", "2x6x4 | swapaxes 1 2", "BxTxC", "2x0x1"}[choice/3%4]
		explainEveryWay(t, source+" | "+fmt.Sprintf(op, pattern)+fmt.Sprint(" h=", length), frameworkFlag(choice >= 128))
	})
}
