"""Activation checkpointing. The second run belongs to the backward pass, so it is not followed."""

from torch._support import Any, Callable
from torch.autograd.function import Function

_OWN_KEYWORDS = ("context_fn", "debug", "determinism_check", "early_stop", "preserve_rng_state")


class CheckpointFunction(Function):
    @staticmethod
    def forward(ctx: Any, function: Callable[..., Any], *args: Any) -> Any:
        return function(*args)


def checkpoint(function: Callable[..., Any], *args: Any, use_reentrant: Any = None, **kwargs: Any) -> Any:
    kwargs = {name: value for name, value in kwargs.items() if name not in _OWN_KEYWORDS}
    if use_reentrant is not None and not use_reentrant:
        return function(*args, **kwargs)
    if kwargs:
        raise ValueError("checkpoint passes keywords on only with use_reentrant=False")
    return CheckpointFunction.apply(function, *args)  # this runs without autograd, so some ops choose other kernels
