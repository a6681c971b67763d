package torch

import (
	"errors"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/numpy"
	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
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
		w.denseTensor(args, listing.Strided, nil, pickle.At(args, 6))
	case "_rebuild_tensor_v3":
		w.denseTensor(args, listing.Strided, pickle.At(args, 6), pickle.At(args, 7))
	case "_rebuild_qtensor":
		w.quantizedTensor(args)
	case "_rebuild_sparse_tensor", "_rebuild_sparse_csr_tensor":
		w.sparseTensor(args)
	case "_rebuild_nested_tensor":
		w.composite(listing.Tensor{Kind: listing.Nested}, args, "values", "sizes", "strides", "offsets")
	case "_rebuild_njt":
		w.jaggedTensor(pickle.At(args, 0))
	case "_rebuild_meta_tensor_no_storage":
		w.datalessTensor(listing.Meta, args, pickle.Int(0), pickle.At(args, 3))
	case "_rebuild_wrapper_subclass":
		w.datalessTensor(listing.Subclass, args[min(1, len(args)):], pickle.At(args, 4), pickle.At(args, 7))
	case "_reconstruct_fake_tensor":
		w.fakeTensor(pickle.At(args, 0))
	case "_rebuild_device_tensor_from_cpu_tensor":
		w.tensorFromCPU(args)
	case "_rebuild_device_tensor_from_numpy", "_rebuild_xla_tensor":
		w.tensorFromArray(args)
	case "_rebuild_parameter", "_rebuild_parameter_with_state":
		w.withGrad(pickle.At(args, 0), pickle.At(args, 1))
		w.state(pickle.At(args, 3))
	case "_rebuild_from_type", "_rebuild_from_type_v2":
		w.subclass(args)
	case "Parameter":
		w.withGrad(pickle.At(args, 0), pickle.Bool(pickle.At(args, 1) != pickle.Bool(false)))
		w.state(o.State)
	case "restore_type_tag": // TorchScript's (list or dict, its type)
		w.visit(pickle.At(args, 0))
	default:
		w.instance(o)
	}
}

func isTrue(v pickle.Value) bool { return v == pickle.Bool(true) }

// withGrad lists a tensor whose requires_grad is set after it is built.
func (w *walker) withGrad(tensor, requiresGrad pickle.Value) {
	first := len(w.file.Tensors)
	if w.visit(tensor); first < len(w.file.Tensors) {
		w.file.Tensors[first].RequiresGrad = isTrue(requiresGrad)
	}
}

// tensorFromCPU reads (tensor, dtype, device, requires_grad), which PyTorch writes for devices such as XLA.
func (w *walker) tensorFromCPU(args []pickle.Value) {
	first := len(w.file.Tensors)
	w.withGrad(pickle.At(args, 0), pickle.At(args, 3))
	if dtype, _ := pickle.At(args, 1).(pickle.Global); first < len(w.file.Tensors) && w.file.Tensors[first].DType != dtype.Name {
		w.check(errors.New("its dtype differs from that of its saved copy, which PyTorch does not write"))
	}
}

// tensorFromArray reads (array, dtype, device, requires_grad), which older versions wrote for devices such as XLA.
// The array is float32 where the tensor is bfloat16, since NumPy has no such dtype.
func (w *walker) tensorFromArray(args []pickle.Value) {
	var array *listing.Tensor
	if call, ok := pickle.At(args, 0).(*pickle.Object); ok {
		function, _ := call.Callable.(pickle.Global)
		var err error
		array, _, err = numpy.Unpickle(function.Name, call)
		w.check(err)
	}
	dtype, _ := pickle.At(args, 1).(pickle.Global)
	if array == nil || itemSize(dtype.Name) == 0 {
		w.check(listing.ErrMalformed)
	}
	if w.err != nil {
		return
	}
	t := listing.Tensor{Kind: listing.Strided, DType: dtype.Name, ItemSize: itemSize(dtype.Name), Shape: array.Shape, Strides: array.Strides}
	t.Storage, t.RequiresGrad = w.file.AddStorage(t.Bytes()), isTrue(pickle.At(args, 3))
	if t.ItemSize != array.ItemSize {
		w.file.Note("some tensors were saved in another dtype and are converted on loading; they are listed as they load")
	}
	w.add(t)
}

// denseTensor reads (storage, offset, sizes, strides, requires_grad). The dtype is the storage's unless given.
func (w *walker) denseTensor(args []pickle.Value, kind listing.Kind, dtype, bits pickle.Value) {
	t, _ := w.onStorage(pickle.At(args, 0))
	t.Kind, t.RequiresGrad = kind, isTrue(pickle.At(args, 4))
	bits = pickle.Unwrap(bits) // TorchScript tags the dict with its type
	t.Conjugated, t.Negated = pickle.Field(bits, "conj") != nil, pickle.Field(bits, "neg") != nil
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
	w.denseTensor(args, listing.Quantized, nil, nil)
	for i, name := range []string{"scheme", "scales", "zero_points"} {
		w.part(name, pickle.At(pickle.Items(pickle.At(args, 4)), i))
	}
}

// sparseTensor reads (layout, (index tensors..., values, sizes)), or from TorchScript
// (the layout's number, sizes, requires_grad, index tensors..., values).
func (w *walker) sparseTensor(args []pickle.Value) {
	kind := strings.TrimPrefix(label(pickle.Unwrap(pickle.At(args, 0))), "torch.")
	number, scripted := pickle.At(args, 0).(pickle.Int)
	if scripted {
		kind = map[pickle.Int]string{1: "sparse_coo", 2: "sparse_csr"}[number]
	}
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
	sizes := pickle.At(data, len(names))
	if scripted {
		sizes, data = pickle.At(args, 1), args[min(3, len(args)):]
	}
	shape := pickle.Ints(sizes, listing.MaxSizes)
	if names == nil || shape == nil {
		w.check(listing.ErrMalformed)
	}
	w.composite(listing.Tensor{Kind: listing.Kind(kind), Shape: shape, RequiresGrad: scripted && isTrue(pickle.At(args, 2))}, data, names...)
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
func (w *walker) datalessTensor(kind listing.Kind, args []pickle.Value, offset, requiresGrad pickle.Value) {
	dtype, ok := pickle.At(args, 0).(pickle.Global)
	if !ok {
		w.check(listing.ErrMalformed)
	}
	t := listing.Tensor{Kind: kind, DType: dtype.Name, ItemSize: itemSize(dtype.Name), Storage: listing.NoStorage, RequiresGrad: isTrue(requiresGrad)}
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
