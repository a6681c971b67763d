package summary

import (
	"strings"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/graph"
)

// Layers names the layers of some steps as one path, with a * for each number that differs, and counts them. The steps
// must have the same Key.
func Layers(g *graph.Graph, steps []int) (path string, count int) {
	return FoldPaths(each.Map(steps, func(i int) string { return g.Steps[i].Module }))
}

// FoldPaths is Layers for the paths that differ from the first only in their numbers.
func FoldPaths(paths []string) (path string, count int) {
	folded, pattern, seen := splitAtNumbers(paths[0]), withoutNumbers(paths[0]), map[string]bool{}
	for _, other := range paths {
		if withoutNumbers(other) != pattern {
			continue
		}
		seen[other] = true
		for i, part := range splitAtNumbers(other) {
			if part != folded[i] {
				folded[i] = "*"
			}
		}
	}
	return strings.Join(folded, ""), len(seen)
}

func withoutNumbers(path string) string {
	parts := splitAtNumbers(path)
	for i := range parts {
		if isDigit(parts[i][0]) {
			parts[i] = "0"
		}
	}
	return strings.Join(parts, "")
}

// splitAtNumbers cuts "up12.conv" into "up", "12" and ".conv".
func splitAtNumbers(path string) (parts []string) {
	start := 0
	for end := 1; end <= len(path); end++ {
		if end == len(path) || isDigit(path[end]) != isDigit(path[start]) {
			parts, start = append(parts, path[start:end]), end
		}
	}
	return parts
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
