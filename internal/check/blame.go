package check

import (
	"fmt"
	"slices"
	"sort"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
)

// stepNote points to the step that is responsible.
func stepNote(report *eval.Report, i int, did string) Note {
	step := &report.Steps[i]
	return Note{Label: Responsible, Message: diag.Clip(step.Text) + " " + did, At: Locate(step.Place.Source, step.Place.Span), Step: i}
}

// blameAmount finds the step with which a total, which never falls, passed its limit.
func blameAmount(report *eval.Report, rule Rule, steps int) []Note {
	i := sort.Search(steps-1, func(i int) bool { return !rule.allows(report, i+1) })
	step := &report.Steps[i]
	why := step.Reason()
	if rule.About == AboutPeak || why == nil {
		return []Note{stepNote(report, i, "brings it to "+exactBytes(rule.amount(report, i+1)))}
	}
	copies := stepNote(report, i, fmt.Sprintf("copies %s: %s", exactBytes(step.BytesCopied()), why.Message()))
	return append([]Note{copies}, causeNotes(report, why, step.ReasonArgs())...)
}

// causeNotes points to the step that parted two dims which could not merge, if that is the reason.
func causeNotes(report *eval.Report, why *ops.Reason, args []ops.Arg) []Note {
	cause, found := report.CauseOf(why, args)
	if !found {
		return nil
	}
	note := stepNote(report, cause.Step, cause.Did)
	note.Label = "cause"
	return []Note{note}
}

// blameLayout walks back from a tensor that breaks a rule, for as long as a step only handed the fault on.
func blameLayout(report *eval.Report, rule Rule, at int) Note {
	for {
		step := &report.Steps[at]
		from := slices.IndexFunc(step.Inputs, func(input int) bool { return handedOn(report, rule, input, step) })
		switch {
		case from >= 0:
			at = step.Inputs[from]
		case step.Effect == ops.Input:
			return stepNote(report, at, "starts out this way")
		default:
			return stepNote(report, at, "made it so")
		}
	}
}

func handedOn(report *eval.Report, rule Rule, input int, step *eval.Step) bool {
	before := report.Steps[input].Tensor
	if rule.test(report.Env, rule, before) != broken {
		return false
	}
	if before.Storage == step.Tensor.Storage && !rule.equality {
		return true
	}
	return rule.found(report.Env, rule, before) == rule.found(report.Env, rule, step.Tensor)
}
