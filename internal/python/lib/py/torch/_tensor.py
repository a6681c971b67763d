"""The methods of a tensor that are not ops."""

import _tlayout

import torch
from torch._support import Any, Tensor


class TensorMethods:
    is_sparse = is_nested = is_quantized = is_mkldnn = False

    def new(self: Tensor, *args: Any, **options: Any) -> Tensor:
        first = args[0] if args else 0
        if isinstance(first, (int, torch.Size)):
            return self.new_empty(*args or (0,), **options)
        if isinstance(first, (list, tuple)):
            return self.new_tensor(*args, **options)
        return _tlayout.unknown("tlayout knows Tensor.new only with sizes or a list")

    def resize_(self: Tensor, *sizes: Any) -> Tensor:
        shape = tuple(sizes[0]) if len(sizes) == 1 and isinstance(sizes[0], (list, tuple)) else sizes
        if shape != tuple(self.shape):
            if self.untyped_storage().nbytes() != 0 or self.requires_grad:
                _tlayout.refuse("tlayout follows resize_ only on a tensor that has no memory yet")
            self.data = self.new_empty(shape)
        return self

    def resize_as_(self: Tensor, the_template: Tensor) -> Tensor:
        return self.resize_(the_template.shape)

    def is_complex(self: Tensor) -> Any:
        return self.dtype.is_complex

    def mv(self: Tensor, vec: Tensor) -> Tensor:
        return torch.mv(self, vec)

    def ger(self: Tensor, vec2: Tensor) -> Tensor:
        return torch.ger(self, vec2)

    def diag(self: Tensor, diagonal: int = 0) -> Tensor:
        return torch.diag(self, diagonal)

    def retain_grad(self: Tensor) -> None:
        _check_requires_grad(self)

    def register_hook(self: Tensor, hook: Any) -> Any:
        from torch.utils.hooks import RemovableHandle

        _check_requires_grad(self)
        return RemovableHandle({})

    def __deepcopy__(self: Tensor, memo: dict[int, Any]) -> Tensor:
        return _tlayout.without_steps(_duplicate, self)


def _check_requires_grad(x: Tensor) -> None:
    if not x.requires_grad:
        raise RuntimeError("this tensor does not require grad, so it will get no gradient")


def _duplicate(x: Tensor) -> Tensor:
    if isinstance(x, torch.nn.Parameter):
        return torch.nn.Parameter(x.detach().clone(), x.requires_grad)
    if not x.is_leaf:
        raise RuntimeError("deepcopy cannot copy a tensor that autograd has computed; detach it first")
    # Of any other tensor the whole storage is copied, so the strides and the offset stay.
    whole = x.detach().as_strided((x.untyped_storage().nbytes() // x.element_size(),), (1,), 0)
    return whole.clone().as_strided(x.shape, x.stride(), x.storage_offset()).detach().requires_grad_(x.requires_grad)
