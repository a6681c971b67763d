package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/advise"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

func (p *Page) advice(g *graph.Graph, advice advise.Advice) {
	copies, bytes := g.Copies(len(g.Steps))
	unfound := advice.Avoidable == dim.Yes && len(advice.Copies) > 0 && !dim.Identical(bytes, dim.Of(0))
	if len(advice.Fixes) == 0 && advice.Obstacle == "" && !unfound {
		return
	}
	// Advice stands under the last reason, which may be that of a copy that it is not about.
	if g.Failure == nil && (copies > mostListed || copiesAfter(g, slices.Max(advice.Copies))) {
		p.Gap()
		p.Lead(page.Strong, fmt.Sprintf("from step %d to step %d:", advice.Input, advice.Output), "")
	}
	if len(advice.Fixes) == 0 {
		p.Detail(page.Strong, "fix", "%s", whyNoFix(g, advice))
	}
	fixes := inReadingOrder(g, advice.Fixes)
	for i, fix := range fixes {
		switch {
		case i > 0:
			p.Detail(page.Good, "or", "%s:", fix.Action)
		case advice.Obstacle == advise.NotStrided:
			p.Detail(page.Good, "fix", "%s. %s:", obstacle(g, advice), wording.Capitalized(strings.Replace(fix.Action, "the input", "it", 1)))
		case advice.Obstacle != "":
			p.Detail(page.Good, "fix", "%s. %s:", advice.Obstacle, wording.Capitalized(fix.Action))
		default:
			p.Detail(page.Good, "fix", "%s:", fix.Action)
		}
		p.fixCode(fix)
		var sentences []string
		if i == 0 || fix.Operand != fixes[i-1].Operand {
			sentences = wording.WhatOperandIs(g, advice, fix.Operand)
		}
		if i == 0 {
			sentences = append(sentences, wording.WhereItEnds(advice)...)
		}
		if sentences = append(sentences, wording.Caveats(g, fix)...); len(sentences) > 0 {
			p.Detail(page.Plain, "", "%s", strings.Join(sentences, " "))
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
	cost := wording.Bytes(fix.BytesCopied) + " copied"
	if len(fix.Chain) > longest {
		p.Detail(page.Plain, "", "%s; %s %s has the whole chain.", cost, p.Flags[diag.JSON], p.Flags[diag.Fixes])
		return
	}
	code := []string{p.Clean(fix.Chain), p.Clean(fix.InProgram)}
	lines := []string{p.Paint(page.Code, code[0]), p.Paint(page.Code, code[1])}
	for i, text := range code {
		if room := p.Width - page.DetailIndent - page.Width(text) - page.Width(cost); room >= leastGap {
			lines[i] += strings.Repeat(" ", min(room, roomyGap)) + cost
			p.Verbatim(page.DetailIndent, lines...)
			return
		}
	}
	p.Verbatim(page.DetailIndent, append(lines, cost)...)
}
