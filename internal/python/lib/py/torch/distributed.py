"""A program is one process, until it starts a group of them."""

import _tlayout

from torch._support import Any

_started: list[Any] = []


def is_available() -> bool:
    return True


def is_initialized() -> Any:
    return _started[-1] if _started else False


def init_process_group(*args: Any, **kwargs: Any) -> None:
    _started.append(_tlayout.unknown("tlayout does not follow distributed programs"))
