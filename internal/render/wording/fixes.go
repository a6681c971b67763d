package wording

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/advise"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/graph"
)

// Capitalized starts text with a capital letter.
func Capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// WhatXIs says which step the x of the JSON's Python is, unless that is plain.
func WhatXIs(g *graph.Graph, advice advise.Advice) []string {
	variable := variableOf(g, advice.Input)
	switch {
	case advice.OtherX:
		return []string{"Here x is " + namedStep(g, advice.Input) + ", whatever else the program calls x."}
	case advice.Input > 0 || variable != "" && variable != "x":
		return []string{"Here x is " + namedStep(g, advice.Input) + "."}
	}
	return nil
}

// WhatOperandIs says which step a fix's Python is written over, unless that is plain.
func WhatOperandIs(g *graph.Graph, advice advise.Advice, operand advise.Operand) []string {
	variable := variableOf(g, operand.Step)
	switch {
	case operand.Own && operand.Text != variable: // the program's own expression
	case !operand.Own && variable != "":
		return []string{fmt.Sprintf("Here %s is what %s holds at step %d.", operand.Text, variable, operand.Step)}
	case operand.Step > 0 || advice.OtherX || g.Python && !operand.Own:
		return []string{fmt.Sprintf("Here %s is step %d.", operand.Text, operand.Step)}
	}
	return nil
}

// variableOf also takes the steps after a rejected view, which advice knows of and the report does not.
func variableOf(g *graph.Graph, step int) string {
	if step >= len(g.Steps) {
		return ""
	}
	return g.Steps[step].Variable
}

// namedStep writes "step 3" or "step 3 (scores)".
func namedStep(g *graph.Graph, step int) string {
	if variable := variableOf(g, step); variable != "" {
		return fmt.Sprintf("step %d (%s)", step, variable)
	}
	return fmt.Sprint("step ", step)
}

// WhereItEnds says which step the fixes give, unless that is the result.
func WhereItEnds(advice advise.Advice) []string {
	if !advice.Partial {
		return nil
	}
	return []string{fmt.Sprintf("This gives step %d.", advice.Output)}
}

// readersWarning names the steps that a fix may break.
func readersWarning(g *graph.Graph, readers []int) string {
	const mostNamed = 6
	var who string
	switch {
	case readers[len(readers)-1] >= len(g.Steps): // after a rejected view, so the table lacks it
		who = "other code, which reads"
	case len(readers) == 1:
		who = namedStep(g, readers[0]) + ", which reads"
	case len(readers) <= mostNamed:
		who = diag.Numbered("step", readers) + ", which read"
	default:
		who = fmt.Sprintf("%s and %d later steps, which read", namedStep(g, readers[0]), len(readers)-1)
	}
	return "This may break " + who + " a tensor that it changes."
}

// Caveats are the sentences that follow a fix.
func Caveats(g *graph.Graph, fix advise.Fix) []string {
	var sentences []string
	if fix.InputStrides != nil {
		sentences = append(sentences, "This pays only if whatever makes the input can store it so.")
	}
	if fix.Changes != "" {
		sentences = append(sentences, fix.Changes)
	}
	if fix.Readers != nil {
		sentences = append(sentences, readersWarning(g, fix.Readers))
	}
	if fix.Condition != "" {
		sentences = append(sentences, "Verified only where "+fix.Condition+".")
	}
	return sentences
}
