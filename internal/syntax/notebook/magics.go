package notebook

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const assigned = `(?:[\w.,\[\]() ]+=\s*)?`

// What IPython adds to Python: %time before a statement, and lines that are no Python at all.
var (
	timedLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\s*` + assigned + `)%time\s+`) })
	magicLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(?:` + assigned + `[%!]|\?|[\w.*]+\?+\s*$|(?:pip|conda) +install )`)
	})
)

// withoutMagics returns a cell's Python, with each line where it was.
func withoutMagics(cell string) string {
	code := strings.TrimLeft(cell, " \t\n")
	if rest, isMagic := strings.CutPrefix(code, "%%"); isMagic {
		if words := strings.Fields(rest); len(words) == 0 || !slices.Contains([]string{"time", "capture", "prun"}, words[0]) {
			return "\n"
		}
	}
	margin := cell[:len(cell)-len(code)] // IPython runs a cell that is indented as a whole
	margin = margin[strings.LastIndexByte(margin, '\n')+1:]
	var python strings.Builder
	var open openCode
	skipping := false
	for line := range strings.SplitSeq(strings.TrimSuffix(cell, "\n"), "\n") {
		line = strings.TrimPrefix(line, margin)
		if open == (openCode{}) {
			line = timedLine().ReplaceAllString(line, "$1")
		}
		switch indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]; {
		case skipping || open == (openCode{}) && magicLine().MatchString(line):
			if !skipping && indent != "" {
				python.WriteString(indent + "pass") // it may be all that a block holds
			}
			skipping = strings.HasSuffix(line, `\`)
		default:
			open.read(line)
			python.WriteString(line)
		}
		python.WriteByte('\n')
	}
	return python.String()
}

// openCode is what the lines so far have left unfinished. There, a line that starts with % or != is Python.
type openCode struct {
	brackets  int
	quote     string
	continued bool
}

func (o *openCode) read(line string) {
	o.continued = false
	for i := 0; i < len(line); i++ {
		switch c, rest := line[i], line[i:]; {
		case c == '\\':
			i++
			o.continued = i == len(line)
		case o.quote != "":
			if strings.HasPrefix(rest, o.quote) {
				i, o.quote = i+len(o.quote)-1, ""
			}
		case strings.HasPrefix(rest, `"""`) || strings.HasPrefix(rest, "'''"):
			i, o.quote = i+2, rest[:3]
		case c == '"' || c == '\'':
			o.quote = rest[:1]
		case c == '#':
			return
		case c == '(' || c == '[' || c == '{':
			o.brackets++
		case c == ')' || c == ']' || c == '}':
			o.brackets--
		}
	}
}
