"""The parts of torch that are not ops. __lazy__ lists, by module, the names that are loaded on first use."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    def __getattr__(name: str) -> Any: ...


__lazy__ = {
    "torch._functions": "_assert broadcast_shapes cosine_similarity ger histogramdd is_complex is_floating_point "
    "mv pairwise_distance",
    "torch._raw": "allclose as_strided_ detach_ dropout_ embedding get_device grid_sampler index_put_ is_nonzero "
    "is_same_size is_signed promote_types",
    "torch.nn.functional._simple": "celu_ rrelu_ selu_ threshold_",
    "torch._settings": "__version__ compile get_default_device get_default_dtype manual_seed "
    "set_default_device set_default_dtype set_default_tensor_type set_float32_matmul_precision set_num_threads "
    "use_deterministic_algorithms",
    "torch._autocast": "autocast get_autocast_dtype is_autocast_enabled",
    "torch.autograd.grad_mode": "enable_grad inference_mode is_grad_enabled no_grad set_grad_enabled",
}
