package checkpoint

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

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
