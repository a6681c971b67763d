package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tlayout/tlayout/internal/cli"
)

// verdicts are the fields of a JSON report that scripts rely on. Messages are left out, since they may be reworded.
type verdicts struct {
	Schema, Checked, Assertions int
	BytesCopied                 int64 `json:"bytes_copied"`
	Findings                    []struct {
		Rule, Name, File   string
		Line, Column, Step int
	}
}

func parseVerdicts(t *testing.T, report []byte) (v verdicts) {
	t.Helper()
	if err := json.Unmarshal(report, &v); err != nil {
		t.Fatalf("%v in %s", err, report)
	}
	return v
}

func (v verdicts) failures() (lines []string) {
	for _, finding := range v.Findings {
		lines = append(lines, fmt.Sprintf("%d %s", finding.Line, finding.Rule))
	}
	return lines
}

func runForVerdicts(t *testing.T, wantStatus int, args ...string) verdicts {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if status := cli.Main(args, nil, &stdout, &stderr); status != wantStatus || stderr.Len() > 0 {
		t.Fatalf("%q: status %d, want %d\n%s%s", args, status, wantStatus, &stdout, &stderr)
	}
	return parseVerdicts(t, stdout.Bytes())
}

// inEachRelease runs a test in a copy of each folder of testdata/released.
func inEachRelease(t *testing.T, test func(t *testing.T, read func(name string) []byte)) {
	baselines, _ := filepath.Glob("../../testdata/released/*/baseline.json")
	if len(baselines) == 0 {
		t.Fatal("found no releases")
	}
	for _, baseline := range baselines {
		release := filepath.Base(filepath.Dir(baseline))
		t.Run(release, func(t *testing.T) {
			scratch := t.TempDir()
			if err := os.CopyFS(scratch, os.DirFS("../../testdata/released")); err != nil {
				t.Fatal(err)
			}
			t.Chdir(filepath.Join(scratch, release))
			test(t, func(name string) []byte {
				content, err := os.ReadFile(name)
				if err != nil {
					t.Fatal(err)
				}
				return content
			})
		})
	}
}

func TestReleasedTLFilesGiveTheSameFindings(t *testing.T) {
	inEachRelease(t, func(t *testing.T, read func(string) []byte) {
		text, want := string(read("layouts.tl")), parseVerdicts(t, read("findings.json"))
		var marked []string
		for i, line := range strings.Split(text, "\n") {
			if _, rule, ok := strings.Cut(line, "# fails "); ok {
				marked = append(marked, fmt.Sprintf("%d %s", i+1, rule))
			}
		}
		if !slices.Equal(want.failures(), marked) {
			t.Fatalf("the release found %q, but the file marks %q", want.failures(), marked)
		}
		windows := strings.ReplaceAll(text, "\n", "\r\n")
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
		if err != nil {
			t.Fatal(err)
		}
		for form, content := range map[string]string{
			"as stored": text, "CR": strings.ReplaceAll(text, "\n", "\r"), "BOM and CRLF": "\ufeff" + windows, "UTF-16": utf16,
		} {
			if err := os.WriteFile("layouts.tl", []byte(content), 0o644); err != nil {
				t.Fatal(err)
			}
			if got := runForVerdicts(t, 1, "check", "layouts.tl", "--json"); !reflect.DeepEqual(got, want) {
				t.Errorf("%s:\ngot  %+v\nwant %+v", form, got, want)
			}
		}
	})
}

func TestReleasedBaselinesStillCatchGrowth(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("needs sh")
	}
	inEachRelease(t, func(t *testing.T, read func(string) []byte) {
		trace := func(status int, journals string) verdicts {
			return runForVerdicts(t, status, "trace", "--json", "--baseline", "baseline.json", "--", "sh", "-c",
				`records="${PYTHONPATH%%:*}/records"; `+journals)
		}
		const once = `cp ../journal.jsonl "$records/1.jsonl"; `
		if got, want := trace(0, once), parseVerdicts(t, read("baseline.json")); !reflect.DeepEqual(got, want) {
			t.Errorf("the same run: got %+v, want %+v", got, want)
		}
		got := trace(1, once+`sed 's/"op":"contiguous"/"op":"flatten"/' ../journal.jsonl > "$records/2.jsonl"`).failures()
		if want := []string{"7 grown-copy", "12 grown-copy", "14 new-copy"}; !slices.Equal(got, want) {
			t.Errorf("a run with more copies: got %q, want %q", got, want)
		}
	})
}
