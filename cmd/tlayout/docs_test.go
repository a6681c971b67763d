package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

const root = "../.."

// shell runs a script in the repository's root, where tlayout is this test binary.
func shell(t *testing.T, script string) string {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the examples are written for a POSIX shell")
	}
	cmd := exec.Command("sh", "-c", script+"\nexit 0")
	cmd.Dir, cmd.Env = root, append(os.Environ(), "COLUMNS=80", "NO_COLOR=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

// rerun returns a console block with each command's present output under it.
func rerun(t *testing.T, block string) string {
	var script strings.Builder
	for _, typed := range regexp.MustCompile(`(?m)^\$ (?:.*\\\n)*.*$`).FindAllString(block, -1) {
		// The status is carried over the echo, for an example that asks for $?.
		fmt.Fprintf(&script, "status=$?; cat <<'TYPED'\n%s\nTYPED\n(exit $status)\n%s\n", typed, strings.TrimPrefix(typed, "$ "))
	}
	return shell(t, script.String())
}

func holdFileTo(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	gotLines, wantLines := strings.Split(string(got)+"\x00", "\n"), strings.Split(want+"\x00", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("%s:%d is out of date; run make docs\n has: %s\nwant: %s", path, i+1, gotLines[i], wantLines[i])
		}
	}
}

func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(root + "/docs/*.md")
	texts := map[string]string{}
	for _, path := range append(paths, root+"/README.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

func TestDocsShowRealOutput(t *testing.T) {
	const fence = "```"
	console := regexp.MustCompile("(?ms)^" + fence + "console\n(.*?)^" + fence + "$")
	blocks := 0
	for path, text := range pages(t) {
		want := console.ReplaceAllStringFunc(text, func(block string) string {
			if !strings.Contains(block, "tlayout ") {
				return block // a command for developers, which shows no output
			}
			blocks++
			return fence + "console\n" + rerun(t, console.FindStringSubmatch(block)[1]) + fence
		})
		t.Run(filepath.Base(path), func(t *testing.T) { holdFileTo(t, path, want) })
	}
	if blocks == 0 {
		t.Error("no examples were found")
	}
}

func TestDocsGeneratedFiles(t *testing.T) {
	const head = "# Ops\n\nGenerated from the op tables by `make docs`; `tlayout ops NAME` shows one op with its Python forms.\n\n"
	holdFileTo(t, root+"/docs/ops.md", strings.TrimSpace(head+shell(t, "tlayout ops --format markdown"))+"\n")
	holdFileTo(t, root+"/docs/reshape.svg", shell(t, `tlayout explain --format svg "3x4 | T | reshape 12"`))
}

func TestDocsLinkToFilesThatExist(t *testing.T) {
	link := regexp.MustCompile(`[^\\]\]\(([\w./-]+\.\w+|[\w./-]+/)(?:#[\w-]+)?\)`)
	for path, text := range pages(t) {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
