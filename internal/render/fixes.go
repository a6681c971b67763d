package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/advise"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
)

// FixesSection returns the advice on a report as a part of its explanation.
func FixesSection(g *graph.Graph, advice advise.Advice) *Section {
	return &Section{Fields: fixesFields(g, advice), Advice: func(p *Page) { p.advice(g, advice) }}
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// whatXIs says which step the x of the JSON's Python is, unless that is plain.
func whatXIs(g *graph.Graph, advice advise.Advice) []string {
	variable := variableOf(g, advice.Input)
	switch {
	case advice.OtherX:
		return []string{"Here x is " + namedStep(g, advice.Input) + ", whatever else the program calls x."}
	case advice.Input > 0 || variable != "" && variable != "x":
		return []string{"Here x is " + namedStep(g, advice.Input) + "."}
	}
	return nil
}

// whatOperandIs says which step a fix's Python is written over, unless that is plain.
func whatOperandIs(g *graph.Graph, advice advise.Advice, operand advise.Operand) []string {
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

// whereItEnds says which step the fixes give, unless that is the result.
func whereItEnds(advice advise.Advice) []string {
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

// caveats are the sentences that follow a fix.
func caveats(g *graph.Graph, fix advise.Fix) []string {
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

func (p *Page) advice(g *graph.Graph, advice advise.Advice) {
	copies, bytes := g.Copies(len(g.Steps))
	unfound := advice.Avoidable == dim.Yes && len(advice.Copies) > 0 && !dim.Identical(bytes, dim.Of(0))
	if len(advice.Fixes) == 0 && advice.Obstacle == "" && !unfound {
		return
	}
	// Advice stands under the last reason, which may be that of a copy that it is not about.
	if g.Failure == nil && (copies > mostListed || copiesAfter(g, slices.Max(advice.Copies))) {
		p.Gap()
		p.Lead(Strong, fmt.Sprintf("from step %d to step %d:", advice.Input, advice.Output), "")
	}
	if len(advice.Fixes) == 0 {
		p.Detail(Strong, "fix", "%s", whyNoFix(g, advice))
	}
	fixes := inReadingOrder(g, advice.Fixes)
	for i, fix := range fixes {
		switch {
		case i > 0:
			p.Detail(Good, "or", "%s:", fix.Action)
		case advice.Obstacle == advise.NotStrided:
			p.Detail(Good, "fix", "%s. %s:", obstacle(g, advice), capitalized(strings.Replace(fix.Action, "the input", "it", 1)))
		case advice.Obstacle != "":
			p.Detail(Good, "fix", "%s. %s:", advice.Obstacle, capitalized(fix.Action))
		default:
			p.Detail(Good, "fix", "%s:", fix.Action)
		}
		p.fixCode(fix)
		var sentences []string
		if i == 0 || fix.Operand != fixes[i-1].Operand {
			sentences = whatOperandIs(g, advice, fix.Operand)
		}
		if i == 0 {
			sentences = append(sentences, whereItEnds(advice)...)
		}
		if sentences = append(sentences, caveats(g, fix)...); len(sentences) > 0 {
			p.Detail(Plain, "", "%s", strings.Join(sentences, " "))
		}
	}
}

// inReadingOrder puts first, for a rejected view, the fixes that can be pasted as they stand, and last those that
// store the input otherwise.
func inReadingOrder(g *graph.Graph, fixes []advise.Fix) []advise.Fix {
	if g.Failure == nil {
		return fixes
	}
	var pasted, adapted, restoring []advise.Fix
	for _, fix := range fixes {
		switch {
		case fix.InputStrides != nil:
			restoring = append(restoring, fix)
		case fix.Operand.Own:
			pasted = append(pasted, fix)
		default:
			adapted = append(adapted, fix)
		}
	}
	return slices.Concat(pasted, adapted, restoring)
}

func copiesAfter(g *graph.Graph, step int) bool {
	return slices.ContainsFunc(g.Steps[step+1:], func(s graph.Step) bool { return s.Copied() })
}

// obstacle names the step that it speaks of, unless that is an input.
func obstacle(g *graph.Graph, advice advise.Advice) string {
	if g.Steps[advice.Base].Effect == ops.Input {
		return string(advice.Obstacle)
	}
	return strings.Replace(string(advice.Obstacle), "this input", fmt.Sprint("step ", advice.Base), 1)
}

func whyNoFix(g *graph.Graph, advice advise.Advice) string {
	switch advice.Obstacle {
	case "":
		return "a strided view of the input could hold these elements, but tlayout found no ops that give it."
	case advise.NotStrided:
		return "none: " + obstacle(g, advice) + ". As it is stored, a copy cannot be avoided."
	}
	return "none: " + obstacle(g, advice) + ". A copy cannot be avoided."
}

// fixCode writes a fix's chain with its cost, and its Python. They are never wrapped, so that they can be copied.
func (p *Page) fixCode(fix advise.Fix) {
	const longest, roomyGap, leastGap = 1000, 8, 2
	cost := Bytes(fix.BytesCopied) + " copied"
	if len(fix.Chain) > longest {
		p.Detail(Plain, "", "%s; --json --fixes has the whole chain.", cost)
		return
	}
	code := []string{p.Clean(fix.Chain), p.Clean(fix.InProgram)}
	lines := []string{p.Paint(Code, code[0]), p.Paint(Code, code[1])}
	for i, text := range code {
		if room := p.Width - detailIndent - Width(text) - Width(cost); room >= leastGap {
			lines[i] += strings.Repeat(" ", min(room, roomyGap)) + cost
			p.Verbatim(detailIndent, lines...)
			return
		}
	}
	p.Verbatim(detailIndent, append(lines, cost)...)
}
