package ops

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/layout"
)

// DTypeFromSpec reads what np.dtype takes, other than a dict: a dtype, a string, a list of fields, or a dtype and a shape.
// It reports false both for what NumPy rejects and for what tlayout lacks, such as objects.
func DTypeFromSpec(spec Value, aligned bool) (layout.DType, bool) {
	switch spec := spec.(type) {
	case layout.DType:
		return spec, NumPy.Has(spec)
	case Str:
		if !strings.Contains(string(spec), ",") {
			return ParseTypeCode(string(spec))
		}
		var fields List
		for code := range strings.SplitSeq(string(spec), ",") {
			fields = append(fields, Tuple{Str(""), Str(strings.TrimSpace(code))})
		}
		return DTypeFromSpec(fields, aligned)
	case Tuple:
		return subArrayFromSpec(spec, aligned)
	case List:
		if fields, ok := FieldsFromSpec(spec, aligned); ok {
			return layout.Record(fields, aligned).DType()
		}
	}
	return layout.NoDType, false
}

// letterCode gives the size to a code that is only C's letter for a type, as in "f" or ">H".
// It leaves out l, whose size depends on the system, and F, which is more often an order in the wrong place.
func letterCode(text string) (code string, ok bool) {
	const letters, codes = "bhiqBHIQefdD", "i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c16"
	letter := strings.TrimLeft(text, "<>=|")
	i := strings.Index(letters, letter)
	if len(letter) != 1 || len(text) > 2 || i < 0 {
		return "", false
	}
	return text[:len(text)-1] + strings.Fields(codes)[i], true
}

func subArrayFromSpec(spec Tuple, aligned bool) (layout.DType, bool) {
	if len(spec) != 2 {
		return layout.NoDType, false
	}
	sizes, ok := Sizes(spec[1])
	base, known := DTypeFromSpec(spec[0], aligned)
	if !ok || !known || !Every(TupleOf(sizes), IsConstantInt) {
		return layout.NoDType, false
	}
	var shape []int64
	for _, size := range sizes {
		shape = append(shape, size.Number())
	}
	return layout.SubArray(base, shape)
}

// mostFields bounds the search for a repeated name.
const mostFields = 4096

// FieldsFromSpec reads tuples of a name, a dtype and perhaps a shape. The fields have no offsets yet.
func FieldsFromSpec(spec List, aligned bool) (fields []layout.Field, ok bool) {
	for i, item := range spec {
		entry, _ := item.(Tuple)
		if len(entry) < 2 || !Is[Str](entry[0]) || i >= mostFields {
			return nil, false
		}
		field := layout.Field{Name: string(entry[0].(Str))}
		if field.Name == "" {
			field.Name = "f" + strconv.Itoa(i)
		}
		if len(entry) == 2 {
			field.DType, ok = DTypeFromSpec(entry[1], aligned)
		} else {
			field.DType, ok = subArrayFromSpec(entry[1:], aligned)
		}
		if !ok || slices.ContainsFunc(fields, func(f layout.Field) bool { return f.Name == field.Name }) {
			return nil, false
		}
		fields = append(fields, field)
	}
	return fields, ok
}
