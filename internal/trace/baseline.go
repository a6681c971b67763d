package trace

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/each"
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
	var saved struct { // the fields that a comparison reads
		Sites      []Site
		Incomplete []string
	}
	if err := json.Unmarshal(data, &saved); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotReport, err)
	}
	return &Report{Sites: saved.Sites, Incomplete: saved.Incomplete}, nil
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

// comparison is a line, with what it copies now and what it copied in the baseline: zero if it is new.
type comparison struct {
	Line
	now, before int64
	perCall     bool
}

// identity leaves out the line number, so that it survives edits elsewhere in the file.
type identity struct {
	file, function, op, phase, code string
	bytes                           int64
}

func identify(s Site) identity {
	return identity{file: s.File, function: s.Function, op: s.Op, phase: s.Phase, code: s.Code}
}

// likenesses each keep the part of an identity that survives a kind of change, the surest first.
var likenesses = []func(identity) identity{
	func(id identity) identity { id.bytes = 0; return id },
	// The class or the function was renamed, or the line moved to another function or file.
	func(id identity) identity { return identity{file: id.file, op: id.op, phase: id.phase, code: id.code} },
	func(id identity) identity { return identity{op: id.op, phase: id.phase, code: id.code} },
	// The line was edited, and perhaps its class was renamed.
	func(id identity) identity { id.code = ""; return id },
	func(id identity) identity { id.code, id.bytes = "", 0; return id },
	func(id identity) identity { id.code, id.function = "", withoutClass(id.function); return id },
	// Another op makes the same copy, as when reshape replaces contiguous and view.
	func(id identity) identity { id.code, id.op = "", ""; return id },
}

func withoutClass(function string) string { return function[strings.LastIndex(function, ".")+1:] }

// compare finds each line in the baseline. A line that is not there as it stands takes the place of a like one that has gone.
func (r *Report) compare(baseline *Report, perCall bool) []comparison {
	// The first release's baselines do not say which copies one call made together.
	knowsCalls := !slices.ContainsFunc(baseline.Sites, func(s Site) bool { return s.BytesPerCall == 0 })
	identityOf := func(line Line) identity {
		id := identify(line.Sites[0])
		if id.bytes = line.BytesCopied; perCall {
			id.bytes = line.largestCall(knowsCalls)
		}
		return id
	}
	lines, left := group(r.counted(), identify), each.Map(group(baseline.counted(), identify), identityOf)
	now := each.Map(lines, identityOf)
	comparisons := make([]comparison, len(lines))
	for _, like := range likenesses {
		waiting := map[identity][]int{}
		for i, id := range slices.Backward(left) {
			if id.bytes > 0 {
				waiting[like(id)] = append(waiting[like(id)], i)
			}
		}
		for i, id := range now {
			c := &comparisons[i]
			c.Line, c.now, c.perCall = lines[i], id.bytes, perCall
			if found := waiting[like(id)]; c.before == 0 && len(found) > 0 {
				largest := &left[found[len(found)-1]]
				c.before, largest.bytes, waiting[like(id)] = largest.bytes, 0, found[:len(found)-1]
			}
		}
	}
	return comparisons
}

// largestCall returns the most that one call on the line copied, of all its operands or of any one.
func (l Line) largestCall(allOperands bool) (bytes int64) {
	for _, site := range l.Sites {
		if bytes = max(bytes, site.BytesCopied/max(site.Calls, 1)); allOperands {
			bytes = max(bytes, site.BytesPerCall)
		}
	}
	return bytes
}
