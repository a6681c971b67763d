package checkpoint

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// npyType is a NumPy dtype, named as dtype.name names it.
type npyType struct {
	name      string
	size      int64
	bigEndian bool
	objects   bool
}

var errBadDescr = errors.New("corrupt: its dtype is malformed")

func (e npyType) array(shape []int64, fortran bool) Tensor {
	t := Tensor{
		Kind: Strided, DType: e.name, ItemSize: e.size, NumPy: true, BigEndian: e.bigEndian,
		Shape: shape, Strides: packedStrides(shape, fortran),
	}
	if e.objects {
		t.Kind, t.ItemSize = Objects, 0
	}
	return t
}

// parseDescr reads a type string, a list of fields, or a type with a shape.
func parseDescr(descr any) (npyType, error) {
	switch descr := descr.(type) {
	case string:
		return parseTypeString(descr)
	case []any:
		return parseFields(descr)
	case tuple:
		if len(descr) == 2 {
			return parseSubarray(descr[0], descr[1])
		}
	}
	return npyType{}, errBadDescr
}

// parseFields reads (name, type) and (name, type, shape) tuples. Padding is written as fields too.
func parseFields(fields []any) (npyType, error) {
	var size int64
	var objects bool
	for _, item := range fields {
		field, _ := item.(tuple)
		if len(field) != 2 && len(field) != 3 {
			return npyType{}, errBadDescr
		}
		descr := field[1]
		if len(field) == 3 {
			descr = field[1:]
		}
		element, err := parseDescr(descr)
		if err != nil {
			return element, err
		}
		size, objects = sum(size, element.size), objects || element.objects
	}
	return voidType(size, objects), nil
}

func parseSubarray(descr, sizes any) (npyType, error) {
	if size, ok := sizes.(int64); ok {
		sizes = tuple{size}
	}
	shape, ok := literalShape(sizes)
	if !ok || validateShape(shape) != nil {
		return npyType{}, errBadDescr
	}
	element, err := parseDescr(descr)
	return voidType(product(element.size, product(shape...)), element.objects), err
}

func voidType(size int64, objects bool) npyType {
	return npyType{name: sizedName("void", size), size: size, objects: objects}
}

func sizedName(family string, size int64) string {
	if size == 0 {
		return family
	}
	return family + strconv.FormatInt(product(size, 8), 10)
}

// parseTypeString reads a byte order, a letter and a size, such as "<f4" or ">M8[ns]".
func parseTypeString(text string) (npyType, error) {
	const pointerBytes, codePointBytes = 8, 4
	code, bigEndian := text, strings.HasPrefix(text, ">")
	if strings.IndexAny(text, "<>|=") == 0 {
		code = text[1:]
	}
	if code == "O" || code == "O4" || code == "O8" {
		return npyType{name: "object", size: pointerBytes, objects: true}, nil
	}
	unknown := func() error { return fmt.Errorf("its dtype %.40q is not known", text) }
	if code == "" {
		return npyType{}, unknown()
	}
	letter := code[0]
	digits, unit, hasUnit := strings.Cut(code[1:], "[")
	count, err := strconv.ParseUint(digits, 10, 40)
	family, sizes := npyFamily(letter)
	isTime := letter == 'm' || letter == 'M'
	if err != nil || family == "" || sizes != nil && !slices.Contains(sizes, count) || hasUnit && !isTime {
		return npyType{}, unknown()
	}
	// Single bytes have no order, whatever the text says.
	e := npyType{name: family, size: int64(count), bigEndian: bigEndian && (letter == 'U' || sizes != nil && count > 1)}
	if letter == 'U' {
		e.size *= codePointBytes
	}
	switch {
	case hasUnit:
		e.name += "[" + unit
	case letter != 'b' && !isTime:
		e.name = sizedName(family, e.size)
	}
	return e, nil
}

// npyFamily returns the name for a type's letter, and the sizes it comes in if only some exist.
func npyFamily(letter byte) (family string, sizes []uint64) {
	switch letter {
	case 'b':
		return "bool", []uint64{1}
	case 'i':
		return "int", []uint64{1, 2, 4, 8}
	case 'u':
		return "uint", []uint64{1, 2, 4, 8}
	case 'f':
		return "float", []uint64{2, 4, 8, 12, 16}
	case 'c':
		return "complex", []uint64{8, 16, 24, 32}
	case 'm':
		return "timedelta64", []uint64{8}
	case 'M':
		return "datetime64", []uint64{8}
	case 'S', 'a':
		return "bytes", nil
	case 'U':
		return "str", nil
	case 'V':
		return "void", nil
	}
	return "", nil
}
