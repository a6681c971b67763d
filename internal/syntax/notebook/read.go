// Package notebook reads the Python in a Jupyter notebook, and edits it in place.
package notebook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/syntax"
)

// Extension ends the name of a notebook's file.
const Extension = ".ipynb"

// maxNotebook bounds a notebook's file, most of which may be pictures. Its code has the limit of any program.
const maxNotebook = 128 << 20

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

// Read returns a notebook's code cells as one program.
func Read(file io.Reader) (*diag.Source, error) {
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
	source := &diag.Source{}
	for i, cell := range book.Cells {
		if cell.Type == "code" {
			source.Cells = append(source.Cells, diag.Cell{Number: i + 1, Start: text.Len()})
			text.WriteString(withoutMagics(syntax.UnifyLineBreaks(string(cell.Source))))
		}
	}
	source.Text = text.String()
	return source, nil
}
