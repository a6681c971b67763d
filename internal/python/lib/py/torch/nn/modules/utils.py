"""Settings that are one number for all spatial dims, or one for each."""

from torch._support import Any, Callable


def _ntuple(n: int, name: str = "parse") -> Callable[[Any], tuple[Any, ...]]:
    return lambda x: (x,) * n if x is None or isinstance(x, (int, float)) else tuple(x)


_single, _pair, _triple, _quadruple = _ntuple(1), _ntuple(2), _ntuple(3), _ntuple(4)
