package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/advise"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
)

// FixesSection returns the advice on a report as a part of its explanation.
func FixesSection(r *eval.Report, advice advise.Advice) *Section {
	return &Section{Fields: fixesFields(r, advice), Advice: func(p *Page) { p.advice(r, advice) }}
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// whatXIs says which step the x of the JSON's Python is, unless that is plain.
func whatXIs(r *eval.Report, advice advise.Advice) []string {
	variable := variableOf(r, advice.Input)
	switch {
	case advice.OtherX:
		return []string{"Here x is " + namedStep(r, advice.Input) + ", whatever else the program calls x."}
	case advice.Input > 0 || variable != "" && variable != "x":
		return []string{"Here x is " + namedStep(r, advice.Input) + "."}
	}
	return nil
}

// whatOperandIs says which step a fix's Python is written over, unless that is plain.
func whatOperandIs(r *eval.Report, advice advise.Advice, operand advise.Operand) []string {
	variable := variableOf(r, operand.Step)
	switch {
	case operand.Own && operand.Text != variable: // the program's own expression
	case !operand.Own && variable != "":
		return []string{fmt.Sprintf("Here %s is what %s holds at step %d.", operand.Text, variable, operand.Step)}
	case operand.Step > 0 || advice.OtherX || r.Python && !operand.Own:
		return []string{fmt.Sprintf("Here %s is step %d.", operand.Text, operand.Step)}
	}
	return nil
}

// variableOf also takes the steps after a rejected view, which advice knows of and the report does not.
func variableOf(r *eval.Report, step int) string {
	if step >= len(r.Steps) {
		return ""
	}
	return r.Steps[step].Variable
}

// namedStep writes "step 3" or "step 3 (scores)".
func namedStep(r *eval.Report, step int) string {
	if variable := variableOf(r, step); variable != "" {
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
func readersWarning(r *eval.Report, readers []int) string {
	const mostNamed = 6
	var who string
	switch {
	case readers[len(readers)-1] >= len(r.Steps): // after a rejected view, so the table lacks it
		who = "other code, which reads"
	case len(readers) == 1:
		who = namedStep(r, readers[0]) + ", which reads"
	case len(readers) <= mostNamed:
		who = diag.Numbered("step", readers) + ", which read"
	default:
		who = fmt.Sprintf("%s and %d later steps, which read", namedStep(r, readers[0]), len(readers)-1)
	}
	return "This may break " + who + " a tensor that it changes."
}

// caveats are the sentences that follow a fix.
func caveats(r *eval.Report, fix advise.Fix) []string {
	var sentences []string
	if fix.InputStrides != nil {
		sentences = append(sentences, "This pays only if whatever makes the input can store it so.")
	}
	if fix.Changes != "" {
		sentences = append(sentences, fix.Changes)
	}
	if fix.Readers != nil {
		sentences = append(sentences, readersWarning(r, fix.Readers))
	}
	if fix.Condition != "" {
		sentences = append(sentences, "Verified only where "+fix.Condition+".")
	}
	return sentences
}

func (p *Page) advice(r *eval.Report, advice advise.Advice) {
	copies, bytes := r.Copies(len(r.Steps))
	unfound := advice.Avoidable == dim.Yes && len(advice.Copies) > 0 && !dim.Identical(bytes, dim.Of(0))
	if len(advice.Fixes) == 0 && advice.Obstacle == "" && !unfound {
		return
	}
	// Advice stands under the last reason, which may be that of a copy that it is not about.
	if r.Failure == nil && (copies > mostListed || copiesAfter(r, slices.Max(advice.Copies))) {
		p.Gap()
		p.Lead(Strong, fmt.Sprintf("from step %d to step %d:", advice.Input, advice.Output), "")
	}
	if len(advice.Fixes) == 0 {
		p.Detail(Strong, "fix", "%s", whyNoFix(r, advice))
	}
	fixes := inReadingOrder(r, advice.Fixes)
	for i, fix := range fixes {
		switch {
		case i > 0:
			p.Detail(Good, "or", "%s:", fix.Action)
		case advice.Obstacle == advise.NotStrided:
			p.Detail(Good, "fix", "%s. %s:", obstacle(r, advice), capitalized(strings.Replace(fix.Action, "the input", "it", 1)))
		case advice.Obstacle != "":
			p.Detail(Good, "fix", "%s. %s:", advice.Obstacle, capitalized(fix.Action))
		default:
			p.Detail(Good, "fix", "%s:", fix.Action)
		}
		p.fixCode(fix)
		var sentences []string
		if i == 0 || fix.Operand != fixes[i-1].Operand {
			sentences = whatOperandIs(r, advice, fix.Operand)
		}
		if i == 0 {
			sentences = append(sentences, whereItEnds(advice)...)
		}
		if sentences = append(sentences, caveats(r, fix)...); len(sentences) > 0 {
			p.Detail(Plain, "", "%s", strings.Join(sentences, " "))
		}
	}
}

// inReadingOrder puts first, for a rejected view, the fixes that can be pasted as they stand, and last those that
// store the input otherwise.
func inReadingOrder(r *eval.Report, fixes []advise.Fix) []advise.Fix {
	if r.Failure == nil {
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

func copiesAfter(r *eval.Report, step int) bool {
	return slices.ContainsFunc(r.Steps[step+1:], func(s eval.Step) bool { return s.Copied() })
}

// obstacle names the step that it speaks of, unless that is an input.
func obstacle(r *eval.Report, advice advise.Advice) string {
	if r.Steps[advice.Base].Effect == ops.Input {
		return string(advice.Obstacle)
	}
	return strings.Replace(string(advice.Obstacle), "this input", fmt.Sprint("step ", advice.Base), 1)
}

func whyNoFix(r *eval.Report, advice advise.Advice) string {
	switch advice.Obstacle {
	case "":
		return "a strided view of the input could hold these elements, but tlayout found no ops that give it."
	case advise.NotStrided:
		return "none: " + obstacle(r, advice) + ". As it is stored, a copy cannot be avoided."
	}
	return "none: " + obstacle(r, advice) + ". A copy cannot be avoided."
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
