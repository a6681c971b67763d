package checkpoint

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
)

// Inspection is the outcome for one file. An index with some unreadable shards has both a report and an error.
type Inspection struct {
	Path   string
	Report *Report
	Err    error
}

// Survey is the outcome for all the files that were asked for.
type Survey struct {
	Files   []Inspection
	Skipped []string // the files in folders that are not checkpoints
}

// Add reads and analyzes one more file. Only the tensors that selects accepts are reported; all, if it is nil.
func (s *Survey) Add(c Candidate, selects func(name string) bool) {
	file, err := Read(c.Path)
	if c.ignorable(err) {
		s.Skipped = append(s.Skipped, c.Path)
		return
	}
	inspection := Inspection{Path: c.Path, Err: err}
	if file != nil {
		inspection.Report = analyze(file, selects)
	}
	s.Files = append(s.Files, inspection)
}

// Reports returns the reports of the files that have one.
func (s *Survey) Reports() []*Report {
	var reports []*Report
	for _, file := range s.Files {
		if file.Report != nil {
			reports = append(reports, file.Report)
		}
	}
	return reports
}

// Totals are sums over the selected tensors of all files.
type Totals struct {
	Tensors, Findings        int
	StoredBytes, WastedBytes int64
	WasteAtLeast             bool
}

// TotalOf adds up reports.
func TotalOf(reports ...*Report) Totals {
	var total Totals
	for _, r := range reports {
		total.Tensors += len(r.Selected)
		total.Findings += len(r.Findings)
		total.StoredBytes = listing.Sum(total.StoredBytes, r.StoredBytes)
		total.WastedBytes = listing.Sum(total.WastedBytes, r.WastedBytes)
		total.WasteAtLeast = total.WasteAtLeast || r.WasteAtLeast
	}
	return total
}

// Matcher returns a test for names that match any of the shell patterns as a whole, or nil if there are none.
// A * matches dots and slashes too.
func Matcher(patterns []string) (func(name string) bool, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	// path.Match stops a * at a slash, and spells [!a] as [^a].
	const slash = "\x00"
	converted := make([]string, len(patterns))
	for i, pattern := range patterns {
		converted[i] = strings.NewReplacer("/", slash, `\[`, `\[`, "[!", "[^").Replace(pattern)
		if _, err := path.Match(converted[i], ""); err != nil {
			return nil, fmt.Errorf("%q is not a pattern: a [ is not closed, or a \\ has nothing after it", pattern)
		}
	}
	return func(name string) bool {
		name = strings.ReplaceAll(name, "/", slash)
		return slices.ContainsFunc(converted, func(pattern string) bool {
			matches, _ := path.Match(pattern, name)
			return matches
		})
	}, nil
}

// Unmatched returns the patterns that match no tensor of the survey.
func (s *Survey) Unmatched(patterns []string) []string {
	return slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
		matches, err := Matcher([]string{pattern})
		return err == nil && slices.ContainsFunc(s.Reports(), func(r *Report) bool {
			return slices.ContainsFunc(r.Selected, func(t *Tensor) bool { return matches(t.Name) })
		})
	})
}
