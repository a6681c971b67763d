package ci

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/render/json"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver sarifDriver `json:"driver"`
	} `json:"tool"`
	Invocations []sarifInvocation `json:"invocations"`
	ColumnKind  string            `json:"columnKind"`
	Results     []sarifResult     `json:"results"`
}

type sarifDriver struct {
	Name    string      `json:"name"`
	Version string      `json:"version"`
	Rules   []sarifRule `json:"rules"`
}

type sarifInvocation struct {
	Successful bool `json:"executionSuccessful"`
}

type sarifRule struct {
	ID    string    `json:"id"`
	Short sarifText `json:"shortDescription"`
	Full  sarifText `json:"fullDescription"`
	Help  sarifText `json:"help"`
}

type sarifText struct {
	Text     string `json:"text"`
	Markdown string `json:"markdown,omitzero"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	RuleIndex    int               `json:"ruleIndex"`
	Level        string            `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    []sarifLocation   `json:"locations"`
	Related      []sarifLocation   `json:"relatedLocations,omitempty"`
	Fingerprints map[string]string `json:"partialFingerprints"`
}

type sarifLocation struct {
	ID       int `json:"id,omitzero"`
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region sarifRegion `json:"region"`
	} `json:"physicalLocation"`
	Message sarifText `json:"message,omitzero"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

// SARIF returns the findings as SARIF 2.1.0, with the fields that GitHub code scanning requires.
func SARIF(results *check.Results, flags diag.Flags, version string) ([]byte, error) {
	run := sarifRun{
		Invocations: []sarifInvocation{{Successful: results.Totals().Errors == 0}},
		ColumnKind:  "unicodeCodePoints",
		Results:     []sarifResult{},
	}
	rules, seen := []sarifRule{}, map[string]int{}
	for _, f := range results.Findings() {
		index := slices.IndexFunc(rules, func(rule sarifRule) bool { return rule.ID == f.Rule })
		if index < 0 {
			index, rules = len(rules), append(rules, newSARIFRule(f.Rule))
		}
		hash := fingerprint(&f)
		seen[hash]++
		run.Results = append(run.Results, sarifResult{
			RuleID: f.Rule, RuleIndex: index, Level: "error", Message: sarifMessage(wording.FindingLines(&f, flags)...),
			Locations: []sarifLocation{newSARIFLocation(f.At)}, Related: relatedLocations(&f),
			Fingerprints: map[string]string{"tlayoutFinding/v1": fmt.Sprintf("%s:%d", hash, seen[hash])},
		})
	}
	run.Tool.Driver = sarifDriver{"tlayout", version, rules}
	return json.Line(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func newSARIFRule(id string) sarifRule {
	description := sarifText{Text: cmp.Or(check.Describe(id), "tlayout's rule "+id+".")}
	help := sarifText{Text: description.Text + " Run tlayout explain on a chain to see what each step does to memory."}
	return sarifRule{id, description, description, help}
}

// sarifMessage escapes what SARIF would read as a placeholder or a link, and in the Markdown, as markup too.
func sarifMessage(lines ...string) sarifText {
	braces := strings.NewReplacer("{", "{{", "}", "}}")
	text := braces.Replace(strings.Join(lines, "\n"))
	markdown := strings.ReplaceAll(page.EscapeMarkdown(text), "\n", "\n\n")
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return sarifText{text, markdown}
}

// newSARIFLocation points at the start of the file if there is no line: code scanning requires a region.
func newSARIFLocation(at check.Location) sarifLocation {
	var location sarifLocation
	location.Physical.Artifact.URI = fileURI(cmp.Or(at.File, "."))
	line, column := max(at.Line, 1), max(at.Column, 1)
	location.Physical.Region = sarifRegion{line, column, line, max(at.EndColumn(), column)}
	return location
}

func relatedLocations(f *check.Finding) []sarifLocation {
	var related []sarifLocation
	for _, note := range f.Notes {
		if note.At.Line > 0 {
			location := newSARIFLocation(note.At)
			location.ID, location.Message = len(related)+1, sarifMessage(page.EscapeControls(note.Message))
			related = append(related, location)
		}
	}
	return related
}

func fileURI(path string) string {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(path))}
	if filepath.IsAbs(path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}

// fingerprint identifies a finding by its line's text, so that it stays the same when other lines move.
func fingerprint(f *check.Finding) string {
	const longest = 1000
	line := ""
	if source := f.At.Source; source != nil {
		line = strings.TrimSpace(source.Slice(source.LineAt(f.At.Span.Start)))
	}
	sum := fnv.New64a()
	fmt.Fprintf(sum, "%q %q %q %q", filepath.ToSlash(f.At.File), f.Rule, f.Name, line[:min(len(line), longest)])
	return fmt.Sprintf("%016x", sum.Sum64())
}
