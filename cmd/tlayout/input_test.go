package main

import (
	"slices"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/cli"
)

func TestEveryLineEndGivesTheSameOutput(t *testing.T) {
	for _, test := range []struct {
		command, text string
		status        int
		want          string
	}{
		{"explain --batch -", "# c\n3x4 | T\n\n2x3 | T | view 6\n", 1, `"input":"2x3 | T | view 6"`},
		{"explain --json -f -", "# c\n3x4\n\n| T # d\n| view 12\n", 1, `"line":5`},
		{"explain --json -f -", "# c\nx = torch.ones(3, \\\n4)\n\nx.T.view(12)\n", 1, `"line":5`},
		{"check -", "# c\n3x4\n\nturned: 3x4\n| T | assert contiguous\n", 1, "<stdin>:5:14:"},
	} {
		_, want, _ := run(test.text, strings.Fields(test.command)...)
		for _, end := range []string{"\n", "\r\n", "\r"} {
			status, got, _ := run(strings.ReplaceAll(test.text, "\n", end), strings.Fields(test.command)...)
			if status != test.status || got != want || !strings.Contains(got, test.want) {
				t.Errorf("%s with %q: status %d and %s", test.command, end, status, got)
			}
		}
	}
}

func TestTextWithNULBytesIsRefused(t *testing.T) {
	const utf16WithoutBOM, zeroFilled = "3\x00x\x004\x00\n\x00", "3x4\n# c\x00\x00\x00"
	for _, text := range []string{utf16WithoutBOM, zeroFilled} {
		for _, command := range []string{"explain --batch -", "explain -f -", "check -", "diff - 3x4"} {
			if status, out, errs := run(text, strings.Fields(command)...); status != 2 || !strings.Contains(strings.Join(strings.Fields(out+errs), " "), "save it as UTF-8") {
				t.Errorf("%s on %q: status %d and %s%s", command, text, status, out, errs)
			}
		}
	}
}

func TestBatchDoesNotTakeALongLineForABlankOne(t *testing.T) {
	status, out, _ := run(strings.Repeat(" ", 2<<20)+"3x4 | T\n3\n", "explain", "--batch", "-")
	if answers := slices.Collect(strings.Lines(out)); status != 2 || len(answers) != 2 || !strings.Contains(answers[0], `"kind":"limit"`) {
		t.Errorf("status %d and %.500s", status, out)
	}
}

type endlessLine struct{}

func (endlessLine) Read(p []byte) (int, error) { return copy(p, strings.Repeat("x", len(p))), nil }

func TestALineWithoutEndIsRefused(t *testing.T) {
	var output strings.Builder
	if status := cli.Main([]string{"explain", "--batch", "-"}, endlessLine{}, &output, &output); status != 2 || !strings.Contains(output.String(), "64 MiB") {
		t.Errorf("got status %d and %.200s", status, &output)
	}
}
