"""The methods of a tensor that are not ops."""

import _tlayout

import torch
from torch._support import Any, Tensor


class TensorMethods:
    def new(self: Tensor, *args: Any, **options: Any) -> Tensor:
        first = args[0] if args else 0
        if isinstance(first, (int, torch.Size)):
            return self.new_empty(*args or (0,), **options)
        if isinstance(first, (list, tuple)):
            return self.new_tensor(*args, **options)
        return _tlayout.unknown("tlayout knows Tensor.new only with sizes or a list", *args)

    def mv(self: Tensor, vec: Tensor) -> Tensor:
        return torch.mv(self, vec)

    def ger(self: Tensor, vec2: Tensor) -> Tensor:
        return torch.ger(self, vec2)

    def retain_grad(self: Tensor) -> None:
        _check_requires_grad(self)

    def register_hook(self: Tensor, hook: Any) -> Any:
        from torch.utils.hooks import RemovableHandle

        _check_requires_grad(self)
        return RemovableHandle({})


def _check_requires_grad(x: Tensor) -> None:
    if not x.requires_grad:
        raise RuntimeError("this tensor does not require grad, so it will get no gradient")
