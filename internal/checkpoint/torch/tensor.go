package torch

import (
	"errors"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/listing"
	"github.com/tlayout/tlayout/internal/checkpoint/numpy"
	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
)

// object lists what a recorded call would have built.
func (w *walker) object(o pickle.Call) {
	switch root, _, _ := strings.Cut(o.Callable.Module(), "."); root {
	case "torch":
		w.torchObject(o)
	case "numpy":
		if array, items, err := numpy.Unpickle(o, w.budget); array == nil {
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

func (w *walker) torchObject(o pickle.Call) {
	var none pickle.Value
	switch args := o.Args; o.Callable.Name() {
	case "_rebuild_tensor", "_rebuild_tensor_v2":
		w.denseTensor(args, listing.Strided, none, args.At(6))
	case "_rebuild_tensor_v3":
		w.denseTensor(args, listing.Strided, args.At(6), args.At(7))
	case "_rebuild_qtensor":
		w.quantizedTensor(args)
	case "_rebuild_sparse_tensor", "_rebuild_sparse_csr_tensor":
		w.sparseTensor(args)
	case "_rebuild_nested_tensor":
		w.composite(listing.Tensor{Kind: listing.Nested}, args.At, "values", "sizes", "strides", "offsets")
	case "_rebuild_njt":
		w.jaggedTensor(args.At(0))
	case "_rebuild_meta_tensor_no_storage":
		w.datalessTensor(listing.Meta, args.At(0), args.At(1), args.At(2), 0, args.At(3).Is(true))
	case "_rebuild_wrapper_subclass":
		w.datalessTensor(listing.Subclass, args.At(1), args.At(2), args.At(3), w.offset(args.At(4)), args.At(7).Is(true))
	case "_reconstruct_fake_tensor":
		w.fakeTensor(args.At(0))
	case "_rebuild_device_tensor_from_cpu_tensor":
		w.tensorFromCPU(args)
	case "_rebuild_device_tensor_from_numpy", "_rebuild_xla_tensor":
		w.tensorFromArray(args)
	case "_rebuild_parameter", "_rebuild_parameter_with_state":
		w.withGrad(args.At(0), args.At(1).Is(true))
		w.state(args.At(3))
	case "_rebuild_from_type", "_rebuild_from_type_v2":
		w.subclass(args)
	case "Parameter":
		w.withGrad(args.At(0), !args.At(1).Is(false))
		w.state(o.State)
	case "restore_type_tag": // TorchScript's (list or dict, its type)
		w.visit(args.At(0))
	default:
		w.instance(o)
	}
}

// withGrad lists a tensor whose requires_grad is set after it is built.
func (w *walker) withGrad(tensor pickle.Value, requiresGrad bool) {
	first := len(w.file.Tensors)
	if w.visit(tensor); first < len(w.file.Tensors) {
		w.file.Tensors[first].RequiresGrad = requiresGrad
	}
}

// tensorFromCPU reads (tensor, dtype, device, requires_grad), which PyTorch writes for devices such as XLA.
func (w *walker) tensorFromCPU(args pickle.Value) {
	first := len(w.file.Tensors)
	w.withGrad(args.At(0), args.At(3).Is(true))
	if first < len(w.file.Tensors) && w.file.Tensors[first].DType != args.At(1).Name() {
		w.check(errors.New("corrupt: its dtype is not that of the CPU tensor that holds its data"))
	}
}

// tensorFromArray reads (array, dtype, device, requires_grad), which older versions wrote for devices such as XLA.
// The array is float32 where the tensor is bfloat16, since NumPy has no such dtype.
func (w *walker) tensorFromArray(args pickle.Value) {
	array, _, err := numpy.Unpickle(args.At(0).Call(), w.budget)
	dtype := args.At(1).Name()
	if w.check(err); array == nil || itemSize(dtype) == 0 {
		w.check(listing.ErrMalformed)
	}
	if w.err != nil {
		return
	}
	t := listing.Tensor{Kind: listing.Strided, DType: dtype, ItemSize: itemSize(dtype), Shape: array.Shape, Strides: array.Strides}
	t.Storage, t.RequiresGrad = w.file.AddStorage(t.Bytes()), args.At(3).Is(true)
	if t.ItemSize != array.ItemSize {
		w.file.Note("some tensors were saved in another dtype and are converted on loading; they are listed as they load")
	}
	w.add(t)
}

// denseTensor reads (storage, offset, sizes, strides, requires_grad). The dtype is the storage's unless given.
func (w *walker) denseTensor(args pickle.Value, kind listing.Kind, dtype, bits pickle.Value) {
	t, _ := w.onStorage(args.At(0))
	t.Kind, t.RequiresGrad = kind, args.At(4).Is(true)
	bits = bits.Unwrap() // TorchScript tags the dict with its type
	t.Conjugated, t.Negated = bits.Field("conj").Kind() != pickle.None, bits.Field("neg").Kind() != pickle.None
	if dtype.Kind() == pickle.Global {
		t.DType, t.ItemSize = dtype.Name(), itemSize(dtype.Name())
	}
	// These dtypes count strides in elements that share a byte.
	if t.DType == "quint4x2" || t.DType == "quint2x4" {
		t.ItemSize = 0
	}
	t.Offset = listing.Sum(t.Offset, w.offset(args.At(1)))
	w.addStrided(t, args.At(2), args.At(3))
}

func (w *walker) offset(v pickle.Value) int64 {
	offset, ok := v.Int()
	if !ok || offset < 0 {
		w.check(listing.ErrMalformed)
	}
	return offset
}

func (w *walker) addStrided(t listing.Tensor, sizes, strides pickle.Value) {
	if t.Shape, t.Strides = sizes.Ints(), strides.Ints(); t.Shape == nil || t.Strides == nil {
		w.check(listing.ErrMalformed)
	}
	w.add(t)
}

// quantizedTensor reads a dense tensor followed by (scheme, scales, zero points).
func (w *walker) quantizedTensor(args pickle.Value) {
	w.denseTensor(args, listing.Quantized, pickle.Value{}, pickle.Value{})
	for i, name := range []string{"scheme", "scales", "zero_points"} {
		w.part(name, args.At(4).At(i))
	}
}

// sparseTensor reads (layout, (index tensors..., values, sizes)), or from TorchScript
// (the layout's number, sizes, requires_grad, index tensors..., values).
func (w *walker) sparseTensor(args pickle.Value) {
	kind := strings.TrimPrefix(label(args.At(0).Unwrap()), "torch.")
	number, scripted := args.At(0).Int()
	if scripted {
		kind = map[int64]string{1: "sparse_coo", 2: "sparse_csr"}[number]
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
	sizes, part := args.At(1).At(len(names)), args.At(1).At
	if scripted {
		sizes, part = args.At(1), func(i int) pickle.Value { return args.At(3 + i) }
	}
	shape := sizes.Ints()
	if names == nil || shape == nil {
		w.check(listing.ErrMalformed)
	}
	w.composite(listing.Tensor{Kind: listing.Kind(kind), Shape: shape, RequiresGrad: scripted && args.At(2).Is(true)}, part, names...)
}

// jaggedTensor reads the keywords that a nested tensor with the jagged layout is built from.
func (w *walker) jaggedTensor(keywords pickle.Value) {
	const mostKeywords = 16
	if keywords.Kind() != pickle.Dict || keywords.Entries() > mostKeywords {
		w.check(listing.ErrMalformed)
		return
	}
	names, values := make([]string, keywords.Entries()), make([]pickle.Value, keywords.Entries())
	for i := range names {
		key, value := keywords.Entry(i)
		names[i], values[i] = label(key), value
	}
	w.composite(listing.Tensor{Kind: listing.Nested}, func(i int) pickle.Value { return values[i] }, names...)
}

// composite lists a tensor whose data is in other tensors, then those. It has the dtype of its values.
func (w *walker) composite(t listing.Tensor, part func(int) pickle.Value, names ...string) {
	t.Storage = listing.NoStorage
	index := len(w.file.Tensors)
	w.add(t)
	for i, name := range names {
		first := len(w.file.Tensors)
		if w.part(name, part(i)); name == "values" && first < len(w.file.Tensors) {
			w.file.Tensors[index].DType = w.file.Tensors[first].DType
		}
	}
}

func (w *walker) part(name string, v pickle.Value) {
	defer func(was bool) { w.inPart = was }(w.inPart)
	w.inPart = true
	w.child(named(name), v)
}

func (w *walker) datalessTensor(kind listing.Kind, dtype, sizes, strides pickle.Value, offset int64, requiresGrad bool) {
	if dtype.Kind() != pickle.Global {
		w.check(listing.ErrMalformed)
	}
	t := listing.Tensor{Kind: kind, DType: dtype.Name(), ItemSize: itemSize(dtype.Name()), Offset: offset, Storage: listing.NoStorage, RequiresGrad: requiresGrad}
	w.addStrided(t, sizes, strides)
}

// subclass reads (function, class, arguments, attributes), which any tensor with attributes is saved as.
func (w *walker) subclass(args pickle.Value) {
	inner := pickle.Call{Callable: args.At(0), Args: args.At(2)}
	if !inner.Args.IsSequence() || strings.HasPrefix(inner.Callable.Name(), "_rebuild_from_type") {
		w.check(listing.ErrMalformed)
		return
	}
	// A jagged tensor's attributes repeat its parts.
	if w.object(inner); inner.Callable.Name() != "_rebuild_njt" {
		w.state(args.At(3))
	}
}
