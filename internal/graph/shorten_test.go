package graph_test

import (
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/eval"
	"github.com/tlayout/tlayout/internal/eval/evaltest"
)

// Where the last size is 1, each reshape multiplies a stride by it once more.
func TestRepeatedReshapesKeepStridesShort(t *testing.T) {
	for source, shape := range map[string]string{"(B, C)": "B C", "(B, C) | [:, 1:]": "B C-1", "(B, C) | [:, ::2]": "B (C+1)//2"} {
		var conditions []string
		for _, rounds := range []int{2, 200} {
			g := evaltest.Result(t, source+strings.Repeat(" | T | reshape "+shape, rounds), eval.Options{})
			conditions = append(conditions, g.Named.CopiesWhen().String())
		}
		if conditions[0] != conditions[1] {
			t.Errorf("%s copies if %s, and after more rounds if %s", source, conditions[0], conditions[1])
		}
	}
}
