package main

import (
	"encoding/json"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/cli"
)

// BenchmarkBatch is for profiling: it answers the chains of the recorded corpus, with some of their Python and a
// layer now and then, one line to an iteration.
func BenchmarkBatch(b *testing.B) {
	lines := recordedLines(b)
	var input strings.Builder
	for i := range b.N {
		input.WriteString(lines[i%len(lines)] + "\n")
	}
	b.ReportAllocs()
	b.ResetTimer()
	cli.Main([]string{"explain", "--batch", "-"}, strings.NewReader(input.String()), io.Discard, io.Discard)
}

// BenchmarkExplain is one whole command but for the start of its process.
func BenchmarkExplain(b *testing.B) {
	for b.Loop() {
		run("", "explain", "3x4 | T | reshape 12")
	}
}

// modelRequests returns lines of a batch that build and run small models.
func modelRequests(tb testing.TB) (lines []string) {
	for file, calls := range map[string][]string{
		"gpt2.py":    {"GPT2(2)(torch.zeros(8, 1024, dtype=torch.long))"},
		"modules.py": {"Residual()(x)", "SqueezeExcite()(x)", "PixelAttention()(x)", "FeedForward()(x)", "ScaledNorm()(x)"},
	} {
		code, err := os.ReadFile(root + "/testdata/bench/programs/" + file)
		if err != nil {
			tb.Fatal(err)
		}
		for _, call := range calls {
			line, _ := json.Marshal(map[string]string{"input": string(code) + "x = torch.rand(4, 4, 4, 4)\n" + call})
			lines = append(lines, string(line))
		}
	}
	return lines
}

// BenchmarkBatchOfModels is also a part of the compiler's profile.
func BenchmarkBatchOfModels(b *testing.B) {
	input := strings.Repeat(strings.Join(modelRequests(b), "\n")+"\n", 100)
	for b.Loop() {
		if status := cli.Main([]string{"explain", "--batch", "-"}, strings.NewReader(input), io.Discard, io.Discard); status != 0 {
			b.Fatal("status", status)
		}
	}
}
