"""Mixed precision. The machine converts the operands."""

import _tlayout

import torch
from torch._support import Any, Self

_open: list[Any] = []  # the dtype that each open block will restore


def _current(device_type: str) -> Any:
    dtype = _tlayout.set_autocast(device_type, None)
    _tlayout.set_autocast(device_type, dtype)
    return dtype


def is_autocast_enabled(device_type: str = "cuda") -> bool:
    return _current(device_type) is not None


def get_autocast_dtype(device_type: str) -> Any:
    return _current(device_type) or (torch.bfloat16 if device_type == "cpu" else torch.float16)


class autocast:
    def __init__(self, device_type: str, dtype: Any = None, enabled: bool = True, cache_enabled: Any = None) -> None:
        self.device = device_type
        self.fast_dtype = get_autocast_dtype(device_type) if dtype is None else dtype
        self.enabled = enabled
        if enabled and (cache_enabled is False or self.fast_dtype not in (torch.float16, torch.bfloat16)):
            _tlayout.refuse("tlayout follows autocast only to float16 or bfloat16, and with its cache")

    def __enter__(self) -> Self:
        _open.append(_tlayout.set_autocast(self.device, self.fast_dtype if self.enabled else None))
        return self

    def __exit__(self, *exception: object) -> None:
        _tlayout.set_autocast(self.device, _open.pop())
        if not _open:
            _tlayout.clear_autocast_cache()

    def __call__(self, function: Any) -> Any:
        from torch.autograd.grad_mode import run_inside

        return run_inside(lambda: self, function)
