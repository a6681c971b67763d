package torch

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// storage is one of File.Storages, which are numbered in the order that the pickle first uses them.
type storage struct {
	key      string
	index    int
	itemSize int64
}

// onStorage reads ("storage", class, key, device, elements), and returns a tensor with that storage
// and its dtype. Before PyTorch 0.4, (key, offset, elements) of a view of the storage could follow.
func (w *walker) onStorage(v pickle.Value) (t listing.Tensor, elements int64) {
	id := v.ID()
	class, view := id.At(1).Name(), id.At(5)
	count, ok := id.At(4).Int()
	offset, offsetOK := view.At(1).Int()
	if w.dtypes[class] == "" {
		w.dtypes[class] = storageDType(class)
	}
	t.DType, t.Offset = w.dtypes[class], offset
	w.metUntyped = w.metUntyped || class == "UntypedStorage"
	switch t.ItemSize = itemSize(t.DType); {
	case !ok || count < 0 || id.At(0).Text() != "storage":
		w.check(errors.New("corrupt: the reference to its storage is malformed"))
	case t.ItemSize == 0:
		w.check(fmt.Errorf("its storage class %.40q is not known", class))
	case view.Len() > 0 && (!offsetOK || offset < 0):
		w.check(errors.New("corrupt: the view of its storage is malformed"))
	default:
		t.Storage = w.storageIndex(label(id.At(2)), listing.Product(count, t.ItemSize), t.ItemSize)
	}
	return t, count
}

func (w *walker) storageIndex(key string, size, itemSize int64) int {
	s := w.storages[key]
	if s == nil {
		s = &storage{key: key, index: w.file.AddStorage(size), itemSize: itemSize}
		w.storages[key], w.inOrder = s, append(w.inOrder, s)
	}
	if earlier := w.file.Storages[s.index]; size == listing.TooLarge {
		w.check(listing.ErrOverflow)
	} else if earlier != size {
		w.check(fmt.Errorf("corrupt: storage %.40q is declared with both %d and %d bytes", key, earlier, size))
	}
	return s.index
}

// bareStorage lists a storage that no known kind of tensor is built on. The legacy form also
// refers to the source code of modules this way.
func (w *walker) bareStorage(reference pickle.Value) {
	if w.err == nil && reference.ID().At(0).Text() != "module" {
		t, elements := w.onStorage(reference)
		t.Kind, t.Shape, t.Strides, t.Offset = listing.BareStorage, []int64{elements}, []int64{1}, 0
		w.add(t)
	}
}

// storageDType returns "" for a class that is not known.
func storageDType(class string) string {
	switch name, isStorage := strings.CutSuffix(class, "Storage"); {
	case !isStorage:
	case name == "Untyped", name == "_Untyped":
		return "uint8"
	case ops.HasWord("Float Double Half BFloat16 Long Int Short Char Byte Bool ComplexHalf ComplexFloat ComplexDouble", name):
		dtype, _ := ops.ParseDType(ops.Torch, strings.Replace(name, "Complex", "c", 1)) // as in torch.long and torch.cfloat
		return dtype.String()
	case itemSize(strings.ToLower(name)) > 0: // such as QInt8, and in TorchScript UInt16 and Float8_e5m2
		return strings.ToLower(name)
	}
	return ""
}

// itemSize returns 0 for a dtype that is not known.
func itemSize(dtype string) int64 {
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
