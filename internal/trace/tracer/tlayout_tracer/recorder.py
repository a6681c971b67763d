"""What the tracer's hooks share, and what is done with a call that has finished."""

from __future__ import annotations

import os
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from types import FrameType
from typing import Any

import torch

from .folding import Folder, Label
from .journal import Counters, Journal
from .memory import PLAIN_DISPATCH, SMALL_BYTES, Memory, Storage
from .ops import UNKNOWN, Op, op_of_node
from .places import Places
from .probe import Probe
from .spelling import Copy, Site, Writer, tensors_in
from .steps import Steps
from .timing import Stopwatch

MARK = "tlayout"  # the key in an autograd node's metadata
IN_BACKWARD = Op("backward", "other")
MAX_OUTPUTS = 256  # that one call labels
_SAVE_EVERY = 20_000_000  # nanoseconds; a process that is killed loses no more of its totals than this

_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)

running_node: Callable[[], Any] = torch._C._current_autograd_node


class Thread:
    """What one thread is doing."""

    __slots__ = ("copies", "in_layer", "is_muted", "layer", "next_clone_is_output", "op")

    def __init__(self) -> None:
        self.op: Op | None = None
        self.copies: tuple[Copy, ...] = ()  # that the running op or autograd node has made so far
        self.layer = ""
        self.in_layer = False
        self.is_muted = False  # while the tracer runs ops of its own
        self.next_clone_is_output = False


class _Threads(threading.local):
    def __init__(self) -> None:
        self.current = Thread()


class Recorder:
    """Its methods expect torch functions to be disabled, so that they do not trace themselves."""

    def __init__(self, journal: Journal) -> None:
        self.journal = journal
        self.threads = _Threads()
        self.places = Places(journal)
        self.memory = Memory(journal)
        self.stopwatch = Stopwatch()
        self.writer = Writer(journal, self.memory)
        self.folder = Folder(journal, self.memory, self.writer, self.stopwatch)
        self.steps: Steps | Probe | None = None
        self.counts = True  # whether this part of the run was asked for
        # Autograd's device threads have no Python frames that could name the call to backward.
        self.backward_place = 0
        self.node_start = 0  # when backward began, or its last node ended
        self._start_totals()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._forked)

    def _start_totals(self) -> None:
        self.busy = self.copying = 0  # nanoseconds in PyTorch's ops, and in those of them that copied
        self.next_save = 0
        self._busy_counter: Counters | None = None
        self._not_counted: dict[str, Counters] = {}

    def _forked(self) -> None:
        self._start_totals()
        self.steps = None
        for part in (self.memory, self.stopwatch, self.folder):
            part.forked()

    def save(self) -> None:
        """Writes the totals that change too often to write each time."""
        self.next_save = time.perf_counter_ns() + _SAVE_EVERY
        with self.journal.lock:
            self._busy_counter = self._busy_counter or self.journal.counters(("nanoseconds",), {"event": "busy"})
            self._busy_counter.values[0] = self.busy
            for counters in (self._busy_counter, *self._not_counted.values()):
                counters.save()
            self.memory.save()

    def copied(self, source: torch.Tensor, result: torch.Tensor, wanted: str, reading: object) -> None:
        """Notes a layout copy. The call or autograd node that made it counts it when it finishes."""
        memory, thread = self.memory, self.threads.current
        storage = memory.storage_of(source)
        if storage is None or thread.is_muted or not (copy := Copy(storage, source, result, wanted, reading)).size:
            return
        node = running_node()
        if copy.size >= SMALL_BYTES or memory.small_left:
            memory.storage_of(result, "forward" if node is None else "backward")
        if thread.op is not None and thread.op is not IN_BACKWARD or node is not None and MARK in node.metadata:
            thread.copies += (copy,)
        elif self.counts:
            op = UNKNOWN if node is None else op_of_node(node)
            place = self.places.of(sys._getframe()) or (0 if node is None else self.backward_place)
            phase = "forward" if thread.op is None and node is None else "backward"
            self.folder.add((place, thread.layer, op, phase, ""), (), {}, (), (), (), (copy,))

    def site(self, frame: FrameType, op: Op) -> Site:
        """Returns the site of a call from Python."""
        phase = "forward" if running_node() is None else "backward"
        return self.places.of(frame), self.threads.current.layer, op, phase, ""

    def finished(
        self, site: Site, args: Sequence[Any], kwargs: Mapping[str, object], result: object, copies: Sequence[Copy]
    ) -> Sequence[Label | None]:
        """Records a call, and returns the labels of its operands."""
        op, memory, steps = site[2], self.memory, self.steps
        results = [result] if type(result) is torch.Tensor else tensors_in((result,), [])
        inputs = tensors_in(kwargs.values(), tensors_in(args, [])) if kwargs else tensors_in(args, [])
        sources = [None if _is_contiguous(tensor) else self.folder.label_of(tensor) for tensor in inputs]
        if not op.is_plain:
            copies = self.layout_copies(op, inputs, results, copies)
            if results and inputs and not copies and self.counts and memory.storage_of(results[0]):
                self._sum_uncounted(op, inputs[0], results[0])
        outputs: list[tuple[torch.Tensor, Storage | None]] = []
        needs_a_label: object = False
        for output in results:
            if not _is_contiguous(output):
                needs_a_label = needs_a_label or not op.fetches and not (inputs and output is inputs[0] and sources[0])
            elif not memory.small_left and steps is None and output.nbytes < SMALL_BYTES:
                outputs.append((output, None))
                continue
            if (storage := memory.storage_of(output)) is not None:
                outputs.append((output, storage))
        if steps is not None and site[3] == "forward":
            steps.add(site, args, kwargs, [output for output, _ in outputs], copies)
        if not self.counts:
            copies = ()
        if copies or needs_a_label and outputs:
            self.folder.add(site, args, kwargs, inputs, sources, outputs[:MAX_OUTPUTS], copies)
        return sources

    def layout_copies(
        self, op: Op, inputs: Sequence[torch.Tensor], outputs: Sequence[torch.Tensor], copies: Sequence[Copy]
    ) -> Sequence[Copy]:
        """Leaves out the copies that are the op's own output, or that only serve a transfer between devices."""
        if op.may_transfer and copies:
            if len({tensor.device for tensor in (*inputs, *outputs)}) > 1:
                return ()
        elif copies and op.always_copies is not None and op.name != "clone":
            results = [output.data_ptr() for output in outputs if self.memory.storage_of(output)]
            return [copy for copy in copies if copy.result not in results]
        return copies

    def _sum_uncounted(self, op: Op, first: torch.Tensor, output: torch.Tensor) -> None:
        heading = op.always_copies
        if op.converts and output is not first:
            heading = (
                "transfer" if output.device != first.device else "cast" if output.dtype != first.dtype else "clone"
            )
        if heading:
            if heading not in self._not_counted:
                self._not_counted[heading] = self.journal.counters(("calls", "bytes"), {"not_counted": heading})
            values = self._not_counted[heading].values
            values[0] += 1
            values[1] += output.nbytes


def _is_contiguous(tensor: torch.Tensor) -> bool:
    """Is false for a tensor without strides, which is then found to have no storage on record."""
    try:
        is_plain = type(tensor) in _PLAIN_TYPES or type(tensor).__torch_dispatch__ is PLAIN_DISPATCH
        return is_plain and tensor.is_contiguous()
    except RuntimeError:
        return False
