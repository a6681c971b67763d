// Package evaltest builds graphs for tests.
package evaltest

import (
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/graph"
)

// Answer runs a text, and ends the test unless it gives a result or the framework rejects it.
func Answer(t testing.TB, text string, options eval.Options) *graph.Graph {
	t.Helper()
	g := eval.Explain(&diag.Source{Text: text}, options)
	if g.Failure != nil && !g.Rejected() {
		t.Fatalf("%s: %v", text, g.Failure)
	}
	return g
}

// Result is Answer for a text that must not be rejected either.
func Result(t testing.TB, text string, options eval.Options) *graph.Graph {
	t.Helper()
	g := Answer(t, text, options)
	if g.Rejected() {
		t.Fatalf("%s: %v", text, g.Failure)
	}
	return g
}
