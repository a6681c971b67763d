// Package json writes reports for programs, as the schemas in docs/schema describe.
package json

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/render/page"
)

// Schema is the version of every JSON report. Fields are added under it, and never renamed or removed.
const Schema = 1

// Line returns a value as one line of JSON, with its line break, and with < > & left as they are.
func Line(value any) ([]byte, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return escapeHiddenControls(line.Bytes()), err
}

// escapeHiddenControls escapes what JSON allows raw but a terminal would act on: C1 and bidirectional controls.
func escapeHiddenControls(line []byte) []byte {
	isHidden := func(r rune) bool { return r > '~' && page.IsControl(r) }
	if !bytes.ContainsFunc(line, isHidden) {
		return line
	}
	var escaped []byte
	for _, r := range string(line) {
		if isHidden(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped
}

// sizeJSON is a dim.Dim in JSON: a number, or a Python expression in a string.
type sizeJSON dim.Dim

// MarshalJSON implements json.Marshaler.
func (s sizeJSON) MarshalJSON() ([]byte, error) {
	var w writer
	w.size(dim.Dim(s))
	return w.text, nil
}

func sizesJSON(sizes []dim.Dim) []sizeJSON {
	list := make([]sizeJSON, len(sizes))
	for i, size := range sizes {
		list[i] = sizeJSON(size)
	}
	return list
}

// truthJSON is true, false, or null for undecided.
func truthJSON(verdict dim.Truth) *bool {
	if verdict == dim.Either {
		return nil
	}
	return new(verdict == dim.Yes)
}

// errorJSON is an error that has no place in a text.
type errorJSON struct {
	Message string `json:"message"`
}

// writer appends JSON without reflection, which would take most of a batch's time.
// It puts in the commas; keys must need no escaping.
type writer struct {
	text  []byte
	env   *dim.Env
	flags diag.Flags
	err   error
}

func (w *writer) comma() {
	if last := w.text[len(w.text)-1]; last != '{' && last != '[' {
		w.text = append(w.text, ',')
	}
}

func (w *writer) key(name string) *writer {
	text := w.text
	if text[len(text)-1] != '{' {
		text = append(text, ',')
	}
	w.text = append(append(append(text, '"'), name...), '"', ':')
	return w
}

func (w *writer) raw(text string) { w.text = append(w.text, text...) }
func (w *writer) int(n int)       { w.text = strconv.AppendInt(w.text, int64(n), 10) }
func (w *writer) bool(b bool)     { w.text = strconv.AppendBool(w.text, b) }

func (w *writer) size(d dim.Dim) {
	n, known := d.Int()
	if !known && w.env != nil {
		d = w.env.Simplify(d)
		n, known = d.Int()
	}
	switch {
	case !known:
		w.string(d.String())
	case 0 <= n && n <= 9:
		w.text = append(w.text, '0'+byte(n))
	default:
		w.text = strconv.AppendInt(w.text, n, 10)
	}
}

// list writes an array of n items.
func (w *writer) list(n int, item func(i int)) {
	w.raw("[")
	for i := range n {
		w.comma()
		item(i)
	}
	w.raw("]")
}

func (w *writer) strings(texts []string) { w.list(len(texts), func(i int) { w.string(texts[i]) }) }

func (w *writer) string(text string) {
	for _, r := range text {
		if r < ' ' || r == '"' || r == '\\' || r > '~' && r != '×' {
			w.value(text)
			return
		}
	}
	w.word(text)
}

// word writes a string that needs no escaping, such as a dtype's name.
func (w *writer) word(text string) { w.text = append(append(append(w.text, '"'), text...), '"') }

func (w *writer) value(value any) {
	line, err := Line(value)
	if err != nil {
		w.err = err
	}
	w.text = append(w.text, bytes.TrimSpace(line)...)
}
