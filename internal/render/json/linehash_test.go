package json

import (
	"slices"
	"testing"
)

// The expected hashes are those that GitHub's own uploader gives.
func TestLineHashesAreGitHubs(t *testing.T) {
	four := []string{"271789c17abda88f:1", "54703d4cd895b18:1", "180aee12dab6264:1", "a23a3dc5e078b07b:1"}
	for text, want := range map[string][]string{"": {"c129715d7a2bc9a3:1"}, "a\nb\nc\nd": four, "\ta \r\n b\r\nc\r\n  d": four} {
		if got := hashLines(text); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
