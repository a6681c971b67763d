package wording

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/fix"
	"github.com/tlayout/tlayout/internal/graph"
)

// Capitalized starts text with a capital letter.
func Capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// WhatXIs says which step the x of the JSON's Python is, unless that is plain.
func WhatXIs(g *graph.Graph, f fix.Fix) []string {
	switch variable := g.Steps[f.Input].Variable; {
	case f.OtherX:
		return []string{"Here x is " + g.NameOf(f.Input) + ", whatever else the program calls x."}
	case f.Input > 0 || variable != "" && variable != "x":
		return []string{"Here x is " + g.NameOf(f.Input) + "."}
	}
	return nil
}

// WhatOperandIs says which step a fix's Python is written over, unless that is plain.
func WhatOperandIs(g *graph.Graph, f fix.Fix) []string {
	switch operand, variable := f.Operand, g.Steps[f.Operand.Step].Variable; {
	case operand.Own && operand.Text != variable: // the program's own expression
	case !operand.Own && variable != "":
		return []string{fmt.Sprintf("Here %s is what %s holds at step %d.", operand.Text, variable, operand.Step)}
	case operand.Step > 0 || f.OtherX || g.Python && !operand.Own:
		return []string{fmt.Sprintf("Here %s is step %d.", operand.Text, operand.Step)}
	}
	return nil
}

// WhereItEnds says which step a fix gives, unless that is the result.
func WhereItEnds(f fix.Fix) []string {
	if !f.Partial {
		return nil
	}
	return []string{fmt.Sprintf("This produces the result of step %d.", f.Output)}
}

// Caveats are the sentences that follow a fix, whose input has this name.
func Caveats(f fix.Fix, input string) (sentences []string) {
	if f.InputStrides != nil {
		sentences = append(sentences, "This helps only if you can create "+input+" with these strides in the first place, or convert it once and use it often.")
	}
	sentences = append(sentences, f.Changes...)
	if f.Condition != "" {
		sentences = append(sentences, "This fix was verified only for sizes where "+f.Condition+".")
	}
	return sentences
}
