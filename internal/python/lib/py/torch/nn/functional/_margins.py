"""Losses on margins, distances and likelihoods. As in _losses, the arithmetic stands only for the layout."""

from _tlayout import one_step, refuse

import torch
import torch.nn.functional as F
from torch._support import Any, Tensor, check_rank, cloned, in_float32, need_floats, rejection
from torch.nn._reduction import get_enum, resolve
from torch.nn.functional._losses import reduced


def _check_same_rank(first: Tensor, *others: Tensor) -> None:
    for other in others:
        check_rank(other, first.dim())


def check_margin(margin: float) -> None:
    if margin <= 0:
        raise rejection(ValueError, "out-of-range", f"margin must be above 0, and is {margin}")


def _by_sign(target: Tensor, alike: Tensor, unlike: Tensor) -> Tensor:
    """Takes one loss where the target is 1, and another where it is -1."""
    zeros, chosen = alike.new_empty(alike.shape), target != 1
    return torch.where(chosen, alike, zeros) + torch.where(chosen, unlike, zeros)


@one_step
@in_float32
def soft_margin_loss(
    input: Tensor, target: Tensor, size_average: Any = None, reduce: Any = None, reduction: str = "mean"
) -> Tensor:
    """The logistic loss of two classes. Unreduced, it has the input's order of strides."""
    need_floats("this loss", input)
    if target.requires_grad and torch.is_grad_enabled():
        raise rejection(RuntimeError, "autograd", "this loss has no gradient for its target; detach that")
    return reduced((-input).mul_(target), resolve(size_average, reduce, reduction))


@one_step
def multilabel_soft_margin_loss(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
) -> Tensor:
    """The mean logistic loss over the last dim; copies an input that is not contiguous."""
    need_floats("this loss", input)
    loss = target * F.logsigmoid(input) + -target * F.logsigmoid(-input)
    loss = (loss if weight is None else loss * weight).sum(input.dim() - 1) / input.size(-1)
    return reduced(loss, resolve(size_average, reduce, reduction))


@one_step
@in_float32
def hinge_embedding_loss(
    input: Tensor,
    target: Tensor,
    margin: float = 1.0,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
) -> Tensor:
    """The hinge loss of distances. Unreduced, it has the target's order of strides."""
    need_floats("this loss", input)
    return reduced(_by_sign(target, margin - input, input), resolve(size_average, reduce, reduction))


@one_step
@in_float32
def margin_ranking_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
) -> Tensor:
    """The hinge loss of an order of two inputs. Unreduced, it has the target's order of strides."""
    need_floats("this loss", input1)
    _check_same_rank(input1, input2, target)
    return reduced(-target * (input1 - input2) + margin, resolve(size_average, reduce, reduction))


@one_step
@in_float32
def cosine_embedding_loss(
    input1: Tensor,
    input2: Tensor,
    target: Tensor,
    margin: float = 0,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
) -> Tensor:
    """The loss of the angle between two rows."""
    need_floats("this loss", input1, input2)
    check_rank(target, 0, 1)
    _check_same_rank(target.unsqueeze(0), input1, input2)
    cosine = (input1 * input2).sum(-1)
    return reduced(_by_sign(target, cosine, cosine), resolve(size_average, reduce, reduction))


@one_step
@in_float32
def triplet_margin_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    margin: float = 1.0,
    p: float = 2,
    eps: float = 1e-6,
    swap: bool = False,
    size_average: Any = None,
    reduce: Any = None,
    reduction: str = "mean",
) -> Tensor:
    """The hinge loss of two distances along the last dim; row-major."""
    need_floats("this loss", anchor, positive, negative)
    return triplet_margin_with_distance_loss(
        anchor,
        positive,
        negative,
        distance_function=lambda a, b: F.pairwise_distance(a, b, p, eps),
        margin=margin,
        swap=swap,
        reduction=resolve(size_average, reduce, reduction),
    )


