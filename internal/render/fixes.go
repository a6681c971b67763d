package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/advise"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/ops"
)

// FixesSection returns the advice on a report as a part of its explanation.
func FixesSection(r *eval.Report, advice advise.Advice) *Section {
	return &Section{Fields: fixesFields(r, advice), Advice: func(p *Page) { p.advice(r, advice) }}
}

func capitalized(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

// scope says where the fixes start and end, unless that is plain.
func scope(r *eval.Report, advice advise.Advice) []string {
	var sentences []string
	if input := &r.Steps[advice.Input]; advice.Input > 0 && input.Variable != "x" || input.Variable != "" && input.Variable != "x" {
		name := ""
		if input.Variable != "" {
			name = " (" + input.Variable + ")"
		}
		sentences = append(sentences, fmt.Sprintf("Here x is step %d%s.", advice.Input, name))
	}
	if advice.Partial {
		sentences = append(sentences, fmt.Sprintf("This gives step %d.", advice.Output))
	}
	return sentences
}

// caveats are the sentences that follow a fix.
func caveats(fix advise.Fix) []string {
	var sentences []string
	if fix.InputStrides != nil {
		sentences = append(sentences, "This pays only if whatever makes the input can store it so.")
	}
	if fix.Changes != "" {
		sentences = append(sentences, fix.Changes)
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
	for i, fix := range inReadingOrder(r, advice.Fixes) {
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
		sentences := caveats(fix)
		if i == 0 {
			sentences = append(scope(r, advice), sentences...)
		}
		if len(sentences) > 0 {
			p.Detail(Plain, "", "%s", strings.Join(sentences, " "))
		}
	}
}

// inReadingOrder puts, for a rejected view, the fixes that the code alone can take before any that stores the input
// otherwise.
func inReadingOrder(r *eval.Report, fixes []advise.Fix) []advise.Fix {
	if r.Failure == nil {
		return fixes
	}
	var inCode, restoring []advise.Fix
	for _, fix := range fixes {
		if fix.InputStrides == nil {
			inCode = append(inCode, fix)
		} else {
			restoring = append(restoring, fix)
		}
	}
	return append(inCode, restoring...)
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
	code := []string{p.Clean(fix.Chain), p.Clean(fix.Python)}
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
