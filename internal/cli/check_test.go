package cli

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tlayout/tlayout/internal/schematest"
)

func runCheck(t *testing.T, want status, stdin string, args ...string) string {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if got := Main(append([]string{"check"}, args...), strings.NewReader(stdin), &stdout, &stderr); got != int(want) {
		t.Fatalf("exit status %d, want %d:\n%s%s", got, want, &stdout, &stderr)
	}
	return stdout.String()
}

// awkwardName has what is special to a terminal, to GitHub, to XML, to SARIF and to Markdown.
const awkwardName = "100%0A <b>&{0} *bold* `x` \x1bc\u202e"

const awkwardChain = awkwardName + ": 3x4 | T | assert contiguous\n"

func TestCheckReportsFollowTheirSchemas(t *testing.T) {
	const undecided = "(N, 9) | as_strided (N, 2) (2, 3) | assert no-overlap"
	for format, schema := range map[string]string{"json": "../../docs/schema/check.schema.json", "sarif": "testdata/check_sarif.schema.json"} {
		schematest.ValidateAgainst(t, schema, []byte(runCheck(t, fine, "", "--format", format, "3x4")))
		schematest.ValidateAgainst(t, schema, []byte(runCheck(t, noAnswer, "", "--format", format)))
		schematest.ValidateAgainst(t, schema, []byte(runCheck(t, noAnswer, awkwardChain, "--format", format, "--assert", "offset=1",
			"../analysis/check/testdata/version1.tl", "-", "absent é.tl", "3x4 | nope", undecided)))
	}
}

func TestSARIFResultsNameTheirRulesAndKeepTheirFingerprints(t *testing.T) {
	type result struct {
		RuleID              string
		RuleIndex           int
		PartialFingerprints json.RawMessage
	}
	results := func(text string) []result {
		var log struct {
			Runs []struct {
				Tool struct {
					Driver struct{ Rules []struct{ ID string } }
				}
				Results []result
			}
		}
		if err := json.Unmarshal([]byte(runCheck(t, answerNo, text, "--format", "sarif", "-")), &log); err != nil {
			t.Fatal(err)
		}
		for _, r := range log.Runs[0].Results {
			if id := log.Runs[0].Tool.Driver.Rules[r.RuleIndex].ID; id != r.RuleID {
				t.Errorf("the index of %s leads to %s", r.RuleID, id)
			}
		}
		return log.Runs[0].Results
	}
	const chains = "3x4 | assert offset=1\n3x4 | assert shape=1\n3x4 | assert offset=1\n"
	before, moved := results(chains), results("\n\n"+chains)
	if !bytes.Equal(before[2].PartialFingerprints, moved[2].PartialFingerprints) || bytes.Equal(before[0].PartialFingerprints, before[2].PartialFingerprints) {
		t.Errorf("fingerprints must outlive a move and tell twins apart: %s, then %s", before[2].PartialFingerprints, moved[2].PartialFingerprints)
	}
}

func TestALongReportHasEveryFindingOnce(t *testing.T) {
	const findings = 1500 // enough for each format to be written in several pieces
	chains := strings.Repeat("3x4 | T | assert contiguous\n3x4\n", findings)
	for format, mark := range map[string]string{
		"text": "[contiguous]\n", "json": `{"rule":"contiguous"`, "github": "::error ", "sarif": `{"ruleId":"contiguous"`, "junit": "<failure ",
	} {
		report := runCheck(t, answerNo, chains, "--format", format, "-")
		if got := strings.Count(report, mark); got != findings || report[0] == '{' && !json.Valid([]byte(report)) {
			t.Errorf("%s has %d findings, or is not well formed", format, got)
		}
		if count := map[string]string{"json": `"checked":3000,`, "junit": `tests="3000"`, "text": "checked 3000 chains"}[format]; !strings.Contains(report, count) {
			t.Errorf("%s lacks %s", format, count)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	for format, want := range map[string]string{
		"text":   "100%0A <b>&{0} *bold* `x` \\x1bc\\u202e: wanted",
		"github": "100%250A <b>&{0} *bold* `x` \\x1bc\\u202e: wanted",
		"junit":  "100%0A &lt;b&gt;&amp;{0} *bold* `x` \\x1bc\\u202e",
		"sarif":  `"markdown":"100%0A \\<b\\>\\&{{0}} \\*bold\\* `,
	} {
		got := runCheck(t, answerNo, awkwardChain, "--format", format, "-")
		if !strings.Contains(got, want) || strings.ContainsAny(got, "\x1b\u202e") {
			t.Errorf("%s: want %s in\n%s", format, want, got)
		}
	}
}

func TestGitHubEscapesFileNames(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows allows no such name")
	}
	t.Chdir(t.TempDir())
	const name = "a:b,c%d\r\n::notice::e.tl"
	if err := os.WriteFile(name, []byte("3x4 | assert offset=1"), 0o600); err != nil {
		t.Fatal(err)
	}
	got := runCheck(t, answerNo, "", "--format", "github", "--quiet", name)
	if !strings.HasPrefix(got, "::error file=a%3Ab%2Cc%25d%0D%0A%3A%3Anotice%3A%3Ae.tl,line=1,col=14,") || strings.Count(got, "\n") != 1 {
		t.Errorf("got %q", got)
	}
}

func TestJUnitHasACaseForEveryChain(t *testing.T) {
	var report struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Cases    []struct {
			Name string `xml:"name,attr"`
		} `xml:"testsuite>testcase"`
	}
	text := runCheck(t, noAnswer, "twin: 3x4\ntwin: 3x4\n3x4 | nope\n"+awkwardChain, "--format", "junit", "-")
	if err := xml.Unmarshal([]byte(text), &report); err != nil {
		t.Fatal(err)
	}
	if report.Tests != 4 || report.Failures != 1 || report.Errors != 1 || len(report.Cases) != 4 || report.Cases[0] == report.Cases[1] {
		t.Errorf("got %+v", report)
	}
}

func TestExampleFilesHold(t *testing.T) {
	files, _ := filepath.Glob("../../testdata/examples/*.tl")
	if len(files) < 3 {
		t.Fatalf("found only %v", files)
	}
	for _, file := range files {
		if got := runCheck(t, fine, "", file); strings.Contains(got, "No assertions") {
			t.Errorf("%s: %s", file, got)
		}
	}
}
