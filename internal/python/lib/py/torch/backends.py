"""Flags that choose among kernels. Only that of mha changes what tlayout follows."""

from torch._support import Any


class _Flags:
    def __init__(self, **flags: Any) -> None:
        for name, value in flags.items():
            setattr(self, name, value)


cudnn = _Flags(enabled=True, benchmark=False, deterministic=False, allow_tf32=True)
cuda = _Flags(matmul=_Flags(allow_tf32=False))
mps = _Flags(is_available=lambda: False)
mha: Any = _Flags(
    _fuses=True,
    get_fastpath_enabled=lambda: mha._fuses,
    set_fastpath_enabled=lambda value: setattr(mha, "_fuses", value),
)
