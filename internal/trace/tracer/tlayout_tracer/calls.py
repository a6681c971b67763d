"""Sees each call that the program makes to torch."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from .backward import Backward, next_node_number
from .crashes import Crashes
from .kernels import convert
from .memory import SMALL_BYTES
from .ops import Op, op_of
from .recorder import Recorder
from .spelling import Copy

_Tensor = torch.Tensor
_NO_KWARGS: Mapping[str, Any] = {}
_NO_TENSORS = frozenset({int, bool, float, type(None), torch.Size, torch.dtype, torch.device})
_is_dynamo_compiling = torch.compiler.is_dynamo_compiling
_is_jit_tracing, _DisableTorchFunction = torch._C._is_tracing, torch._C.DisableTorchFunction
_now = time.perf_counter_ns


class CallMode(TorchFunctionMode):
    """Runs each call unchanged, and hands those that matter to the recorder."""

    def __init__(self, recorder: Recorder, backward: Backward, crashes: Crashes) -> None:
        super().__init__()
        self._recorder, self._backward, self._crashes = recorder, backward, crashes

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or _NO_KWARGS
        if _is_dynamo_compiling():
            return func(*args, **kwargs)  # Dynamo traces this method too, and would fail on the rest.
        recorder, op, given = self._recorder, op_of(func), args
        if not op.is_plain:
            if op.drops:
                kwargs = _with_dropped_argument(func, op.drops, kwargs)
            elif op.restrides:
                given = self._before_restriding(args)
            elif op.converts and "memory_format" in kwargs:
                func, args = convert, (recorder, func, *args)
        thread = recorder.threads.current
        outer, outer_copies, thread.op, thread.copies = thread.op, thread.copies, op, ()
        first_node, start = next_node_number(), _now()
        try:
            result = func(*args, **kwargs)
        except Exception as error:
            self._observe(sys._getframe(1), op, given, kwargs, None, thread.copies, first_node, error)
            raise
        finally:
            copies, thread.op, thread.copies = thread.copies, outer, outer_copies
        end = _now()
        if outer is None and recorder.counts:
            recorder.busy += end - start
            if copies:
                recorder.copying += end - start
        # Most calls end here: they copied nothing, and gave nothing that could explain a copy.
        if op.is_plain and not copies and recorder.steps is None and next_node_number() == first_node:
            if type(result) is _Tensor and end < recorder.next_save:
                try:
                    if result.is_contiguous():
                        if recorder.memory.small_left or result.nbytes >= SMALL_BYTES:
                            recorder.memory.storage_of(result)
                        return result
                except RuntimeError:  # It has no strides.
                    return result
            elif type(result) in _NO_TENSORS:
                return result
        self._observe(sys._getframe(1), op, given, kwargs, result, copies, first_node)
        if end >= recorder.next_save:
            with recorder.journal.reporting_failure():
                recorder.save()
        return result

    def _observe(
        self,
        frame: FrameType,
        op: Op,
        args: Sequence[Any],
        kwargs: Mapping[str, Any],
        result: object,
        copies: Sequence[Copy],
        first_node: int,
        error: Exception | None = None,
    ) -> None:
        recorder = self._recorder
        # Under torch.jit.trace, reading a size would add a node to the program's graph.
        jit_state = _is_jit_tracing() and torch._C._get_tracing_state()
        try:
            if jit_state:
                torch._C._set_tracing_state(None)  # type: ignore[attr-defined]
            with _DisableTorchFunction():
                site = recorder.site(frame, op)
                if error is not None:
                    self._crashes.refused(site, args, kwargs, error, frame)
                elif result is None and op.name == "setitem":
                    result = args[0]
                if error is None or copies:
                    sources = recorder.finished(site, args, kwargs, result, copies)
                    if next_node_number() != first_node:
                        self._backward.mark(result, first_node, site, sources)
        except Exception as failure:
            recorder.journal.fail(failure)
        finally:
            if jit_state:
                torch._C._set_tracing_state(jit_state)  # type: ignore[attr-defined]

    def _before_restriding(self, args: Sequence[Any]) -> Sequence[Any]:
        """Returns the arguments with an alias that keeps the layout which the first is about to lose."""
        with torch._C.DisableTorchFunction():
            if not args or torch._C._get_tracing_state() or self._recorder.memory.storage_of(args[0]) is None:
                return args
            with torch._C._DisableTorchDispatch():
                return (args[0].detach(), *args[1:])


def _with_dropped_argument(func: Any, name: str, kwargs: Mapping[str, Any]) -> Mapping[str, Any]:
    if hasattr(func, "__code__"):
        caller = sys._getframe(3)  # Frame 1 is the mode, and frame 2 is handle_torch_function.
        if caller.f_code is func.__code__ and name in caller.f_locals:
            return {**kwargs, name: caller.f_locals[name]}
    return kwargs
