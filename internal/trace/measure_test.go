package trace

import (
	"math"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/analysis/edit"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/trace/journal"
)

// timed returns a run with one op on each line. The first three get these layouts, and no edit reaches the fourth.
func timed(layouts string, milliseconds ...float64) *measurement {
	m := &measurement{times: map[probeKey]journal.Probe{}}
	for i, time := range milliseconds {
		if i == 3 {
			layouts = "same"
		}
		m.times[probeKey{path: "m.py", line: i + 1}] = journal.Probe{Layouts: layouts, Seconds: time / 1000, Calls: 1}
	}
	return m
}

func TestWhichEditIsTooSlow(t *testing.T) {
	source := &diag.Source{Name: "m.py", Text: strings.Repeat("op\n", 4)}
	var edits []edit.Edit
	for line := 1; line <= 3; line++ {
		edits = append(edits, edit.Edit{Reaches: []graph.Place{{Source: source, Span: source.Line(line)}}})
	}
	before := timed("old", 30, 30, 1, 39)
	again := timed("new", 30, 50, 1, 39)
	again.takeBestTimes(timed("new", 70, 60, 2, 78))
	for name, c := range map[string]struct {
		after *measurement
		index int
		share float64
	}{
		"all are faster":              {after: timed("new", 20, 20, 1, 39)},
		"one is slower":               {timed("new", 30, 50, 1, 39), 1, 0.20},
		"another's gain hides none":   {timed("new", 10, 40, 1, 39), 1, 0.10},
		"the machine is slower":       {after: timed("new", 60, 60, 2, 78)},
		"the machine is faster":       {timed("new", 25, 15, 0.5, 19.5), 0, 0.20},
		"little for the program":      {after: timed("new", 30, 30, 2, 39)},
		"little for its own ops":      {after: timed("new", 32.5, 30, 1, 39)},
		"too much together":           {timed("new", 32.5, 32.8, 2, 39), 1, 0.028},
		"a second run shows it noise": {after: again},
	} {
		if index, share := before.slowest(c.after, edits); math.Abs(share-c.share) > 1e-9 || share > 1e-9 && index != c.index {
			t.Errorf("%s: edit %d adds %g, want edit %d and %g", name, index, share, c.index, c.share)
		}
	}
}

func TestWhichValuesDiffer(t *testing.T) {
	sampled := func(values ...float64) *measurement {
		return &measurement{samples: map[probeKey]journal.Probe{{}: {Values: values, Tolerance: 1e-3}}}
	}
	before := sampled(0, 10, 5) // The last is the mean size.
	if len(before.differences(sampled(0.004, 10.01, 5))) != 0 {
		t.Error("rounding counts as a difference")
	}
	for _, after := range []*measurement{sampled(0.01, 10, 5), sampled(10, 0, 5), {}} {
		if len(before.differences(after)) != 1 {
			t.Errorf("%v counts as the same", after.samples)
		}
	}
}
