"""Settings that are one number for all spatial dims, or one for each."""

import _tlayout

from torch._support import Any, Callable


def _is_sequence(x: Any) -> bool:
    return (
        not _tlayout.is_unknown(x)
        and not isinstance(x, int)
        and (isinstance(x, (tuple, list, range)) or getattr(x, "ndim", 0) > 0 or hasattr(x, "__next__"))
    )


def _ntuple(n: int, name: str = "parse") -> Callable[[Any], tuple[Any, ...]]:
    return lambda x: tuple(x) if _is_sequence(x) else (x,) * n


_single, _pair, _triple, _quadruple = _ntuple(1), _ntuple(2), _ntuple(3), _ntuple(4)


def consume_prefix_in_state_dict_if_present(state_dict: dict[str, Any], prefix: str) -> None:
    for key in [key for key in state_dict if key.startswith(prefix)]:
        state_dict[key.removeprefix(prefix)] = state_dict.pop(key)
