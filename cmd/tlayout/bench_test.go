package main

import (
	"compress/gzip"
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
	file, err := os.Open(root + "/testdata/corpus/torch.jsonl.gz")
	if err != nil {
		b.Fatal(err)
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		b.Fatal(err)
	}
	var lines []string
	for i, decoder := 0, json.NewDecoder(text); decoder.More(); i++ {
		var recorded struct{ Chain, Python string }
		if err := decoder.Decode(&recorded); err != nil {
			b.Fatal(err)
		}
		lines = append(lines, recorded.Chain)
		if i%4 == 0 {
			lines = append(lines, recorded.Python)
		}
		if i%40 == 0 {
			lines = append(lines, "nn.Linear(8, 3)(torch.randn(8, 4).T)")
		}
	}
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
