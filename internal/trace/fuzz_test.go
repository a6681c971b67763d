package trace

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tlayout/tlayout/internal/trace/journal"
)

// recordingOf reads a journal. Its steps lose any path that leads out of this folder, since their files get opened.
func recordingOf(t testing.TB, text []byte) recording {
	run, err := journal.Read(fstest.MapFS{"1.jsonl": {Data: text}})
	if err != nil {
		t.Fatal(err)
	}
	for _, steps := range run.Steps {
		for _, step := range steps {
			if site := &step.Place.Site; !filepath.IsLocal(site.Path) {
				site.Path = ""
			}
		}
	}
	return recording{Run: run}
}

// FuzzReport turns a journal into a report, which must then pass as its own baseline.
func FuzzReport(f *testing.F) {
	recorded, err := os.ReadFile("testdata/journal.jsonl") // of a small program that trains, and ends in a failed view
	if err != nil {
		f.Fatal(err)
	}
	f.Add(recorded, true, false)
	f.Add(recorded, false, true)
	f.Add([]byte(attached+viewLines("T", "")+callLines(2, 1, "a.py", "reshape", `,{"tuple":[-1]}`, 1)), false, false)
	f.Add([]byte(`{"parent":"1.jsonl"}`+"\n"+copyLine(2, 1, "a.py")), false, false)
	f.Fuzz(func(t *testing.T, text []byte, failed, explains bool) {
		run, settings := recordingOf(t, text), Settings{}
		if failed {
			run.ending = "the program failed"
		}
		if explains {
			settings.Explain = "f"
		}
		report := run.report(settings)
		saved, err := json.Marshal(report)
		if err != nil {
			t.Fatal(err)
		}
		baseline, err := ReadBaseline(bytes.NewReader(saved))
		if err != nil {
			t.Fatal(err)
		}
		for _, target := range (Limits{Baseline: baseline, MaxCopied: &report.BytesCopied}).Check(report) {
			if len(target.Findings) > 0 {
				t.Errorf("against itself: %+v", target.Findings)
			}
		}
	})
}

func FuzzBaseline(f *testing.F) {
	saved, err := os.ReadFile("testdata/baseline-v1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(saved, false)
	f.Add([]byte(`{"schema": 1, "sites": [{"bytes_copied": 4, "calls": 0}, null]}`), true)
	report := &Report{Sites: []Site{site(10, "forward", "a", 100), site(20, "ConvNet.forward", "b", 40)}}
	f.Fuzz(func(t *testing.T, text []byte, perCall bool) {
		if baseline, err := ReadBaseline(bytes.NewReader(text)); err == nil {
			if targets := (Limits{Baseline: baseline, PerCall: perCall}).Check(report); len(targets) != len(report.Sites) {
				t.Errorf("%d lines were checked", len(targets))
			}
		}
	})
}

// BenchmarkReport shows that the time for each site stays the same as their number grows.
func BenchmarkReport(b *testing.B) {
	for _, sites := range []int{2_000, 20_000} {
		var text strings.Builder
		for i := range sites {
			view := strings.NewReplacer(`"place":1`, fmt.Sprint(`"place":`, 2*i+1), `"call":1,"at":1`, fmt.Sprintf(`"call":%d,"at":%[1]d`, 2*i+1), "view.py", fmt.Sprint(i/2))
			text.WriteString(view.Replace(viewLines("T", "")) + callLines(2*i+2, 1, fmt.Sprint(i, ".py"), "flatten", "", 2*i+1))
		}
		b.Run(fmt.Sprint(sites), func(b *testing.B) {
			for b.Loop() {
				report := recordingOf(b, []byte(text.String())).report(Settings{})
				Limits{Baseline: report}.Check(report)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*sites), "ns/site")
		})
	}
}
