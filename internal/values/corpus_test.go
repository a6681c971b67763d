package values_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/corpustest"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/values"
)

var corpus = flag.String("corpus", corpustest.Path("values"), "programs that testdata/oracle/values.py recorded")

// recording is a program, with the variables that each line made or changed in the real framework.
type recording struct{ Lines []recordedLine }

type recordedLine struct {
	Line    string
	Changed []variable
}

type variable struct{ Name, Elements, Repr, Str string }

type tally struct{ asked, known, printed int }

func TestRecordedPrograms(t *testing.T) {
	var total tally
	wrong := 0
	for _, r := range corpustest.Read[recording](t, *corpus) {
		if err := r.replay(&total); err != nil {
			if wrong++; wrong <= 20 {
				t.Error(err)
			}
		}
	}
	t.Logf("%d programs are wrong; %+v", wrong, total)
	if total.known*100 <= total.asked*80 || total.printed*100 <= total.known*95 {
		t.Errorf("too little is known: %+v", total)
	}
}

// replay asks one tracker about each line as the graph grows, and then another about the end alone.
func (r recording) replay(total *tally) error {
	text := each.Map(r.Lines, func(l recordedLine) string { return l.Line })
	var g *graph.Graph
	for ; ; text = text[:len(text)-1] { // up to the first line that tlayout refuses
		if len(text) == 0 {
			return nil
		}
		if g = eval.Explain(&diag.Source{Text: strings.Join(text, "\n")}, eval.Options{}); g.Failure == nil && len(g.Unknown) == 0 {
			break
		}
	}
	growing := *g
	growing.Steps = nil
	tracker, latest := values.New(&growing), map[string]variable{}
	for number := range text {
		for len(growing.Steps) < len(g.Steps) && g.LineOf(&g.Steps[len(growing.Steps)]) == number+1 {
			growing.Steps = g.Steps[:len(growing.Steps)+1]
		}
		for _, v := range r.Lines[number].Changed {
			latest[v.Name] = v
			if err := v.compare(tracker, &growing, total); err != nil {
				return fmt.Errorf("%s\n%w", strings.Join(text[:number+1], "\n"), err)
			}
		}
	}
	tracker = values.New(g)
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(latest))) {
		if err := latest[name].compare(tracker, g, new(tally)); err != nil {
			return fmt.Errorf("%s\nat the end, %w", strings.Join(text, "\n"), err)
		}
	}
	return nil
}

func (v variable) compare(tracker *values.Tracker, g *graph.Graph, total *tally) error {
	t := tensorNamed(g, v.Name)
	if t == nil {
		return nil
	}
	total.asked++
	elements := tracker.Elements(t)
	if elements == nil {
		return nil
	}
	total.known++
	want := strings.Fields(v.Elements)
	if len(elements) != len(want) {
		return fmt.Errorf("%s has %d elements, want %d", v.Name, len(elements), len(want))
	}
	for i, element := range elements {
		if element.String() != want[i] {
			return fmt.Errorf("element %d of %s is %v, want %s", i, v.Name, element, want[i])
		}
	}
	if got, known := tracker.Repr(t); known {
		if total.printed++; got != v.Repr {
			return fmt.Errorf("repr(%s) is\n%s, want\n%s", v.Name, got, v.Repr)
		}
	}
	if got, known := tracker.Str(t); known && t.Framework == ops.NumPy && got != v.Str {
		return fmt.Errorf("str(%s) is\n%s, want\n%s", v.Name, got, v.Str)
	}
	return nil
}

// tensorNamed returns what a variable holds after the graph's steps, or nil.
func tensorNamed(g *graph.Graph, name string) *ops.Tensor {
	for _, a := range slices.Backward(g.Assignments) {
		if a.Name == name && a.Steps <= len(g.Steps) && a.Step != ops.Unnumbered {
			return g.Steps[a.Step].Tensor
		}
	}
	return nil
}
