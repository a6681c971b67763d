"""Finds the part of the run that the user asked for: the calls of one function or layer, or those after the first."""

from __future__ import annotations

import inspect
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any

import torch
from torch.nn import Module

from .places import is_framework
from .probe import Probe
from .recorder import Recorder
from .steps import Steps


class _Watch:
    """Calls start and end around each outermost call of what has the name."""

    def __init__(self, name: str, start: Callable[[Mapping[str, object]], None], end: Callable[[object], None]) -> None:
        self.name, self._start, self._end = name, start, end
        self.function = name.rpartition(".")[2]
        self._depth = 0

    def enter(self, values: Mapping[str, object]) -> None:
        self._depth += 1
        if self._depth == 1:
            self._start(values)

    def leave(self, result: object) -> None:
        if self._depth == 1:
            self._end(result)
        self._depth = max(self._depth - 1, 0)


class Scope:
    """settings are those of settings.go."""

    def __init__(self, recorder: Recorder, settings: Mapping[str, Any]) -> None:
        self._recorder = recorder
        self._skip: int = settings.get("skip", 0)
        self._waits_for_model = bool(self._skip) and "within" not in settings
        self._reached: set[str] = set()
        self._watches = []
        if "within" in settings:
            self._watches.append(_Watch(settings["within"], self._start_counting, lambda _: self._count(False)))
        if "explain" in settings:
            self._watches.append(_Watch(settings["explain"], self._start_steps, self._end_steps))
        steps = Steps(recorder, settings["steps"] == "first round") if "steps" in settings else None
        recorder.steps = Probe(recorder, steps) if settings.get("probe") else steps
        self._count(not self._skip and "within" not in settings)
        self.watches_layers = self._waits_for_model or bool(self._watches)
        self._functions = {watch.function for watch in self._watches}
        if self._functions:
            threading.setprofile(self._on_event)
            sys.setprofile(self._on_event)

    def layer_starts(
        self, module: Module, layer: Any, is_outermost: bool, args: Sequence[object], kwargs: Mapping[str, object]
    ) -> list[_Watch]:
        """Returns the watches to hand to layer_ends."""
        watches = [watch for watch in self._watches if watch.name in (layer.path, type(module).__name__)]
        with self._recorder.journal.reporting_failure():
            if self._waits_for_model and is_outermost and next(module.parameters(), None) is not None:
                layer.calls += 1
                if layer.calls > self._skip:
                    self._waits_for_model = False
                    self._count(True)
            if isinstance(steps := self._recorder.steps, Steps):
                with torch._C.DisableTorchFunction():
                    for name, weight in (*module._parameters.items(), *module._buffers.items()):
                        if weight is not None:
                            steps.names.setdefault(weight._cdata, f"{layer.path}.{name}".lstrip("."))
            for watch in watches:
                self._functions.discard(watch.function)
                names = getattr(getattr(module.forward, "__code__", None), "co_varnames", ())[1:]
                watch.enter({"self": module, **dict(zip(names, args)), **kwargs})
        return watches

    def layer_ends(self, watches: Sequence[_Watch], result: object) -> None:
        with self._recorder.journal.reporting_failure():
            for watch in watches:
                watch.leave(result)

    def _on_event(self, frame: FrameType, event: str, result: object) -> None:
        code = frame.f_code
        if code.co_name not in self._functions:
            if not self._functions:
                sys.setprofile(None)
            return
        # The body of a class runs as a function of its name, too.
        if event not in ("call", "return") or not code.co_flags & inspect.CO_OPTIMIZED or is_framework(frame):
            return
        with self._recorder.journal.reporting_failure():
            for watch in self._watches:
                if watch.function == code.co_name and _is_named(frame, watch.name):
                    watch.enter(frame.f_locals) if event == "call" else watch.leave(result)

    def _count(self, counts: bool) -> None:
        self._recorder.counts = self._recorder.memory.measures = counts
        if counts:
            self._reach("counting")

    def _reach(self, event: str) -> None:
        if event not in self._reached:
            self._reached.add(event)
            self._recorder.journal.note({"event": event})

    def _start_counting(self, _: object) -> None:
        self._skip -= 1
        self._count(self._skip < 0)

    def _start_steps(self, values: Mapping[str, object]) -> None:
        recorder = self._recorder
        if "explaining" in self._reached or not recorder.counts:
            return
        self._reach("explaining")
        steps = Steps(recorder, False)
        with torch._C.DisableTorchFunction():
            for name, value in values.items():
                if isinstance(value, torch.Tensor):
                    steps.names[value._cdata] = name
                elif isinstance(value, Module):
                    for path, weight in (*value.named_parameters(), *value.named_buffers()):
                        steps.names[weight._cdata] = f"{name}.{path}"
        recorder.steps = steps

    def _end_steps(self, result: object) -> None:
        steps, self._recorder.steps = self._recorder.steps, None
        if isinstance(steps, Steps):
            with torch._C.DisableTorchFunction():
                steps.returned(result)
            explained = self._watches.pop()
            self._functions &= {watch.function for watch in self._watches if watch is not explained}


def _is_named(frame: FrameType, name: str) -> bool:
    """A name with a dot is that of a method with its class, or of a function with its module."""
    owner = name.rpartition(".")[0]
    if not owner or f".{frame.f_globals.get('__name__')}".endswith(f".{owner}"):
        return True
    first = frame.f_locals.get(frame.f_code.co_varnames[0]) if frame.f_code.co_argcount else None
    return any(cls.__name__ == owner for cls in type(first).__mro__)