def triplet_margin_with_distance_loss(
    anchor: Tensor,
    positive: Tensor,
    negative: Tensor,
    *,
    distance_function: Any = None,
    margin: float = 1.0,
    swap: bool = False,
    reduction: str = "mean",
) -> Tensor:
    """As triplet_margin_loss, with any distance. The ops of that distance are steps of their own."""
    get_enum(reduction)
    check_margin(margin)
    _check_same_rank(anchor, positive, negative)
    distance = F.pairwise_distance if distance_function is None else distance_function
    near, far = distance(anchor, positive), distance(anchor, negative)
    return _hinge(near, torch.minimum(far, distance(positive, negative)) if swap else far, reduction)


@one_step
def _hinge(near: Tensor, far: Tensor, reduction: str) -> Tensor:
    return reduced((near + 1.0 - far).clamp(min=0), reduction)


@one_step
@in_float32
def poisson_nll_loss(
    input: Tensor,
    target: Tensor,
    log_input: bool = True,
    full: bool = False,
    size_average: Any = None,
    eps: float = 1e-8,
    reduce: Any = None,
    reduction: str = "mean",
) -> Tensor:
    """The negative log likelihood of counts. Unreduced, it has the input's order of strides."""
    need_floats("this loss", input)
    loss = input.exp() - target * input if log_input else input - target * (input + eps).log()
    if full:
        need_floats("this loss with full=True", input, target)
        loss += cloned("the term for full=True is cloned before it is masked", target)
    return reduced(loss, resolve(size_average, reduce, reduction))


@one_step
def gaussian_nll_loss(
    input: Tensor, target: Tensor, var: Any, full: bool = False, eps: float = 1e-6, reduction: str = "mean"
) -> Tensor:
    """The negative log likelihood of a normal distribution. Unreduced, it has the variance's order of strides."""
    if isinstance(var, float):
        if var < 0:
            raise rejection(ValueError, "out-of-range", f"a variance cannot be negative, and is {var}")
        var = var * torch.empty_like(input)
    need_floats("this loss", input, target, var)
    if var.shape != input.shape:
        if var.shape == input.shape[:-1]:
            var = var.unsqueeze(-1)
        elif var.dim() != input.dim() or sum(own for own, size in zip(var.shape, input.shape) if own != size) != 1:
            raise rejection(
                ValueError,
                "shape-mismatch",
                f"the variance has shape {tuple(var.shape)}, and may differ from the input's {tuple(input.shape)} "
                "only by one dim of size 1",
            )
    var = cloned("the variance is cloned before it is kept from zero", var)
    return reduced(0.5 * (var.log() + (input - target) ** 2 / var), reduction)


@one_step
def linear_cross_entropy(
    input: Tensor,
    linear_weight: Tensor,
    target: Tensor,
    *,
    linear_bias: Tensor | None = None,
    weight: Tensor | None = None,
    reduction: str = "mean",
    ignore_index: int | None = None,
    label_smoothing: float = 0.0,
    options: Any = None,
) -> Tensor:
    """linear, then cross_entropy. The weight may have more dims between the classes and the features."""
    if options is not None:
        refuse("tlayout has no rule for linear_cross_entropy with options")
    check_rank(input, *((2,) if linear_weight.dim() > 2 else (1, 2)))
    scores = linear_weight.shape[:-1]
    if not scores or linear_bias is not None and linear_bias.shape != scores:
        raise rejection(
            RuntimeError, "shape-mismatch", "the weight needs at least 2 dims, and the bias all of them but the last"
        )
    shape = (*input.shape[:-1], *scores)
    if ignore_index is not None and target.shape == shape:
        raise rejection(RuntimeError, "bad-argument", "ignore_index does not apply to a target of probabilities")
    logits = F.linear(input, linear_weight.flatten(0, -2), None if linear_bias is None else linear_bias.flatten())
    ignored = -100 if ignore_index is None else ignore_index
    return F.cross_entropy(logits.reshape(shape), target, weight, None, ignored, None, reduction, label_smoothing)
