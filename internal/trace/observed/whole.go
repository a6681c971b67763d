package observed

import (
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/syntax"
	"github.com/tlayout/tlayout/internal/trace/journal"
)

// askTheLayout are the calls without a tensor for a result that tell the program a layout or an address.
const askTheLayout = "stride is_contiguous storage_offset data_ptr untyped_storage storage _typed_storage dim_order " +
	"is_set_to _is_view numpy array dlpack cuda_array_interface"

// Files says how to name a line's file, and what edits it ran with. Edit may be nil.
type Files struct {
	Name func(journal.Line) string
	Edit func(*diag.Source) *diag.Source
}

// Whole builds the graph of calls that were not folded.
func Whole(calls []*journal.Call, returned []journal.Output, files Files) *Graph {
	g, read := New(), sources{files, map[string]*diag.Source{}}
	g.placeOf = func(call *journal.Call) graph.Place { return read.place(call.Place.Site) }
	for i, call := range calls {
		if i == 0 {
			g.Source = g.placeOf(call).Source
		}
		c := g.Add(call)
		g.noteUnseenWrites(c)
		switch {
		case g.Failure != nil:
			return g
		case call.Error != "" && call == calls[len(calls)-1] && c.Rejection != nil:
			g.Failure = graph.FailureIn(g.placeOf(call).Source, c.Rejection, g.placeOf(call).Span)
			g.Failure.Step, g.Failure.Call, g.Failure.Module = len(g.Steps), c.Call, call.Module
			return g
		case len(call.Outputs) == 0:
			how := graph.Returned
			if ops.HasWord(askTheLayout, call.Op) {
				how = graph.LayoutRead
			} else if strings.HasSuffix(call.Op, "_") || call.Form == journal.Other {
				how = graph.Passed
			}
			for _, arg := range c.Args {
				g.Escape(arg.Value, how)
			}
		case call.Name != "" && c.Steps[0] != ops.Unnumbered:
			g.Steps[c.Steps[0]].Text = call.Name
		}
	}
	for _, output := range slices.Backward(returned) {
		if t := g.Tensor(output); t != nil {
			g.Escape(t, graph.Returned)
			g.Result = t.Step
		}
	}
	return g
}

// noteUnseenWrites lists what a call changes besides its result, and the memory that it shares with NumPy.
func (g *Graph) noteUnseenWrites(c *Call) {
	sharesWithNumPy := func(t *ops.Tensor) {
		g.UnseenWrites = append(g.UnseenWrites, graph.Write{Storage: t.Storage, At: graph.AnyTime})
	}
	switch op := c.Observed.Op; {
	case g.Failure != nil:
	case op == ops.FromNumPy && len(c.Steps) > 0 && c.Steps[0] != ops.Unnumbered:
		sharesWithNumPy(g.Steps[c.Steps[0]].Tensor)
	case (op == "numpy" || op == "array") && len(c.Args) > 0:
		graph.EachTensor(c.Args[0].Value, sharesWithNumPy)
	case c.Op != nil && c.Op.Copies == ops.Computes && !c.Op.Elementwise:
		if bound, err := c.Bind(g.Env); err == nil {
			for _, written := range bound.HiddenWrites() {
				g.Overwrite(written.Storage)
			}
		}
	}
}

// PlaceOf returns where a call stands in its file.
func (g *Graph) PlaceOf(call *journal.Call) graph.Place { return g.placeOf(call) }

// MarkCutOff is for a graph that ends before the program did. Unseen code may read any tensor that nothing has read yet.
func (g *Graph) MarkCutOff() {
	for i := range g.Steps {
		if len(g.Users(i)) == 0 && !g.Steps[i].InPlace {
			g.Steps[i].Escapes |= graph.Passed
		}
	}
}

// sources reads the traced program's files, each once.
type sources struct {
	Files
	byPath map[string]*diag.Source
}

// place returns the span of a call, or its line if Python did not tell more. If its file has changed or cannot be read, the source
// has that line alone.
func (s sources) place(line journal.Line) graph.Place {
	source, found := s.byPath[line.Path]
	if !found {
		source = &diag.Source{Name: s.Name(line), Text: readText(line.Path)}
		if s.Edit != nil {
			source = s.Edit(source)
		}
		s.byPath[line.Path] = source
	}
	span := source.Line(line.Line)
	if text := source.Slice(span); strings.TrimSpace(text) != line.Code || line.Code == "" {
		return graph.Place{Source: &diag.Source{Name: source.Name, Text: line.Code, LinesBefore: line.Line - 1}, Span: diag.Span{End: len(line.Code)}}
	}
	span.Start += strings.Index(source.Slice(span), line.Code)
	if len(line.End) == 2 {
		last := source.Line(line.End[0])
		span.End = max(span.Start, min(last.Start+line.End[1], last.End))
	}
	if len(line.Start) == 2 {
		span.Start = min(source.Line(line.Start[0]).Start+line.Start[1], span.End)
	}
	return graph.Place{Source: source, Span: span}
}

func readText(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(syntax.NewReader(file), syntax.MaxText)) // What is missing is treated as changed.
	return string(text)
}
