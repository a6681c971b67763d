package notebook

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/diag"
)

// FuzzEdit requires that an edit of what was read is what the edited file reads as, or is refused.
func FuzzEdit(f *testing.F) {
	for _, cell := range []string{
		"x = torch.empty(3, 4)\ny = x.T.contiguous()", "%%time\n  a = 1\n  b = a.contiguous()", "!pip install a \\\n b\n%time z = y.contiguous()",
		"s = '''\n%d\n'''\nif s:\n    !ls\nt = (s\n % 2).contiguous()", "é = \"<\\t>\".contiguous()\r\nx?",
	} {
		lines, _ := json.Marshal(strings.SplitAfter(cell, "\n"))
		f.Add([]byte(`{"cells": [{"cell_type": "markdown", "source": "a"}, {"cell_type": "code", "source": ` + string(lines) + `}]}`))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		was, err := Read(bytes.NewReader(content))
		if err != nil {
			return
		}
		want := strings.ReplaceAll(was.Text, "contiguous()", "clone()")
		edited, err := Edit(content, was, &diag.Source{Text: want})
		if err != nil {
			return
		}
		if now, err := Read(bytes.NewReader(edited)); err != nil || now.Text != want {
			t.Fatalf("the edited notebook is %s, with the error %v; want the code %q", edited, err, want)
		}
	})
}
