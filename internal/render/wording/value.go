// Package wording holds the phrases that more than one kind of output uses.
package wording

import (
	"iter"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/diff"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render/page"
)

// Numbers writes "1, 2".
func Numbers[N int | int64](numbers []N) string {
	words := each.Map(numbers, func(n N) string { return strconv.FormatInt(int64(n), 10) })
	return strings.Join(words, ", ")
}

// Index writes "[1, 2]".
func Index(index []int64) string { return "[" + Numbers(index) + "]" }

// Bytes writes a size for people: "1.5 KiB", or with names "4*B*T bytes", or if that has a long factor "7.1 MiB × B".
func Bytes(size dim.Dim) string {
	if n, known := size.Int(); known {
		return diag.Bytes(n)
	}
	const longFactor = 100_000
	if terms := size.VariableTerms(); len(terms) == 1 && terms[0].Coef >= longFactor && size.Constant() >= 0 {
		names := size.Plus(-size.Constant()).FloorDiv(dim.Of(terms[0].Coef)).String()
		if strings.Contains(names, "/") {
			names = "(" + names + ")"
		}
		text := diag.Bytes(terms[0].Coef) + " × " + names
		if size.Constant() > 0 {
			text += " + " + diag.Bytes(size.Constant())
		}
		return text
	}
	return size.String() + " bytes"
}

// Memory says what a step does to memory, as in "view" or "COPY 48 B".
func Memory(env *dim.Env, step *graph.Step) page.Cell {
	size := func(bytes dim.Dim) string { return Bytes(env.Simplify(bytes)) }
	cell := page.Text(page.Good, string(step.Effect))
	switch {
	case step.Effect == ops.Input:
		return page.Lines("input " + size(step.Tensor.Storage.Bytes))
	case step.Effect == ops.Copy:
		return page.Text(page.Costly, "COPY "+size(step.BytesCopied()))
	case step.InPlace:
		cell = page.Lines("in place")
	case step.Effect == ops.Compute:
		cell = page.Lines("new " + size(step.Tensor.Storage.Bytes))
	}
	if step.Copied() {
		cell = page.Cell{Lines: append(cell.Lines, "+ COPY "+size(step.BytesCopied())), Style: page.Costly}
	}
	return cell
}

// Aspects lists a comparison's verdicts by name.
func Aspects(c *diff.Comparison) iter.Seq2[string, diff.Verdict] {
	return func(yield func(string, diff.Verdict) bool) {
		_ = yield("shape", c.Shape) && yield("elements", c.Elements) && yield("layout", c.Layout)
	}
}

// OncePerPlace keeps the first remark on each place.
func OncePerPlace(remarks []graph.Remark) []graph.Remark {
	return each.Firsts(remarks, func(remark graph.Remark) graph.Place { return remark.Place })
}
