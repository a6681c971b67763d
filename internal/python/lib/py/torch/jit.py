"""TorchScript, whose functions and modules are followed as the plain Python that they were."""

import _tlayout

from torch._support import Any
from torch.nn.modules.module import Module

__lazy__ = {"typing": "Final"}


def script(obj: Any, *args: Any, **kwargs: Any) -> Any:
    _tlayout.assume("TorchScript is followed as eager code; it may fuse ops, with other copies")
    return obj


trace = script_method = script
ScriptModule = Module


def unused(fn: Any) -> Any:
    return fn


export = interface = script_if_tracing = _overload = _overload_method = unused


def ignore(drop: Any = False) -> Any:
    return drop if callable(drop) else unused


def annotate(the_type: Any, the_value: Any) -> Any:
    return the_value


def is_scripting() -> bool:
    return False


is_tracing = is_scripting
