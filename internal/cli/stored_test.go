package cli

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
)

func TestAnOpenBatchAnswersFromTheFileAsItIsNow(t *testing.T) {
	t.Chdir(t.TempDir())
	stdin, lines := io.Pipe()
	output, stdout := io.Pipe()
	done := make(chan int)
	go func() { done <- Main([]string{"explain", "--batch", "-"}, stdin, stdout, io.Discard) }()
	answers := bufio.NewReader(output)
	ask := func(want string) {
		fmt.Fprintln(lines, "m.npy")
		if answer, err := answers.ReadString('\n'); err != nil || !strings.Contains(answer, want) {
			t.Errorf("got %s, %v; want %s", answer, err, want)
		}
	}
	ask("cannot read m.npy")
	for _, rows := range []int{1, 2, 3, 6} {
		header := fmt.Sprintf("{'descr': '|u1', 'fortran_order': False, 'shape': (%d, %d)}", rows, 6/rows)
		array := fmt.Appendf(nil, "\x93NUMPY\x01\x00%c\x00%s012345", len(header), header)
		if err := os.WriteFile("m.npy", array, 0o644); err != nil {
			t.Fatal(err)
		}
		ask(fmt.Sprintf(`"shape":[%d,%d]`, rows, 6/rows))
	}
	lines.Close()
	<-done
}
