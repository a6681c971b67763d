package trace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tlayout/tlayout/internal/syntax"
)

// Limits on a baseline. A real site takes 200 bytes or more, so the size is reached first.
const (
	maxBaselineSize  = 64 << 20
	maxBaselineSites = 500_000
)

// ErrNotReport is the error for a baseline that is some other kind of file.
var ErrNotReport = errors.New("not a trace report")

// ReadBaseline reads a report that was saved as JSON.
func ReadBaseline(file io.Reader) (*Report, error) {
	data, err := io.ReadAll(io.LimitReader(syntax.NewReader(file), maxBaselineSize+1))
	if err != nil {
		return nil, err
	}
	if err := checkOutline(data); err != nil {
		return nil, err
	}
	var saved Report
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotReport, err)
	}
	return &saved, nil
}

// checkOutline rejects a file that is not a baseline or is too large, before any site is decoded.
func checkOutline(data []byte) error {
	if len(data) > maxBaselineSize {
		return fmt.Errorf("it is larger than the limit of %d MiB", maxBaselineSize>>20)
	}
	var outline struct {
		Schema int        `json:"schema"`
		Sites  []struct{} `json:"sites"`
	}
	err := json.Unmarshal(data, &outline)
	_, notJSON := errors.AsType[*json.SyntaxError](err)
	switch {
	case notJSON:
		return fmt.Errorf("%w: it is not JSON (%w)", ErrNotReport, err)
	case outline.Schema > SchemaVersion:
		return fmt.Errorf("its schema is %d, and this tlayout reads up to %d; upgrade it", outline.Schema, SchemaVersion)
	case err != nil || outline.Schema < 1 || outline.Sites == nil:
		return fmt.Errorf(`%w: it needs "schema" and "sites"`, ErrNotReport)
	case len(outline.Sites) > maxBaselineSites:
		return fmt.Errorf("it has more than the limit of %d sites", maxBaselineSites)
	}
	return nil
}

// comparison is a line, with what it copied in the baseline: zero if it is new.
type comparison struct {
	Line
	before int64
}

// scope is the part of a site's identity that survives an edit to its line.
type scope struct{ file, function, op, phase string }

// identity leaves out the line number, so that it survives edits elsewhere in the file.
type identity struct {
	scope
	code string
}

func identify(s Site) identity { return identity{scope{s.File, s.Function, s.Op, s.Phase}, s.Code} }

// compare finds each line in the baseline.
//
// Lines match by file, function, op, phase and text. A line with new text is matched with one that was removed
// from the same function, so renaming a variable or adding a comment changes nothing.
func (r *Report) compare(baseline *Report) []comparison {
	now := group(r.Sites, identify)
	present := map[identity]bool{}
	for _, line := range now {
		present[identify(line.Sites[0])] = true
	}
	before := map[identity]int64{}
	gone := map[scope][]int64{}
	for _, line := range group(baseline.Sites, identify) {
		id := identify(line.Sites[0])
		before[id] = line.BytesCopied
		if !present[id] {
			gone[id.scope] = append(gone[id.scope], line.BytesCopied)
		}
	}

	var comparisons []comparison
	for _, line := range now {
		id := identify(line.Sites[0])
		allowed, known := before[id]
		if !known {
			allowed, gone[id.scope] = matchRemoved(gone[id.scope], line.BytesCopied)
		}
		comparisons = append(comparisons, comparison{line, allowed})
	}
	return comparisons
}

// matchRemoved picks the removed line that an edited one most likely was: one that copied as much, or else the largest.
// It returns that line's size, and the sizes that are left.
func matchRemoved(sizes []int64, wanted int64) (int64, []int64) {
	if len(sizes) == 0 {
		return 0, nil
	}
	index := max(slices.Index(sizes, wanted), 0)
	size := sizes[index]
	return size, slices.Delete(sizes, index, index+1)
}
