"""Watches the program's calls to torch, to find each copy's op, its views and, in backward, its forward line."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from . import graph
from .places import current_place
from .recorder import Call, Recorder
from .spelling import op_name
from .views import VIEW_OPS

# PyTorch leaves one argument of these functions out of the call that it hands to a mode.
_DROPPED_ARGUMENTS = {"l1_loss": "weight", "dim_order": "ambiguity_check", "chain_matmul": "out"}


class CallMode(TorchFunctionMode):
    """Runs each call unchanged, and records its views, copies and autograd nodes."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self._recorder = recorder

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: object,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        if torch.compiler.is_dynamo_compiling():
            return func(*args, **(kwargs or {}))  # Dynamo traces this method too, and would fail on the rest.
        op = op_name(func)
        if op in _DROPPED_ARGUMENTS and hasattr(func, "__code__"):
            name, caller = _DROPPED_ARGUMENTS[op], sys._getframe(2)  # Frame 1 is handle_torch_function.
            if caller.f_code is func.__code__ and name in caller.f_locals:
                kwargs = {**(kwargs or {}), name: caller.f_locals[name]}
        thread = self._recorder.thread
        call = Call(func, args, kwargs or {})
        first_node = graph.next_node_number()
        outer, thread.call = thread.call, call
        try:
            result = func(*args, **call.kwargs)
            if op in VIEW_OPS or call.new_entries or graph.next_node_number() != first_node:
                with self._recorder.journal.reporting_failure(), torch._C.DisableTorchFunction():
                    self._observe(call, op, result, first_node)
            return result
        finally:
            thread.call = outer

    def _observe(self, call: Call, op: str, result: Any, first_node: int) -> None:
        if torch._C._get_tracing_state():
            return  # Under torch.jit.trace, reading a size would add a node to the program's graph.
        place = current_place()
        if op in VIEW_OPS and call.args:
            self._recorder.histories.record(op, call.args, call.kwargs, result, place)
        if call.new_entries:
            self._recorder.finished(call)
        if graph.next_node_number() != first_node:
            graph.mark_nodes(call.args[0] if op == "setitem" else result, first_node, place)
