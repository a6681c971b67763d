package check

import (
	"fmt"
	"slices"
	"sort"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// stepNote points to the step that is responsible.
func stepNote(g *graph.Graph, i int, did string) Note {
	step := &g.Steps[i]
	return Note{Label: Responsible, Message: diag.Clip(step.Text) + " " + did, At: Locate(step.Place.Source, step.Place.Span), Step: i}
}

// blameAmount finds the step at which a running total first passed its limit.
func blameAmount(g *graph.Graph, rule Rule, from, to int) []Note {
	if from == to {
		return nil
	}
	i := from + sort.Search(to-from-1, func(k int) bool { return !rule.allows(g, from, from+k+1) })
	step := &g.Steps[i]
	why := step.Reason()
	if rule.About == AboutPeak || why == nil {
		return []Note{stepNote(g, i, "brings the total to "+exactBytes(rule.amount(g, from, i+1)))}
	}
	copies := stepNote(g, i, fmt.Sprintf("copies %s: %s", exactBytes(step.BytesCopied()), why.Message()))
	return append([]Note{copies}, causeNotes(g, why, step.ReasonArgs())...)
}

// causeNotes points to the step that made two dims impossible to merge, if that is the reason.
func causeNotes(g *graph.Graph, why *ops.Reason, args []ops.Arg) []Note {
	cause, found := g.CauseOf(why, args)
	if !found {
		return nil
	}
	note := stepNote(g, cause.Step, cause.Did)
	note.Label = "cause"
	return []Note{note}
}

// blameLayout walks back from a tensor that breaks a rule, past the steps that only inherited the problem.
func blameLayout(g *graph.Graph, rule Rule, at int) Note {
	for {
		step := &g.Steps[at]
		from := slices.IndexFunc(step.Inputs, func(input int) bool { return inherits(g, rule, input, step) })
		switch {
		case from >= 0:
			at = step.Inputs[from]
		case step.Effect == ops.Input:
			return stepNote(g, at, "is like this from the start")
		default:
			return stepNote(g, at, "caused this")
		}
	}
}

func inherits(g *graph.Graph, rule Rule, input int, step *graph.Step) bool {
	before := g.Steps[input].Tensor
	if rule.test(g.Env, rule, before) != violated {
		return false
	}
	if before.Storage == step.Tensor.Storage && !rule.equality {
		return true
	}
	same := func(a, b dim.Dim) bool { return dim.Identical(g.Env.Simplify(a), g.Env.Simplify(b)) }
	return slices.EqualFunc(rule.reads(g.Env, rule, before), rule.reads(g.Env, rule, step.Tensor), same)
}
