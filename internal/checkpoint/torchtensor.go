package checkpoint

import (
	"errors"
	"strings"

	"github.com/tlayout/tlayout/internal/checkpoint/pickle"
	"github.com/tlayout/tlayout/internal/layout"
)

// object lists what a recorded call would have built.
func (w *walker) object(o *pickle.Object) error {
	function, _ := o.Callable.(pickle.Global)
	switch root, _, _ := strings.Cut(function.Module, "."); root {
	case "torch":
		return w.torchObject(function.Name, o)
	case "numpy":
		return w.numpyObject(function.Name, o)
	}
	return w.record(o)
}

func (w *walker) torchObject(function string, o *pickle.Object) error {
	args := o.Args.Items
	switch function {
	case "_rebuild_tensor", "_rebuild_tensor_v2":
		return w.denseTensor(args, Strided, nil)
	case "_rebuild_tensor_v3":
		return w.denseTensor(args, Strided, pickle.At(args, 6))
	case "_rebuild_qtensor":
		return w.quantizedTensor(args)
	case "_rebuild_sparse_tensor", "_rebuild_sparse_csr_tensor":
		return w.sparseTensor(args)
	case "_rebuild_nested_tensor":
		return w.composite(Tensor{Kind: Nested}, args, "values", "sizes", "strides", "offsets")
	case "_rebuild_njt":
		return w.jaggedTensor(pickle.At(args, 0))
	case "_rebuild_meta_tensor_no_storage":
		return w.datalessTensor(Meta, args, int64(0))
	case "_rebuild_wrapper_subclass":
		return w.datalessTensor(Subclass, args[min(1, len(args)):], pickle.At(args, 4))
	case "_rebuild_parameter", "_rebuild_device_tensor_from_cpu_tensor", "_rebuild_device_tensor_from_numpy", "_rebuild_xla_tensor":
		return w.visit(pickle.At(args, 0))
	case "_rebuild_parameter_with_state":
		return w.withAttributes(pickle.At(args, 0), pickle.At(args, 3))
	case "_rebuild_from_type", "_rebuild_from_type_v2":
		return w.subclass(args)
	case "Parameter":
		return w.withAttributes(pickle.At(args, 0), o.State)
	}
	return w.record(o)
}

func (w *walker) malformed() error {
	return tensorError(w.name(), errors.New("corrupt: its dtype, sizes, strides or offset are malformed"))
}

// denseTensor reads (storage, offset, sizes, strides). The dtype is the storage's unless given.
func (w *walker) denseTensor(args []pickle.Value, kind Kind, dtype pickle.Value) error {
	ref, err := w.storages.resolve(pickle.At(args, 0))
	if err != nil {
		return tensorError(w.name(), err)
	}
	offset, ok := pickle.At(args, 1).(int64)
	t := Tensor{
		Kind: kind, DType: ref.dtype, ItemSize: ref.itemSize, Storage: ref.index,
		Shape: integers(pickle.At(args, 2)), Strides: integers(pickle.At(args, 3)),
	}
	if !ok || offset < 0 || t.Shape == nil || t.Strides == nil {
		return w.malformed()
	}
	t.Offset = sum(offset, ref.offset)
	if name, ok := dtype.(pickle.Global); ok {
		t.DType, t.ItemSize = name.Name, torchItemSize(name.Name)
	}
	// These dtypes count strides in elements that share a byte.
	if t.DType == "quint4x2" || t.DType == "quint2x4" {
		t.ItemSize = 0
	}
	return w.add(t)
}

// quantizedTensor reads a dense tensor followed by (scheme, scales, zero points).
func (w *walker) quantizedTensor(args []pickle.Value) error {
	if err := w.denseTensor(args, Quantized, nil); err != nil {
		return err
	}
	return w.parts(pickle.Items(pickle.At(args, 4)), "scheme", "scales", "zero_points")
}

