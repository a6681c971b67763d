package syntax

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// withoutPrompts blanks what surrounds code that was pasted from a console or a Markdown page: fences, prompts,
// and the output between prompts. Every other byte keeps its place, so spans are valid in the original.
func withoutPrompts(text string) (string, *diag.Error) {
	if !strings.Contains(text, ">>>") && !strings.Contains(text, "```") && !strings.Contains(text, "In [") {
		return text, nil
	}
	lines, isSession := splitLines(text)
	var kept strings.Builder
	mayShowCode := false // until the next prompt, after a traceback or a print of a string
	for i, line := range lines {
		code := strings.TrimSpace(line)
		info, isFence := strings.CutPrefix(code, "```")
		_, afterLanguage, _ := strings.Cut(info, " ")
		inWarning := strings.Contains(line, "Warning: ") || i > 0 && strings.Contains(lines[i-1], "Warning: ") && line != code
		switch prompt := promptLength(line, true); {
		case isFence && !isCode(strings.Trim(info, "`")) && !isCode(strings.Trim(afterLanguage, "`")):
			line, mayShowCode = strings.Repeat(" ", len(line)), false
		case isFence || !isSession || strings.HasPrefix(code, "#"): // a comment may be an assertion
		case prompt > 0:
			mayShowCode = strings.Contains(line, "print") && strings.ContainsAny(line, `"'`) || mayShowCode && promptLength(line, false) == 0
			line = strings.Repeat(" ", prompt-1) + "\f" + line[prompt:] // indentation counts from \f, so In [9] and In [10] line up
		case !mayShowCode && !inWarning && isCode(code):
			start := kept.Len() + strings.Index(line, code)
			return "", diag.Errorf(diag.Syntax, "this code has no prompt, but other lines do").
				WithHint("put >>> before it, or remove the prompts and their output").At(diag.Span{Start: start, End: start + len(code)})
		default:
			line, mayShowCode = strings.Repeat(" ", len(line)), mayShowCode || strings.Contains(line, "Traceback")
		}
		kept.WriteString(line + "\n")
	}
	return kept.String()[:len(text)], nil
}

// splitLines splits the text into lines, and reports whether one starts with a prompt. Before the first prompt, a
// multi-line string does not end a line, so an example in a docstring is not taken for a session.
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

// isCode tells code from prose and from printed values such as torch.Size([3]), which never use a variable.
func isCode(line string) bool {
	tokens, _ := lex(line, diag.Span{End: len(line)}, nil, false) // the tokens before an error are enough
	p := parser{tokens: append(tokens, token{kind: endToken})}
	if first := p.peek(); first.is("|") || first.is("def") || first.is("return") || first.is("assert") {
		return true
	}
	for before := new(token); p.peek().kind != endToken; before = p.take() {
		t, next := p.peek(), p.ahead(1)
		isVariable := t.isName() && !before.is(".") && before.kind != floatToken && !isModule(t.text) &&
			!slices.Contains([]string{"True", "False", "None", "nan", "inf", "Out"}, t.text)
		switch {
		case t.kind == wordToken && (next.kind == wordToken || next.is("@") && !next.spaced) || t.is("<"):
			return false // a sentence, a shell's prompt, or <an object>
		case t.is("=") && t.spaced || isUpdate(t), // a value shows its fields as name=value
			(isVariable || t.is(")")) && (next.is(".") && p.ahead(2).isName() || next.is("[")) && !next.spaced,
			isVariable && before.is("(") && !before.spaced && p.at > 1 && (next.is(",") || next.is(")")),
			isVariable && (before.is("=") && next.kind == endToken || precedenceOf(next) >= sumPrecedence && next.spaced):
			return true
		}
	}
	return false
}

// promptLength returns where a line's prompt and the space after it end, or 0 if it has no prompt.
func promptLength(line string, continuation bool) int {
	switch rest := strings.TrimLeft(line, " \t"); {
	case strings.HasPrefix(rest, "In [") && strings.Contains(rest, "]:"), continuation && strings.HasPrefix(rest, "...:"):
		_, code, _ := strings.Cut(rest, ":")
		return len(line) - len(strings.TrimPrefix(code, " "))
	case strings.HasPrefix(rest, ">>>"),
		continuation && strings.HasPrefix(rest, "...") && !strings.HasPrefix(rest, "...,"): // not a large tensor's hidden rows
		return len(line) - len(strings.TrimPrefix(rest[len(">>>"):], " "))
	}
	return 0
}
