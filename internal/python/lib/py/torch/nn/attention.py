"""The choice among the kernels of attention. The CPU has two: FLASH_ATTENTION and MATH."""

from contextlib import contextmanager
from enum import Enum

import _tlayout

import torch.nn.functional as F
from torch._support import Any, Iterator


class SDPBackend(Enum):
    ERROR = -1
    MATH = 0
    FLASH_ATTENTION = 1
    EFFICIENT_ATTENTION = 2
    CUDNN_ATTENTION = 3
    OVERRIDEABLE = 4


_allowed = [list(SDPBackend)]  # by each enclosing sdpa_kernel, outermost first


def _apply_innermost() -> None:
    kernels = (backend in _allowed[-1] for backend in (SDPBackend.FLASH_ATTENTION, SDPBackend.MATH))
    _tlayout.allow_attention_kernels(F.scaled_dot_product_attention, *kernels)


@contextmanager
def sdpa_kernel(backends: Any, set_priority: bool = False) -> Iterator[Any]:
    """Allows only some kernels. The CPU tries its fused one first, whatever the priority."""
    if not isinstance(backends, (list, SDPBackend)):
        raise AssertionError("sdpa_kernel takes an SDPBackend, or a list of them")
    _allowed.append(backends if isinstance(backends, list) else [backends])
    _apply_innermost()
    try:
        yield {}
    finally:
        _allowed.pop()
        _apply_innermost()
