package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

const (
	notebookExtension = ".ipynb"
	// maxNotebook bounds a notebook's file, most of which may be pictures. Its code has the limit of any program.
	maxNotebook = 128 << 20
)

type notebook struct {
	Cells []struct {
		Type   string   `json:"cell_type"`
		Source cellText `json:"source"`
	}
	Metadata struct{ Kernelspec struct{ Language string } }
}

// cellText is written as one string, or as a list of lines.
type cellText string

// UnmarshalJSON implements json.Unmarshaler.
func (c *cellText) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	*c = cellText(strings.Join(lines, ""))
	return nil
}

// readNotebook returns a notebook's code cells as one program.
func readNotebook(file io.Reader) (*diag.Source, error) {
	data, err := io.ReadAll(io.LimitReader(syntax.NewReader(file), maxNotebook+1))
	if err != nil {
		return nil, err
	} else if len(data) > maxNotebook {
		return nil, fmt.Errorf("it is longer than %s, the limit for a notebook; clear its outputs", diag.Bytes(maxNotebook))
	}
	var book notebook
	if err := json.Unmarshal(data, &book); err != nil || book.Cells == nil {
		return nil, errors.New("it is not a notebook in Jupyter's format 4, which is JSON with a list of cells")
	}
	if language := cmp.Or(book.Metadata.Kernelspec.Language, "python"); !strings.HasPrefix(strings.ToLower(language), "python") {
		return nil, fmt.Errorf("its language is %s, not Python", diag.Clip(language))
	}
	var text strings.Builder
	source, magics := &diag.Source{}, newMagics()
	for i, cell := range book.Cells {
		if cell.Type == "code" {
			source.Cells = append(source.Cells, diag.Cell{Number: i + 1, Start: text.Len()})
			text.WriteString(magics.removeFrom(syntax.UnifyLineBreaks(string(cell.Source))))
		}
	}
	source.Text = text.String()
	return source, nil
}

// magics recognises what IPython adds to Python.
type magics struct{ timed, skipped *regexp.Regexp }

func newMagics() magics {
	const assigned = `(?:[\w.,\[\]() ]+=\s*)?`
	return magics{
		timed:   regexp.MustCompile(`^(\s*` + assigned + `)%time\s+`),
		skipped: regexp.MustCompile(`^\s*(?:` + assigned + `[%!]|\?|[\w.*]+\?+\s*$|(?:pip|conda) +install )`),
	}
}

// removeFrom returns a cell's Python, with each line where it was.
func (m magics) removeFrom(cell string) string {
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
			line = m.timed.ReplaceAllString(line, "$1")
		}
		switch indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]; {
		case skipping || open == (openCode{}) && m.skipped.MatchString(line):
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
