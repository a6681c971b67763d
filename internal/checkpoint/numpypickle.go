package checkpoint

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// numpyObject lists an array that is pickled, data and all, inside a PyTorch checkpoint.
func (w *walker) numpyObject(function string, o *pickle.Object) error {
	switch state, args := pickle.Items(o.State), o.Args.Items; {
	case (function == "_reconstruct" || function == "_mareconstruct") && len(state) >= 5:
		// The state is (version, shape, dtype, is Fortran, data).
		t, err := w.pickledArray(state[2], integers(state[1]), state[3] == true)
		if err != nil {
			return err
		}
		t.BigEndian = false // loading this form swaps the bytes
		if err := w.addOwningData(t); err != nil {
			return err
		}
		return w.visit(state[4])
	case function == "_frombuffer" && len(args) >= 4:
		// Protocol 5 has (data, dtype, shape, order), and a permutation if the order is K.
		t, err := w.pickledArray(args[1], integers(args[2]), args[3] == "F")
		if err != nil {
			return err
		}
		if axes := integers(pickle.At(args, 4)); axes != nil && !t.permute(axes) {
			return w.malformed()
		}
		return w.addOwningData(t)
	}
	return w.record(o)
}

func (w *walker) pickledArray(dtype pickle.Value, shape []int64, fortran bool) (Tensor, error) {
	element, err := pickledDType(dtype)
	if err := cmp.Or(err, validateShape(shape)); err != nil {
		return Tensor{}, tensorError(w.name(), err)
	}
	if shape == nil {
		return Tensor{}, w.malformed()
	}
	return element.array(shape, fortran), nil
}

func (w *walker) addOwningData(t Tensor) error {
	t.Storage = w.file.addStorage(t.Bytes())
	return w.add(t)
}

// permute reports whether axes is a permutation of the dims.
func (t *Tensor) permute(axes []int64) bool {
	if len(axes) != len(t.Shape) {
		return false
	}
	shape, strides := slices.Clone(t.Shape), slices.Clone(t.Strides)
	for i, axis := range axes {
		if axis < 0 || axis >= int64(len(axes)) || slices.Contains(axes[:i], axis) {
			return false
		}
		t.Shape[i], t.Strides[i] = shape[axis], strides[axis]
	}
	return true
}

// pickledDType reads dtype(code), whose state is (version, byte order, subarray, names, fields,
// item size, alignment, flags, metadata).
func pickledDType(v pickle.Value) (npyType, error) {
	dtype, ok := v.(*pickle.Object)
	if !ok {
		return npyType{}, errBadDescr
	}
	state := pickle.Items(dtype.State)
	const objectsFlag = 1
	flags, _ := pickle.At(state, 7).(int64)
	hasObjects := flags&objectsFlag != 0
	switch code := pickle.At(dtype.Args.Items, 0).(type) {
	case string:
		order, _ := pickle.At(state, 1).(string)
		element, err := parseTypeString(order + code + timeUnit(pickle.At(state, 8)))
		element.objects = element.objects || hasObjects
		return element, err
	case pickle.Global: // a record, or a type from another library, such as bfloat16
		size, _ := pickle.At(state, 5).(int64)
		element := npyType{name: code.Name, size: max(size, 0), objects: hasObjects}
		if code.Name == "record" {
			element.name = sizedName(code.Name, element.size)
		}
		return element, nil
	}
	return npyType{name: "object", objects: true}, nil // strings of any length, which .npy also stores as objects
}

// timeUnit turns the metadata of a datetime, (None, (unit, count, 1, 1)), into "[10ms]".
func timeUnit(metadata pickle.Value) string {
	fields := pickle.Items(pickle.At(pickle.Items(metadata), 1))
	value := pickle.At(fields, 0)
	if encoded, ok := value.(*pickle.Object); ok { // protocol 2 has no bytes
		value = pickle.At(encoded.Args.Items, 0)
	}
	unit, _ := value.(string)
	count, _ := pickle.At(fields, 1).(int64)
	switch {
	case unit == "" || strings.HasPrefix(unit, "generic"):
		return ""
	case count > 1:
		return "[" + strconv.FormatInt(count, 10) + unit + "]"
	}
	return "[" + unit + "]"
}
