package text

import (
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
	"github.com/tlayout/tlayout/internal/ops"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// notes writes what else there is to know. If byLine is set, the reader sees no numbers of steps.
func (p *Page) notes(g *graph.Graph, byLine bool) {
	notes := p.stepNotes(g, byLine)
	for _, note := range g.ResultNotes() {
		notes = append(notes, note.Message())
	}
	notes = append(notes, p.assumed(g)...)
	if g.InferredNumPy && len(g.Steps) > 0 && g.Steps[0].Place.Source.Name == p.Flags[diag.Binding] {
		notes = append(notes, "the tensors that you gave are treated as NumPy arrays, because the code uses NumPy; "+p.Flags[diag.Framework]+" torch overrides that")
	}
	if len(g.Unused) > 0 && g.Failure == nil {
		notes = append(notes, p.Unused(g.Unused))
	}
	for i, note := range notes {
		if i == 0 {
			p.Gap()
		}
		p.Lead(page.Strong, "note:", "%s.", note)
	}
}

// assumed words what the run took for granted. A package makes many such choices as it is imported, so those in files
// that make no tensor are only counted, unless they are few.
func (p *Page) assumed(g *graph.Graph) (notes []string) {
	const few = 3
	hasSteps := map[*diag.Source]bool{g.Source: true}
	for i := range g.Steps {
		hasSteps[g.Steps[i].Place.Source] = true
	}
	var aside []string
	for _, remark := range wording.OncePerPlace(g.Assumed) {
		note := remark.Place.Where() + ": " + remark.Hint.After(remark.Message, p.Flags)
		if hasSteps[remark.Place.Source] {
			notes = append(notes, note)
		} else {
			aside = append(aside, note)
		}
	}
	if len(aside) > few {
		aside = []string{fmt.Sprintf("%s lists %d assumptions about files that create no tensors", p.Flags[diag.JSON], len(aside))}
	}
	return append(p.firstFew(notes, "assumptions"), aside...)
}

func (p *Page) firstFew(notes []string, what string) []string {
	if len(notes) <= mostListed {
		return notes
	}
	return append(notes[:mostListed], fmt.Sprintf("%d more %s are in %s", len(notes)-mostListed, what, p.Flags[diag.JSON]))
}

// Unused words the note about bindings that nothing asked for.
func (p *Page) Unused(names []string) string {
	return "nothing uses " + p.Flags[diag.Binding] + " " + diag.Clip(strings.Join(names, ", "))
}

// stepNotes words each note once, with all the steps that it is about.
func (p *Page) stepNotes(g *graph.Graph, byLine bool) []string {
	var notes []string
	about := map[string][]int{}
	for i := range g.Steps {
		for _, note := range g.Steps[i].Notes {
			if byLine && note.Code == ops.NothingToDo {
				continue // a summary is about copies, and the same line may copy at other times
			}
			message := note.Message()
			if byLine && note.Code == graph.LostWrite {
				maker := &g.Steps[g.Maker(g.Steps[i].Tensor)]
				message = fmt.Sprintf("this write does not change the original tensor: it goes to the copy that %s made at %s", diag.Clip(maker.Text), maker.Place.Where())
			}
			if about[message] == nil {
				notes = append(notes, message)
			}
			about[message] = append(about[message], i)
		}
	}
	for i, message := range notes {
		if byLine {
			notes[i] = nameLines(g, about[message]) + ": " + message
		} else {
			notes[i] = nameSteps(g, about[message]) + ": " + message
		}
	}
	return p.firstFew(notes, "notes on steps")
}

func nameSteps(g *graph.Graph, steps []int) string {
	names := diag.Numbered("step", steps[:min(len(steps), mostListed)])
	if len(steps) == 1 {
		return names + " (" + diag.Clip(g.Steps[steps[0]].Text) + ")"
	} else if len(steps) > mostListed {
		return names + ", among others"
	}
	return names
}

func nameLines(g *graph.Graph, steps []int) string {
	const most = 3
	first := &g.Steps[steps[0]]
	names := each.Map(steps, func(i int) string { return whereFrom(first.Place, g.Steps[i].Place) })
	names = each.Distinct(names)
	if names[0] = first.Place.Where(); len(names) > most {
		return strings.Join(names[:most], ", ") + " and others"
	}
	if len(names) == 1 && first.Op != nil && !first.ViaLayer {
		return names[0] + " (" + first.Op.Name() + ")"
	}
	return diag.And(names)
}
