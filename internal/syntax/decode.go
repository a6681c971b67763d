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

// NewReader returns r's text as UTF-8 without a byte order mark, whether it was saved as UTF-8 or UTF-16.
// It waits for no more than the first read, so a line typed into a pipe is answered at once.
func NewReader(r io.Reader) *bufio.Reader {
	const bufferSize = 64 << 10
	buffered := bufio.NewReaderSize(r, bufferSize)
	if _, err := buffered.Peek(1); err != nil {
		return buffered
	}
	head, _ := buffered.Peek(min(2, buffered.Buffered()))
	var decoder transform.Transformer
	switch {
	case head[0] == 0xEF || head[0] >= 0xFE:
		decoder = unicode.BOMOverride(transform.Nop)
	case len(head) == 2 && head[0] != 0 && head[1] == 0:
		decoder = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewDecoder()
	case len(head) == 2 && head[0] == 0 && head[1] != 0:
		decoder = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder()
	default:
		return buffered
	}
	return bufio.NewReaderSize(transform.NewReader(buffered, decoder), bufferSize)
}

// ReadText reads one chain or program. It stops just past MaxText, which is enough for Parse to refuse it.
func ReadText(r io.Reader) (string, error) {
	text, err := io.ReadAll(io.LimitReader(NewReader(r), MaxText+1))
	if len(text) > MaxText {
		return string(text), err
	}
	return UnifyLineBreaks(string(text)), err
}

// UnifyLineBreaks turns Windows' and old Macs' line breaks into "\n".
func UnifyLineBreaks(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// ReadLine returns the next line without its line break, or io.EOF after the last.
// A line longer than MaxText is cut just past it, which is enough for Parse to refuse it.
func ReadLine(r *bufio.Reader) (string, error) {
	var long []byte
	for {
		piece, err := r.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) || long != nil {
			long = append(long, piece[:min(len(piece), MaxText+len("\r\n")+1-len(long))]...)
			piece = long
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case err == nil || errors.Is(err, io.EOF) && len(piece) > 0:
			return string(bytes.TrimSuffix(bytes.TrimSuffix(piece, []byte("\n")), []byte("\r"))), nil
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
	return true
}
