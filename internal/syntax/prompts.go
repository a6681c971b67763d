package syntax

import (
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

const fence = "```"

// withoutPrompts blanks what surrounds code that was pasted from a console or a Markdown page: fences, prompts,
// and the output between prompts. Every other byte keeps its place, so spans hold for the original.
func withoutPrompts(text string) (string, *diag.Error) {
	if !strings.Contains(text, ">>>") && !strings.Contains(text, fence) && !strings.Contains(text, "In [") {
		return text, nil
	}
	lines, isSession := splitLines(text)
	var kept strings.Builder
	mayPrintCode := false // since the last prompt; print, tracebacks and warnings can all show lines that look like code
	for _, line := range lines {
		code := strings.TrimSpace(line)
		blank := promptLength(line, true)
		switch info, isFence := strings.CutPrefix(code, fence); {
		case isFence && !isCode(info):
			blank, mayPrintCode = len(line), false
		case !isSession || strings.HasPrefix(code, "#"): // a comment may be an assertion
			blank = 0
		case blank == 0 && !mayPrintCode && isCode(strings.TrimLeft(code, "`")):
			start := kept.Len() + strings.Index(line, code)
			return "", diag.Errorf(diag.Syntax, "this code has no prompt, but other lines do").
				WithHint("put >>> before it, or remove the prompts and their output").At(diag.Span{Start: start, End: start + len(code)})
		case blank == 0:
			blank = len(line)
			mayPrintCode = mayPrintCode || strings.Contains(line, "Traceback") || strings.Contains(line, "Warning")
		default:
			mayPrintCode = strings.Contains(line, "print") || mayPrintCode && promptLength(line, false) == 0
		}
		kept.WriteString(strings.Repeat(" ", blank) + line[blank:] + "\n")
	}
	return kept.String()[:len(text)], nil
}

// splitLines splits the text into lines, and reports whether one starts with a prompt. Until then, a string of several
// lines stays within one, so that an example in a docstring does not count.
func splitLines(text string) (lines []string, isSession bool) {
	lineEnd := func(at int) int {
		rest, _, _ := strings.Cut(text[at:], "\n")
		return at + len(rest)
	}
	for start := 0; start < len(text); {
		end := lineEnd(start)
		isSession = isSession || promptLength(text[start:end], false) > 0
		for l := (lexer{text: text, at: start}); !isSession && l.at < end; {
			if before := l.at; l.next() != nil && l.at == before {
				break // prose, such as the console's banner
			}
			if l.at > end {
				end = lineEnd(l.at)
			}
		}
		lines, start = append(lines, text[start:end]), end+len("\n")
	}
	return lines, isSession
}

// isCode tells a statement, or the next line of a chain, from prose and from printed values such as torch.Size([3]).
func isCode(line string) bool {
	tokens, _ := lex(line, diag.Span{End: len(line)}, nil) // the tokens before an error are enough
	p := parser{text: line, tokens: append(tokens, token{kind: endToken})}
	first := p.peek()
	if first.is("|") || first.isWord("def") || first.isWord("return") || first.isWord("assert") {
		return true
	}
	if call, isCall := p.expressions().(*Call); isCall && !isModule(first.text) {
		_, isMethod := call.Callee.(*Attribute)
		return isMethod
	}
	next := p.peek()
	return next.spaced && (next.is("=") || isUpdate(next)) // values print as name=value, without spaces
}

// promptLength returns where a line's prompt ends, or 0 if it has none.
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
	case continuation && strings.HasPrefix(rest, "...") && !strings.HasPrefix(rest, "...,"): // not a large tensor's hidden rows
		return indent + len("...")
	}
	return 0
}
