package diag

import "strings"

// Nearest returns the candidate that word is most likely a misspelling of.
func Nearest(word string, candidates []string) (string, bool) {
	const longestWord = 64
	if len(word) > longestWord {
		return "", false
	}
	best, bestDistance := "", min((len(word)+1)/3, 3)+1
	for _, candidate := range candidates {
		if d := editDistance(strings.ToLower(word), strings.ToLower(candidate)); d < bestDistance && candidate != word {
			best, bestDistance = candidate, d
		}
	}
	if best != "" || len(word) < 3 {
		return best, best != ""
	}
	for _, candidate := range candidates {
		if candidate != word && strings.HasPrefix(candidate, word) {
			return candidate, true
		}
	}
	return "", false
}

// editDistance counts insertions, deletions, replacements and swaps of neighbours.
func editDistance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range previous {
		previous[j] = j
	}
	for i := 1; i <= len(a); i++ {
		row[0] = i
		for j := 1; j <= len(b); j++ {
			replace := previous[j-1]
			if a[i-1] != b[j-1] {
				replace++
			}
			row[j] = min(replace, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
		older, previous, row = previous, row, older
	}
	return previous[len(b)]
}
