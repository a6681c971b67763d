package main

import (
	"io"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/cli"
)

func TestHelpFitsIn80Columns(t *testing.T) {
	lines := [][]string{{"--help"}}
	for _, command := range cli.NewRoot().Commands() {
		lines = append(lines, []string{command.Name(), "--help"})
	}
	for _, args := range lines {
		var help strings.Builder
		if cli.Main(args, nil, &help, &help); !strings.Contains(help.String(), "Usage:") {
			t.Errorf("%v gives no help: %s", args, &help)
		}
		for line := range strings.SplitSeq(help.String(), "\n") {
			if len([]rune(line)) > 80 {
				t.Errorf("%v has a line that is too long: %s", args, line)
			}
		}
	}
}

func TestHelpThatCannotBeWrittenFails(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	if status := cli.Main([]string{"--help"}, nil, closed, io.Discard); status != 2 {
		t.Errorf("got status %d, want 2", status)
	}
}
