package json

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
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// SARIF returns the findings as SARIF 2.1.0, with the fields that GitHub code scanning requires.
func SARIF(results *check.Results, flags diag.Flags, version string) ([]byte, error) {
	findings := results.Findings()
	var rules []string
	for _, f := range findings {
		if !slices.Contains(rules, f.Rule) {
			rules = append(rules, f.Rule)
		}
	}
	w := &writer{text: []byte("{"), flags: flags}
	w.key("$schema").string("https://json.schemastore.org/sarif-2.1.0.json")
	w.key("version").string("2.1.0")
	w.key("runs").objects(1, func(int) {
		w.key("tool").object(func() { w.key("driver").object(func() { w.sarifDriver(version, rules) }) })
		w.key("invocations").objects(1, func(int) { w.key("executionSuccessful").bool(ranAtAll(results)) })
		w.key("columnKind").string("unicodeCodePoints")
		seen, lineHashes := map[string]int{}, lineHashes{}
		w.key("results").objects(len(findings), func(i int) {
			w.sarifResult(&findings[i], rules)
			hash := fingerprint(&findings[i])
			seen[hash]++
			prints := map[string]string{"tlayoutFinding/v1": fmt.Sprintf("%s:%d", hash, seen[hash])}
			if line := lineHashes.at(findings[i].At); line != "" {
				prints["primaryLocationLineHash"] = line
			}
			w.key("partialFingerprints").encode(prints)
		})
	})
	return w.end()
}

// ranAtAll is true even if some files have errors, because GitHub discards every finding of a run that failed.
func ranAtAll(results *check.Results) bool {
	totals := results.Totals()
	return totals.Errors == 0 || totals.Checked+totals.Failures > 0
}

func (w *writer) sarifDriver(version string, rules []string) {
	text := func(key, text string) { w.key(key).object(func() { w.key("text").string(text) }) }
	w.key("name").string("tlayout")
	w.key("version").string(version)
	w.key("rules").objects(len(rules), func(i int) {
		description := cmp.Or(check.Describe(rules[i]), "tlayout's rule "+rules[i]+".")
		w.key("id").string(rules[i])
		text("shortDescription", description)
		text("fullDescription", description)
		text("help", description+" Run tlayout explain on a chain to see what each step does to memory.")
	})
}

func (w *writer) sarifResult(f *check.Finding, rules []string) {
	w.key("ruleId").string(f.Rule)
	w.key("ruleIndex").int(slices.Index(rules, f.Rule))
	w.key("level").string("error")
	w.sarifMessage(wording.FindingLines(f, w.flags)...)
	w.key("locations").objects(1, func(int) { w.sarifLocation(f.At) })
	if f.Fix != nil && f.At.Cell == 0 {
		w.key("fixes").objects(1, func(int) { w.sarifFix(f.Fix) })
	}
	if placed := slices.DeleteFunc(slices.Clone(f.Notes), func(note check.Note) bool { return note.At.Line == 0 }); len(placed) > 0 {
		w.key("relatedLocations").objects(len(placed), func(i int) {
			w.key("id").int(i + 1)
			w.sarifLocation(placed[i].At)
			w.sarifMessage(page.EscapeControls(placed[i].Message))
		})
	}
}

func (w *writer) sarifFix(fix *check.SuggestedFix) {
	var files [][]check.TextEdit
	for _, e := range fix.Edits {
		i := slices.IndexFunc(files, func(edits []check.TextEdit) bool { return edits[0].Source.Name == e.Source.Name })
		if i < 0 {
			i, files = len(files), append(files, nil)
		}
		files[i] = append(files[i], e)
	}
	w.key("description").object(func() { w.key("text").string(fix.Message) })
	w.key("artifactChanges").objects(len(files), func(i int) {
		w.key("artifactLocation").object(func() { w.key("uri").string(fileURI(cmp.Or(files[i][0].Source.Name, "."))) })
		w.key("replacements").objects(len(files[i]), func(k int) {
			e := files[i][k]
			start, end := e.Source.Position(e.Span.Start), e.Source.Position(e.Span.End)
			w.key("deletedRegion").encode(map[string]int{"startLine": start.Line, "startColumn": start.Column, "endLine": end.Line, "endColumn": end.Column})
			w.key("insertedContent").object(func() { w.key("text").string(e.Text) })
		})
	})
}

// sarifMessage escapes what SARIF would read as a placeholder or a link, and in the Markdown, as markup too.
func (w *writer) sarifMessage(lines ...string) {
	text := strings.NewReplacer("{", "{{", "}", "}}").Replace(strings.Join(lines, "\n"))
	markdown := strings.ReplaceAll(page.EscapeMarkdown(text), "\n", "\n\n")
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	w.key("message").object(func() {
		w.key("text").string(text)
		w.key("markdown").string(markdown)
	})
}

// sarifLocation points at the start of the file if there is no line: code scanning requires a region.
func (w *writer) sarifLocation(at check.Location) {
	at = at.InFile()
	line, column := max(at.Line, 1), max(at.Column, 1)
	w.key("physicalLocation").object(func() {
		w.key("artifactLocation").object(func() { w.key("uri").string(fileURI(cmp.Or(at.File, "."))) })
		w.key("region").object(func() {
			w.key("startLine").int(line)
			w.key("startColumn").int(column)
			w.key("endLine").int(line)
			w.key("endColumn").int(max(at.EndColumn(), column))
		})
	})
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
