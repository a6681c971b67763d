"""The older spelling of autocast."""

import _tlayout

from torch import _autocast
from torch._support import Any


class autocast(_autocast.autocast):
    def __init__(self, enabled: bool = True, dtype: Any = None, cache_enabled: bool = True) -> None:
        super().__init__("cuda", dtype, enabled)


def custom_fwd(fwd: Any = None, **options: Any) -> Any:
    """Changes nothing, unless it is to convert the inputs under autocast."""
    if fwd is None:
        return lambda function: custom_fwd(function, **options)
    if options.get("cast_inputs") is None:
        return fwd

    def checked(*args: Any, **kwargs: Any) -> Any:
        if _autocast.is_autocast_enabled(options.get("device_type", "cuda")):
            _tlayout.refuse("tlayout does not follow cast_inputs under autocast")
        return fwd(*args, **kwargs)

    return checked


custom_bwd = custom_fwd
