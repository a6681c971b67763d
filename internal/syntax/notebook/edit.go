package notebook

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/diag"
)

// Edit replaces the lines that differ between two versions of a notebook's code, within its JSON.
// The first must be what Read gives for the content.
func Edit(content []byte, was, now *diag.Source) ([]byte, error) {
	var book struct {
		Cells []struct{ Source json.RawMessage }
	}
	_ = json.Unmarshal(bytes.TrimPrefix(content, []byte("\ufeff")), &book) // A fault shows as a line that is not found.
	quote := func(line string) []byte {
		var text bytes.Buffer
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(strings.TrimSpace(line)) // Any string can be encoded.
		return text.Bytes()[1 : text.Len()-2]
	}
	offset, newLines := 0, strings.Split(now.Text, "\n")
	for i, line := range strings.Split(was.Text, "\n") {
		at := was.Position(offset)
		if offset += len(line) + 1; i >= len(newLines) || line == newLines[i] {
			continue
		}
		if at.Cell > len(book.Cells) || len(newLines) != strings.Count(was.Text, "\n")+1 {
			return nil, errors.New("its cells cannot be edited in place")
		}
		cell := &book.Cells[at.Cell-1].Source
		if bytes.Count(content, *cell) != 1 || bytes.Count(*cell, quote(line)) != 1 {
			return nil, fmt.Errorf("line %d of cell %d is not the only one with its text, so edit it by hand", at.Line, at.Cell)
		}
		edited := bytes.Replace(*cell, quote(line), quote(newLines[i]), 1)
		content, *cell = bytes.Replace(content, *cell, edited, 1), edited
	}
	return content, nil
}
