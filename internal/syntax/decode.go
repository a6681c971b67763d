package syntax

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader returns r's text as UTF-8 in which every line ends in "\n". A byte order mark selects UTF-16.
// It never reads past the end of a line before returning it, so a line typed into a pipe is answered at once.
func NewReader(r io.Reader) *bufio.Reader {
	const bufferSize = 64 << 10
	return bufio.NewReaderSize(transform.NewReader(r, &textDecoder{Transformer: unicode.BOMOverride(transform.Nop)}), bufferSize)
}

// textDecoder turns CRLF and CR into LF in what its Transformer decodes, and stops at a NUL.
type textDecoder struct {
	transform.Transformer
	last byte // the last byte decoded; 0 before the first
}

// Transform implements transform.Transformer.
func (d *textDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	// BOMOverride waits for three bytes, which a first line such as "3\n" does not have.
	shortFirstLine := d.last == 0 && len(src) == 2 && bytes.ContainsAny(src, "\r\n")
	decoded, read, err := d.Transformer.Transform(dst, src, atEOF || shortFirstLine)
	if text := dst[:decoded]; decoded > 0 && d.last != '\r' && bytes.IndexByte(text, '\r') < 0 && bytes.IndexByte(text, 0) < 0 {
		d.last = text[decoded-1]
		return decoded, read, err // fast path: there is nothing to change
	}
	for _, c := range dst[:decoded] {
		switch {
		case c == 0:
			return written, read, errors.New("the text has NUL bytes; save it as UTF-8")
		case c == '\r':
			dst[written], written = '\n', written+1
		case c != '\n' || d.last != '\r':
			dst[written], written = c, written+1
		}
		d.last = c
	}
	return written, read, err
}

// ReadText reads one chain or program. It stops just past MaxText, which is enough for Parse to refuse it.
func ReadText(r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(NewReader(r), MaxText+1))
	return string(text), err
}

// UnifyLineBreaks turns CRLF and CR into LF, in text that does not come from NewReader.
func UnifyLineBreaks(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// ReadLine returns the next line from a NewReader without its line break, or io.EOF after the last.
// A line longer than MaxText is cut just past it, which is enough for Parse to refuse it. The search for its end
// is bounded too.
func ReadLine(r *bufio.Reader) (string, error) {
	const longestSkipped = 64 << 20
	var long []byte
	for length := 0; ; {
		piece, err := r.ReadSlice('\n')
		if length += len(piece); length > longestSkipped {
			return "", errors.New("a line is longer than 64 MiB, and the limit for one chain is 1 MiB")
		}
		if errors.Is(err, bufio.ErrBufferFull) || long != nil {
			long = append(long, piece[:min(len(piece), MaxText+1-len(long))]...)
			piece = long
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err == nil || errors.Is(err, io.EOF) && len(piece) > 0:
			return string(bytes.TrimSuffix(piece, []byte("\n"))), nil
		default:
			return "", err
		}
	}
}

// IsBlank reports whether a line holds nothing but spaces and a comment.
func IsBlank(line string) bool {
	for _, r := range line {
		if r = fold(r); r != ' ' {
			return r == '#'
		}
	}
	return len(line) <= MaxText // a line that was cut may have had more than spaces
}
