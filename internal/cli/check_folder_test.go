package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// makeTree fills a new working directory. A content of "-> TARGET" makes a link.
func makeTree(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, content := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			if err := os.Symlink(filepath.FromSlash(target), path); err != nil {
				t.Skip("cannot make links here:", err)
			}
		} else if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// npyOf returns a .npy file of 2×2 bytes.
func npyOf(fortranOrder string) string {
	header := "{'descr': '|u1', 'fortran_order': " + fortranOrder + ", 'shape': (2, 2), }\n"
	return "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header + "abcd"
}

func TestLinkedFileIsCheckedAgainstTheCheckpointOfEachFolder(t *testing.T) {
	makeTree(t, map[string]string{
		"rules.tl":          "w.npy | assert contiguous\n",
		"models/a/rules.tl": "-> ../../rules.tl", "models/a/w.npy": npyOf("False"),
		"models/b/rules.tl": "-> ../../rules.tl", "models/b/w.npy": npyOf("True"),
	})
	got := runCheck(t, answerNo, "", "models", "models/a/rules.tl")
	if !strings.HasPrefix(got, filepath.FromSlash("models/b/rules.tl:1:")) || !strings.Contains(got, "1 finding; checked 2 chains") {
		t.Errorf("got %s", got)
	}
}

func TestCheckpointPathStartsFromTheTargetOfALinkedFolder(t *testing.T) {
	makeTree(t, map[string]string{
		"model/rules/a.tl": "../w.npy | assert contiguous\n", "model/w.npy": npyOf("True"),
		"layouts/link": "-> ../model/rules", "layouts/w.npy": npyOf("False"),
	})
	if got := runCheck(t, answerNo, "", "layouts"); !strings.Contains(got, "wanted contiguous") {
		t.Errorf("got %s", got)
	}
}

func TestUnreadableFolderIsAnError(t *testing.T) {
	makeTree(t, map[string]string{"layouts/a.tl": "3x4", "layouts/locked/inner/b.tl": "3x4", "layouts/link": "-> locked/inner"})
	if err := os.Chmod("layouts/locked", 0); err != nil {
		t.Fatal(err)
	}
	defer os.Chmod("layouts/locked", 0o700)
	if _, err := os.ReadDir("layouts/locked"); err == nil {
		t.Skip("permissions do not bind this user")
	}
	got := runCheck(t, noAnswer, "", "--json", "layouts")
	if strings.Count(got, "cannot read it: permission denied") != 2 || !strings.Contains(got, "layouts/locked") || !strings.Contains(got, "layouts/link") {
		t.Errorf("got %s", got)
	}
}
