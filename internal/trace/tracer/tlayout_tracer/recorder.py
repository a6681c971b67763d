"""Attributes each copy to a line, an op and a phase, and writes it to the journal."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

from . import graph
from .journal import Journal
from .places import Place, current_place
from .spelling import Layout, Operand, Unspellable, op_name, step
from .views import Histories, has_real_strides


@dataclass
class Call:
    """A torch function that the program is calling."""

    func: object
    args: Sequence[Any]
    kwargs: Mapping[str, object]
    runs_backward: bool = False
    bytes_copied: int = 0
    new_entries: list[int] = field(default_factory=list)


class _ThreadState(threading.local):
    call: Call | None = None
    next_clone_is_output = False
    # The journal entry of the latest copy, if it was the first of its kind, and the identity of its result.
    latest_new: tuple[int, int] | None = None


class Recorder:
    """What the function mode and the kernel hooks share."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.histories = Histories()
        self.thread = _ThreadState()
        # Autograd's device threads have no Python frames that could name the call to backward.
        self.backward_place: Place | None = None

    def copied(self, source: torch.Tensor, result: torch.Tensor, ending: str) -> None:
        """Records a layout copy. ending is the step that would make the same copy of source."""
        self.thread.latest_new = None
        if not has_real_strides(source) or source.numel() == 0:
            return
        size = source.numel() * source.element_size()
        place, op, phase = self._attribute()

        def describe() -> dict[str, object]:
            return {
                "site": place and place.site.describe(),
                "caller": place and place.caller and place.caller.describe(),
                "op": op,
                "phase": phase,
                "device": source.device.type,
                "size": size,
                "operand": self.histories.of(source).describe(),
                "ending": ending,
            }

        entry = self.journal.count((place, op, phase), (Layout.of(source), ending), size, describe)
        if entry is not None:
            self.thread.latest_new = (entry, result._cdata)
        call = self.thread.call
        if call is not None and not call.runs_backward:
            call.bytes_copied += size
            if entry is not None:
                call.new_entries.append(entry)

    def reshaped(self, tensor: torch.Tensor, shape: Sequence[int]) -> None:
        """If tensor is the result of the latest copy, records that a reshape made that copy."""
        latest, self.thread.latest_new = self.thread.latest_new, None
        if latest is not None and latest[1] == tensor._cdata:
            self.journal.amend(latest[0], {"reshape": step("reshape", shape, {})})

    def finished(self, call: Call) -> None:
        """Adds the call to the journal entries that it created, so that tlayout can replay it."""
        self.thread.latest_new = None
        first = call.args[0] if call.args else None
        if not isinstance(first, torch.Tensor) or not has_real_strides(first):
            return
        if torch._C._is_any_autocast_enabled():
            return  # The op ran on casts of its arguments.
        with contextlib.suppress(Unspellable):
            args = [_as_argument(value) for value in call.args[1:]]
            kwargs = {name: _as_argument(value) for name, value in call.kwargs.items() if value is not None}
            whole = {
                "input": self.histories.of(first).describe(),
                "step": step(op_name(call.func), args, kwargs),
                "size": call.bytes_copied,
            }
            for entry in call.new_entries:
                self.journal.amend(entry, {"call": whole})

    def _attribute(self) -> tuple[Place | None, str, str]:
        call = self.thread.call
        node: Any = graph.running_node()
        if call is not None and not call.runs_backward:
            return current_place(), op_name(call.func), "forward" if node is None else "backward"
        if node is not None:
            place = graph.forward_place(node) or current_place() or self.backward_place
            return place, graph.node_name(node), "backward"
        return current_place(), "unknown", "forward" if call is None else "backward"


def _as_argument(value: object) -> object:
    if not isinstance(value, torch.Tensor) or not has_real_strides(value):
        return value
    return Operand(Layout.of(value), value.is_contiguous(), value.requires_grad)
