package values

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

const torchPrefix, torchLineWidth, torchDecimals = "tensor(", 80, 4

func torchRepr(t *ops.Tensor, shown table) string {
	text := torchPrefix + "[]"
	if len(shown.elements) > 0 {
		words, width := torchWords(t.DType, shown.elements)
		text = torchPrefix + shown.nest(alignRight(words, width), style{",", " ...", torchRow(width)}, len(torchPrefix))
	}
	used := lastLineLength(text) + 2 // PyTorch leaves two columns spare on the elements' last line
	for _, suffix := range torchSuffixes(t, len(shown.elements) == 0) {
		if used += len(suffix) + 2; used > torchLineWidth {
			text, used = text+",\n"+spaces(len(torchPrefix))+suffix, len(torchPrefix)+len(suffix)
		} else {
			text += ", " + suffix
		}
	}
	return text + ")"
}

func torchSuffixes(t *ops.Tensor, isEmpty bool) []string {
	var suffixes []string
	if device := t.Device; strings.Contains(device, ":") {
		suffixes = append(suffixes, "device='"+device+"'")
	} else if device != "" {
		suffixes = append(suffixes, "device='"+device+":0'")
	}
	if isEmpty && t.Rank() != 1 {
		suffixes = append(suffixes, "size="+ops.Shape(t.Shape()).String())
	}
	if t.DType != layout.Float32 && (isEmpty || t.DType != layout.Int64 && t.DType != layout.Bool) {
		suffixes = append(suffixes, "dtype=torch."+t.DType.String())
	}
	if t.RequiresGrad() {
		suffixes = append(suffixes, "requires_grad=True")
	}
	return suffixes
}

// torchRow puts as many words on each line as would fit if all had one width.
func torchRow(width int) func(words []string, column, _ int) string {
	return func(words []string, column, _ int) string {
		var lines []string
		for line := range slices.Chunk(words, max((torchLineWidth-column+1)/(width+2), 1)) {
			lines = append(lines, strings.Join(line, ", "))
		}
		return strings.Join(lines, ",\n"+spaces(column))
	}
}

// torchWords writes the elements, and returns the width to align them to. Zeros and infinities do not count towards it.
func torchWords(dtype layout.DType, elements []ops.Value) (words []string, width int) {
	if !dtype.Inexact() {
		words = each.Map(elements, ops.Repr)
		return words, widest(words)
	}
	least, most, hasRange := magnitudes(elements)
	isWhole := ops.Every(elements, func(v ops.Value) bool { return number(v) == math.Trunc(number(v)) })
	isScientific := hasRange && (most/least > 1000 || most > 1e8 || least < 1e-4)
	width = 1
	for _, element := range elements {
		f, word := number(element), ""
		switch {
		case !isFinite(f):
			word = element.String()
		case isScientific:
			word = strconv.FormatFloat(f, 'e', torchDecimals, 64)
		case isWhole:
			word = strconv.FormatFloat(f, 'f', 0, 64) + "."
		default:
			word = strconv.FormatFloat(f, 'f', torchDecimals, 64)
		}
		if words = append(words, word); f != 0 && isFinite(f) {
			width = max(width, len(word))
		}
	}
	return words, width
}
