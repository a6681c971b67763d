"""Functions of torch that are other spellings of a method, or of a function of F."""

from _tlayout import refuse, without_steps

import torch
import torch.nn.functional as F
from torch._support import Any, Tensor


def _method(name: str) -> Any:
    return lambda input, *args, **kwargs: getattr(input, name)(*args, **kwargs)


allclose, as_strided_, detach_, get_device, index_put_, is_nonzero, is_same_size, is_signed = map(
    _method, "allclose as_strided_ detach_ get_device index_put_ is_nonzero is_same_size is_signed".split()
)


def promote_types(type1: Any, type2: Any) -> Any:
    return without_steps(lambda: torch.result_type(torch.empty(0, dtype=type1), torch.empty(0, dtype=type2)))


def dropout_(input: Tensor, p: float, train: bool) -> Tensor:
    return F.dropout(input, p, train, True)


def embedding(weight: Tensor, indices: Tensor, padding_idx: int = -1, *flags: bool, **named: bool) -> Tensor:
    return F.embedding(indices, weight)


def grid_sampler(input: Tensor, grid: Tensor, interpolation_mode: int, padding_mode: int, align_corners: bool) -> Any:
    if interpolation_mode not in range(3) or padding_mode not in range(3):
        refuse("tlayout knows only the modes 0, 1 and 2 of grid_sampler")
    return F.grid_sample(input, grid, ("bilinear", "nearest", "bicubic")[interpolation_mode], "zeros", align_corners)
