"""The functions of einops that turn a pattern into a few plain calls."""

import math

import _tlayout
import numpy  # type: ignore[import-not-found]
import torch
from torch._support import Any, Sequence, rejection

from einops import EinopsError

LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


def _framework(x: Any) -> Any:
    return numpy if not _tlayout.is_unknown(x) and isinstance(x, numpy.ndarray) else torch


def is_name(word: str) -> bool:
    return word.isidentifier() and word[0] != "_" and word[-1] != "_"


def plain_axes(pattern: str, *others: str) -> list[str]:
    """The names in a pattern without parentheses or numbers. It may also have the other words."""
    axes = pattern.split()
    if not all(is_name(axis) or axis in others for axis in axes) or axes.count("...") > 1:
        _tlayout.refuse(f"tlayout follows only plain names of axes here, and not {pattern.strip()!r}")
    return axes


def _check_distinct(axes: list[str]) -> None:
    if len(set(axes)) != len(axes):
        raise rejection(EinopsError, "bad-argument", f"an axis is named twice in {' '.join(axes)!r}")


def _around_star(pattern: str) -> tuple[int, int]:
    axes = plain_axes(pattern, "*")
    _check_distinct(axes)
    if "*" not in axes:
        raise rejection(EinopsError, "bad-argument", f"the pattern {pattern!r} needs a * for the packed dims")
    return axes.index("*"), axes[::-1].index("*")


def pack(tensors: Sequence[Any], pattern: str) -> tuple[Any, list[Any]]:
    """Merge the dims at * in each tensor, and concatenate along them."""
    before, after = _around_star(pattern)
    merged, shapes = [], []
    for x in tensors:
        end = x.ndim - after
        if not _tlayout.is_unknown(x) and end < before:
            raise rejection(
                EinopsError, "wrong-rank", f"the pattern names {before + after} dims; a tensor has {x.ndim}"
            )
        shapes.append(x.shape[before:end])
        merged.append(x.reshape((*x.shape[:before], -1, *x.shape[end:])))
    return _framework(tensors[0]).concatenate(merged, before), shapes


def unpack(tensor: Any, packed_shapes: Sequence[Sequence[int]], pattern: str) -> Any:
    """Cut the dim at * into pieces, and give each its shape. The pieces are views."""
    before, after = _around_star(pattern)
    if _tlayout.is_unknown(tensor):
        return tensor
    if tensor.ndim != before + 1 + after:
        raise rejection(
            EinopsError, "wrong-rank", f"the pattern has {before + 1 + after} dims, and the tensor has {tensor.ndim}"
        )
    fixed = [math.prod(shape) for shape in packed_shapes if -1 not in shape]
    if len(packed_shapes) - len(fixed) > 1:
        raise rejection(EinopsError, "bad-argument", "only one of the shapes may have a size of -1")
    pieces, start, sizes = [], 0, tensor.shape
    for i, shape in enumerate(packed_shapes):
        length = sizes[before] - sum(fixed) if -1 in shape else math.prod(shape)
        cut = slice(start, None if i == len(packed_shapes) - 1 else start + length)
        piece, start = tensor[(*[slice(None)] * before, cut)], start + length
        try:
            pieces.append(piece.reshape((*sizes[:before], *shape, *sizes[before + 1 :])))
        except (RuntimeError, ValueError):  # fmt: skip
            raise rejection(
                EinopsError, "shape-mismatch", f"piece {i} has {piece.shape[before]} rows, not those of {tuple(shape)}"
            ) from None
    return pieces


def parse_shape(x: Any, pattern: str) -> Any:
    """The sizes of the named dims."""
    axes = plain_axes(pattern, "_", "...", *filter(str.isdigit, pattern.split()))
    _check_distinct([axis for axis in axes if is_name(axis)])
    if _tlayout.is_unknown(x):
        return x
    if "..." in axes:
        at = axes.index("...")
        axes[at : at + 1] = ["_"] * (x.ndim - len(axes) + 1)
    if len(axes) != x.ndim or any(axis.isdigit() and int(axis) != size for axis, size in zip(axes, x.shape)):
        raise rejection(RuntimeError, "shape-mismatch", f"shape {tuple(x.shape)} does not fit {pattern!r}")
    return {axis: size for axis, size in zip(axes, x.shape) if is_name(axis)}


def equation(terms: list[list[str]], order: list[str]) -> str:
    """An equation with a letter for each name. The order of the letters decides that of the summed dims."""
    spelled = ["".join(axis if axis == "..." else LETTERS[order.index(axis)] for axis in term) for term in terms]
    return ",".join(spelled[:-1]) + "->" + spelled[-1]


def einsum(*tensors_and_pattern: Any) -> Any:
    """The framework's einsum, with words for axes and the pattern last."""
    *tensors, pattern = tensors_and_pattern
    if not tensors or not isinstance(pattern, str) or pattern.count("->") != 1:
        raise rejection(ValueError, "bad-argument", "einsum takes tensors, and then a pattern with one ->")
    left, right = pattern.split("->")
    terms = [plain_axes(term, "...") for term in (*left.split(","), right)]
    order = list({axis: None for term in terms[:-1] for axis in term if axis != "..."})
    _check_distinct(terms[-1])
    if not set(terms[-1]) <= {"...", *order}:
        raise rejection(EinopsError, "bad-argument", f"the result of {pattern!r} has an axis that no operand has")
    return _framework(tensors[0]).einsum(equation(terms, order), *tensors)
