package text

import (
	"github.com/tlayout/tlayout/internal/analysis/pasted"
	"github.com/tlayout/tlayout/internal/render/page"
)

// pastedError says what an error message means, and what to type next.
func (p *Page) pastedError(e *pasted.Error) {
	p.Lead(page.Strong, e.Summary, "")
	if e.Where != "" {
		p.Detail(page.Strong, "where", "%s", e.Where)
	}
	p.Detail(page.Strong, "cause", "%s", e.Meaning)
	p.Detail(page.Good, "fix", "%s", e.Fix)
	for _, command := range e.Commands() {
		p.Detail(page.Good, "next", "%s:", command[0])
		p.Verbatim(page.DetailIndent, p.Paint(page.Code, page.EscapeControls(command[1])))
	}
}
