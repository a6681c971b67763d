package syntax

import "strings"

// withoutPrompts blanks what surrounds code that was pasted from a console or a Markdown page: fences, prompts,
// and the output between prompts. Every other byte keeps its place, so spans hold for the original.
func withoutPrompts(text string) string {
	if !strings.Contains(text, ">>>") && !strings.Contains(text, "```") && !strings.Contains(text, "In [") {
		return text
	}
	console := false
	for line := range strings.Lines(text) {
		console = console || promptLength(line, false) > 0
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		code := strings.TrimSuffix(line, "\n")
		blank := 0
		if strings.HasPrefix(strings.TrimSpace(code), "```") {
			blank = len(code)
		} else if console {
			if blank = promptLength(code, true); blank == 0 {
				blank = len(code)
			}
		}
		kept.WriteString(strings.Repeat(" ", blank))
		kept.WriteString(line[blank:])
	}
	return kept.String()
}

func promptLength(line string, continuation bool) int {
	rest := strings.TrimLeft(line, " \t")
	indent := len(line) - len(rest)
	switch {
	case strings.HasPrefix(rest, ">>>"):
		return indent + len(">>>")
	case strings.HasPrefix(rest, "In [") && strings.Contains(rest, "]:"):
		return indent + strings.Index(rest, "]:") + len("]:")
	case continuation && strings.HasPrefix(rest, "...:"):
		return indent + len("...:")
	case continuation && strings.HasPrefix(rest, "..."):
		return indent + len("...")
	}
	return 0
}
