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
func Unpickle(call pickle.Call, budget *listing.Budget) (array *listing.Tensor, items pickle.Value, err error) {
	switch function, state, args := call.Callable.Name(), call.State, call.Args; {
	case (function == "_reconstruct" || function == "_mareconstruct") && state.Len() >= 5:
		// The state is (version, shape, dtype, is Fortran, data).
		t, err := pickledArray(state.At(2), state.At(1).Ints(), state.At(3).Is(true), budget)
		if t.BigEndian { // loading this form swaps the bytes
			t.DType, t.Element, t.BigEndian = strings.Replace(t.DType, ">", "<", 1), t.Element.Native(), false
		}
		return &t, state.At(4), err
	case function == "_frombuffer" && args.Len() >= 4:
		// Protocol 5 has (data, dtype, shape, order), and a permutation if the order is K.
		t, err := pickledArray(args.At(1), args.At(2).Ints(), args.At(3).Text() == "F", budget)
		if axes := args.At(4).Ints(); err == nil && axes != nil {
			err = permute(&t, axes)
		}
		return &t, items, err
	}
	return nil, items, nil
}

func pickledArray(descr pickle.Value, shape []int64, fortran bool, budget *listing.Budget) (listing.Tensor, error) {
	const valuesPerPart, bytesPerValue = 6, 16 // about what the same work costs in a .npy header
	r := dtypeReader{}
	element, err := r.read(descr)
	if shape == nil {
		err = cmp.Or(err, listing.ErrMalformed)
	}
	return element.array(shape, fortran), cmp.Or(err, listing.ValidateShape(shape), budget.NumPyValues(valuesPerPart*r.parts+r.nameBytes/bytesPerValue))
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

// dtypeReader counts the work on one dtype, whose parts may be shared or contain themselves.
type dtypeReader struct{ parts, nameBytes int }

// read reads dtype(code), whose state is (version, byte order, subarray, names, fields,
// item size, alignment, flags, metadata).
func (r *dtypeReader) read(v pickle.Value) (dtype, error) {
	const mostParts, objectsFlag = 256, 1
	if r.parts++; v.Kind() != pickle.Object || r.parts > mostParts {
		return dtype{}, errBadDescr
	}
	code, state := v.Unwrap(), v.Call().State
	flags, _ := state.At(7).Int()
	hasObjects := flags&objectsFlag != 0
	switch code.Kind() {
	case pickle.String:
		element, err := parseTypeString(state.At(1).Text() + code.Text() + timeUnit(state.At(8)))
		element.objects = element.objects || hasObjects
		return r.withParts(element, state), err
	case pickle.Global: // a record, or a type from another library, such as bfloat16
		size, _ := state.At(5).Int()
		element := dtype{name: code.Name(), size: max(size, 0), objects: hasObjects}
		if element.name == "record" {
			element.name = sizedName("record", element.size)
			if fields := r.withParts(element, state).element; fields != layout.NoDType {
				element.name = "(numpy.record, " + fields.String() + ")"
			}
		}
		return element, nil
	}
	return dtype{name: "object", objects: true}, nil // strings of any length, which .npy also stores as objects
}

// withParts adds the sub-array or the fields in a dtype's state. If they cannot be read, the dtype has only its name and size.
func (r *dtypeReader) withParts(e dtype, state pickle.Value) dtype {
	if array := state.At(2); array.Len() > 0 {
		base, _ := r.read(array.At(0))
		if e.element = layout.NoDType; base.element != layout.NoDType {
			e.element, _ = layout.SubArray(base.element, array.At(1).Ints())
		}
		return e
	}
	table := state.At(4)
	if table.Kind() != pickle.Dict {
		return e
	}
	var fields []layout.Field
	for i := range table.Entries() {
		name, field := table.Entry(i) // (dtype, offset), and perhaps a title
		part, err := r.read(field.At(0))
		offset, _ := field.At(1).Int()
		if r.nameBytes += len(name.Text()); err != nil || field.Len() != 2 {
			e.element = layout.NoDType
			return e
		}
		fields = append(fields, layout.Field{Name: name.Text(), DType: part.element, Offset: offset})
	}
	return e.withFields(fields)
}

// timeUnit turns the metadata of a datetime, (None, (unit, count, 1, 1)), into "[10ms]".
func timeUnit(metadata pickle.Value) string {
	unit := metadata.At(1).At(0).Unwrap().Text() // protocol 2 writes bytes as a call of encode
	switch count, _ := metadata.At(1).At(1).Int(); {
	case unit == "" || strings.HasPrefix(unit, "generic"):
		return ""
	case count > 1:
		return fmt.Sprintf("[%d%s]", count, unit)
	}
	return "[" + unit + "]"
}
