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

// BenchmarkBatch is for profiling: it answers the chains of the recorded corpus, one to an iteration.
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
	var chains []string
	for decoder := json.NewDecoder(text); decoder.More(); {
		var recorded struct{ Chain string }
		if err := decoder.Decode(&recorded); err != nil {
			b.Fatal(err)
		}
		chains = append(chains, recorded.Chain)
	}
	var input strings.Builder
	for i := range b.N {
		input.WriteString(chains[i%len(chains)] + "\n")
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
