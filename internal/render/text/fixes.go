package text

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/fix"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/indexmap"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

func (p *Page) advice(g *graph.Graph, advice fix.Advice, all bool) {
	copies, bytes := g.Copies(len(g.Steps))
	unfound := advice.Avoidable == dim.Yes && len(advice.Copies) > 0 && !dim.Identical(bytes, dim.Of(0))
	if len(advice.Fixes) > 0 || advice.Obstacle != indexmap.NoObstacle || unfound || g.Failure != nil && advice.Blocker != nil {
		// Advice stands under the last reason, which may be that of a copy that it is not about.
		if g.Failure == nil && (copies > mostListed || copiesAfter(g, slices.Max(advice.Copies))) {
			p.stepRange(advice.Input, advice.Output)
		}
		p.fixesForResult(g, advice, all)
	}
	for _, f := range advice.Elsewhere {
		p.stepRange(f.Input, f.Output)
		p.Detail(page.Good, "fix", "%s:", f.Action)
		p.fixCode(g, f, wording.WhatOperandIs(g, f))
	}
}

func (p *Page) stepRange(from, to int) {
	p.Gap()
	p.Lead(page.Strong, fmt.Sprintf("from step %d to step %d:", from, to), "")
}

func (p *Page) fixesForResult(g *graph.Graph, advice fix.Advice, all bool) {
	if len(advice.Fixes) == 0 {
		p.Detail(page.Strong, "fix", "none: %s", whyNoFix(g, advice))
	}
	fixes := inReadingOrder(g, advice.Fixes)
	for i, f := range fixes {
		switch {
		case i > 0 && !all:
			p.Detail(page.Faint, "more", "%s shows %d more.", p.Flags[diag.Fixes], len(fixes)-1)
			return
		case i > 0:
			p.Detail(page.Good, "or", "%s:", f.Action)
		case advice.Obstacle != indexmap.NoObstacle && advice.Obstacle != indexmap.NotStrided:
			p.Detail(page.Good, "fix", "%s. %s:", obstacle(g, advice), wording.Capitalized(f.Action))
		default:
			p.Detail(page.Good, "fix", "%s:", f.Action)
		}
		var sentences []string
		if i == 0 || f.Operand != fixes[i-1].Operand {
			sentences = wording.WhatOperandIs(g, f)
		}
		if i == 0 {
			sentences = append(sentences, wording.WhereItEnds(f)...)
		}
		p.fixCode(g, f, sentences)
	}
}

// inReadingOrder puts first the fixes that can be pasted as they stand, and last those that
// store the input otherwise.
func inReadingOrder(g *graph.Graph, fixes []fix.Fix) []fix.Fix {
	var pasted, adapted, reordering []fix.Fix
	for _, f := range fixes {
		switch {
		case f.InputStrides != nil:
			reordering = append(reordering, f)
		case f.Operand.Own || g.Failure == nil:
			pasted = append(pasted, f)
		default:
			adapted = append(adapted, f)
		}
	}
	return slices.Concat(pasted, adapted, reordering)
}

func copiesAfter(g *graph.Graph, step int) bool {
	return slices.ContainsFunc(g.Steps[step+1:], func(s graph.Step) bool { return s.Copied() })
}

func obstacle(g *graph.Graph, advice fix.Advice) string {
	switch advice.Obstacle {
	case indexmap.Converted:
		return "converting the dtype needs new memory"
	case indexmap.OtherDevice:
		return "moving to another device needs new memory"
	case indexmap.NegativeStride:
		return "a view would need a negative stride, which PyTorch does not support"
	case indexmap.Unaligned:
		return "a view would need a stride or offset that is not a whole number of elements"
	}
	if g.Steps[advice.Base].Effect == ops.Input {
		return "strides alone cannot put the input's elements in this order"
	}
	return fmt.Sprintf("strides alone cannot put the elements of step %d in this order", advice.Base)
}

func whyNoFix(g *graph.Graph, advice fix.Advice) string {
	switch {
	case advice.Blocker != nil && advice.Blocker.Reason == fix.WriteIsLost:
		return "reshape would copy, and a later in-place write would then change only one of the two tensors. Write to the original instead."
	case advice.Obstacle == indexmap.NotStrided && g.Steps[advice.Base].Effect != ops.Input:
		return fmt.Sprintf("%s, so this step needs a copy, unless you can get step %d's values in another layout.", obstacle(g, advice), advice.Base)
	case advice.Obstacle != indexmap.NoObstacle:
		return obstacle(g, advice) + ", so this step needs a copy."
	case advice.Blocker == nil:
		return "a strided view of the input could hold these elements, but tlayout found no program that copies less."
	}
	consequence := [...]string{
		fix.Fails:          "%s would fail.",
		fix.ReachesUnknown: "code that tlayout cannot see could change the result through %s.",
		fix.LayoutIsRead:   "the program would get a different answer when it checks the layout of %s.",
		fix.ObjectIsUsed:   "%s would be another object, and the program uses its identity, attributes or hooks.",
		fix.BreaksAssert:   "an assertion about %s would fail.",
	}[advice.Blocker.Reason]
	return "without the copy, " + fmt.Sprintf(consequence, g.NameOf(advice.Blocker.Step))
}

// fixCode writes a fix's code, and under it these sentences and its caveats.
func (p *Page) fixCode(g *graph.Graph, f fix.Fix, sentences []string) {
	p.codeWithCost(g, f)
	if sentences = append(sentences, wording.Caveats(f, f.Operand.Text)...); len(sentences) > 0 {
		p.Detail(page.Plain, "", "%s", strings.Join(sentences, " "))
	}
}

// codeWithCost writes a fix's chain with its cost, and its Python. They are never wrapped, so that they can be copied.
func (p *Page) codeWithCost(g *graph.Graph, f fix.Fix) {
	const longest, roomyGap, leastGap = 1000, 8, 2
	cost := wording.Bytes(f.BytesCopied) + " copied"
	if len(f.Chain) > longest {
		p.Detail(page.Plain, "", "%s; %s %s has the whole chain.", cost, p.Flags[diag.JSON], p.Flags[diag.Fixes])
		return
	}
	code := []string{p.Clean(f.Chain), p.Clean(f.InProgram)}
	if f.Restore != "" {
		where := "where it is made"
		if input := &g.Steps[f.Input]; g.Python && !input.Place.Source.IsFlag {
			where = "after " + input.Place.Where()
		}
		code = slices.Insert(code, 1, p.Clean(fmt.Sprintf("%s = %[1]s%s  # once, %s", f.Operand.Text, f.Restore, where)))
	}
	if f.IsProgram {
		code = code[1:] // the program would only repeat the Python
	}
	lines := each.Map(code, func(text string) string { return p.Paint(page.Code, text) })
	for i, text := range code {
		if room := p.Width - page.DetailIndent - page.Width(text) - page.Width(cost); room >= leastGap {
			lines[i] += strings.Repeat(" ", min(room, roomyGap)) + cost
			p.Verbatim(page.DetailIndent, lines...)
			return
		}
	}
	p.Verbatim(page.DetailIndent, append(lines, cost)...)
}
