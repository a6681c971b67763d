package ci

import (
	"bufio"
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/text"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases []*junitCase `xml:"testcase"`
}

type junitCase struct {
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
// first, so it keeps the cases until the end.
func WriteJUnit(stream io.Writer, results *check.Results, flags diag.Flags, ascii bool) error {
	look := page.Look{Width: 120, ASCII: ascii, Flags: flags}
	report := junitReport{junitCounts: junitCounts{Name: "tlayout"}}
	seen := map[[2]string]int{}
	results.Each(func(target *check.Target) {
		test := newJUnitCase(target, look)
		// GitLab keeps only one of the cases that share a name.
		key := [2]string{test.Class, test.Name}
		if seen[key]++; seen[key] > 1 {
			test.Name += fmt.Sprintf(" (%d)", seen[key])
		}
		if len(report.Suites) == 0 || report.Suites[len(report.Suites)-1].Name != test.Class {
			report.Suites = append(report.Suites, junitSuite{junitCounts: junitCounts{Name: test.Class}})
		}
		suite := &report.Suites[len(report.Suites)-1]
		suite.Cases = append(suite.Cases, &test)
		suite.count(test)
		report.count(test)
	})
	out := bufio.NewWriter(stream) // Flush returns the error of any write
	fmt.Fprint(out, xml.Header)
	encoder := xml.NewEncoder(out)
	encoder.Indent("", "  ")
	err := encoder.Encode(report)
	fmt.Fprintln(out)
	return cmp.Or(err, out.Flush())
}

func (c *junitCounts) count(test junitCase) {
	c.Tests++
	if test.Failure != nil {
		c.Failures++
	}
	if test.Error != nil {
		c.Errors++
	}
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
