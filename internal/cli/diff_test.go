package cli

import (
	"bytes"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/schematest"
)

func TestDiffFitsItsSchema(t *testing.T) {
	for _, c := range []struct {
		want status
		args []string
	}{
		{fine, []string{"3x1x4", "3x1x4 strides=(4, 9, 1)"}},
		{fine, []string{"3x4 | T | ravel"}},
		{answerNo, []string{"3x4 | T", "3x4 | reshape 4 3"}},
		{answerNo, []string{"() | unsqueeze 0", "()"}},
		{answerNo, []string{"4 | [0]", "4 | [1]"}},
		{answerNo, []string{"BxT | T", "BxT | reshape T B"}},
		{answerNo, []string{"3x4 | T | view 12", "12"}},
		{noAnswer, []string{"3x4 | relu", "3x4 | abs"}},
		{noAnswer, []string{"3x4 | T | view 12", "3x4 | bogus"}},
		{noAnswer, []string{"--let", "B=", "3x4", "3x4"}},
		{noAnswer, []string{"missing.py", "3x4"}},
	} {
		var stdout, stderr bytes.Buffer
		got := Main(append([]string{"diff", "--json"}, c.args...), strings.NewReader(""), &stdout, &stderr)
		if got != int(c.want) || stderr.Len() > 0 {
			t.Errorf("%q: exit status %d, want %d; stderr: %s", c.args, got, c.want, &stderr)
		}
		schematest.Validate(t, "diff", stdout.Bytes())
	}
}
