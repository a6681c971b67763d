"""What the tracer must know of the functions that a program calls."""

from __future__ import annotations

import functools
from typing import Any

# These change a dtype, a device or a memory format, and return their input if there is nothing to change.
_CONVERT = frozenset("to type type_as cpu cuda xpu float double half bfloat16 long int short char byte bool".split())
_ASSIGN = frozenset({"copy_", "setitem", "ToCopyBackward0", "CopyBackwards"})
# Copying is what these are for, so their output is no layout copy.
_ALWAYS_COPY = {
    **dict.fromkeys("cat concat concatenate stack hstack vstack dstack column_stack".split(), "cat"),
    **dict.fromkeys("repeat tile repeat_interleave".split(), "repeat"),
    **{name: name for name in "clone pad roll flip pixel_shuffle pixel_unshuffle channel_shuffle".split()},
    **{name + "Backward0": "" for name in ("PixelShuffle", "PixelUnshuffle", "ChannelShuffle")},
}
_RESTRIDE = frozenset("t_ transpose_ swapaxes_ swapdims_ squeeze_ unsqueeze_ as_strided_ resize_ resize_as_".split())
# These attributes give another tensor that already exists.
_FETCH = frozenset({"grad", "_grad", "_base"})
# PyTorch leaves one argument of these functions out of the call that it hands to a mode.
_DROPPED_ARGUMENTS = {"l1_loss": "weight", "dim_order": "ambiguity_check", "chain_matmul": "out"}


class Op:
    """A function, or a kind of autograd node. Its form is `method`, `function`, `functional`, `node` or `other`."""

    __slots__ = (
        "always_copies",
        "converts",
        "drops",
        "fetches",
        "form",
        "is_plain",
        "may_transfer",
        "name",
        "restrides",
    )

    def __init__(self, name: str, form: str) -> None:
        self.name, self.form = name, form
        self.always_copies = _ALWAYS_COPY.get(name)  # the heading under which its bytes are summed
        self.converts = name in _CONVERT
        self.restrides = name in _RESTRIDE
        self.fetches = name in _FETCH
        self.drops = _DROPPED_ARGUMENTS.get(name)
        self.may_transfer = self.converts or name in _ASSIGN
        self.is_plain = not (self.always_copies or self.may_transfer or self.restrides or self.drops)


UNKNOWN = Op("unknown", "other")


@functools.lru_cache(maxsize=4096)
def op_of(func: Any) -> Op:
    """Names a function as its caller would: `T` for that property's getter, `matmul` for `__matmul__`."""
    name: str = getattr(func, "__name__", "unknown")
    module = getattr(func, "__module__", None) or ""
    if name == "__get__":
        return Op(getattr(func.__self__, "__name__", name), "method")
    name = name[2:-2] if name.startswith("__") and name.endswith("__") else name
    if module == "torch._tensor" or getattr(func, "__qualname__", "").startswith(("Tensor", "_TensorBase")):
        return Op(name, "method")
    if module in ("torch.nn.functional", "torch._C._nn"):
        return Op(name, "functional")
    return Op(name, "function" if module in ("torch", "torch.functional") or module.startswith("torch._C") else "other")


def op_of_node(node: Any) -> Op:
    """Names an autograd node without its C++ namespace."""
    return _node_op(type(node).name(node))  # The node of a custom function is its ctx, whose name it may have set.


@functools.lru_cache(maxsize=4096)
def _node_op(name: str) -> Op:
    return Op(name.rpartition("::")[2], "node")
