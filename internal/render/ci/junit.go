package ci

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/flate"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/text"
)

// junitSuite counts some test cases.
type junitSuite struct {
	name                    string
	tests, failures, errors int
	bytes                   int64 // of their XML
}

type junitCase struct {
	XMLName xml.Name      `xml:"testcase"`
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// WriteJUnit writes the results as JUnit XML: a suite for each file and a test case for each target. The counts come
// before the cases, so those wait in memory, compressed.
func WriteJUnit(stream io.Writer, results *check.Results, flags diag.Flags, ascii bool) (err error) {
	var waiting bytes.Buffer
	cases, _ := flate.NewWriter(&waiting, flate.BestSpeed) // the level is valid
	look := page.Look{Width: 120, ASCII: ascii, Flags: flags}
	all, suites, seen := junitSuite{name: "tlayout"}, []junitSuite{}, map[[2]string]int{}
	results.Each(func(target *check.Target) {
		test := newJUnitCase(target, look)
		// GitLab keeps only one of the cases that share a name.
		key := [2]string{test.Class, test.Name}
		if seen[key]++; seen[key] > 1 {
			test.Name += fmt.Sprintf(" (%d)", seen[key])
		}
		if len(suites) == 0 || suites[len(suites)-1].name != test.Class {
			suites = append(suites, junitSuite{name: test.Class})
		}
		text, textErr := xml.MarshalIndent(test, "    ", "  ")
		length, writeErr := fmt.Fprintf(cases, "%s\n", text)
		err = cmp.Or(err, textErr, writeErr)
		suites[len(suites)-1].count(test, length)
		all.count(test, length)
	})
	err = cmp.Or(err, cases.Close())

	out, kept := bufio.NewWriter(stream), flate.NewReader(&waiting) // Flush returns the error of any write
	fmt.Fprintf(out, "%s<testsuites %v>\n", xml.Header, all)
	for _, suite := range suites {
		fmt.Fprintf(out, "  <testsuite %v>\n", suite)
		_, copyErr := io.CopyN(out, kept, suite.bytes)
		err = cmp.Or(err, copyErr)
		fmt.Fprintln(out, "  </testsuite>")
	}
	fmt.Fprintln(out, "</testsuites>")
	return cmp.Or(err, out.Flush())
}

func (s *junitSuite) count(test junitCase, bytes int) {
	s.tests, s.bytes = s.tests+1, s.bytes+int64(bytes)
	if test.Failure != nil {
		s.failures++
	}
	if test.Error != nil {
		s.errors++
	}
}

// String writes the suite's attributes.
func (s junitSuite) String() string {
	var name strings.Builder
	_ = xml.EscapeText(&name, []byte(s.name)) // a builder takes every write
	return fmt.Sprintf(`name="%s" tests="%d" failures="%d" errors="%d"`, &name, s.tests, s.failures, s.errors)
}

func newJUnitCase(target *check.Target, look page.Look) junitCase {
	file := page.EscapeControls(target.File)
	test := junitCase{Name: page.EscapeControls(target.Name), Class: cmp.Or(file, "tlayout"), File: file, Line: target.Line}
	if test.Name == "" && target.Line > 0 {
		test.Name = fmt.Sprintf("line %d", target.Line)
	}
	test.Name = cmp.Or(test.Name, test.Class)
	if target.HasError() {
		test.Error = newJUnitProblem(target.Findings, look)
	} else if len(target.Findings) > 0 {
		test.Failure = newJUnitProblem(target.Findings, look)
	}
	return test
}

// newJUnitProblem puts all of a case's findings in one element, since most readers show only the first.
func newJUnitProblem(findings []check.Finding, look page.Look) *junitProblem {
	p := text.Page{Page: page.New(look)}
	for i := range findings {
		p.Finding(&findings[i], false)
	}
	return &junitProblem{page.EscapeControls(findings[0].Message), findings[0].Rule, strings.TrimSpace(p.String())}
}
