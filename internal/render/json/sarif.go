package json

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/diag"
	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/render/page"
	"github.com/tlayout/tlayout/internal/render/wording"
)

// WriteSARIF writes the findings as SARIF 2.1.0, with the fields that GitHub code scanning requires. The rules come
// after the findings, since the checking may go on while it writes.
func WriteSARIF(out io.Writer, results *check.Results, flags diag.Flags, version string) error {
	w := &writer{text: []byte("{"), flags: flags}
	w.key("$schema").string("https://json.schemastore.org/sarif-2.1.0.json")
	w.key("version").string("2.1.0")
	w.key("runs").objects(1, func(int) {
		var rules []string
		seen, lineHashes := map[uint64]int{}, lineHashes{}
		w.key("columnKind").string("unicodeCodePoints")
		w.key("results").streamFindings(out, results, func(f *check.Finding) {
			if !slices.Contains(rules, f.Rule) {
				rules = append(rules, f.Rule)
			}
			w.sarifResult(f, rules)
			w.key("partialFingerprints").object(func() {
				hash := fingerprint(f)
				seen[hash]++
				w.optionalString("primaryLocationLineHash", lineHashes.at(f.At))
				w.key("tlayoutFinding/v1").string(fmt.Sprintf("%016x:%d", hash, seen[hash]))
			})
		})
		w.key("tool").object(func() { w.key("driver").object(func() { w.sarifDriver(version, rules) }) })
		w.key("invocations").objects(1, func(int) { w.key("executionSuccessful").bool(ranAtAll(results)) })
	})
	return w.endOn(out)
}

// sarifText writes an object that holds only a text.
func (w *writer) sarifText(key, text string) {
	w.key(key).object(func() { w.key("text").string(text) })
}

func (w *writer) sarifFile(path string) {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(path))} // "." if there is none
	if filepath.IsAbs(path) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	w.key("artifactLocation").object(func() { w.key("uri").string(uri.String()) })
}

func (w *writer) sarifRegion(key string, start, end diag.Position) {
	w.key(key).object(func() {
		w.key("startLine").int(start.Line)
		w.key("startColumn").int(start.Column)
		w.key("endLine").int(end.Line)
		w.key("endColumn").int(end.Column)
	})
}

// ranAtAll is true even if some files have errors, because GitHub discards every finding of a run that failed.
func ranAtAll(results *check.Results) bool {
	totals := results.Totals()
	return totals.Errors == 0 || totals.Checked+totals.Failures > 0
}

func (w *writer) sarifDriver(version string, rules []string) {
	w.key("name").string("tlayout")
	w.key("version").string(version)
	w.key("rules").objects(len(rules), func(i int) {
		description := cmp.Or(check.Describe(rules[i]), "tlayout's rule "+rules[i]+".")
		w.key("id").string(rules[i])
		w.sarifText("shortDescription", description)
		w.sarifText("fullDescription", description)
		w.sarifText("help", description+" Run tlayout explain on a chain to see what each step does to memory.")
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
	files := each.Group(fix.Edits, func(e check.TextEdit) string { return e.Source.Name })
	w.sarifText("description", fix.Message)
	w.key("artifactChanges").objects(len(files), func(i int) {
		w.sarifFile(files[i][0].Source.Name)
		w.key("replacements").objects(len(files[i]), func(k int) {
			e := files[i][k]
			w.sarifRegion("deletedRegion", e.Source.Position(e.Span.Start), e.Source.Position(e.Span.End))
			w.sarifText("insertedContent", e.Text)
		})
	})
}

// sarifMessage escapes what SARIF would read as a placeholder or a link, and in the Markdown, as markup too.
func (w *writer) sarifMessage(lines ...string) {
	text := strings.ReplaceAll(strings.ReplaceAll(strings.Join(lines, "\n"), "{", "{{"), "}", "}}")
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
	start := diag.Position{Line: max(at.Line, 1), Column: max(at.Column, 1)}
	w.key("physicalLocation").object(func() {
		w.sarifFile(at.File)
		w.sarifRegion("region", start, diag.Position{Line: start.Line, Column: max(at.EndColumn(), start.Column)})
	})
}

// fingerprint identifies a finding by its line's text, so that it stays the same when other lines move.
func fingerprint(f *check.Finding) uint64 {
	const longest = 1000
	line := ""
	if source := f.At.Source; source != nil {
		line = strings.TrimSpace(source.Slice(source.LineAt(f.At.Span.Start)))
	}
	sum := fnv.New64a()
	fmt.Fprintf(sum, "%q %q %q %q", filepath.ToSlash(f.At.File), f.Rule, f.Name, line[:min(len(line), longest)])
	return sum.Sum64()
}
