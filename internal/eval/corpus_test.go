package eval_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/corpustest"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// recordedCase is what the real framework did, as testdata/oracle records it.
type recordedCase struct {
	Framework           ops.Framework
	Kind, Chain, Python string
	Steps               []recordedStep
	ErrorStep           int `json:"error_step"` // 0 if nothing raised
}

// recordedStep holds only the fields that the framework has an answer for.
type recordedStep map[string]any

func TestCorpus(t *testing.T) {
	const mostShown = 10
	files, _ := filepath.Glob(corpustest.Path("*"))
	for _, file := range files {
		kind := strings.TrimSuffix(filepath.Base(file), ".jsonl.gz")
		if kind == "values" || kind == "misuse" { // these have tests of their own
			continue
		}
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			cases, wrong := readCorpus(t, kind), 0
			for _, c := range cases {
				if err := c.replay(); err != nil {
					if wrong++; wrong <= mostShown {
						t.Error(err)
					}
				}
			}
			if wrong > 0 || len(cases) == 0 {
				t.Errorf("%d of %d cases disagree", wrong, len(cases))
			}
		})
	}
}

func readCorpus(t *testing.T, kind string) []recordedCase {
	t.Helper()
	return corpustest.Read[recordedCase](t, corpustest.Path(kind))
}

func (c recordedCase) replay() error {
	if err := c.replayPython(); err != nil {
		return fmt.Errorf("%s: %w", c.Python, err)
	}
	if c.Chain == "" {
		return nil
	}
	if err := c.replayChain(); err != nil {
		return fmt.Errorf("[%s] %s: %w", c.Framework, c.Chain, err)
	}
	return nil
}

// explain runs one spelling, and checks that it is rejected exactly if the framework raised.
func (c recordedCase) explain(text string) (*graph.Graph, error) {
	g := eval.Explain(&diag.Source{Text: text}, eval.Options{Framework: c.Framework})
	switch raised := c.ErrorStep > 0; {
	case raised && !g.Rejected():
		return nil, fmt.Errorf("want a rejection, got %v", g.Failure)
	case !raised && g.Failure != nil:
		return nil, g.Failure
	}
	return g, nil
}

func (c recordedCase) replayChain() error {
	g, err := c.explain(c.Chain)
	if err != nil {
		return err
	}
	if len(g.Steps) != len(c.Steps) {
		return fmt.Errorf("want %d steps to succeed, got %d", len(c.Steps), len(g.Steps))
	}
	numbers := map[int]int{} // the recording numbers only the storages of the steps that have one
	for i, want := range c.Steps {
		id := g.Steps[i].Tensor.Storage.ID
		if _, seen := numbers[id]; !seen && want["storage"] != nil {
			numbers[id] = len(numbers)
		}
		if err := want.compare(g, i, float64(numbers[id])); err != nil {
			return fmt.Errorf("step %d: %w", i, err)
		}
	}
	return nil
}

// replayPython checks the result alone, since Python makes other tensors on the way.
func (c recordedCase) replayPython() error {
	g, err := c.explain(c.Python)
	if err != nil || g.Failure != nil {
		return err
	}
	if c.Kind != "data" && g.Steps[g.Result].HasNote(ops.DataDependent) {
		return nil // a size is a name, for which the live tests find a value
	}
	want := c.Steps[len(c.Steps)-1]
	shares := g.Steps[g.Result].Tensor.Storage.ID == 0
	if want["storage"] != nil && shares != (want["storage"] == c.Steps[0]["storage"]) {
		return fmt.Errorf("want sharing with the input %t, got %t", !shares, shares)
	}
	// The graph alone must be enough to get there again.
	again := g.Replay(nil)
	if again.Failure != nil {
		return fmt.Errorf("the graph's replay: %w", again.Failure)
	}
	return errors.Join(want.compare(g, g.Result, want["storage"]), want.compare(again.Graph, again.Result, want["storage"]))
}

func (want recordedStep) compare(g *graph.Graph, index int, storage any) error {
	step := &g.Steps[index]
	t := step.Tensor
	got := recordedStep{
		"shape": asJSON(t.Shape()...), "dtype": t.DType.String(), "storage": storage,
		"byte_strides": asJSON(t.ByteStrides()...), "byte_offset": asJSON(t.Offset)[0],
		"contiguous": t.Contiguous(g.Env), "f_contiguous": t.FContiguous(g.Env), "channels_last": t.ChannelsLast(g.Env),
		"read_only": t.ReadOnly, "bytes_copied": asJSON(step.BytesCopied())[0],
	}
	for field, value := range want {
		if !reflect.DeepEqual(got[field], value) {
			return fmt.Errorf("%s: want %v, got %v", field, value, got[field])
		}
	}
	return nil
}

func asJSON(sizes ...dim.Dim) []any {
	numbers := make([]any, len(sizes))
	for i, size := range sizes {
		n := size.Number()
		numbers[i] = float64(n)
	}
	return numbers
}
