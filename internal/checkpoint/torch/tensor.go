package torch

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/numpy"
	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
	"github.com/tlayout/tlayout/internal/layout"
	"github.com/tlayout/tlayout/internal/ops"
)

// object lists what a recorded call would have built.
func (w *walker) object(o *pickle.Object) {
	function, _ := o.Callable.(pickle.Global)
	switch root, _, _ := strings.Cut(function.Module, "."); root {
	case "torch":
		w.torchObject(function.Name, o)
	case "numpy":
		if array, items, err := numpy.Unpickle(function.Name, o); array == nil {
			w.instance(o)
		} else {
			w.check(err)
			array.Storage = w.file.AddStorage(array.Bytes()) // its data is in the pickle
			w.add(*array)
			w.visit(items)
		}
	default:
		w.instance(o)
	}
}

func (w *walker) torchObject(function string, o *pickle.Object) {
	args := o.Args.Items
	switch function {
	case "_rebuild_tensor", "_rebuild_tensor_v2":
		w.denseTensor(args, listing.Strided, nil)
	case "_rebuild_tensor_v3":
		w.denseTensor(args, listing.Strided, pickle.At(args, 6))
	case "_rebuild_qtensor":
		w.quantizedTensor(args)
	case "_rebuild_sparse_tensor", "_rebuild_sparse_csr_tensor":
		w.sparseTensor(args)
	case "_rebuild_nested_tensor":
		w.composite(listing.Tensor{Kind: listing.Nested}, args, "values", "sizes", "strides", "offsets")
	case "_rebuild_njt":
		w.jaggedTensor(pickle.At(args, 0))
	case "_rebuild_meta_tensor_no_storage":
		w.datalessTensor(listing.Meta, args, pickle.Int(0))
	case "_rebuild_wrapper_subclass":
		w.datalessTensor(listing.Subclass, args[min(1, len(args)):], pickle.At(args, 4))
	case "_rebuild_parameter", "_rebuild_device_tensor_from_cpu_tensor", "_rebuild_device_tensor_from_numpy", "_rebuild_xla_tensor":
		w.visit(pickle.At(args, 0))
	case "_rebuild_parameter_with_state":
		w.visit(pickle.At(args, 0))
		w.state(pickle.At(args, 3))
	case "_rebuild_from_type", "_rebuild_from_type_v2":
		w.subclass(args)
	case "Parameter":
		w.visit(pickle.At(args, 0))
		w.state(o.State)
	default:
		w.instance(o)
	}
}

// denseTensor reads (storage, offset, sizes, strides). The dtype is the storage's unless given.
func (w *walker) denseTensor(args []pickle.Value, kind listing.Kind, dtype pickle.Value) {
	t, _ := w.onStorage(pickle.At(args, 0))
	t.Kind = kind
	if name, ok := dtype.(pickle.Global); ok {
		t.DType, t.ItemSize = name.Name, itemSize(name.Name)
	}
	// These dtypes count strides in elements that share a byte.
	if t.DType == "quint4x2" || t.DType == "quint2x4" {
		t.ItemSize = 0
	}
	w.addStrided(t, pickle.At(args, 2), pickle.At(args, 3), pickle.At(args, 1))
}

// addStrided lists t with these sizes and strides, and with offset added to its own.
func (w *walker) addStrided(t listing.Tensor, sizes, strides, offset pickle.Value) {
	start, ok := offset.(pickle.Int)
	t.Shape, t.Strides = pickle.Ints(sizes, listing.MaxSizes), pickle.Ints(strides, listing.MaxSizes)
	if !ok || start < 0 || t.Shape == nil || t.Strides == nil {
		w.check(listing.ErrMalformed)
	}
	t.Offset = listing.Sum(t.Offset, int64(start))
	w.add(t)
}

// quantizedTensor reads a dense tensor followed by (scheme, scales, zero points).
func (w *walker) quantizedTensor(args []pickle.Value) {
	w.denseTensor(args, listing.Quantized, nil)
	for i, name := range []string{"scheme", "scales", "zero_points"} {
		w.part(name, pickle.At(pickle.Items(pickle.At(args, 4)), i))
	}
}

// sparseTensor reads (layout, (index tensors..., values, sizes)).
func (w *walker) sparseTensor(args []pickle.Value) {
	kind := strings.TrimPrefix(label(pickle.Unwrap(pickle.At(args, 0))), "torch.")
	var names []string
	switch kind {
	case "sparse_coo":
		names = []string{"indices", "values"}
	case "sparse_csr", "sparse_bsr":
		names = []string{"crow_indices", "col_indices", "values"}
	case "sparse_csc", "sparse_bsc":
		names = []string{"ccol_indices", "row_indices", "values"}
	}
	data := pickle.Items(pickle.At(args, 1))
	shape := pickle.Ints(pickle.At(data, len(names)), listing.MaxSizes)
	if names == nil || shape == nil {
		w.check(listing.ErrMalformed)
	}
	w.composite(listing.Tensor{Kind: listing.Kind(kind), Shape: shape}, data, names...)
}

