package values

import (
	"math"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/each"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

const numpyPrefix, numpyLineWidth, numpyDecimals = "array(", 75, 8

func numpyStr(t *ops.Tensor, shown table) string {
	if t.Rank() == 0 {
		return scalarText(shown.elements[0], t.DType)
	}
	return numpyBrackets(t, shown, "", 0, numpyLineWidth)
}

func numpyRepr(t *ops.Tensor, shown table) string {
	switch {
	case t.Scalar && t.DType == layout.Bool:
		return "np." + numpyStr(t, shown) + "_"
	case t.Scalar:
		return "np." + t.DType.String() + "(" + numpyStr(t, shown) + ")"
	}
	text := numpyPrefix + numpyBrackets(t, shown, ",", len(numpyPrefix), numpyLineWidth-len(")"))
	var extras []string
	size := t.Count().Number()
	if size == 0 && t.Rank() != 1 || size > summaryThreshold {
		extras = append(extras, "shape="+ops.Shape(t.Shape()).String())
	}
	if size == 0 || t.DType != layout.Float64 && t.DType != layout.Int64 && t.DType != layout.Bool {
		extras = append(extras, "dtype="+t.DType.String())
	}
	end := strings.Join(extras, ", ") + ")"
	switch {
	case extras == nil:
		return text + end
	case lastLineLength(text)+len(", ")+len(end) > numpyLineWidth:
		return text + ",\n" + spaces(len(numpyPrefix)) + end
	}
	return text + ", " + end
}

func numpyBrackets(t *ops.Tensor, shown table, comma string, column, width int) string {
	if len(shown.elements) == 0 {
		return "[]"
	}
	words := each.Map(shown.elements, ops.Repr)
	switch {
	case t.DType.Inexact():
		words = numpyFloats(shown.elements, t.DType)
	case t.DType == layout.Bool && t.Rank() > 0:
		alignRight(words, len("False"))
	}
	row := func(words []string, column, depth int) string {
		text, line := "", words[0]
		for _, word := range words[1:] {
			if line += comma + " "; column+len(line)+len(word) > width-depth {
				text, line = text+strings.TrimRight(line, " ")+"\n"+spaces(column), ""
			}
			line += word
		}
		return text + line
	}
	return shown.nest(alignRight(words, widest(words)), style{comma, "...", row}, column)
}

// numpyFloats writes floats with the fewest digits that tell each from its neighbours, and lines up their points.
func numpyFloats(elements []ops.Value, dtype layout.DType) []string {
	least, most, hasRange := magnitudes(elements)
	format := byte('f')
	if hasRange && (most >= min(scientificFrom(dtype), 1e8) || least < round(1e-4, dtype) || round(most/least, dtype) > 1000) {
		format = 'e'
	}
	words := make([]string, len(elements))
	decimals, exponentWidth := 0, 0
	for i, element := range elements {
		if f := number(element); isFinite(f) {
			words[i] = shortest(f, format, dtype)
			if _, fraction, _ := splitFloat(words[i]); len(fraction) > numpyDecimals {
				words[i] = strconv.FormatFloat(f, format, numpyDecimals, 64)
			}
			_, fraction, exponent := splitFloat(words[i])
			decimals, exponentWidth = max(decimals, len(fraction)), max(exponentWidth, len(exponent))
		}
	}
	for i, element := range elements {
		switch whole, fraction, exponent := splitFloat(words[i]); {
		case words[i] == "":
			words[i] = element.String()
		case format == 'f':
			words[i] = whole + "." + fraction + spaces(decimals-len(fraction))
		default:
			if len(fraction) < decimals { // NumPy goes on with the number's true digits
				whole, fraction, exponent = splitFloat(strconv.FormatFloat(number(element), 'e', decimals, 64))
			}
			words[i] = whole + "." + fraction + strings.Repeat("0", decimals-len(fraction)) +
				"e" + exponent[:1] + strings.Repeat("0", max(exponentWidth-len(exponent), 0)) + exponent[1:]
		}
	}
	return words
}

// splitFloat returns the parts of a float's text. The fraction has no zeros at its end, and the exponent has its sign.
func splitFloat(text string) (whole, fraction, exponent string) {
	text, exponent, _ = strings.Cut(text, "e")
	whole, fraction, _ = strings.Cut(text, ".")
	return whole, strings.TrimRight(fraction, "0"), exponent
}

// scientificFrom returns the size from which a scalar is written with an exponent.
func scientificFrom(dtype layout.DType) float64 {
	switch dtype {
	case layout.Float16:
		return 1e3
	case layout.Float32:
		return 1e6
	}
	return 1e16
}

// shortest writes a finite float with the fewest digits that its dtype reads back as the same number.
func shortest(f float64, format byte, dtype layout.DType) string {
	if dtype == layout.Float16 {
		return strconv.FormatFloat(shortestHalf(f), format, -1, 64)
	}
	bits := 8 * int(dtype.Size())
	text := strconv.FormatFloat(f, format, -1, bits)
	_, fraction, _ := splitFloat(text)
	even := strconv.FormatFloat(f, format, len(fraction), bits) // the shortest text does not always round a tie to even
	if back, _ := strconv.ParseFloat(even, bits); back == f {
		return even
	}
	return text
}

// shortestHalf returns the number with the fewest digits that rounds to a float16.
func shortestHalf(f float64) float64 {
	for decimals := 0; ; decimals++ {
		whole, fraction, exponent := splitFloat(strconv.FormatFloat(f, 'e', decimals, 64))
		nearest, _ := strconv.ParseInt(whole+fraction+strings.Repeat("0", decimals-len(fraction)), 10, 64)
		power, _ := strconv.Atoi(exponent)
		// At a power of two, the numbers that read back reach twice as far away from zero as towards it.
		for _, digits := range []int64{nearest, nearest + int64(math.Copysign(1, f))} {
			candidate, _ := strconv.ParseFloat(strconv.FormatInt(digits, 10)+"e"+strconv.Itoa(power-decimals), 64)
			if round(candidate, layout.Float16) == f {
				return math.Copysign(candidate, f)
			}
		}
	}
}

func scalarText(element ops.Value, dtype layout.DType) string {
	f := number(element)
	if !dtype.Inexact() || !isFinite(f) {
		return element.String()
	}
	if size := math.Abs(f); size >= scientificFrom(dtype) || size < 1e-4 && size != 0 {
		return shortest(f, 'e', dtype)
	}
	text := shortest(f, 'f', dtype)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return text
}
