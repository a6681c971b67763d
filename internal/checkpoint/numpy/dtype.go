package numpy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/layout"
)

// dtype is a NumPy dtype, named as dtype.name names it.
type dtype struct {
	name      string
	size      int64
	bigEndian bool
	objects   bool
	element   layout.DType // if chains have it
}

var errBadDescr = errors.New("corrupt: its dtype is malformed")

func (e dtype) array(shape []int64, fortran bool) listing.Tensor {
	t := listing.Tensor{
		Kind: listing.Strided, DType: e.name, ItemSize: e.size, NumPy: true, BigEndian: e.bigEndian,
		Shape: shape, Strides: listing.PackedStrides(shape, fortran),
	}
	if d := e.element.Description(); d.Shape == nil { // NumPy saves no array of sub-arrays
		if t.Element = e.element; d.IsText() || d.Letter == 'V' {
			t.DType = e.element.String() // the name of text or a record has only its size
		}
	}
	if e.objects {
		t.Kind, t.ItemSize = listing.Objects, 0
	}
	return t
}

// parseDescr reads a type string, a list of fields, or a type with a shape.
func parseDescr(descr any) (dtype, error) {
	switch descr := descr.(type) {
	case string:
		return parseTypeString(descr)
	case list:
		return parseFields(descr)
	case tuple:
		if len(descr) == 2 {
			return parseSubarray(descr[0], descr[1])
		}
	}
	return dtype{}, errBadDescr
}

// parseFields reads (name, type) and (name, type, shape) tuples. Padding is written as fields too.
func parseFields(fields list) (dtype, error) {
	var size int64
	var objects bool
	var named []layout.Field
	for _, item := range fields {
		field, _ := item.(tuple)
		if len(field) != 2 && len(field) != 3 {
			return dtype{}, errBadDescr
		}
		descr := field[1]
		if len(field) == 3 {
			descr = field[1:]
		}
		element, err := parseDescr(descr)
		if err != nil {
			return element, err
		}
		if name, isText := field[0].(string); name != "" || !isText { // padding has no name
			named = append(named, layout.Field{Name: name, DType: element.element, Offset: size})
		}
		size, objects = listing.Sum(size, element.size), objects || element.objects
	}
	return voidType(size, objects).withFields(named), nil
}

// withFields describes a record, unless chains lack the dtype of a field, or a field has a title in place of a name.
func (e dtype) withFields(fields []layout.Field) dtype {
	unusable := func(f layout.Field) bool {
		return f.DType == layout.NoDType || f.Name == "" || f.Offset < 0 || f.Offset > e.size-f.DType.Size()
	}
	if e.element = layout.NoDType; !slices.ContainsFunc(fields, unusable) {
		e.element, _ = layout.Description{Letter: 'V', Size: e.size, Fields: fields}.DType()
	}
	return e
}

func parseSubarray(descr, sizes any) (dtype, error) {
	shape := shapeOf(sizes)
	if size, ok := sizes.(int64); ok {
		shape = []int64{size}
	}
	if shape == nil || listing.ValidateShape(shape) != nil {
		return dtype{}, errBadDescr
	}
	element, err := parseDescr(descr)
	array := voidType(listing.Product(element.size, listing.Product(shape...)), element.objects)
	if element.element != layout.NoDType {
		array.element, _ = layout.SubArray(element.element, shape)
	}
	return array, err
}

func voidType(size int64, objects bool) dtype {
	return dtype{name: sizedName("void", size), size: size, objects: objects}
}

func sizedName(family string, size int64) string {
	if size == 0 {
		return family
	}
	return family + strconv.FormatInt(listing.Product(size, 8), 10)
}

// parseTypeString reads a byte order, a letter and a size, such as "<f4" or ">M8[ns]".
func parseTypeString(text string) (dtype, error) {
	const pointerBytes, longest = 8, 64
	code, bigEndian := text, strings.HasPrefix(text, ">")
	if strings.IndexAny(text, "<>|=") == 0 {
		code = text[1:]
	}
	if code == "O" || code == "O4" || code == "O8" {
		return dtype{name: "object", size: pointerBytes, objects: true}, nil
	}
	name, unit, hasUnit := strings.Cut(code, "[")
	letter := cmp.Or(name, "?")[0]
	count, err := strconv.ParseUint(name[min(1, len(name)):], 10, 40)
	family, sizes := families[letter].name, families[letter].sizes
	isTime := letter == 'm' || letter == 'M'
	if err != nil || family == "" || sizes != nil && !slices.Contains(sizes, count) || hasUnit && !isTime || len(text) > longest {
		return dtype{}, fmt.Errorf("its dtype %.40q is not known", text)
	}
	// Single bytes have no order, whatever the text says.
	e := dtype{name: family, size: int64(count), bigEndian: bigEndian && (letter == 'U' || sizes != nil && count > 1)}
	e.element, _ = layout.DTypeCoded(text)
	if letter == 'U' {
		e.size *= layout.CharacterSize
	}
	switch {
	case hasUnit:
		e.name += "[" + unit
	case letter != 'b' && !isTime:
		e.name = sizedName(family, e.size)
	}
	return e, nil
}

// families has the name for each type's letter, and the sizes that it comes in if only some exist.
var families = [256]struct {
	name  string
	sizes []uint64
}{
	'b': {"bool", []uint64{1}},
	'i': {"int", []uint64{1, 2, 4, 8}},
	'u': {"uint", []uint64{1, 2, 4, 8}},
	'f': {"float", []uint64{2, 4, 8, 12, 16}},
	'c': {"complex", []uint64{8, 16, 24, 32}},
	'm': {"timedelta64", []uint64{8}},
	'M': {"datetime64", []uint64{8}},
	'S': {"bytes", nil},
	'a': {"bytes", nil},
	'U': {"str", nil},
	'V': {"void", nil},
}
