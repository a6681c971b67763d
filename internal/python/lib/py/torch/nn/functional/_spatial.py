"""Pools, norms and grids that are built from other ops."""

from _tlayout import one_step, overwrite

import torch
import torch.nn.functional as F
from torch._support import Any, Sequence, Sizes, Tensor, check_least_rank, check_rank, cloned, need_floats, rejection


def _power_pool(spatial: int, input: Tensor, power: float, size: Any, stride: Any, ceil_mode: bool) -> Tensor:
    need_floats("a power-average pool", input)
    if spatial > 1 and not isinstance(size, int) and len(size) != spatial:
        raise rejection(ValueError, "bad-argument", f"kernel_size takes one integer or {spatial}, not {size}")
    if abs(power) == float("inf"):
        largest = getattr(F, f"max_pool{spatial}d")(input.abs(), size, stride, ceil_mode=ceil_mode)
        return overwrite(largest if power > 0 else -largest)
    mean = getattr(F, f"avg_pool{spatial}d")(input.pow(power), size, stride, 0, ceil_mode)
    if spatial == 1 and not isinstance(size, int):
        raise rejection(TypeError, "bad-argument", f"kernel_size must be one integer, not {size}")
    return overwrite((mean * mean).pow(1.0 / power))


@one_step
def lp_pool1d(
    input: Tensor, norm_type: float, kernel_size: int, stride: Sizes | None = None, ceil_mode: bool = False
) -> Tensor:
    """As lp_pool2d, on an image of height 1."""
    return _power_pool(1, input, norm_type, kernel_size, stride, ceil_mode)


@one_step
def lp_pool2d(
    input: Tensor, norm_type: float, kernel_size: Sizes, stride: Sizes | None = None, ceil_mode: bool = False
) -> Tensor:
    """The p-norm of each window; keeps channels_last."""
    return _power_pool(2, input, norm_type, kernel_size, stride, ceil_mode)


@one_step
def lp_pool3d(
    input: Tensor, norm_type: float, kernel_size: Sizes, stride: Sizes | None = None, ceil_mode: bool = False
) -> Tensor:
    """As lp_pool2d, over three dims."""
    return _power_pool(3, input, norm_type, kernel_size, stride, ceil_mode)


@one_step
def local_response_norm(input: Tensor, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0) -> Tensor:
    """Divide by a mean of squares over neighbouring channels. It takes a view of the dims after the third."""
    check_least_rank(input, 3, ValueError)
    if input.numel() == 0:
        return input
    need_floats("local_response_norm", input)
    squares, ones = input * input, (1,) * min(input.dim() - 2, 2)
    volume = squares.unsqueeze(1) if input.dim() == 3 else squares.view(len(input), 1, *input.shape[1:3], -1)
    padded = F.pad(volume, (0, 0) * len(ones) + (size // 2, (size - 1) // 2))
    if size == 1:
        cloned("a padding of nothing clones the squares", volume)
    mean = getattr(F, f"avg_pool{len(ones) + 1}d")(padded, (size, *ones), 1).squeeze(1)
    return overwrite(input / (mean if input.dim() == 3 else mean.view(input.shape)).mul(alpha))


@one_step
def affine_grid(theta: Tensor, size: Sequence[int], align_corners: bool | None = None) -> Tensor:
    """The positions that grid_sample takes, from a batch of affine matrices; row-major."""
    spatial = len(size) - 2
    if spatial not in (2, 3):
        raise rejection(NotImplementedError, "wrong-rank", f"size must have 4 or 5 entries, and has {len(size)}")
    check_rank(theta, 3, error=ValueError)
    if not theta.is_floating_point() or theta.shape[1:] != (spatial, spatial + 1) or any(n <= 0 for n in size):
        raise rejection(
            ValueError, "shape-mismatch", f"theta must hold {spatial}x{spatial + 1} floats, and the sizes be above 0"
        )
    points = theta.new_empty(size[0], *size[2:], spatial + 1)
    return torch.bmm(points.flatten(1, -2), theta.mT).view(size[0], *size[2:], spatial)


def _with_indices(pool: Any, position: int) -> Any:
    """position is that of return_indices among the pool's parameters."""
    return lambda *args, return_indices=True, **kwargs: pool(*args[:position], **kwargs, return_indices=True)


max_pool1d_with_indices, max_pool2d_with_indices, max_pool3d_with_indices = (
    _with_indices(pool, 6) for pool in (F.max_pool1d, F.max_pool2d, F.max_pool3d)
)
adaptive_max_pool1d_with_indices, adaptive_max_pool2d_with_indices, adaptive_max_pool3d_with_indices = (
    _with_indices(pool, 2) for pool in (F.adaptive_max_pool1d, F.adaptive_max_pool2d, F.adaptive_max_pool3d)
)
fractional_max_pool2d_with_indices, fractional_max_pool3d_with_indices = (
    _with_indices(pool, 4) for pool in (F.fractional_max_pool2d, F.fractional_max_pool3d)
)
