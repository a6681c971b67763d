"""Global settings. Those that change no layout do nothing, and most that would change one stop the run."""

import _tlayout

import torch
from torch._support import Any, ignore

set_float32_matmul_precision = use_deterministic_algorithms = ignore
_devices: list[Any] = [None]  # constructors take the last one


def set_num_threads(count: int, /) -> None:
    if _tlayout.is_unknown(count) or count == 1:
        _tlayout.assume("convolutions are taken to run as on several threads; on one, conv3d may give other strides")


def manual_seed(seed: int) -> Any:
    return _tlayout.data()  # the generator


def get_default_device() -> Any:
    return _tlayout.without_steps(lambda: torch.empty(0).device)


def get_default_dtype() -> Any:
    return torch.float32


def set_default_dtype(d: Any) -> None:
    if d != torch.float32:
        _tlayout.refuse("tlayout cannot follow a change of the default dtype; give dtype= to the model instead")


def set_default_tensor_type(t: Any) -> None:
    if t != "torch.FloatTensor" and t is not torch.FloatTensor:
        _tlayout.refuse("tlayout cannot follow a change of the default tensor type; use .to() instead")


def set_default_device(device: Any) -> None:
    if _tlayout.is_unknown(device) or len(_devices) > 1:
        _tlayout.refuse("tlayout follows a default device only if it is known, and not set inside with torch.device")
    _devices[0] = None if device is None else str(torch.device(device))


def enter_device(device: Any) -> Any:
    _devices.append(str(device))
    return device


def exit_device(device: Any, *exception: object) -> None:
    _devices.pop()


def compile(model: Any = None, *, disable: bool = False, **options: Any) -> Any:
    if not disable:
        _tlayout.refuse("torch.compile chooses layouts of its own; explain the model without it")
    return (lambda function: function) if model is None else model


def _release(version: Any) -> tuple[int, ...]:
    parts = version.partition("+")[0].split(".") if isinstance(version, str) else version
    return (*map(int, parts), 0, 0)[:3]


class _Version(str):
    """Compares by its numbers, so that 2.13 comes after 2.2."""

    def __lt__(self, other: Any) -> bool:
        return _release(self) < _release(other)

    def __le__(self, other: Any) -> bool:
        return _release(self) <= _release(other)

    def __gt__(self, other: Any) -> bool:
        return _release(self) > _release(other)

    def __ge__(self, other: Any) -> bool:
        return _release(self) >= _release(other)


__version__ = _Version("2.13.0")
