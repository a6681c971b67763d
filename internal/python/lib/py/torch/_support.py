"""Types and small helpers that the whole library shares."""

import _tlayout
from _tlayout import keep

import torch
from torch import Tensor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator, Sequence
    from typing import Any, Self

    Sizes = int | Sequence[int]
else:  # annotations are never evaluated, and importing typing takes time
    Any = Callable = Iterable = Iterator = Self = Sequence = Sizes = object

__all__ = ["Any", "Callable", "Iterable", "Iterator", "Self", "Sequence", "Sizes", "Tensor", "keep"]


NO_CAST, TO_LOW, TO_FLOAT32, TO_WIDEST, CASTS_INSIDE = range(1, 6)  # the values of ops.Cast
autocast_rules: dict[str, tuple[int, int]] = {}
buffer_ids: set[int] = set()  # of the tensors that nn.Buffer made; no id is used twice


def autocasts(cpu: int, cuda: int) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Says what autocast does to the operands of a one_step function. Without this, its call is not followed."""

    def register(function: Any) -> Any:
        autocast_rules[function.__name__] = cpu, cuda
        return function

    return register


in_float32 = autocasts(TO_FLOAT32, TO_FLOAT32)
uncast = autocasts(NO_CAST, NO_CAST)  # the ops that it calls are still converted for


def ignore(*args: Any, **kwargs: Any) -> None:
    """Stands for a function that changes no layout."""


def computed(shape: Sequence[int], source: Tensor, *others: Tensor) -> Tensor:
    """The result of a kernel that writes row-major. It requires grad if an operand does."""
    _tlayout.refuse_autocast()
    result = source.new_empty(shape)
    for operand in (source, *others):
        if operand.requires_grad:
            return result.add_(operand.sum())
    return result


def cloned(reason: str, x: Tensor) -> Tensor:
    """A clone that an op makes for its own use. That of a 0-d tensor is not counted."""
    return _tlayout.because(reason, x.clone()) if x.dim() > 0 else x


def rejection(kind: type[Exception], code: str, message: str) -> Exception:
    """An exception that is reported as an op's rejection is, with one of its codes."""
    error: Any = kind(message)
    error.reason_code = code
    return error


def check_rank(x: Tensor, *ranks: int, error: type[Exception] = RuntimeError) -> None:
    if x.dim() not in ranks:
        allowed = " or ".join(map(str, ranks))
        raise rejection(error, "wrong-rank", f"the input must have {allowed} dims, and has {x.dim()}")


def check_least_rank(x: Tensor, least: int, error: type[Exception]) -> None:
    if x.dim() < least:
        raise rejection(error, "wrong-rank", f"the input must have at least {least} dims, and has {x.dim()}")


def check_shape(what: str, x: Tensor, shape: Sequence[int], error: type[Exception] = RuntimeError) -> None:
    if x.shape != shape:
        raise rejection(error, "shape-mismatch", f"{what} must have shape {tuple(shape)}, not {tuple(x.shape)}")


def check_features(x: Tensor, count: int) -> None:
    if x.shape[-1] != count:
        message = f"the input has {x.shape[-1]} features, and the layer takes {count}"
        raise rejection(RuntimeError, "shape-mismatch", message)


def need_floats(what: str, first: Tensor, *others: Tensor) -> None:
    """Stops unless the operands share a floating dtype. Which other dtypes a kernel takes is not modelled."""
    _tlayout.refuse_autocast()
    if not first.is_floating_point() or any(other.dtype != first.dtype for other in others):
        _tlayout.refuse(f"tlayout has no rule for {what} unless its operands share one floating dtype")


def new_parameter(shape: Sequence[int], device: Any = None, dtype: Any = None) -> Tensor:
    return torch.nn.Parameter(torch.empty(shape, device=device, dtype=dtype))


def forget_values(layer: Any) -> None:
    """Stands for a layer's initialisation of its own weights."""
    _tlayout.overwrite([layer._parameters, layer._buffers])


def forget_grads(parameters: Iterable[Any], set_to_none: bool) -> None:
    for parameter in parameters:
        if set_to_none:
            parameter.grad = None
        else:
            _tlayout.overwrite(parameter.grad)


def changed_settings(layer: Any, **defaults: Any) -> str:
    """The part of a repr that lists the attributes which differ from their defaults. Each starts with a comma."""
    return "".join(f", {name}={getattr(layer, name)}" for name in defaults if getattr(layer, name) != defaults[name])
