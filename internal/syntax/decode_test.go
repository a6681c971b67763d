package syntax

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

func inUTF16(order binary.AppendByteOrder, text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func readLines(r io.Reader) (lines []string, err error) {
	for input := NewReader(r); ; {
		line, err := ReadLine(input)
		if errors.Is(err, io.EOF) {
			return lines, nil
		} else if err != nil {
			return lines, err
		}
		lines = append(lines, line)
	}
}

func TestLinesAreTheSameHoweverTheyAreSavedAndArrive(t *testing.T) {
	want := []string{"3", "", "3×4 | T # größe 😀 \u0a0d", strings.Repeat("x", 70_000), "", "last"}
	for _, end := range []string{"\n", "\r\n", "\r"} {
		text := strings.Join(want, end)
		for name, saved := range map[string]string{
			"UTF-8": text, "with a last line end": text + end, "with a BOM": "\ufeff" + text,
			"UTF-16LE": inUTF16(binary.LittleEndian, "\ufeff"+text), "UTF-16BE": inUTF16(binary.BigEndian, "\ufeff"+text),
		} {
			for _, r := range []io.Reader{strings.NewReader(saved), iotest.OneByteReader(strings.NewReader(saved))} {
				if got, err := readLines(r); err != nil || !slices.Equal(got, want) {
					t.Errorf("%s, %q, %T: got %.30q, %v", name, end, got, r, err)
				}
			}
		}
	}
}

func TestReadText(t *testing.T) {
	for saved, want := range map[string]string{
		"": "", "a": "a", "\r": "\n", "\ufeff": "", "\xff\xfe": "", "a\r\r\nb\n\rc": "a\n\nb\n\nc", "# gr\xf6\xdfe": "# gr\xf6\xdfe",
	} {
		if got, err := ReadText(strings.NewReader(saved)); got != want || err != nil {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

func TestNULEndsTheTextWithAnError(t *testing.T) {
	for saved, before := range map[string][]string{
		inUTF16(binary.LittleEndian, "3x4\n"): nil,
		inUTF16(binary.BigEndian, "3x4\n"):    nil,
		"\xff\xfe\x00\x003\x00\x00\x00":       nil, // UTF-32
		"3x4\n# c\x00\n2x2\n":                 {"3x4"},
	} {
		if got, err := readLines(strings.NewReader(saved)); err == nil || !strings.Contains(err.Error(), "save it as UTF-8") || !slices.Equal(got, before) {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}

func TestLongLinesAreCutJustPastTheLimit(t *testing.T) {
	for length, want := range map[int]int{MaxText: MaxText, MaxText + 1: MaxText + 1, 3 * MaxText: MaxText + 1} {
		got, err := readLines(strings.NewReader(strings.Repeat(" ", length) + "\r\nnext"))
		if err != nil || len(got) != 2 || len(got[0]) != want || got[1] != "next" || IsBlank(got[0]) != (length == MaxText) {
			t.Errorf("%d bytes: got %.10q, %v", length, got, err)
		}
	}
}

func TestIsBlank(t *testing.T) {
	for line, want := range map[string]bool{"": true, " \t\u00a0": true, "  # 3x4": true, "＃ c": true, "3 # c": false, " |": false} {
		if IsBlank(line) != want {
			t.Errorf("%q: want %v", line, want)
		}
	}
}
