package values

import (
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
)

// Both frameworks show only the ends of each dim once a tensor has more than summaryThreshold elements.
const summaryThreshold, edgeItems = 1000, 3

// Repr returns Python's repr of a tensor, with the default print options. It reports false if the text is unknown: if
// a value is, or if PyTorch would name a grad_fn.
func (tr *Tracker) Repr(t *ops.Tensor) (string, bool) { return tr.text(t, numpyRepr) }

// Str is Repr for str and print, which differ from repr in NumPy.
func (tr *Tracker) Str(t *ops.Tensor) (string, bool) { return tr.text(t, numpyStr) }

func (tr *Tracker) text(t *ops.Tensor, numpy func(*ops.Tensor, table) string) (string, bool) {
	elements := tr.Elements(t)
	if elements == nil || !isFollowed(t.DType) {
		return "", false
	}
	g, _ := gridOf(t.Layout)
	if t.Framework == ops.NumPy {
		return numpy(t, tableOf(g.shape, elements)), true
	}
	if tr.mayHaveGradFn(t) {
		return "", false
	}
	return torchRepr(t, tableOf(g.shape, elements)), true
}

// table is the elements that are printed.
type table struct {
	shape    []int  // without what is left out
	cut      []bool // for each dim, whether its middle is left out
	elements []ops.Value
}

func tableOf(shape []int, elements []ops.Value) table {
	t := table{slices.Clone(shape), make([]bool, len(shape)), elements}
	if len(elements) <= summaryThreshold {
		return t
	}
	var shown grid
	for d, stride := range rowMajor(shape).strides {
		if t.cut[d] = shape[d] > 2*edgeItems; t.cut[d] {
			t.shape[d], shown = 2*edgeItems, shown.with([]int{2, edgeItems}, []int{(shape[d] - edgeItems) * stride, stride})
		} else {
			shown = shown.with(shape[d:d+1], []int{stride})
		}
	}
	t.elements = pick(elements, shown.addresses())
	return t
}

// style is how a framework writes nested brackets.
type style struct {
	comma string // between the items of a dim
	gap   string // stands for the elements that are left out of a row
	// row writes the words of a last dim, each line of which starts in a column. depth counts the brackets around them.
	row func(words []string, column, depth int) string
}

// nest writes a word for each element, in brackets of which the first is in a column.
func (t table) nest(words []string, s style, column int) string {
	var write func(words []string, d int) string
	write = func(words []string, d int) string {
		if d == len(t.shape) {
			return words[0]
		}
		var parts []string
		for part := range slices.Chunk(words, len(words)/t.shape[d]) {
			parts = append(parts, write(part, d+1))
		}
		inner, gap := len(t.shape)-1-d, "..."
		if inner == 0 {
			gap = s.gap
		}
		if t.cut[d] {
			parts = slices.Insert(parts, edgeItems, gap)
		}
		if inner == 0 {
			return "[" + s.row(parts, column+d+1, d+1) + "]"
		}
		return "[" + strings.Join(parts, s.comma+strings.Repeat("\n", inner)+spaces(column+d+1)) + "]"
	}
	return write(words, 0)
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

func widest(words []string) int {
	width := 0
	for _, word := range words {
		width = max(width, len(word))
	}
	return width
}

func alignRight(words []string, width int) []string {
	for i, word := range words {
		words[i] = spaces(width-len(word)) + word
	}
	return words
}

func lastLineLength(text string) int { return len(text) - strings.LastIndexByte(text, '\n') - 1 }

// magnitudes returns the range of the floats that are finite and not zero. It reports false if there are none.
func magnitudes(elements []ops.Value) (least, most float64, ok bool) {
	for _, element := range elements {
		if f := number(element); f != 0 && isFinite(f) {
			if f = max(f, -f); !ok {
				least, ok = f, true
			}
			least, most = min(least, f), max(most, f)
		}
	}
	return least, most, ok
}
