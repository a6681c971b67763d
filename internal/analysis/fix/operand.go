package fix

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// Operand is the tensor that a fix's Python is written over for people.
type Operand struct {
	Text string // a name or an expression
	Step int
	// Own is set if the program itself reaches the step by this text, so that the Python can be pasted as it stands.
	Own bool
}

// operandOf chooses what to write a fix over. That is the last step that it leaves as it is and that a variable holds,
// or else the tensor of a rejected view as the program writes it, or else a free name for its input.
func (r *region) operandOf(v verified) Operand {
	input, firstEdited := v.replay.Old[v.expression.input()], len(r.shown.Steps)
	for _, edit := range v.edits {
		firstEdited = min(firstEdited, edit.Step)
	}
	// A fix for the result is pasted where the program ends or is rejected, and any other in place of its own step.
	pastedAt := len(r.shown.Steps)
	if r.shown.Failure == nil && r.output != r.graph.Result {
		pastedAt = r.output
	}
	var kept []int
	for _, cut := range v.expression.cuts {
		if step := v.replay.Old[cut]; step < firstEdited || step == input {
			kept = append(kept, step)
			if name := r.shown.VariableAt(step, pastedAt); name != "" {
				return Operand{name, step, true}
			}
		}
	}
	if viewed, found := viewedTensor(r.shown); found && slices.Contains(kept, viewed.Step) {
		return viewed
	}
	name := "x"
	for suffix := strconv.Itoa(input); r.namesOther(name, graph.Removed); suffix = "_" {
		name += suffix
	}
	return Operand{Text: name, Step: input}
}

// namesOther reports whether the program ever uses a name for something else than a step.
func (s *search) namesOther(name string, step int) bool {
	other := func(a graph.Assignment) bool { return a.Name == name && (a.Step != step || a.Step == ops.Unnumbered) }
	return slices.ContainsFunc(s.graph.Assignments, other) || slices.Contains(s.Env.Names(), name) || slices.Contains(s.graph.Unused, name)
}

// viewedTensor returns the tensor of a rejected view as the program writes it, if that takes one line.
func viewedTensor(g *graph.Graph) (Operand, bool) {
	failure := g.Failure
	if failure == nil || !g.Python || failure.Place.Source != g.Source {
		return Operand{}, false
	}
	text := g.Source.Slice(failure.Receiver)
	if text == "" {
		text = "(" + g.Source.Slice(failure.Args[0].Span) + ")"
	}
	t, isTensor := failure.Args[0].Value.(*ops.Tensor)
	if !isTensor || strings.Contains(text, "\n") {
		return Operand{}, false
	}
	return Operand{text, t.Step, true}, true
}
