"""Records the part of the graph that can explain a copy, with repeated calls folded into one.

A contiguous tensor needs no explanation, so only the others are labelled with the call that gave them. Two calls are
the same if they have one site, equal layouts and copies, and operands whose layouts came by way of the same places.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch

from .journal import Counters, Journal
from .memory import Memory, Storage
from .spelling import Copy, Layout, Site, Writer
from .timing import Stopwatch

# A site lists its first few kinds of call, and the sites of one place share room for more. The rest count as one kind.
KINDS_PER_SITE, MORE_KINDS_PER_PLACE = 4, 60
# A dataset that is sliced forever must not grow the tracer's memory.
MAX_LABELS_PER_STORAGE = 256


class Label:
    """Says which output of which call a tensor is."""

    __slots__ = ("kind", "layout", "number", "places")

    def __init__(self, number: int, layout: Layout, places: frozenset[int]) -> None:
        self.number, self.layout = number, layout
        self.places = places  # of the calls since its layout was last contiguous
        self.kind = hash((layout, places))


class _Kind(NamedTuple):
    labels: list[Label | None]
    copies: list[Counters]
    mixed: bool


class Folder:
    """Its memory grows with the size of the program, and not with the length of the run."""

    def __init__(self, journal: Journal, memory: Memory, writer: Writer, stopwatch: Stopwatch) -> None:
        self._journal, self._memory, self._writer, self._stopwatch = journal, memory, writer, stopwatch
        self.forked()

    def forked(self) -> None:
        self._kinds: dict[object, _Kind] = {}
        self._counts: dict[object, int] = {}  # of kinds, by site and by place

    def label_of(self, tensor: torch.Tensor) -> Label | None:
        storage = self._memory.storage_of(tensor)
        if storage is None or storage.labels is None:
            return None
        label = storage.labels.get(tensor._cdata)
        if label is not None and label.layout[1] == tensor.stride() and label.layout[0] == tensor.shape:
            return label
        return _latest_with((tensor.shape, tensor.stride(), tensor.dtype), storage.labels)

    def add(
        self,
        site: Site,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        inputs: Sequence[torch.Tensor],
        sources: Sequence[Label | None],
        outputs: Sequence[tuple[torch.Tensor, Storage | None]],
        copies: Sequence[Copy],
    ) -> None:
        """Counts a call and labels its outputs. sources has the label of each input, then any of the forward call's."""
        key: tuple[object, ...] = site
        for output, _ in outputs:
            key += (output.shape, output.stride(), output.dtype)
        for source in sources:
            key += (source and source.kind,)
        for copy in copies:
            source = self._source_of(copy, site, inputs, sources)
            key += (copy.layout, copy.wanted, source and source.kind)
        kind = self._kinds.get(key)
        if kind is None:
            if mixed := not self._has_room(site):
                key = (site, bool(copies), len(outputs))
            kind = self._kinds.get(key)
            if kind is None:
                tensors = [output for output, _ in outputs]
                kind = self._kinds[key] = self._write(site, args, kwargs, inputs, sources, tensors, copies, mixed)

        labels, counters, mixed = kind
        for index, copy in enumerate(copies):
            counted = counters[0 if mixed else index]
            with self._journal.lock:
                counted.values[0] += 1
                counted.values[1] += copy.size
                self._stopwatch.add(counted, copy.reading)
        for (output, storage), label in zip(outputs, labels):
            if label is None or storage is None:
                continue
            if storage.labels is None or len(storage.labels) >= MAX_LABELS_PER_STORAGE:
                storage.labels = {}
            if mixed:
                label = Label(label.number, (output.shape, output.stride(), output.dtype), label.places)
            storage.labels[output._cdata] = label

    def _write(
        self,
        site: Site,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        inputs: Sequence[torch.Tensor],
        sources: Sequence[Label | None],
        outputs: Sequence[torch.Tensor],
        copies: Sequence[Copy],
        mixed: bool,
    ) -> _Kind:
        numbers = {id(tensor): source.number for tensor, source in zip(inputs, sources) if source}
        saved = [source.number for source in sources[len(inputs) :] if source]
        number = self._writer.call(
            site, args, kwargs, outputs, lambda t: numbers.get(id(t), 0), mixed=mixed, sources=saved
        )
        places = frozenset(site[:1]).union(*(source.places for source in sources if source))
        labels = [
            None if t.is_contiguous() and not mixed else Label(number + index, (t.shape, t.stride(), t.dtype), places)
            for index, t in enumerate(outputs)
        ]
        counters = []
        for copy in copies[:1] if mixed else copies:
            source = self._source_of(copy, site, inputs, sources)
            counters.append(self._writer.copy(number, copy, source.number if source else 0))
        return _Kind(labels, counters, mixed)

    def _has_room(self, site: Site) -> bool:
        place, _, op, phase, _ = site
        for key, most in ((site, KINDS_PER_SITE), ((place, op, phase), MORE_KINDS_PER_PLACE)):
            if self._counts.get(key, 0) < most:
                self._counts[key] = self._counts.get(key, 0) + 1
                return True
        return False

    def _source_of(
        self, copy: Copy, site: Site, inputs: Sequence[torch.Tensor], sources: Sequence[Label | None]
    ) -> Label | None:
        """A kernel copies an operand, a view that it took of one, or in backward a tensor that forward saved."""
        for tensor, source in zip(inputs, sources):
            if tensor._cdata == copy.identity:
                return source
        sharing = [source for tensor, source in zip(inputs, sources) if self._memory.storage_of(tensor) is copy.source]
        if sharing:
            return next((source for source in sharing if source and source.layout == copy.layout), sharing[0])
        labels = copy.source.labels
        if not labels:
            return None
        label = labels.get(copy.identity)
        if label is not None and label.layout == copy.layout:
            return label
        return _latest_with(copy.layout, labels) or (list(labels.values())[-1] if site[2].form == "node" else None)


def _latest_with(layout: Layout, labels: dict[int, Label]) -> Label | None:
    """An alias, such as a parameter's data, has the label of the latest tensor with its layout."""
    return next((label for label in reversed(list(labels.values())) if label.layout == layout), None)
