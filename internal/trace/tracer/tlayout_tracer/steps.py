"""Records every call of a part of the run, with nothing folded."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import torch

from .journal import Journal
from .memory import Memory
from .ops import Op
from .spelling import Copy, Site, Writer, tensors_in

MAX_CALLS = 50_000

_INPUT = Op("input", "other")
# The answers to these tell nothing about a tensor's values or its layout.
_ASK_THE_SHAPE = frozenset(
    "shape size dim ndim ndimension numel nelement len dtype device layout is_cuda is_cpu is_meta is_nested is_sparse "
    "is_quantized is_floating_point is_complex element_size itemsize requires_grad is_leaf grad_fn hash".split()
)


class Steps:
    """A tensor that no recorded call gave is an input."""

    def __init__(self, journal: Journal, memory: Memory, writer: Writer) -> None:
        self._journal, self._storage_of, self._writer = journal, memory.storage_of, writer
        self._calls = 0
        self.names: dict[int, str] = {}  # of inputs, by their identity

    def add(
        self,
        site: Site,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        outputs: Sequence[torch.Tensor],
        copies: Sequence[Copy],
        **more: object,
    ) -> None:
        if site[2].name in _ASK_THE_SHAPE or site[2].fetches:
            return
        self._calls += 1
        if self._calls > MAX_CALLS:
            if self._calls == MAX_CALLS + 1:
                self._journal.note({"event": "too many steps"})
            return
        number = self._writer.call(site, args, kwargs, outputs, lambda t: self._number(t, site), whole=True, **more)
        for copy in copies:
            self._writer.copy(number, copy, 0)
        for index, output in enumerate(outputs):
            self._keep(output, number + index)

    def returned(self, value: object) -> None:
        """Notes the tensors that the recorded part gave back."""
        tensors = tensors_in(value.values() if isinstance(value, dict) else [value], [])
        self._journal.note({"returned": [self._find(tensor) for tensor in tensors]})

    def _number(self, tensor: torch.Tensor, site: Site) -> int:
        number = self._find(tensor)
        if not number and self._storage_of(tensor) is not None:
            name = self.names.get(tensor._cdata)
            site = (site[0], site[1], _INPUT, "forward", "")
            number = self._writer.call(site, (), {}, [tensor], lambda _: 0, whole=True, name=name)
            self._keep(tensor, number)
        return number

    def _find(self, tensor: torch.Tensor) -> int:
        storage = self._storage_of(tensor)
        if storage is None or storage.steps is None:
            return 0
        layout = _placed(tensor)
        candidates = [storage.steps.get(tensor._cdata, (0, None))]
        if candidates[0][1] != layout:
            candidates = list(storage.steps.values())[::-1]
        return next((number for number, known in candidates if known == layout), 0)

    def _keep(self, tensor: torch.Tensor, number: int) -> None:
        storage = self._storage_of(tensor)
        if storage is not None:
            storage.steps = storage.steps or {}
            storage.steps[tensor._cdata] = (number, _placed(tensor))


def _placed(tensor: torch.Tensor) -> object:
    return tensor.shape, tensor.stride(), tensor.storage_offset(), tensor.dtype
