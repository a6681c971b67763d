"""Activations that are plain arithmetic, and other spellings of ops."""

from _tlayout import one_step, overwrite

import torch.nn.functional as F
from torch._support import Any, Tensor, need_floats, uncast
from torch.nn import _reduction

_Reduction = _reduction


@one_step
@uncast
def softmin(input: Tensor, dim: int | None = None, _stacklevel: int = 3, dtype: Any = None) -> Tensor:
    """softmax of the negated input."""
    return F.softmax(-input, dim, dtype=dtype)


@one_step
@uncast
def softsign(input: Tensor) -> Tensor:
    """An activation function."""
    return input / (input.abs() + 1)


@one_step
@uncast
def tanhshrink(input: Tensor) -> Tensor:
    """An activation function."""
    return input - input.tanh()


@one_step
def gumbel_softmax(logits: Tensor, tau: Any = 1, hard: bool = False, eps: float = 1e-10, dim: int = -1) -> Tensor:
    """softmax of the input plus noise; row-major."""
    need_floats("gumbel_softmax", logits)
    soft = ((logits + logits.new_empty(logits.shape)) / tau).softmax(dim)
    if hard:
        soft.max(dim)
    return overwrite(soft)


def rrelu_(input: Tensor, lower: float = 1 / 8, upper: float = 1 / 3, training: bool = False) -> Tensor:
    return F.rrelu(input, lower, upper, training, True)


def _in_place(op: Any) -> Any:
    return lambda *args, **kwargs: op(*args, **kwargs, inplace=True)


celu_, elu_, hardtanh_, leaky_relu_, relu_, selu_, threshold_ = map(
    _in_place, (F.celu, F.elu, F.hardtanh, F.leaky_relu, F.relu, F.selu, F.threshold)
)
upsample = F.interpolate


def upsample_nearest(input: Tensor, size: Any = None, scale_factor: Any = None) -> Tensor:
    return F.interpolate(input, size, scale_factor)


def upsample_bilinear(input: Tensor, size: Any = None, scale_factor: Any = None) -> Tensor:
    return F.interpolate(input, size, scale_factor, "bilinear", True)
