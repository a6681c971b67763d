package check

import (
	"fmt"
	"slices"
	"sort"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// stepNote points to the step that is responsible.
func stepNote(g *graph.Graph, i int, did string) Note {
	step := &g.Steps[i]
	return Note{Label: Responsible, Message: diag.Clip(step.Text) + " " + did, At: Locate(step.Place.Source, step.Place.Span), Step: i}
}

// blameAmount finds the step with which a total, which never falls, passed its limit.
func blameAmount(g *graph.Graph, rule Rule, steps int) []Note {
	i := sort.Search(steps-1, func(i int) bool { return !rule.allows(g, i+1) })
	step := &g.Steps[i]
	why := step.Reason()
	if rule.About == AboutPeak || why == nil {
		return []Note{stepNote(g, i, "brings it to "+exactBytes(rule.amount(g, i+1)))}
	}
	copies := stepNote(g, i, fmt.Sprintf("copies %s: %s", exactBytes(step.BytesCopied()), why.Message()))
	return append([]Note{copies}, causeNotes(g, why, step.ReasonArgs())...)
}

// causeNotes points to the step that parted two dims which could not merge, if that is the reason.
func causeNotes(g *graph.Graph, why *ops.Reason, args []ops.Arg) []Note {
	cause, found := g.CauseOf(why, args)
	if !found {
		return nil
	}
	note := stepNote(g, cause.Step, cause.Did)
	note.Label = "cause"
	return []Note{note}
}

// blameLayout walks back from a tensor that breaks a rule, for as long as a step only handed the fault on.
func blameLayout(g *graph.Graph, rule Rule, at int) Note {
	for {
		step := &g.Steps[at]
		from := slices.IndexFunc(step.Inputs, func(input int) bool { return handedOn(g, rule, input, step) })
		switch {
		case from >= 0:
			at = step.Inputs[from]
		case step.Effect == ops.Input:
			return stepNote(g, at, "starts out this way")
		default:
			return stepNote(g, at, "made it so")
		}
	}
}

func handedOn(g *graph.Graph, rule Rule, input int, step *graph.Step) bool {
	before := g.Steps[input].Tensor
	if rule.test(g.Env, rule, before) != broken {
		return false
	}
	if before.Storage == step.Tensor.Storage && !rule.equality {
		return true
	}
	return rule.found(g.Env, rule, before) == rule.found(g.Env, rule, step.Tensor)
}
