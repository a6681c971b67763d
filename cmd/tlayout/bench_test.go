package main

import (
	"io"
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