// sparseTensor reads (layout, (index tensors..., values, sizes)).
func (w *walker) sparseTensor(args []pickle.Value) error {
	format := pickle.At(args, 0)
	if call, ok := format.(*pickle.Object); ok {
		format = pickle.At(call.Args.Items, 0)
	}
	kind := strings.TrimPrefix(label(format), "torch.")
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
	shape := integers(pickle.At(data, len(names)))
	if names == nil || shape == nil {
		return w.malformed()
	}
	return w.composite(Tensor{Kind: Kind(kind), Shape: shape}, data, names...)
}

// jaggedTensor reads the keywords that a nested tensor with the jagged layout is built from.
func (w *walker) jaggedTensor(keywords pickle.Value) error {
	const mostKeywords = 16
	dict, ok := keywords.(*pickle.Dict)
	if !ok || len(dict.Entries) > mostKeywords {
		return w.malformed()
	}
	var names []string
	var values []pickle.Value
	for _, entry := range dict.Entries {
		names, values = append(names, label(entry.Key)), append(values, entry.Value)
	}
	return w.composite(Tensor{Kind: Nested}, values, names...)
}

// composite lists a tensor whose data is in other tensors, then those. It has the dtype of its values.
func (w *walker) composite(t Tensor, parts []pickle.Value, names ...string) error {
	t.Storage = NoStorage
	index := len(w.file.Tensors)
	if err := w.add(t); err != nil {
		return err
	}
	for i, name := range names {
		first := len(w.file.Tensors)
		if err := w.parts([]pickle.Value{pickle.At(parts, i)}, name); err != nil {
			return err
		}
		if name == "values" && first < len(w.file.Tensors) {
			w.file.Tensors[index].DType = w.file.Tensors[first].DType
		}
	}
	return nil
}

func (w *walker) parts(values []pickle.Value, names ...string) error {
	defer func(was bool) { w.inPart = was }(w.inPart)
	w.inPart = true
	for i, name := range names {
		if err := w.child(name, pickle.At(values, i)); err != nil {
			return err
		}
	}
	return nil
}

// datalessTensor reads (dtype, sizes, strides).
func (w *walker) datalessTensor(kind Kind, args []pickle.Value, offset pickle.Value) error {
	dtype, dtypeOK := pickle.At(args, 0).(pickle.Global)
	start, offsetOK := offset.(int64)
	t := Tensor{
		Kind: kind, DType: dtype.Name, ItemSize: torchItemSize(dtype.Name), Storage: NoStorage,
		Shape: integers(pickle.At(args, 1)), Strides: integers(pickle.At(args, 2)), Offset: start,
	}
	if !dtypeOK || !offsetOK || t.Shape == nil || t.Strides == nil {
		return w.malformed()
	}
	return w.add(t)
}

// subclass reads (function, class, arguments, attributes), which any tensor with attributes is saved as.
func (w *walker) subclass(args []pickle.Value) error {
	inner, ok := pickle.At(args, 2).(*pickle.Sequence)
	if !ok {
		return w.malformed()
	}
	tensor := &pickle.Object{Callable: args[0], Args: inner}
	if function, _ := args[0].(pickle.Global); function.Name == "_rebuild_njt" {
		return w.visit(tensor) // its attributes repeat its parts
	}
	return w.withAttributes(tensor, pickle.At(args, 3))
}

func (w *walker) withAttributes(tensor, state pickle.Value) error {
	if err := w.visit(tensor); err != nil {
		return err
	}
	return w.state(state)
}

// integers reads a tuple of integers or a torch.Size, and returns nil for anything else.
// It stops just past layout.MaxRank, where the tensor will be refused.
func integers(v pickle.Value) []int64 {
	if size, ok := v.(*pickle.Object); ok {
		v = pickle.At(size.Args.Items, 0)
	}
	sequence, ok := v.(*pickle.Sequence)
	if !ok {
		return nil
	}
	numbers := make([]int64, min(len(sequence.Items), layout.MaxRank+1))
	for i := range numbers {
		if numbers[i], ok = sequence.Items[i].(int64); !ok {
			return nil
		}
	}
	return numbers
}
