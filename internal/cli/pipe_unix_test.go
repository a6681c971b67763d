//go:build unix

package cli

import (
	"bytes"
	"strings"
	"syscall"
	"testing"
)

// Nothing writes to the pipes, so opening one would hang.
func TestCheckPassesOverPipesInAFolder(t *testing.T) {
	makeTree(t, map[string]string{"a.tl": "3x4 | assert contiguous\n", "link.tl": "-> p.tl"})
	for _, name := range []string{"p.tl", "p.py"} {
		if err := syscall.Mkfifo(name, 0o600); err != nil {
			t.Skip("cannot make pipes here:", err)
		}
	}
	var out bytes.Buffer
	if status := Main([]string{"check", ".", "--json"}, nil, &out, &out); status != 0 || !strings.Contains(out.String(), `"checked":1,`) {
		t.Errorf("status %d: %s", status, &out)
	}
}
