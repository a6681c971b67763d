"""Knows which layer is running, by its path in the model."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable
from types import FrameType
from typing import Any

import torch
from torch.nn import Module

from .recorder import Recorder
from .scope import Scope


class _Layer(weakref.ref):  # type: ignore[type-arg]
    __slots__ = ("calls", "identity", "path")
    identity: int
    path: str
    calls: int


class Layers:
    """Wraps the method through which every layer is called. Global hooks would show in the program's own."""

    def __init__(self, recorder: Recorder, scope: Scope) -> None:
        self._recorder, self._scope = recorder, scope
        self._known: dict[int, _Layer] = {}  # by identity, since a layer need not be hashable
        self._any_ran = False
        call: Callable[..., Any] = Module._call_impl

        def _call_impl(module: Module, /, *args: Any, **kwargs: Any) -> Any:
            if torch.compiler.is_dynamo_compiling():
                return call(module, *args, **kwargs)
            thread = recorder.threads.current
            outer, is_outermost = thread.layer, not thread.in_layer
            layer = self._known.get(id(module)) or self._learn(module, is_outermost, sys._getframe(2))
            # A layer that is no part of the model, such as one made on the spot, is named after its caller.
            thread.layer, thread.in_layer = layer.path or outer, True
            result = None
            watching = scope.watches_layers and scope.layer_starts(module, layer, is_outermost, args, kwargs)
            try:
                result = call(module, *args, **kwargs)
                return result
            finally:
                thread.layer, thread.in_layer = outer, not is_outermost
                if watching:
                    scope.layer_ends(watching, result)

        Module._call_impl = _call_impl  # type: ignore[method-assign,assignment]

    def name_of(self, parameter: torch.Tensor) -> str:
        """Returns a parameter's name in its model, or "" if no layer that has run owns it."""
        for layer in list(self._known.values()):
            for name, candidate in getattr(layer(), "_parameters", {}).items():
                if candidate is parameter:
                    return f"{layer.path}.{name}".lstrip(".")
        return ""

    def _learn(self, module: Module, is_outermost: bool, caller: FrameType | None) -> _Layer:
        recorder = self._recorder
        layer = self._remember(module, "")
        with recorder.journal.reporting_failure(), torch._C.DisableTorchFunction():
            model = _owner_among_callers(module, caller) if is_outermost else module
            # The wrappers of DDP and torch.compile are left out of paths.
            while isinstance(model, (torch.nn.DataParallel, torch.nn.parallel.DistributedDataParallel)):
                model = model.module
            for path, part in model.named_modules():
                path = path.replace("_orig_mod.", "").removesuffix("_orig_mod").rstrip(".")
                if is_outermost or id(part) not in self._known:
                    self._remember(part, path)
                for tensor in (*part._parameters.values(), *part._buffers.values()):
                    if tensor is not None and not torch.nn.parameter.is_lazy(tensor):
                        recorder.memory.storage_of(tensor)
            if not self._any_ran:
                # Building a model and loading its weights say nothing of how much its copies slow it.
                self._any_ran, recorder.busy = True, recorder.copying
        return self._known.get(id(module), layer)

    def _remember(self, module: Module, path: str) -> _Layer:
        layer = self._known[id(module)] = _Layer(module, self._forget)
        layer.identity, layer.path, layer.calls = id(module), path, 0
        return layer

    def _forget(self, layer: _Layer) -> None:
        self._known.pop(layer.identity, None)


def _owner_among_callers(module: Module, frame: FrameType | None) -> Module:
    """Finds the model whose own method, such as forward or generate, was called directly and then called this layer."""
    while frame is not None and frame.f_code.co_varnames[:1] == ("self",):
        owner = frame.f_locals.get("self")
        if not isinstance(owner, Module):
            break
        if any(part is module for part in owner.modules()):
            module = owner
        frame = frame.f_back
    return module
