"""Writes tensors and calls as the steps of a tlayout chain."""

from __future__ import annotations

import numbers
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import torch


class Unspellable(Exception):
    """A chain has no way to write this argument."""


class Layout(NamedTuple):
    """What decides whether a tensor must be copied. The offset never does."""

    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: torch.dtype

    @classmethod
    def of(cls, tensor: torch.Tensor) -> Layout:
        return cls(tuple(tensor.shape), tensor.stride(), tensor.dtype)

    def source(self) -> str:
        """Spells the first step of a chain."""
        shape = "x".join(map(str, self.shape)) if len(self.shape) > 1 else literal(self.shape)
        return f"{shape} {literal(self.dtype)} strides={literal(self.strides)}"


class Operand(NamedTuple):
    """A tensor as an argument of a step. Whether it needs a gradient decides which operand matmul copies."""

    layout: Layout
    row_major: bool
    requires_grad: bool

    def expression(self) -> str:
        """Spells a call that makes such a tensor."""
        arguments = [literal(self.layout.shape)]
        if not self.row_major:
            arguments.append(literal(self.layout.strides))
        if self.layout.dtype is not torch.float32:
            arguments.append(f"dtype={self.layout.dtype}")
        if self.requires_grad:
            arguments.append("requires_grad=True")
        return f"torch.{'empty' if self.row_major else 'empty_strided'}({', '.join(arguments)})"


def op_name(func: Any) -> str:
    """Names a function as its caller would: `T` for that property's getter, `matmul` for `__matmul__`."""
    name: str = getattr(func, "__name__", "unknown")
    if name == "__get__":
        name = getattr(func.__self__, "__name__", name)
    return name[2:-2] if name.startswith("__") and name.endswith("__") else name


def step(op: str, args: Iterable[object], kwargs: Mapping[str, object]) -> str:
    """Spells a call, given the arguments that follow its input."""
    if op == "getitem":
        (index,) = args
        return "[" + ", ".join(map(_subscript, index if isinstance(index, tuple) and index else (index,))) + "]"
    return " ".join([op, *map(literal, args), *(f"{name}={literal(value)}" for name, value in kwargs.items())])


def literal(value: object) -> str:
    """Spells an argument."""
    if value is None or isinstance(value, (bool, float, str)):
        return repr(value)
    if isinstance(value, (int, numbers.Integral)):
        return str(value)
    if isinstance(value, Operand):
        return value.expression()
    if isinstance(value, (tuple, list)):
        return "(" + ", ".join(map(literal, value)) + (",)" if len(value) == 1 else ")")
    if isinstance(value, (torch.dtype, torch.memory_format)):
        return str(value).removeprefix("torch.")
    raise Unspellable


def _subscript(index: object) -> str:
    if index is Ellipsis:
        return "..."
    if not isinstance(index, slice):
        return literal(index)
    start, stop, stride = ("" if bound is None else literal(bound) for bound in (index.start, index.stop, index.step))
    return f"{start}:{stop}:{stride}" if stride else f"{start}:{stop}"
