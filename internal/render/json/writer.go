// Package json writes reports for programs, as the schemas in docs/schema describe.
package json

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/dim"
	"github.com/tlayout/tlayout/internal/render/page"
)

// schema is the version of every JSON report. Fields are added under it, and never renamed or removed.
const schema = "1"

// writer appends JSON without reflection, which would take most of a batch's time.
// It puts in the commas; keys must need no escaping.
type writer struct {
	text  []byte
	env   *dim.Env
	flags diag.Flags
	err   error

	onlyResult bool
}

// newReport starts a report after some text.
func newReport(text []byte, flags diag.Flags) *writer {
	return &writer{text: append(text, `{"schema":`+schema...), flags: flags}
}

// end returns the text, with the report as one line.
func (w *writer) end() ([]byte, error) { return append(w.text, "}\n"...), w.err }

func (w *writer) key(name string) *writer {
	text := w.text
	if text[len(text)-1] != '{' {
		text = append(text, ',')
	}
	w.text = append(append(append(text, '"'), name...), '"', ':')
	return w
}

func (w *writer) raw(text string) { w.text = append(w.text, text...) }
func (w *writer) int(n int)       { w.int64(int64(n)) }
func (w *writer) bool(b bool)     { w.text = strconv.AppendBool(w.text, b) }

func (w *writer) int64(n int64) { w.text = appendInt(w.text, n) }

func appendInt(text []byte, n int64) []byte {
	switch small := uint16(n); { // most numbers are small, and these cases are quicker than strconv
	case uint64(n) < 10:
		return append(text, '0'+byte(n))
	case uint64(n) < 100:
		return append(text, '0'+byte(small/10), '0'+byte(small%10))
	case uint64(n) < 1000:
		return append(text, '0'+byte(small/100), '0'+byte(small/10%10), '0'+byte(small%10))
	}
	return strconv.AppendInt(text, n, 10)
}

// size writes a size in its simplest form for the case of the named sizes that is being written.
func (w *writer) size(d dim.Dim) { w.text = w.appendSize(w.text, d) }

// appendSize is size for a caller that holds the text in a variable, where appending is quicker than in the writer.
func (w *writer) appendSize(text []byte, d dim.Dim) []byte {
	if d.IsNumber() {
		return appendInt(text, d.Number())
	}
	w.text = text
	w.exactSize(w.env.Simplify(d))
	return w.text
}

// exactSize writes a number, or a Python expression in a string.
func (w *writer) exactSize(d dim.Dim) {
	if n, known := d.Int(); known {
		w.int64(n)
	} else {
		w.string(d.String())
	}
}

func (w *writer) truth(t dim.Truth) { w.nullUnless(t != dim.Either, func() { w.bool(t == dim.Yes) }) }

func (w *writer) nullUnless(known bool, value func()) {
	if known {
		value()
	} else {
		w.raw("null")
	}
}

func (w *writer) object(fields func()) {
	w.raw("{")
	fields()
	w.raw("}")
}

func (w *writer) list(n int, item func(i int)) {
	w.raw("[")
	for i := range n {
		if i > 0 {
			w.raw(",")
		}
		item(i)
	}
	w.raw("]")
}

func (w *writer) objects(n int, fields func(i int)) {
	w.list(n, func(i int) { w.object(func() { fields(i) }) })
}
func (w *writer) ints(list []int)           { w.list(len(list), func(i int) { w.int(list[i]) }) }
func (w *writer) strings(list []string)     { w.list(len(list), func(i int) { w.string(list[i]) }) }
func (w *writer) exactSizes(list []dim.Dim) { w.list(len(list), func(i int) { w.exactSize(list[i]) }) }

// int64s writes null for nil, as for the strides of a sparse tensor.
func (w *writer) int64s(list []int64) {
	w.nullUnless(list != nil, func() { w.list(len(list), func(i int) { w.int64(list[i]) }) })
}

// optional writes a field unless its value is the zero one.
func optional[T comparable](w *writer, key string, value T, write func(T)) {
	if value != *new(T) {
		w.key(key)
		write(value)
	}
}

func (w *writer) optionalInt(key string, n int)   { optional(w, key, n, w.int) }
func (w *writer) optionalBool(key string, b bool) { optional(w, key, b, w.bool) }
func (w *writer) optionalString(key, text string) { optional(w, key, text, w.string) }

func (w *writer) optionalStrings(key string, list []string) {
	if len(list) > 0 {
		w.key(key).strings(list)
	}
}

// errorMessage writes the field for an error that has no place in a text.
func (w *writer) errorMessage(err error) {
	w.key("error").object(func() { w.key("message").string(err.Error()) })
}

func (w *writer) string(text string) {
	if isPlain(text) {
		w.word(text)
	} else {
		w.encode(text)
	}
}

// isPlain reports whether a text surely needs no escaping.
func isPlain(text string) bool {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for text != "" {
		if len(text) >= 8 { // eight bytes at a time
			// A top bit comes from a byte below a space, from one above ~, or from a zero left by a quote or a backslash.
			x := binary.LittleEndian.Uint64([]byte(text[:8]))
			if ((x-' '*ones)|(x+ones)|x|((x^'"'*ones)-ones)|((x^'\\'*ones)-ones))&tops == 0 {
				text = text[8:]
				continue
			}
		}
		i := 0
		for i < len(text) && text[i]-' ' <= '~'-' ' && text[i] != '"' && text[i] != '\\' {
			i++
		}
		rest, isCross := strings.CutPrefix(text[i:], "×")
		if text = rest; !isCross {
			break
		}
	}
	return text == ""
}

// word writes a string that needs no escaping, such as a framework's name.
func (w *writer) word(text string) { w.text = append(append(append(w.text, '"'), text...), '"') }

// encode leaves a value to encoding/json, but keeps < > & as they are. It also escapes what JSON allows raw but a
// terminal would act on: C1 and bidirectional controls.
func (w *writer) encode(value any) {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	w.err = cmp.Or(w.err, encoder.Encode(value))
	for _, r := range strings.TrimSpace(encoded.String()) {
		if r < '~' {
			w.text = append(w.text, byte(r))
		} else if page.IsControl(r) {
			w.text = fmt.Appendf(w.text, `\u%04x`, r)
		} else {
			w.text = utf8.AppendRune(w.text, r)
		}
	}
}
