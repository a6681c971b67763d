"""The older spelling of autocast."""

from torch import _settings
from torch._support import Any


class autocast(_settings.autocast):
    def __init__(self, enabled: bool = True, dtype: Any = None, cache_enabled: bool = True) -> None:
        super().__init__("cuda", dtype, enabled)


def custom_fwd(fwd: Any = None, **options: Any) -> Any:
    """Changes nothing while autocast is off."""
    return custom_fwd if fwd is None else fwd


custom_bwd = custom_fwd
