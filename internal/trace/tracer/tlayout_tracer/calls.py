"""Sees the program's calls to torch, which give a copy its op, its views and, in backward, its forward line."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from . import graph
from .places import current_place
from .recorder import Call, Recorder
from .spelling import op_name
from .views import VIEW_OPS


class CallMode(TorchFunctionMode):
    """Runs each call unchanged, and takes notes around it."""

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
        thread = self._recorder.thread
        call = Call(func, args, kwargs or {})
        first_node = graph.next_node_number()
        outer, thread.call = thread.call, call
        try:
            result = func(*args, **call.kwargs)
            op = op_name(func)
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
