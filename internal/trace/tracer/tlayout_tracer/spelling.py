"""Writes calls, their tensors and their copies to the journal, in the form that package journal reads."""

from __future__ import annotations

import numbers
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from .journal import Counters, Journal
from .memory import Memory, Storage
from .ops import Op

# What decides whether a tensor must be copied: its shape, strides and dtype. The offset never does.
Layout = tuple[tuple[int, ...], tuple[int, ...], torch.dtype]

MAX_ITEMS = 4096  # of a list among the arguments
_PLAIN = frozenset({int, float, bool, str, slice, type(None)})


# Where an op ran: the number of the place, the layer's path, the op and the phase. An autograd node stands where its
# forward op ran, and the name of that op comes last. This is a plain tuple, since one is made for most calls.
Site = tuple[int, str, Op, str, str]


class Copy:
    """A layout copy that a call has made."""

    __slots__ = ("identity", "layout", "reading", "result", "size", "source", "wanted")

    def __init__(self, source: Storage, tensor: torch.Tensor, result: torch.Tensor, wanted: str, reading: Any) -> None:
        self.source, self.identity, self.layout = source, tensor._cdata, (tensor.shape, tensor.stride(), tensor.dtype)
        self.size, self.result = result.nbytes, result.data_ptr()
        self.wanted = wanted  # a chain's step that makes such a copy
        self.reading = reading  # see timing


def tensors_in(values: Any, found: list[torch.Tensor]) -> list[torch.Tensor]:
    """Appends the tensors among some values, however deep in tuples and lists."""
    for value in values:
        if type(value) in _PLAIN:
            continue
        if isinstance(value, torch.Tensor):
            found.append(value)
        elif isinstance(value, (tuple, list)) and len(value) <= MAX_ITEMS:
            tensors_in(value, found)
    return found


def _short(value: object) -> str:
    return str(value).removeprefix("torch.")


class Writer:
    """Each output of a call gets a number, by which later calls refer to it."""

    def __init__(self, journal: Journal, memory: Memory) -> None:
        self._journal, self._memory = journal, memory

    def call(
        self,
        site: Site,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        outputs: Sequence[torch.Tensor],
        number_of: Callable[[torch.Tensor], int],
        **more: object,
    ) -> int:
        """Returns the number of the first output. number_of gives the output that a tensor came from, or 0."""
        place, layer, op, phase, forward_op = site
        fields = {
            "at": place,
            "module": layer,
            "op": op.name,
            "form": op.form,
            "phase": phase,
            "forward_op": forward_op,
            "args": [self._value(value, number_of) for value in args],
            "kwargs": [[name, self._value(value, number_of)] for name, value in kwargs.items()],
            "outputs": [self.tensor(output, 0) for output in outputs],
            "no_grad": not torch.is_grad_enabled(),
            "autocast": torch._C._is_any_autocast_enabled(),
            "test": os.environ.get("PYTEST_CURRENT_TEST", "").rpartition(" (")[0],
            **more,
        }
        number = self._journal.new_numbers(max(len(outputs), 1))
        self._journal.note({"call": number, **{name: value for name, value in fields.items() if value}})
        return number

    def copy(self, call: int, copy: Copy, source: int) -> Counters:
        """Returns the counters of one of a call's copies."""
        shape, strides, dtype = copy.layout
        operand = {"shape": shape, "strides": strides, "dtype": _short(dtype), "device": copy.source.device.name}
        fields = {"copy_in": call, "operand": {**operand, "from": source}, "wanted": copy.wanted, "size": copy.size}
        return self._journal.counters(("calls", "bytes", "nanoseconds"), fields)

    def tensor(self, tensor: torch.Tensor, source: int) -> dict[str, object] | None:
        storage = self._memory.storage_of(tensor)
        if storage is None:
            return None
        base = tensor if tensor._base is None else tensor._base  # A view may raise if asked for its grad_fn.
        fields = {
            "offset": tensor.storage_offset(),
            "dtype": _short(tensor.dtype),
            "device": storage.device.name,
            "storage": storage.number,
            "storage_bytes": storage.size,
            "grad": tensor.requires_grad and ("leaf" if base.is_leaf else "derived"),
            "conjugated": tensor.is_conj(),
            "from": source,
        }
        return {"shape": tensor.shape, "strides": tensor.stride(), **{k: v for k, v in fields.items() if v}}

    def _value(self, value: object, number_of: Callable[[torch.Tensor], int]) -> object:
        if value is None or type(value) is int or isinstance(value, (bool, str)):
            return value
        if isinstance(value, torch.Tensor):
            return {"tensor": self.tensor(value, number_of(value))}
        if isinstance(value, numbers.Integral):
            return int(value)
        if isinstance(value, numbers.Real):
            return {"float": repr(float(value))}
        if isinstance(value, (tuple, list)) and len(value) <= MAX_ITEMS:
            return {"list" if isinstance(value, list) else "tuple": [self._value(item, number_of) for item in value]}
        if isinstance(value, slice):
            return {"slice": [self._value(bound, number_of) for bound in (value.start, value.stop, value.step)]}
        if isinstance(value, (torch.dtype, torch.memory_format, torch.layout)) or value is Ellipsis:
            return {"constant": _short(value)}
        if isinstance(value, torch.device):
            return str(value)
        if isinstance(value, getattr(sys.modules.get("numpy"), "ndarray", ())):
            array: Any = value
            return {"array": {"shape": array.shape, "strides": array.strides, "dtype": array.dtype.name}}
        return {}
