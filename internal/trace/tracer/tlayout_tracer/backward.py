"""Ties each autograd node to the forward call that made it, and follows layouts through the gradients.

Anomaly mode would name the forward line too, but it formats a whole traceback for every node and adds checks to the
program.
"""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch

from .folding import Label
from .memory import SMALL_BYTES
from .ops import op_of_node
from .recorder import MARK, Recorder, running_node
from .spelling import Copy, Site, tensors_in

Gradients = Sequence["torch.Tensor | None"]

# Autograd numbers the nodes that a thread makes in order.
next_node_number: Callable[[], int] = torch.autograd._get_sequence_nr  # type: ignore[attr-defined]
# Before PyTorch 2.8 there is no asking whether a hook packs saved tensors, so they are left alone.
_packing_hooks = getattr(torch._C._autograd, "_top_saved_tensors_default_hooks", lambda _: True)
_dispatch_modes = torch._C._len_torch_dispatch_stack

_INCOMING = "tlayout incoming"


class _Mark(NamedTuple):
    site: Site
    sources: Sequence[Label | None]  # of the forward call's operands
    counts: bool


class Backward:
    """Hooks every autograd node that the program makes."""

    def __init__(self, recorder: Recorder, name_of: Callable[[torch.Tensor], str]) -> None:
        self._recorder, self._name_of = recorder, name_of
        self._hook = self._after_node
        self._warned: set[object] = set()

    def mark(self, result: object, first_number: int, site: Site, sources: Sequence[Label | None]) -> None:
        """Marks the nodes behind a result that were made since first_number, or that belong to leaves."""
        mark, memory = _Mark(site, sources, self._recorder.counts), self._recorder.memory
        nodes: list[Any] = []
        for output in tensors_in((result,), []):
            nodes.append(output.grad_fn)
            if output._base is not None:
                nodes.append(output._base.grad_fn)  # Writing to a view adds a node to its base.
        # Where tensors are small, the time that it takes to find what a node has saved would show.
        # Reading it runs the program's unpacking hook, and shows to a dispatch mode as a detach.
        finds_saved = (memory.small_left or memory.has_large) and not (_packing_hooks(True) or _dispatch_modes())
        while nodes:
            node = nodes.pop()
            if node is None or node._sequence_nr() < first_number or MARK in node.metadata:
                continue
            node.metadata[MARK] = mark
            node.register_hook(self._hook)
            nodes += [following for following, _ in node.next_functions]
            if finds_saved:
                self._measure_saved(node)

    def _measure_saved(self, node: Any) -> None:
        """What an op saves for backward is memory that the program never sees."""
        for name in _saved_names(node.__class__):
            try:
                saved = getattr(node, name)
            except RuntimeError:  # It has been overwritten, which backward will report if it matters.
                continue
            for tensor in tensors_in((saved,), []):
                self._recorder.memory.storage_of(tensor)

    def _after_node(self, results: Gradients, gradients: Gradients) -> None:
        recorder, node = self._recorder, running_node()
        thread = recorder.threads.current
        copies, thread.copies = thread.copies, ()
        try:
            # Where the call to backward is outside the part that counts, each node of that part is timed by itself.
            if not recorder.counts and node is not None and node.metadata[MARK].counts:
                recorder.busy += time.perf_counter_ns() - recorder.node_start
            with torch._C.DisableTorchFunction():
                self._record(node, results, gradients, copies)
        except Exception as error:
            recorder.journal.fail(error)
        recorder.node_start = time.perf_counter_ns()

    def _record(self, node: Any, results: Gradients, gradients: Gradients, copies: Sequence[Copy]) -> None:
        recorder, memory = self._recorder, self._recorder.memory
        strided = {}
        for index, result in enumerate(results):
            if result is None or result.layout is not torch.strided:
                continue
            if not result.is_contiguous():
                strided[index] = result
            elif memory.small_left or result.nbytes >= SMALL_BYTES:
                memory.storage_of(result)
        if node is None or results and not strided and not copies:
            return
        mark: _Mark = node.metadata[MARK]
        op = op_of_node(node)
        # Autograd adds up the gradients for one input without any node, so the sum has no label of its own.
        incoming = node.metadata.pop(_INCOMING, {})
        if op.name == "AccumulateGrad":
            for copy in copies:
                if callable(copy.reading):
                    copy.reading = copy.reading()
            self._check_strides(node.variable, gradients[0], mark)
            if not copies:
                return
        given = {i: g for i, g in enumerate(gradients) if g is not None and memory.storage_of(g) is not None}
        inputs = list(given.values())
        sources = [recorder.folder.label_of(gradient) or incoming.get(index) for index, gradient in given.items()]
        outputs = [result for result in results if result is not None and memory.storage_of(result) is not None]
        copies = recorder.layout_copies(op, inputs, outputs, copies) if mark.counts or recorder.counts else ()
        # A gradient that is passed on, or that Python code gave, has been labelled already.
        in_python = isinstance(node, torch.autograd.function.BackwardCFunction)
        new = [
            output
            for output in outputs
            if not ((in_python or any(output is gradient for gradient in inputs)) and recorder.folder.label_of(output))
        ]
        if copies or not all(map(torch.Tensor.is_contiguous, new)):
            place, layer, forward_op, _, _ = mark.site
            sources += mark.sources
            stored = [(output, memory.storage_of(output)) for output in new]
            recorder.folder.add(
                (place, layer, op, "backward", forward_op.name), inputs, {}, inputs, sources, stored, copies
            )
        for index, result in strided.items():
            following, position = node.next_functions[index]
            if following is not None:
                following.metadata.setdefault(_INCOMING, {}).setdefault(position, recorder.folder.label_of(result))

    def _check_strides(self, parameter: torch.Tensor, gradient: torch.Tensor | None, mark: _Mark) -> None:
        """Autograd keeps a gradient whose strides differ only in dims of size 1, but DDP compares them all."""
        recorder, kept = self._recorder, parameter.grad
        if gradient is None or kept is None or kept.is_nested or 1 not in parameter.shape:
            return
        if not all(map(recorder.memory.storage_of, (parameter, gradient, kept))):
            return
        strides, wanted = gradient.stride(), parameter.stride()
        if strides == wanted or any(size != 1 and a != b for size, a, b in zip(parameter.shape, strides, wanted)):
            return
        # With gradient_as_bucket_view, DDP has already put a view of its bucket in the gradient's place.
        key = (mark.site, parameter.shape, strides)
        if (kept.stride() == strides or kept._is_view()) and isinstance(parameter, torch.nn.Parameter):
            if key not in self._warned and (mark.counts or recorder.counts):
                self._warned.add(key)
                fields = {
                    "gradient_of": self._name_of(parameter),
                    "at": mark.site[0],
                    "op": mark.site[2].name,
                    "operand": recorder.writer.tensor(parameter, 0),
                    "strides": strides,
                    "sources": [source.number for source in mark.sources if source],
                }
                recorder.journal.note(fields)


@functools.lru_cache(maxsize=1024)
def _saved_names(node_type: type) -> list[str]:
    """Only a saved tensor has a `_raw_saved_` attribute beside its `_saved_` one."""
    return [
        name.removeprefix("_raw")
        for name in dir(node_type)
        if name.startswith("_raw_saved_") and hasattr(node_type, name[4:])
    ]
