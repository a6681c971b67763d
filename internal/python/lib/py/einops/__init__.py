"""einops. rearrange, repeat and reduce are ops, and the other functions are loaded on first use."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    def __getattr__(name: str) -> Any: ...


__lazy__ = {"einops._functions": "einsum pack parse_shape unpack"}
