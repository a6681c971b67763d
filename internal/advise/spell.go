package advise

import (
	"strings"
	"unicode"

	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// spell writes a step as a chain's stage and as Python, if a chain can say it.
func spell(env *dim.Env, step *graph.Step) (ops.Spelled, bool) {
	op := *step.Op
	if op.Copies == ops.Computes {
		// Functions that treat layouts alike share a row, as exp and log do, and a chain has no operators. An op that
		// was reached through a variable or a module may not know which of its row it is.
		call, _, _ := strings.Cut(step.Text, "(")
		call, _, _ = strings.Cut(call, " ")
		op.Names = call[strings.LastIndexByte(call, '.')+1:]
		if op.Names != step.Op.Called() || !unicode.IsLetter(rune(op.Names[0])) {
			return ops.Spelled{}, false
		}
	}
	return op.Spell(env, step.Args)
}

// stageOf returns a step's stage, or nothing if a chain cannot say it.
func stageOf(env *dim.Env, step *graph.Step) string {
	if spelled, ok := spell(env, step); ok {
		return spelled.Stage
	}
	return ""
}

// stagesOf writes the steps after the root as stages. Those that a chain cannot say are empty.
func stagesOf(l lineage) []string {
	stages := make([]string, len(l.steps)-1)
	for i := range stages {
		stages[i] = stageOf(l.g.Env, l.step(i+1))
	}
	return stages
}

func joinStages(source string, stages []string) string {
	return strings.Join(append([]string{source}, stages...), " | ")
}

// python writes a lineage as an expression over an operand that stands for its step at index from.
func python(l lineage, operand string, from int) (string, bool) {
	before, after := make([]string, len(l.steps)-1-from), make([]string, len(l.steps)-1-from)
	for i := range after {
		spelled, ok := spell(l.g.Env, l.step(from+i+1))
		if !ok {
			return "", false
		}
		before[len(before)-1-i], after[i] = spelled.Before, spelled.After
	}
	return strings.Join(before, "") + operand + strings.Join(after, ""), true
}
