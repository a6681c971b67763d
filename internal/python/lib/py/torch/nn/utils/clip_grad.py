"""Clipping of gradients. It writes in place, so it changes no layout."""

import _tlayout

import torch
from torch._support import Any


def _clip(parameters: Any) -> list[Any]:
    """Forgets the values of the gradients, and returns the weights that may have one."""
    weights = [parameters] if _tlayout.is_unknown(parameters) or torch.is_tensor(parameters) else parameters
    return [w for w in weights if _tlayout.is_unknown(w.grad) or _tlayout.overwrite(w.grad) is not None]


def clip_grad_norm_(
    parameters: Any, max_norm: float, norm_type: float = 2.0, error_if_nonfinite: bool = False, foreach: Any = None
) -> Any:
    if all(not _tlayout.is_unknown(w) and w.dtype == torch.float32 and w.is_cpu for w in _clip(parameters)):
        return torch.empty(())
    return _tlayout.unknown("the total norm's dtype and device depend on which weights have a gradient")


def clip_grad_value_(parameters: Any, clip_value: float, foreach: Any = None) -> None:
    if not _clip(parameters):
        raise RuntimeError("no parameter has a gradient to clip")


clip_grad_norm = clip_grad_norm_
