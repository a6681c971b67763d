package check

import (
	"encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/syntax"
)

func places(checker *Checker) string {
	var text strings.Builder
	for _, f := range checker.Findings() {
		fmt.Fprintf(&text, "%d:%d %s %s\n", f.At.Line, f.At.Column, f.Rule, f.Name)
	}
	return strings.ReplaceAll(text.String(), " \n", "\n")
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func TestVersion1HoweverItIsSaved(t *testing.T) {
	const want = `12:61 aligned über größe 名前
19:11 no-copy name on its own line
20:87 no-copy every size
21:11 rejected
22:40 contiguous
30:14 dtype
`
	sample, err := os.ReadFile("testdata/version1.tl")
	if err != nil {
		t.Fatal(err)
	}
	text := syntax.UnifyLineBreaks(string(sample))
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	for name, saved := range map[string]string{
		"as it is":        text,
		"BOM":             "\ufeff" + text,
		"CRLF":            crlf,
		"CR":              strings.ReplaceAll(text, "\n", "\r"),
		"UTF-16":          inUTF16(binary.LittleEndian, "\ufeff"+crlf),
		"UTF-16BE":        inUTF16(binary.BigEndian, "\ufeff"+text),
		"tabs":            strings.NewReplacer(" | ", "\t|\t", "let ", "let\t", ": ", ":\t").Replace(text),
		"no last newline": strings.TrimSuffix(text, "\n"),
		"Latin-1 comment": strings.Replace(text, "# a number", "# gr\xf6\xdfe", 1),
		"full-width":      strings.NewReplacer("|", "｜", "named:", "named：").Replace(text),
	} {
		checker := checkText(t, saved)
		if got := places(checker); got != want || checker.Totals() != (Totals{Targets: 10, Checked: 10, Assertions: 25, Failures: 6}) {
			t.Errorf("%s: got %+v\n%s", name, checker.Totals(), got)
		}
	}
}

func TestAnErrorHidesNoOtherChain(t *testing.T) {
	for text, want := range map[string]string{
		"3x4 | (":                          "1:7 syntax",
		"3x4 | view 5 | assert nope":       "1:23 syntax",
		"| T":                              "1:1 syntax",
		"assert no-copy":                   "1:1 syntax",
		"name:\nlet a = 1":                 "1:1 syntax",
		"let = 3":                          "1:5 syntax",
		"let B = 2*B":                      "1:5 syntax",
		"let y = y | T":                    "1:5 syntax",
		"let y = 3x4 | assert contiguous":  "1:22 syntax",
		"let keys = 3x4\nkyes | T":         "2:1 syntax",
		"3x4 # tlayout: assert no-copy":    "1:5 syntax",
		"3x4\n# tlayout: assert no-copy":   "2:1 syntax",
		strings.Repeat("3x4 | T ", 200000): "1:1 limit",
		"3x4 | assert" + strings.Repeat(" no-copy", maxAssertions+1): "1:8014 limit",
	} {
		checker := checkText(t, text+"\n3x4 | assert shape=1")
		want += fmt.Sprintf("\n%d:14 shape\n", strings.Count(text, "\n")+2)
		if got := places(checker); got != want || checker.Totals().Errors != 1 {
			t.Errorf("%.40q: got\n%swant\n%s", text, got, want)
		}
	}
}

func bindings(count int) string {
	var lets strings.Builder
	for i := range count {
		fmt.Fprintf(&lets, "let n%d = 1\n", i)
	}
	return lets.String()
}

func TestWhatEndsAFile(t *testing.T) {
	for text, want := range map[string]string{
		"version 2\n":         "1:9 unsupported\n",
		"framework jax\n":     "1:11 syntax\n",
		bindings(maxLets + 1): "1001:5 limit\n",
	} {
		if got := places(checkText(t, text+"3x4 | assert shape=1")); got != want {
			t.Errorf("%.20q: got %q, want %q", text, got, want)
		}
	}
}

func TestLimitsFromBothSides(t *testing.T) {
	for _, limit := range []struct {
		most  int
		cause string
		file  func(n int) string
	}{
		{maxLets, "more than 1000 names", func(n int) string { return bindings(n) + "3x4" }},
		{maxAssertions, "more than 1000 assertions", func(n int) string { return "3x4 | assert" + strings.Repeat(" no-copy", n) }},
		{syntax.MaxText, "longer than 1 MiB", func(n int) string { return "3x4\n|" + strings.Repeat(" ", n-len("3x4\n|T")) + "T" }},
		{mostTrials, "cannot decide", func(n int) string {
			return fmt.Sprintf("let B = 1..%d\n(4*B + 4,) | as_strided (B, 2) (2, 3) | assert no-overlap", n)
		}},
	} {
		if checker := checkText(t, limit.file(limit.most)); places(checker) != "" || checker.Totals().Checked != 1 {
			t.Errorf("at %d: got %+v", limit.most, checker.Findings())
		}
		if got := checkText(t, limit.file(limit.most+1)).Findings(); len(got) != 1 || !strings.Contains(got[0].Message, limit.cause) {
			t.Errorf("past %d: got %.200v, want %q", limit.most, got, limit.cause)
		}
	}
}

func TestNames(t *testing.T) {
	for text, want := range map[string]string{
		"heads: 3x4": "heads", "heads:3x4": "heads", "attn.qkv (fused): 3x4": "attn.qkv (fused)", "let it be: 3x4": "let it be",
		"3x4 | [::2]": "", "3x4[1:]": "", "model.pt:fc.weight": "", `C:\model.pt:w`: "", "3x4 # why: because": "",
	} {
		if got := readEntry(text).name; got != want {
			t.Errorf("%q has the name %q, want %q", text, got, want)
		}
	}
}

func TestTheTextTellsChainsFromPython(t *testing.T) {
	for text, want := range map[string]bool{
		"# layouts\n3x4": true, "let B = 2": true, "heads:\n  3x4 | T": true, "3x4 | view (": true,
		"import torch": false, "y: Tensor = x.T": false, "def f(x):\n    y = x.view(\n        12)": false,
	} {
		if got := startsAsChains(syntax.NewReader(strings.NewReader(text))); got != want {
			t.Errorf("%q: chains is %v, want %v", text, got, want)
		}
	}
}

func FuzzFile(f *testing.F) {
	sample, _ := os.ReadFile("testdata/version1.tl")
	for line := range strings.Lines(string(sample)) {
		f.Add(line+"3x4 | assert no-copy", false)
	}
	f.Add("# tlayout: call A()(torch.empty(B, 3, 4))\nclass A(nn.Linear):\n def __init__(s): super().__init__(4, 4)\n def forward(s, x):\n"+
		"  for i in range(3):\n   x = super().forward(x.transpose(0, 1))  # tlayout: assert contiguous copies=1\n  return x", true)
	f.Add("def g(x):\n while x.dim():\n  x = x.sum(0)  # tlayout: assert max-peak=1KiB\n  yield x\n yield x.T  # tlayout: assert no-copy\n"+
		"# tlayout: call next(g(torch.ones(2, 3)))\n# tlayout: call [t[t > 0] for t in g(torch.empty(T, 2))]", true)
	f.Fuzz(func(t *testing.T, text string, isPython bool) {
		if strings.Contains(text, "\x00") {
			t.Skip("text with a NUL is refused whole")
		}
		checker, name := NewChecker(eval.Options{}), "test.tl"
		if isPython {
			name = "test.py"
		}
		if err := checker.File(name, strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
		for _, finding := range checker.Findings() {
			if finding.Rule == "" || finding.Message == "" || finding.At.Line < 1 || finding.At.EndColumn() < finding.At.Column {
				t.Errorf("got %+v", finding)
			}
		}
	})
}

// BenchmarkScaling reports how many times as long 100,000 chains take as 10,000.
func BenchmarkScaling(b *testing.B) {
	const chains = 10
	block := "let H = 12\n" + "bad: 3x4 | T | reshape 12 | assert no-copy\n" +
		strings.Repeat("heads: 8x1024x768\n  | view 8 1024 H 64 | transpose 1 2\n  | assert no-copy last-stride=1\n", chains-1)
	measure := func(n int) time.Duration {
		text, start := strings.Repeat(block, n/chains), time.Now()
		if totals := checkText(b, text).Totals(); totals.Checked != n || totals.Failures != n/chains {
			b.Fatalf("got %+v", totals)
		}
		return time.Since(start)
	}
	var few, many time.Duration
	for b.Loop() {
		few, many = few+measure(10_000), many+measure(100_000)
	}
	b.ReportMetric(float64(many)/float64(few), "100k/10k")
	b.ReportMetric(float64(many.Nanoseconds())/float64(b.N)/100_000, "ns/chain")
}
