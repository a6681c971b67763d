package cli

import (
	"fmt"
	"regexp"

	"github.com/tlayout/tlayout/internal/diag"
)

// layoutsInWarning finds each "sizes() = [64, 3], strides() = [1, 64]" in a text, and writes it as a chain's source.
func layoutsInWarning(text string) []*diag.Source {
	const list = `\s*=\s*\[([\d,\s]*)\]`
	var sources []*diag.Source
	for _, match := range regexp.MustCompile(`sizes\(\)`+list+`,?\s*(?:\w+\.)?strides\(\)`+list).FindAllStringSubmatch(text, -1) {
		sources = append(sources, argumentSource(fmt.Sprintf("[%s] strides=[%s]", match[1], match[2])))
	}
	return sources
}
