"""Reads the layout of a real tensor or array."""

from typing import Any

import numpy as np
import torch

from .numpy_layout import Array

Value = torch.Tensor | Array | np.generic
Record = dict[str, Any]


class Observer:
    """Records the values of one case, numbering their allocations from 0."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self._seen: list[Value] = []  # kept alive, so that no identity is reused

    def record(self, value: Value) -> Record:
        previous = self._seen[-1] if self._seen else None
        self._seen.append(value)
        if isinstance(value, torch.Tensor):
            if isinstance(previous, np.ndarray):  # from_numpy wraps the array's memory in a new storage object
                self._numbers[_identity(value)] = self._number(_owner(previous))
            return {**tensor_layout(value), "storage": self._number(value)}
        if value.size == 0:  # NumPy promises no strides, offset or owner here
            return {"shape": list(value.shape), "dtype": _dtype_name(value)}
        return {**_array_layout(value), "storage": self._number(_owner(value))}

    def _number(self, owner: Value) -> int:
        return self._numbers.setdefault(_identity(owner), len(set(self._numbers.values())))


def _identity(owner: Value) -> int:
    # An address would not do: every empty tensor has address 0.
    return int(owner.untyped_storage()._cdata) if isinstance(owner, torch.Tensor) else id(owner)


def _owner(array: Array | np.generic) -> Value:
    owner: Any = array
    while getattr(owner, "base", None) is not None:
        owner = owner.base
    assert isinstance(owner, torch.Tensor | np.ndarray | np.generic)
    return owner


def tensor_layout(tensor: torch.Tensor) -> Record:
    item_size = tensor.element_size()
    layout = {
        "shape": list(tensor.shape),
        "dtype": str(tensor.dtype).removeprefix("torch."),
        "byte_strides": [stride * item_size for stride in tensor.stride()],
        "byte_offset": tensor.storage_offset() * item_size,
        "contiguous": tensor.is_contiguous(),
    }
    if tensor.ndim in (4, 5):
        memory_format = torch.channels_last if tensor.ndim == 4 else torch.channels_last_3d
        layout["channels_last"] = tensor.is_contiguous(memory_format=memory_format)
    return layout


def _dtype_name(array: Array | np.generic) -> str:
    return str(array.dtype).removeprefix("|")


def _array_layout(array: Array | np.generic) -> Record:
    layout: Record = {
        "shape": list(array.shape),
        "dtype": _dtype_name(array),
        "byte_strides": list(array.strides),
        "byte_offset": 0,
        "contiguous": array.flags.c_contiguous,
        "f_contiguous": array.flags.f_contiguous,
    }
    if isinstance(array, np.ndarray):
        layout["byte_offset"] = _address(array) - _address(_owner(array))
        layout["read_only"] = not array.flags.writeable
    return layout


def _address(value: Value) -> int:
    if isinstance(value, torch.Tensor):
        return value.untyped_storage().data_ptr()
    return int(value.__array_interface__["data"][0])
