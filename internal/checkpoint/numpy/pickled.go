package numpy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
	"github.com/tlayout/tlayout/internal/layout"
)

// Unpickle returns the array that a call of one of NumPy's functions would build, or nil if it builds
// none. The array has no name or storage yet. If it holds objects, they are in the result items.
func Unpickle(function string, call *pickle.Object) (array *listing.Tensor, items pickle.Value, err error) {
	switch state, args := pickle.Items(call.State), call.Args.Items; {
	case (function == "_reconstruct" || function == "_mareconstruct") && len(state) >= 5:
		// The state is (version, shape, dtype, is Fortran, data).
		t, err := pickledArray(state[2], state[1], state[3] == pickle.Bool(true))
		if t.BigEndian { // loading this form swaps the bytes
			t.DType, t.Element, t.BigEndian = strings.Replace(t.DType, ">", "<", 1), t.Element.Native(), false
		}
		return &t, state[4], err
	case function == "_frombuffer" && len(args) >= 4:
		// Protocol 5 has (data, dtype, shape, order), and a permutation if the order is K.
		t, err := pickledArray(args[1], args[2], args[3] == pickle.String("F"))
		if axes := pickle.Ints(pickle.At(args, 4), listing.MaxSizes); err == nil && axes != nil {
			err = permute(&t, axes)
		}
		return &t, nil, err
	}
	return nil, nil, nil
}

func pickledArray(descr, sizes pickle.Value, fortran bool) (listing.Tensor, error) {
	element, err := pickledDType(descr, new(mostPickledParts))
	shape := pickle.Ints(sizes, listing.MaxSizes)
	if shape == nil {
		err = cmp.Or(err, listing.ErrMalformed)
	}
	return element.array(shape, fortran), cmp.Or(err, listing.ValidateShape(shape))
}

func permute(t *listing.Tensor, axes []int64) error {
	if len(axes) != len(t.Shape) {
		return listing.ErrMalformed
	}
	shape, strides := slices.Clone(t.Shape), slices.Clone(t.Strides)
	for i, axis := range axes {
		if axis < 0 || axis >= int64(len(axes)) || slices.Contains(axes[:i], axis) {
			return listing.ErrMalformed
		}
		t.Shape[i], t.Strides[i] = shape[axis], strides[axis]
	}
	return nil
}

// pickledDType reads dtype(code), whose state is (version, byte order, subarray, names, fields,
// item size, alignment, flags, metadata). Each dtype inside it takes one from partsLeft.
func pickledDType(v pickle.Value, partsLeft *int) (dtype, error) {
	call, ok := v.(*pickle.Object)
	if *partsLeft--; !ok || *partsLeft < 0 {
		return dtype{}, errBadDescr
	}
	state := pickle.Items(call.State)
	const objectsFlag = 1
	flags, _ := pickle.At(state, 7).(pickle.Int)
	hasObjects := flags&objectsFlag != 0
	switch code := pickle.At(call.Args.Items, 0).(type) {
	case pickle.String:
		order, _ := pickle.At(state, 1).(pickle.String)
		element, err := parseTypeString(string(order+code) + timeUnit(pickle.At(state, 8)))
		element.objects = element.objects || hasObjects
		return element.withParts(state, partsLeft), err
	case pickle.Global: // a record, or a type from another library, such as bfloat16
		size, _ := pickle.At(state, 5).(pickle.Int)
		element := dtype{name: code.Name, size: max(int64(size), 0), objects: hasObjects}
		if code.Name == "record" {
			element.name = sizedName(code.Name, element.size)
			if fields := element.withParts(state, partsLeft).element; fields != layout.NoDType {
				element.name = "(numpy.record, " + fields.String() + ")"
			}
		}
		return element, nil
	}
	return dtype{name: "object", objects: true}, nil // strings of any length, which .npy also stores as objects
}

// mostPickledParts bounds the work on a dtype, whose parts may be shared or contain themselves.
const mostPickledParts = 256

// withParts adds the sub-array or the fields in a dtype's state. If they cannot be read, the dtype has only its name and size.
func (e dtype) withParts(state []pickle.Value, partsLeft *int) dtype {
	if array := pickle.Items(pickle.At(state, 2)); array != nil {
		base, _ := pickledDType(pickle.At(array, 0), partsLeft)
		if e.element = layout.NoDType; base.element != layout.NoDType {
			e.element, _ = layout.SubArray(base.element, pickle.Ints(pickle.At(array, 1), listing.MaxSizes))
		}
		return e
	}
	table, isRecord := pickle.At(state, 4).(*pickle.Dict)
	if !isRecord {
		return e
	}
	var fields []layout.Field
	for _, entry := range table.Entries {
		name, _ := entry.Key.(pickle.String)
		parts := pickle.Items(entry.Value) // a third is a title
		part, err := pickledDType(pickle.At(parts, 0), partsLeft)
		offset, _ := pickle.At(parts, 1).(pickle.Int)
		if err != nil || len(parts) != 2 {
			e.element = layout.NoDType
			return e
		}
		fields = append(fields, layout.Field{Name: string(name), DType: part.element, Offset: int64(offset)})
	}
	return e.withFields(fields)
}

// timeUnit turns the metadata of a datetime, (None, (unit, count, 1, 1)), into "[10ms]".
func timeUnit(metadata pickle.Value) string {
	fields := pickle.Items(pickle.At(pickle.Items(metadata), 1))
	unit, _ := pickle.Unwrap(pickle.At(fields, 0)).(pickle.String) // protocol 2 writes bytes as a call of encode
	count, _ := pickle.At(fields, 1).(pickle.Int)
	switch {
	case unit == "" || strings.HasPrefix(string(unit), "generic"):
		return ""
	case count > 1:
		return fmt.Sprintf("[%d%s]", count, unit)
	}
	return fmt.Sprintf("[%s]", unit)
}
