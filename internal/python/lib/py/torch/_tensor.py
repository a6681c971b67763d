"""The methods of a tensor that are not ops."""

import _tlayout

import torch
from torch._support import Any, Tensor, rejection


class TensorMethods:
    def new(self: Tensor, *args: Any, **options: Any) -> Tensor:
        args = args or (torch.Size(options.pop("size", [0])),)
        first = args[0]
        if isinstance(first, (int, torch.Size)):
            return self.new_empty(*args, **options)
        if isinstance(first, (list, tuple)):
            return self.new_tensor(*args, **options)
        return _tlayout.unknown("tlayout knows Tensor.new only with sizes or a list", *args)

    def mv(self: Tensor, vec: Tensor) -> Tensor:
        return torch.mv(self, vec)

    def ger(self: Tensor, vec2: Tensor) -> Tensor:
        return torch.ger(self, vec2)

    def equal(self: Tensor, other: Tensor) -> Any:
        return torch.equal(self, other)

    def allclose(self: Tensor, other: Tensor, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False) -> Any:
        return self.isclose(other, rtol, atol, equal_nan).all().item()

    def is_nonzero(self: Tensor) -> bool:
        return bool(self)

    def is_same_size(self: Tensor, other: Tensor) -> Any:
        return self.shape == other.shape

    def is_signed(self: Tensor) -> bool:
        return not str(self.dtype).startswith(("torch.uint", "torch.bool", "torch.float8_e8m0"))

    def get_device(self: Tensor) -> Any:
        return -1 if self.is_cpu or self.is_meta else self.device.index or 0

    def to_dense(self: Tensor) -> Tensor:
        return self

    def resize(self: Tensor, *sizes: int) -> Tensor:
        """Unlike resize_, it keeps the number of elements. It copies a tensor that is not contiguous."""
        if min(sizes, default=0) < 0:
            raise rejection(RuntimeError, "bad-argument", "resize takes no negative size; reshape does")
        return self.contiguous().view(sizes)

    def resize_as(self: Tensor, tensor: Tensor) -> Tensor:
        return self.resize(*tensor.shape)

    def retain_grad(self: Tensor) -> None:
        _check_requires_grad(self)

    def register_hook(self: Tensor, hook: Any) -> Any:
        from torch.utils.hooks import RemovableHandle

        _check_requires_grad(self)
        _tlayout.on_backward(hook)
        return RemovableHandle({})


def _check_requires_grad(x: Tensor) -> None:
    if not x.requires_grad:
        raise RuntimeError("this tensor does not require grad, so it will get no gradient")
