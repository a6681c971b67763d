package eval

import (
	"strings"

	"github.com/tlayout/tlayout/internal/ops"
)

// Programs ask what exists, with hasattr or try. This file has the names that do exist, though tlayout lacks them.

// The attributes of NumPy's arrays: those that PyTorch's tensors have too, and the others.
const (
	commonAttributes = "T all any argmax argmin argsort clip conj cumprod cumsum data device diagonal dot dtype flatten imag item itemsize mT " +
		"max mean min nbytes ndim nonzero prod put ravel real repeat reshape resize round shape size sort squeeze std sum swapaxes take " +
		"tolist trace transpose var view"
	arrayAttributes = "argpartition astype base byteswap choose compress conjugate copy ctypes dump dumps fill flags flat getfield partition " +
		"searchsorted setfield setflags strides to_device tobytes tofile"
)

// tensorAttributes are the public ones of PyTorch's tensors, in recent versions, that tlayout has no rule for.
const tensorAttributes = "align_as align_to apply_ as_subclass ccol_indices chalf coalesce col_indices const_data_ptr crow_indices dense_dim dequantize " +
	"eig grad_dtype has_names index indices int_repr ipu is_coalesced is_distributed is_inference is_ipu is_maia is_mkldnn is_mtia " +
	"is_shared is_sparse_csr is_vulkan is_xla is_xpu lstsq map2_ map_ module_load mtia name names output_nr q_per_channel_axis " +
	"q_per_channel_scales q_per_channel_zero_points q_scale q_zero_point qscheme record_stream refine_names " +
	"register_post_accumulate_grad_hook reinforce rename rename_ resize_as_sparse_ retains_grad row_indices share_memory_ " +
	"slice_inverse smm solve sparse_dim sparse_mask sparse_resize_ sparse_resize_and_clear_ sspaddmm storage_type symeig to_mkldnn " +
	"to_padded_tensor to_sparse to_sparse_bsc to_sparse_bsr to_sparse_coo to_sparse_csc to_sparse_csr unsafe_split_with_sizes values " +
	"volatile xpu"

// surelyLacks reports whether the real framework lacks an attribute that tlayout does.
func surelyLacks(t *ops.Tensor, name string) bool {
	switch {
	case strings.HasPrefix(name, "_"):
		return false
	case t.Framework == ops.Torch:
		return !ops.HasWord(tensorAttributes, name)
	}
	return !t.Scalar && !ops.HasWord(commonAttributes, name) && !ops.HasWord(arrayAttributes, name)
}

// standardModules are the common ones that every Python has.
const standardModules = "ast asyncio atexit base64 binascii builtins bz2 calendar cmath codecs concurrent configparser cProfile csv ctypes datetime " +
	"decimal difflib errno fnmatch fractions gc getpass glob gzip hashlib html http importlib io json locale lzma mmap " +
	"multiprocessing pathlib pdb pickle pkgutil platform queue re shlex shutil signal socket sqlite3 statistics struct subprocess " +
	"tarfile tempfile textwrap threading timeit tomllib traceback unicodedata unittest urllib uuid weakref xml zipfile zlib"
