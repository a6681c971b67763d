package json

import (
	"fmt"
	"os"
	"strings"
	"unicode/utf16"

	"github.com/tlayout/tlayout/internal/analysis/check"
	"github.com/tlayout/tlayout/internal/syntax"
)

// lineHashes holds, by file, the fingerprint of each line by which GitHub code scanning matches alerts.
type lineHashes map[string][]string

// at returns the fingerprint of a place, or "" if it is in no file. The file is read again, because a finding may hold
// only one chain or the cells of it.
func (h lineHashes) at(place check.Location) string {
	place = place.InFile()
	if _, known := h[place.File]; !known {
		h[place.File] = nil
		const largest = 64 << 20
		if info, err := os.Stat(place.File); err == nil && info.Mode().IsRegular() && info.Size() <= largest && place.Line > 0 {
			if content, err := os.ReadFile(place.File); err == nil {
				h[place.File] = hashLines(string(content))
			}
		}
	}
	if place.Line < 1 || place.Line > len(h[place.File]) {
		return ""
	}
	return h[place.File][place.Line-1]
}

// hashLines follows GitHub's rule: a line's hash is a polynomial in the next 100 UTF-16 units other than spaces and
// tabs, and is followed by how often that hash has occurred.
func hashLines(text string) (hashes []string) {
	const window, base, endOfFile = 100, 37, 0xffff
	text = strings.NewReplacer(" ", "", "\t", "").Replace(syntax.UnifyLineBreaks(text))
	units := append(utf16.Encode([]rune(text)), endOfFile)
	end, seen := len(units), map[uint64]int{}
	units = append(units, make([]uint16, window)...)
	for start := range end {
		if start > 0 && units[start-1] != '\n' {
			continue
		}
		var hash uint64
		for _, unit := range units[start : start+window] {
			hash = hash*base + uint64(unit)
		}
		seen[hash]++
		hashes = append(hashes, fmt.Sprintf("%x:%d", hash, seen[hash]))
	}
	return hashes
}
