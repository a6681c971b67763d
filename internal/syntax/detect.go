package syntax

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tlayout/tlayout/internal/diag"
)

// startsChain tells a chain from Python: a chain starts with a shape, which has only sizes and arithmetic.
func startsChain(tokens []token) bool {
	if len(tokens) > 3 && tokens[0].is("torch") && tokens[2].is("Size") || shapeLabel(tokens) > 0 {
		return true
	}
	if first := &tokens[0]; isKeyword(first) || first.is("print") || startsMatch(tokens) || startsTypeAlias(tokens) {
		return false
	}
	depth, afterValue, onlyNames := 0, false, true
	for i := range tokens {
		t := &tokens[i]
		switch {
		case t.separatesStages() || isShapeWithMethod(tokens, i, depth) || afterValue && depth == 0 && (t.isName() && !isKeyword(t) || t.kind == stringToken && t.spaced):
			return true
		case afterValue && isKeyword(t) && (depth == 0 || !t.is("in")): // (out in) is a shape
			return false
		case t.endsLine():
			return !onlyNames || continuesWithPipe(tokens[i:])
		case t.kind == wordToken || t.kind == floatToken:
			afterValue = true
			onlyNames = onlyNames && t.isName() && !looksLikeShape(t.text)
		case t.opens() && (t.is("{") || i > 0 && tokens[i-1].isName() && !tokens[i-1].is("x") || afterValue && !t.spaced):
			return false
		case t.opens():
			depth, afterValue, onlyNames = depth+1, false, false
		case t.closes():
			depth, afterValue = depth-1, true
		case t.is(",") || t.is(cross):
			afterValue, onlyNames = false, false
		case precedenceOf(t) >= sumPrecedence && !t.is("@"):
			afterValue = false
		default:
			return false
		}
	}
	return false
}

// isShapeWithMethod finds the dot of (3, 4).T, which would mean nothing on a tuple.
func isShapeWithMethod(tokens []token, i, depth int) bool {
	return depth == 0 && i > 0 && tokens[i].is(".") && tokens[i-1].is(")") && tokens[0].is("(") &&
		slices.ContainsFunc(tokens[:i], func(t token) bool { return t.is(",") }) &&
		tokens[i+1].isName() && !tokens[i+1].is("count") && !tokens[i+1].is("index") && !strings.HasPrefix(tokens[i+1].text, "_")
}

func isKeyword(t *token) bool { return t.kind == wordToken && isKeywordText(t.text) }

func isKeywordText(word string) bool {
	switch word {
	case "import", "from", "def", "class", "return", "assert", "del", "with", "for", "while", "if", "else", "try",
		"lambda", "not", "and", "or", "is", "in", "raise", "async", "await", "yield", "pass", "break", "continue",
		"global", "nonlocal", "elif", "except", "finally", "as":
		return true
	}
	return false
}

func isConstant(name string) bool { return name == "None" || name == "True" || name == "False" }

func continuesWithPipe(tokens []token) bool {
	i := slices.IndexFunc(tokens, func(t token) bool { return t.kind != newlineToken && t.kind != directiveToken })
	return i >= 0 && tokens[i].separatesStages()
}

// storedSource recognises FILE:TENSOR at the start of a chain, because a path may not be valid tokens.
// It returns where the rest of the chain starts.
func storedSource(text string) (*Stored, int) {
	if !strings.Contains(text, ".") { // fast path: most chains have no file name
		return nil, 0
	}
	head := text
	for _, end := range [...]string{"\n", "|", "｜", " ->"} { // IndexAny is slow for a set that is not ASCII
		head, _, _ = strings.Cut(head, end)
	}
	word := strings.TrimSpace(head)
	if !strings.Contains(word, ".") || mayBeCode(word) {
		return nil, 0
	}
	start := strings.Index(text, word)
	node := Node{diag.Span{Start: start, End: start + len(word)}}
	word = strings.Trim(word, `"'`)
	for _, extension := range [...]string{".pt", ".pt2", ".pth", ".gguf", ".metadata", ".bin", ".ckpt", ".pkl", ".tar", ".safetensors", ".json", ".npy", ".npz"} {
		if at := strings.Index(word, extension+":"); at > 0 {
			path := word[:at+len(extension)]
			return &Stored{node, path, word[len(path)+len(":"):]}, node.Span.End
		}
		if strings.HasSuffix(word, extension) {
			return &Stored{node, word, ""}, node.Span.End
		}
	}
	return nil, 0
}

// mayBeCode tells the start of Python, or of a shape's keywords, from a path. A path may have any character if it is
// quoted, and an = if a number follows, as in Lightning's epoch=3-step=100.ckpt.
func mayBeCode(word string) bool {
	if quote := word[:1]; (quote == `"` || quote == "'") && strings.Count(word, quote) == 2 && strings.HasSuffix(word, quote) {
		return false
	}
	if strings.HasPrefix(word, `"""`) || strings.HasPrefix(word, "'''") || strings.HasPrefix(word, "import ") {
		return true
	}
	_, value, hasValue := strings.Cut(word, "=")
	return strings.ContainsAny(word, "(#") || hasValue && (strings.Contains(word, " ") || strings.IndexFunc(value, unicode.IsDigit) != 0)
}

// isNeverInAChain finds the statements that make valid Python a program, though it starts as a chain does.
// Other statements may be a chain with a mistake, such as a line "assert contiguous" without its |.
func isNeverInAChain(statement Statement) bool {
	switch s := statement.(type) {
	case *Import, *Function, *Class, *If, *For, *While, *With, *Try, *Match, *Update, *Return, *Raise, *Delete:
		return true
	case *Assign: // model.pt:weight is also an annotated name
		return s.Annotation == nil || s.Value != nil && Is[*Name](s.Targets[0])
	case *Call:
		return Dotted(s.Callee) == "print"
	}
	return false
}
