package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/tlayout/tlayout/internal/cli"
	"github.com/tlayout/tlayout/internal/corpustest"
)

func inputOf(t *testing.T, line string) string {
	t.Helper()
	var report struct{ Input string }
	if err := json.Unmarshal([]byte(line), &report); err != nil {
		t.Fatalf("%v in %.200q", err, line)
	}
	return report.Input
}

func TestBatchKeepsTheOrderWhateverTheErrors(t *testing.T) {
	var lines []string
	for i := range 3000 {
		lines = append(lines, fmt.Sprintf("%dx4 | T | %s", i, []string{"reshape -1", "view -1", "nonsense", "("}[i%4]))
	}
	status, out, errs := run("# a comment\n\n"+strings.Join(lines, "\r\n \n"), "explain", "--batch", "-")
	answers := strings.Split(strings.TrimSuffix(out, "\n"), "\n")
	if status != 2 || errs != "" || len(answers) != len(lines) {
		t.Fatalf("status %d, %d answers, stderr %q", status, len(answers), errs)
	}
	for i, answer := range answers {
		if got := inputOf(t, answer); got != lines[i] {
			t.Fatalf("answer %d is for %q", i, got)
		}
	}
}

func TestBatchGoesOnAfterALineThatIsTooLong(t *testing.T) {
	_, out, _ := run(strings.Repeat("1", 3<<20)+"\n3x4\n", "explain", "--batch", "-")
	first, second, _ := strings.Cut(out, "\n")
	if !strings.Contains(first, `"kind":"limit"`) || len(first) > 1000 || inputOf(t, second) != "3x4" {
		t.Errorf("got %.500s", out)
	}
}

// If an answer waited for more input, this would hang.
func TestBatchAnswersEachLineAsItArrives(t *testing.T) {
	stdin, typed := io.Pipe()
	answers, stdout := io.Pipe()
	done := make(chan int)
	go func() { done <- cli.Main([]string{"explain", "--batch", "-"}, stdin, stdout, io.Discard) }()
	reader := bufio.NewReader(answers)
	for _, exchange := range [][2]string{
		{"3\n", "3"}, {"3x4 | T\n2x", "3x4 | T"}, {"2\n", "2x2"},
		{"3\r", "3"}, {"\n3x4 | T\r", "3x4 | T"}, {"# c\r2x2\r\n", "2x2"}, // an answer must not wait to see whether LF follows CR
	} {
		fmt.Fprint(typed, exchange[0])
		if line, _ := reader.ReadString('\n'); inputOf(t, line) != exchange[1] {
			t.Fatalf("after %q came %s", exchange[0], line)
		}
	}
	typed.Close()
	if status := <-done; status != 0 {
		t.Errorf("status %d", status)
	}
}

func TestClosedPipeEndsQuietly(t *testing.T) {
	cmd := exec.Command("tlayout", "explain", "--batch", "-")
	var stderr strings.Builder
	cmd.Stdin, cmd.Stderr = strings.NewReader(strings.Repeat("3x4 | T\n", 50_000)), &stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	stdout.Close()
	_ = cmd.Wait()
	if inputOf(t, line) != "3x4 | T" || stderr.Len() > 0 {
		t.Errorf("stderr: %s", &stderr)
	}
}

func TestFilesReadTheSameHoweverTheyWereSaved(t *testing.T) {
	const text = "3×4 | T # größe\n"
	utf16Of := func(text string, bigEndian int) string {
		var saved []byte
		for _, unit := range utf16.Encode([]rune(text)) {
			saved = append(saved, byte(unit>>(8*bigEndian)), byte(unit>>(8-8*bigEndian)))
		}
		return string(saved)
	}
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	for _, mode := range []string{"--file", "--batch"} {
		_, want, _ := run(text, "explain", "--json", mode, "-")
		for name, saved := range map[string]string{
			"CRLF": windows, "BOM": "\ufeff" + text, "PowerShell": utf16Of("\ufeff"+windows, 0),
			"UTF-16BE": utf16Of("\ufeff"+text, 1), "CR": strings.ReplaceAll(text, "\n", "\r"),
		} {
			if status, got, _ := run(saved, "explain", "--json", mode, "-"); status != 0 || got != want {
				t.Errorf("%s, %s: %s", mode, name, got)
			}
		}
	}
}

// recordedLines returns random chains, with some of their Python and a few calls of a layer.
func recordedLines(tb testing.TB) []string {
	var lines []string
	for i, recorded := range corpustest.Read[struct{ Chain, Python string }](tb, root+"/testdata/corpus/torch.jsonl.gz") {
		lines = append(lines, recorded.Chain)
		if i%4 == 0 {
			lines = append(lines, recorded.Python)
		}
		if i%40 == 0 {
			lines = append(lines, "nn.Linear(8, 3)(torch.randn(8, 4).T)")
		}
	}
	return lines
}

func answersTo(lines []string, flags ...string) []string {
	_, out, _ := run(strings.Join(lines, "\n"), append([]string{"explain", "--batch", "-"}, flags...)...)
	return slices.Collect(strings.Lines(out))
}

// Each line is answered in the memory of an earlier one.
func TestAnAnswerDoesNotDependOnTheLinesBeforeIt(t *testing.T) {
	lines := append(recordedLines(t), "BxT | T | reshape -1", "x[0] | T", "(3, 4"+strings.Repeat(", 1", 60)+") | permute"+strings.Repeat(" 0", 62))
	for i, request := range slices.Repeat(modelRequests(t), 4) { // spread out, so that several goroutines share the library
		lines = slices.Insert(lines, 100*i, request)
	}
	forward := answersTo(lines)
	slices.Reverse(lines)
	backward := answersTo(lines)
	if len(forward) != len(lines) || len(backward) != len(lines) {
		t.Fatalf("%d and %d answers to %d lines", len(forward), len(backward), len(lines))
	}
	for i, answer := range backward {
		if other := forward[len(lines)-1-i]; answer != other {
			t.Fatalf("two answers differ:\n%s%s", answer, other)
		}
	}
}

func TestQuietJSONOnlyLeavesFieldsOut(t *testing.T) {
	lines := append(recordedLines(t)[:500], "BxT | T | reshape -1", "y = f(torch.empty(2)); print(3); torch.empty(3)", "3x4 | T | assert contiguous", "(")
	quiet := answersTo(lines, "-q")
	for i, whole := range answersTo(lines) {
		var want, got map[string]any
		if err := errors.Join(json.Unmarshal([]byte(whole), &want), json.Unmarshal([]byte(quiet[i]), &got)); err != nil {
			t.Fatal(err)
		}
		for _, field := range []string{"steps", "peak_bytes", "shares_input", "notes"} {
			delete(want, field)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("with and without -q:\n%s%s", quiet[i], whole)
		}
	}
}
