"""Parameter, under its longer name, Buffer, and the weights of lazy layers."""

import _tlayout

import torch
from torch._support import Any, Tensor, buffer_ids

__lazy__ = {"torch.nn": "Parameter"}
lazy_ids: set[int] = set()


class _BufferMeta(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, Tensor) and id(instance) in buffer_ids


class Buffer(metaclass=_BufferMeta):
    """Gives a plain tensor, which a module then registers as a buffer."""

    def __new__(cls, data: Tensor | None = None, *, persistent: bool = True) -> Any:
        source = torch.empty(0) if data is None else data
        marked = source.detach()
        marked.requires_grad, marked.persistent = source.requires_grad, persistent
        buffer_ids.add(id(marked))
        return marked


class _UninitializedMeta(type):
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, torch.nn.Parameter) and id(instance) in lazy_ids


class UninitializedParameter(metaclass=_UninitializedMeta):
    """What a weight of a lazy layer is, until the layer runs."""

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        return _tlayout.unknown("tlayout knows only PyTorch's own lazy layers")
