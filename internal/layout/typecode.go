package layout

import (
	"slices"
	"strconv"
	"strings"
)

// DTypeCoded reads one of NumPy's codes: a byte order if any, a letter and a size, as in "<f4", "S3" or "M8[ns]". It also reads
// "datetime64[ns]" and "timedelta64[s]".
func DTypeCoded(code string) (DType, bool) {
	d := Description{BigEndian: strings.HasPrefix(code, ">")}
	if strings.IndexAny(code, "<>=|") == 0 {
		code = code[1:]
	}
	code, unit, hasUnit := strings.Cut(code, "[")
	switch code {
	case "datetime64":
		code = "M8"
	case "timedelta64":
		code = "m8"
	case "":
		return NoDType, false
	}
	size, err := strconv.ParseUint(code[1:], 10, 32)
	if d.Letter, d.Size = code[0], int64(size); err != nil || !strings.Contains(classLetters+"SUVMm", code[:1]) || hasUnit != d.IsTime() {
		return NoDType, false
	}
	switch {
	case d.Letter == 'U':
		d.Size *= CharacterSize
	case d.Letter == 'f' && size == 1, d.Letter == 'c' && size == 4: // only PyTorch has these
		return NoDType, false
	case d.IsTime():
		var ok bool
		if d.Unit, ok = timeUnit(unit); !ok || size != 8 {
			return NoDType, false
		}
	}
	return d.DType()
}

// timeUnit reads what follows the bracket in "M8[10ms]".
func timeUnit(text string) (string, bool) {
	text, closed := strings.CutSuffix(text, "]")
	name := strings.TrimLeft(text, "0123456789")
	count := text[:len(text)-len(name)]
	if count == "1" {
		text = name
	}
	const mostDigits = 9
	return text, closed && len(count) <= mostDigits && !strings.HasPrefix(count, "0") && slices.Contains(strings.Fields("Y M W D h m s ms us ns ps fs as"), name)
}
