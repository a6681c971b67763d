package check

import (
	"bufio"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// entries reads a .tl file an entry at a time, so that memory does not depend on the file's size. An entry is a line
// with the lines that continue it.
func entries(name string, input *bufio.Reader) iter.Seq2[*diag.Source, error] {
	return func(yield func(*diag.Source, error) bool) {
		var text strings.Builder
		first, last, number, onlyName := 0, 0, 0, false
		for {
			line, err := syntax.ReadLine(input)
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				yield(nil, err)
				return
			}
			number++
			if syntax.IsBlank(line) && assertingComment(line) < 0 {
				continue
			}
			if text.Len() > 0 && !continues(line, onlyName) {
				if !yield(&diag.Source{Name: name, Text: text.String(), LinesBefore: first - 1}, nil) {
					return
				}
				text.Reset()
			}
			onlyName = text.Len() == 0 && isOnlyName(line)
			if text.Len() == 0 {
				first, last = number, number
			}
			if text.Len() <= syntax.MaxText { // past it, the parser refuses the entry
				text.WriteString(strings.Repeat("\n", min(number-last, syntax.MaxText)))
				text.WriteString(line)
			}
			last = number
		}
		if text.Len() > 0 {
			yield(&diag.Source{Name: name, Text: text.String(), LinesBefore: first - 1}, nil)
		}
	}
}

// continues reports whether a line belongs to the entry above it.
func continues(line string, afterOnlyName bool) bool {
	start := strings.TrimSpace(syntax.Fold(line))
	return strings.HasPrefix(start, "|") || strings.HasPrefix(start, "#") || afterOnlyName && readEntry(line).isBare()
}

// The words that start an entry other than a chain.
const (
	letKeyword       = "let"
	frameworkKeyword = "framework"
	versionKeyword   = "version"
)

// entry is a chain or a statement of a .tl file.
type entry struct {
	keyword string // empty for a chain
	name    string // of a chain; may be empty
	// text has spaces in place of the keyword, the name and the comments, so every other byte keeps its place.
	text   string
	folder string // that the paths of stored tensors start from
}

func readEntry(text string) entry {
	text = withoutComments(text)
	if name, end := nameOf(text); end > 0 {
		return entry{name: name, text: blank(text, diag.Span{End: end})}
	}
	rest := strings.TrimLeftFunc(text, isSpace)
	word := rest
	if space := strings.IndexFunc(rest, isSpace); space >= 0 {
		word = rest[:space]
	}
	switch keyword := strings.ToLower(syntax.Fold(word)); keyword {
	case letKeyword, frameworkKeyword, versionKeyword:
		text = blank(text, diag.Span{End: len(text) - len(rest) + len(word)})
		return entry{keyword: keyword, text: strings.ReplaceAll(text, "\n", " ")}
	}
	return entry{text: text}
}

func (e entry) isBare() bool { return e.keyword == "" && e.name == "" }

func isSpace(r rune) bool {
	return unicode.IsSpace(r) || r > unicode.MaxASCII && syntax.Fold(string(r)) == " "
}

func isOnlyName(line string) bool {
	_, end := nameOf(line)
	return end > 0 && syntax.IsBlank(line[end:])
}

// nameOf returns the name before a chain and where its colon ends, or 0. The colon of a stored tensor, as in
// model.pt:fc.weight or C:\model.pt, does not end a name.
func nameOf(text string) (string, int) {
	colon := strings.IndexAny(text, ":：|[\"'#\n")
	if colon < 0 {
		return "", 0
	}
	name := strings.TrimFunc(text[:colon], isSpace)
	rest, found := strings.CutPrefix(text[colon:], ":")
	if !found {
		rest, found = strings.CutPrefix(rest, "：")
	}
	spaced := rest == "" || strings.IndexFunc(rest, isSpace) == 0
	isPath := !spaced && (strings.Contains(name, ".") || rest[0] == '\\' || rest[0] == '/')
	if !found || name == "" || isPath {
		return "", 0
	}
	return name, len(text) - len(rest)
}

// assertingComment returns where a line's "# tlayout: assert" comment starts, or -1.
func assertingComment(line string) int {
	hash := strings.IndexByte(line, '#')
	if hash < 0 {
		return -1
	}
	comment := line[hash+len("#"):]
	if body, found := syntax.DirectiveIn(comment); !found || !strings.HasPrefix(strings.TrimSpace(comment[body:]), "assert ") {
		return -1
	}
	return hash
}

// withoutComments keeps only the comments that are assertions.
func withoutComments(text string) string {
	if !strings.Contains(text, "#") {
		return text
	}
	var kept strings.Builder
	for line := range strings.Lines(text) {
		code := strings.TrimSuffix(line, "\n")
		if hash := strings.IndexByte(code, '#'); hash >= 0 && assertingComment(code) < 0 {
			line = blank(line, diag.Span{Start: hash, End: len(code)})
		}
		kept.WriteString(line)
	}
	return kept.String()
}

func blank(text string, span diag.Span) string {
	return text[:span.Start] + strings.Repeat(" ", span.End-span.Start) + text[span.End:]
}

// span returns the part of the entry's text that is not blank.
func (e entry) span() diag.Span {
	end := len(strings.TrimRightFunc(e.text, isSpace))
	return diag.Span{Start: end - len(strings.TrimFunc(e.text, isSpace)), End: end}
}

// resolvePath makes a file mean the same from whichever folder it is checked.
func (e entry) resolvePath(chain *syntax.Chain) {
	if chain == nil || e.folder == "" {
		return
	}
	if stored, ok := chain.Source.Args[0].Value.(*syntax.Stored); ok && !filepath.IsAbs(stored.Path) {
		stored.Path = filepath.Join(e.folder, stored.Path)
	}
}