// jaggedTensor reads the keywords that a nested tensor with the jagged layout is built from.
func (w *walker) jaggedTensor(keywords pickle.Value) {
	const mostKeywords = 16
	dict, ok := keywords.(*pickle.Dict)
	if !ok || len(dict.Entries) > mostKeywords {
		w.check(listing.ErrMalformed)
		return
	}
	var names []string
	var values []pickle.Value
	for _, entry := range dict.Entries {
		names, values = append(names, label(entry.Key)), append(values, entry.Value)
	}
	w.composite(listing.Tensor{Kind: listing.Nested}, values, names...)
}

// composite lists a tensor whose data is in other tensors, then those. It has the dtype of its values.
func (w *walker) composite(t listing.Tensor, parts []pickle.Value, names ...string) {
	t.Storage = listing.NoStorage
	index := len(w.file.Tensors)
	w.add(t)
	for i, name := range names {
		first := len(w.file.Tensors)
		if w.part(name, pickle.At(parts, i)); name == "values" && first < len(w.file.Tensors) {
			w.file.Tensors[index].DType = w.file.Tensors[first].DType
		}
	}
}

func (w *walker) part(name string, v pickle.Value) {
	defer func(was bool) { w.inPart = was }(w.inPart)
	w.inPart = true
	w.child(name, v)
}

// datalessTensor reads (dtype, sizes, strides).
func (w *walker) datalessTensor(kind listing.Kind, args []pickle.Value, offset pickle.Value) {
	dtype, ok := pickle.At(args, 0).(pickle.Global)
	if !ok {
		w.check(listing.ErrMalformed)
	}
	t := listing.Tensor{Kind: kind, DType: dtype.Name, ItemSize: itemSize(dtype.Name), Storage: listing.NoStorage}
	w.addStrided(t, pickle.At(args, 1), pickle.At(args, 2), offset)
}

// subclass reads (function, class, arguments, attributes), which any tensor with attributes is saved as.
func (w *walker) subclass(args []pickle.Value) {
	inner, ok := pickle.At(args, 2).(*pickle.Sequence)
	if !ok {
		w.check(listing.ErrMalformed)
		return
	}
	w.visit(&pickle.Object{Callable: args[0], Args: inner})
	// A jagged tensor's attributes repeat its parts.
	if function, _ := args[0].(pickle.Global); function.Name != "_rebuild_njt" {
		w.state(pickle.At(args, 3))
	}
}

// storage is one of File.Storages, which are numbered in the order that the pickle first uses them.
type storage struct {
	key      string
	index    int
	itemSize int64
}

// onStorage reads ("storage", class, key, device, elements), and returns a tensor with that storage
// and its dtype. Before PyTorch 0.4, (key, offset, elements) of a view of the storage could follow.
func (w *walker) onStorage(v pickle.Value) (t listing.Tensor, elements int64) {
	var id []pickle.Value
	if reference, ok := v.(*pickle.Persistent); ok {
		id = pickle.Items(reference.ID)
	}
	class, _ := pickle.At(id, 1).(pickle.Global)
	count, ok := pickle.At(id, 4).(pickle.Int)
	view := pickle.Items(pickle.At(id, 5))
	offset, offsetOK := pickle.At(view, 1).(pickle.Int)
	t.DType, t.Offset = storageDType(class.Name), int64(offset)
	switch t.ItemSize = itemSize(t.DType); {
	case !ok || count < 0 || id[0] != pickle.String("storage"):
		w.check(errors.New("corrupt: the reference to its storage is malformed"))
	case t.ItemSize == 0:
		w.check(fmt.Errorf("its storage class %.40q is not known", class.Name))
	case view != nil && (!offsetOK || offset < 0):
		w.check(errors.New("corrupt: the view of its storage is malformed"))
	default:
		t.Storage = w.storageIndex(label(id[2]), listing.Product(int64(count), t.ItemSize), t.ItemSize)
	}
	return t, int64(count)
}

func (w *walker) storageIndex(key string, size, itemSize int64) int {
	s := w.storages[key]
	if s == nil {
		s = &storage{key: key, index: w.file.AddStorage(size), itemSize: itemSize}
		w.storages[key] = s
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
func (w *walker) bareStorage(reference *pickle.Persistent) {
	if w.err == nil && pickle.At(pickle.Items(reference.ID), 0) != pickle.String("module") {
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
	case ops.HasWord("Float Double Half BFloat16 Long Int Short Char Byte Bool ComplexFloat ComplexDouble", name):
		dtype, _ := ops.ParseDType(ops.Torch, strings.Replace(name, "Complex", "c", 1)) // as in torch.long and torch.cfloat
		return dtype.String()
	case ops.HasWord("QInt8 QInt32 QUInt8 QUInt4x2 QUInt2x4", name):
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
