"""Flags that choose among GPU kernels. They can be set, and change nothing that tlayout follows."""

from torch._support import Any


class _Flags:
    def __init__(self, **flags: Any) -> None:
        for name, value in flags.items():
            setattr(self, name, value)


cudnn = _Flags(enabled=True, benchmark=False, deterministic=False, allow_tf32=True)
cuda = _Flags(matmul=_Flags(allow_tf32=False))
mps = _Flags(is_available=lambda: False)
