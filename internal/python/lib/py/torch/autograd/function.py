"""Functions with a backward pass of their own. Only their forward pass is run."""

import _tlayout

import torch
from torch._support import Any, Tensor, ignore


class FunctionCtx:
    needs_input_grad: tuple[bool, ...] = ()
    _dirty: tuple[Tensor, ...] = ()
    _constant: tuple[Tensor, ...] = ()
    save_for_forward = set_materialize_grads = ignore

    def save_for_backward(self, *tensors: Tensor) -> None:
        self.to_save = tensors

    def mark_dirty(self, *tensors: Tensor) -> None:
        self._dirty = tensors

    def mark_non_differentiable(self, *tensors: Tensor) -> None:
        self._constant = tensors


_ContextMethodMixin = FunctionCtx


def _among(x: Tensor, tensors: Any) -> bool:
    return any(x is other for other in tensors)


class Function(FunctionCtx):
    forward: Any
    setup_context: Any = None

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        raise RuntimeError("an autograd.Function is not called as an instance; call apply on its class")

    @classmethod
    def apply(cls, *args: Any) -> Any:
        if any(map(_tlayout.is_unknown, args)):
            return _tlayout.unknown(f"{cls.__name__} is given an unknown value", *args)
        ctx = FunctionCtx()
        ctx.needs_input_grad = tuple(torch.is_tensor(arg) and arg.requires_grad for arg in args)
        with torch.no_grad():
            if cls.setup_context is None:
                result = cls.forward(ctx, *args)
            else:
                result = cls.forward(*args)
                cls.setup_context(ctx, args, result)

        def attach(output: Any) -> Any:
            if _tlayout.is_unknown(output) or not torch.is_tensor(output):
                return output
            if _among(output, args) and not _among(output, ctx._dirty):
                output = output.view_as(output)
            return _tlayout.track(output) if any(ctx.needs_input_grad) and not _among(output, ctx._constant) else output

        several = not _tlayout.is_unknown(result) and isinstance(result, tuple)
        return tuple(map(attach, result)) if several else attach(result)


def once_differentiable(backward: Any) -> Any:
    return backward
