package checkpoint

import (
	"errors"
	"fmt"

	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
	"github.com/tlayout/tlayout/internal/layout"
)

// storageTable numbers a file's storages in the order that its pickle first uses them.
type storageTable struct {
	file    *File
	byKey   map[string]*torchStorage
	inOrder []*torchStorage
}

type torchStorage struct {
	key      string
	index    int
	itemSize int64
}

// storageRef is one use of a storage.
type storageRef struct {
	index    int
	dtype    string
	itemSize int64
	offset   int64 // before 0.4, a storage could be a view of another
	elements int64
}

// resolve reads ("storage", class, key, device, elements), with (key, offset, elements) of a view
// after them in the legacy form.
func (table *storageTable) resolve(v pickle.Value) (storageRef, error) {
	var id []pickle.Value
	if reference, ok := v.(*pickle.Persistent); ok {
		id = pickle.Items(reference.ID)
	}
	class, _ := pickle.At(id, 1).(pickle.Global)
	elements, ok := pickle.At(id, 4).(int64)
	if !ok || elements < 0 || id[0] != "storage" {
		return storageRef{}, errors.New("corrupt: the reference to its storage is malformed")
	}
	ref := storageRef{dtype: storageDType(class.Name), elements: elements}
	if ref.itemSize = torchItemSize(ref.dtype); ref.itemSize == 0 {
		return ref, fmt.Errorf("its storage class %.40q is not known", class.Name)
	}
	if view := pickle.Items(pickle.At(id, 5)); view != nil {
		if ref.offset, ok = pickle.At(view, 1).(int64); !ok || ref.offset < 0 {
			return ref, errors.New("corrupt: the view of its storage is malformed")
		}
	}
	var err error
	ref.index, err = table.index(label(id[2]), ref)
	return ref, err
}

func (table *storageTable) index(key string, ref storageRef) (int, error) {
	bytes := product(ref.elements, ref.itemSize)
	if bytes == tooLarge {
		return 0, errOverflow
	}
	s := table.byKey[key]
	if s == nil {
		s = &torchStorage{key: key, index: table.file.addStorage(bytes), itemSize: ref.itemSize}
		table.byKey[key] = s
		table.inOrder = append(table.inOrder, s)
	}
	if earlier := table.file.Storages[s.index]; earlier != bytes {
		return 0, fmt.Errorf("corrupt: storage %.40q is declared with both %d and %d bytes", key, earlier, bytes)
	}
	return s.index, nil
}

// bareStorage lists a storage that no known kind of tensor is built on. The legacy form also
// refers to the source code of modules this way.
func (w *walker) bareStorage(reference *pickle.Persistent) error {
	if pickle.At(pickle.Items(reference.ID), 0) == "module" {
		return nil
	}
	ref, err := w.storages.resolve(reference)
	if err != nil {
		return tensorError(w.name(), err)
	}
	return w.add(Tensor{
		Kind: BareStorage, DType: ref.dtype, ItemSize: ref.itemSize,
		Shape: []int64{ref.elements}, Strides: []int64{1}, Storage: ref.index,
	})
}

func storageDType(class string) string {
	switch class {
	case "DoubleStorage":
		return "float64"
	case "FloatStorage":
		return "float32"
	case "HalfStorage":
		return "float16"
	case "BFloat16Storage":
		return "bfloat16"
	case "LongStorage":
		return "int64"
	case "IntStorage":
		return "int32"
	case "ShortStorage":
		return "int16"
	case "CharStorage":
		return "int8"
	case "ByteStorage", "UntypedStorage", "_UntypedStorage":
		return "uint8"
	case "BoolStorage":
		return "bool"
	case "ComplexDoubleStorage":
		return "complex128"
	case "ComplexFloatStorage":
		return "complex64"
	case "QInt8Storage":
		return "qint8"
	case "QInt32Storage":
		return "qint32"
	case "QUInt8Storage":
		return "quint8"
	case "QUInt4x2Storage":
		return "quint4x2"
	case "QUInt2x4Storage":
		return "quint2x4"
	}
	return ""
}

// torchItemSize returns 0 for a dtype that is not known.
func torchItemSize(dtype string) int64 {
	switch dtype {
	case "qint8", "quint8", "quint4x2", "quint2x4", "bits8", "bits1x8", "bits2x4", "bits4x2":
		return 1
	case "bits16":
		return 2
	case "qint32":
		return 4
	}
	known, _ := layout.DTypeNamed(dtype)
	return known.Size()
}
