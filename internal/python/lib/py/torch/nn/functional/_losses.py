"""Losses that compare element with element. Each makes a result of the right layout, whose values are not followed."""

from _tlayout import one_step

import torch
from torch._support import (
    CASTS_INSIDE,
    TO_FLOAT32,
    Any,
    Tensor,
    autocasts,
    check_shape,
    in_float32,
    need_floats,
    rejection,
)
from torch.nn._reduction import get_enum, resolve


def reduced(loss: Tensor, reduction: str) -> Tensor:
    """The random fill makes the values unknown, since the ops before it stand only for the layout."""
    return (loss.sum() if get_enum(reduction) else loss).uniform_()


def _weighted(loss: Tensor, input: Tensor, weight: Tensor | None) -> Tensor:
    if weight is None:
        return loss
    check_shape("the weight", weight, input.shape, ValueError)
    need_floats("this loss", input, weight)
    return loss * weight


def _broadcast(input: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
    if input.shape == target.shape:
        return input, target
    shape = (input.new_empty(input.shape) + input.new_empty(target.shape)).shape
    return (
        input if input.shape == shape else input.expand(shape),
        target if target.shape == shape else target.expand(shape),
    )


def _difference(input: Tensor, target: Tensor) -> Tensor:
    promotes = not target.is_complex() and target.dtype != torch.bool
    need_floats("this loss", input, input if promotes else target)
    input, target = _broadcast(input, target)
    return input - target


def _like(input: Tensor, target: Tensor) -> Tensor:
    return torch.empty_like(input).add_(input).add_(target)


@one_step
@in_float32
def l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """The absolute error. Unreduced, it has the strides of input - target."""
    return reduced(_weighted(_difference(input, target).abs(), input, weight), resolve(size_average, reduce, reduction))


@one_step
@in_float32
def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """As l1_loss, squared."""
    error = _difference(input, target)
    return reduced(
        _weighted(error if weight is None else error**2, input, weight), resolve(size_average, reduce, reduction)
    )


@one_step
@in_float32
def smooth_l1_loss(
    input: Tensor,
    target: Tensor,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
    beta: float = 1.0,
) -> Tensor:
    """As l1_loss, squared near zero."""
    if beta < 0:
        raise rejection(RuntimeError, "out-of-range", f"beta cannot be negative, and is {beta}")
    return (l1_loss if beta == 0 else mse_loss)(input, target, size_average, reduce, reduction)


@one_step
@in_float32
def huber_loss(
    input: Tensor, target: Tensor, reduction: str = "mean", delta: float = 1.0, weight: Tensor | None = None
) -> Tensor:
    """As smooth_l1_loss. Unreduced, it has the input's order of strides."""
    if delta <= 0:
        raise rejection(RuntimeError, "out-of-range", f"delta must be above 0, and is {delta}")
    need_floats("this loss", input, target)
    return reduced(_weighted(_like(*_broadcast(input, target)), input, weight), reduction)


@one_step
@in_float32
def kl_div(
    input: Tensor,
    target: Tensor,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
    log_target: bool = False,
) -> Tensor:
    """The Kullback-Leibler divergence. Unreduced, it has the target's order of strides."""
    need_floats("this loss", input, target)
    loss = target.exp() * (target - input) if log_target else target * target - target * input
    return reduced(loss, resolve(size_average, reduce, "sum" if reduction == "batchmean" else reduction))


@one_step
@autocasts(TO_FLOAT32, CASTS_INSIDE)  # CUDA rejects it
def binary_cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
) -> Tensor:
    """The loss of probabilities. Unreduced, it has the input's order of strides."""
    check_shape("the target", target, input.shape, ValueError)
    if target.dtype != input.dtype:
        raise rejection(RuntimeError, "wrong-dtype", f"the target must be {input.dtype} too, not {target.dtype}")
    need_floats("this loss", input, input if weight is None else weight)
    loss = _like(input, target)
    return reduced(loss if weight is None else loss.mul_(weight), resolve(size_average, reduce, reduction))


@one_step
@in_float32
def binary_cross_entropy_with_logits(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
    pos_weight: Tensor | None = None,
) -> Tensor:
    """The loss of logits; copies an input that is not contiguous."""
    check_shape("the target", target, input.shape, ValueError)
    weights = [w for w in (pos_weight, weight) if w is not None]
    need_floats("this loss", input, target, *weights)
    loss = torch.empty_like(target).sub_(target).sub_(torch.nn.functional.logsigmoid(input))
    for factor in weights:
        loss.mul_(factor)
    return reduced(loss, resolve(size_average, reduce, reduction))
