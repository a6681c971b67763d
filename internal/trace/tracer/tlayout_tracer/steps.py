"""Records every call of a part of the run, with nothing folded."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from types import FrameType
from typing import TYPE_CHECKING

import torch

from .ops import Op
from .spelling import Copy, Site, tensors_in

if TYPE_CHECKING:
    from .recorder import Recorder

MAX_CALLS = 50_000
# A first round ends when the model's first op runs again, or after so many calls, in all and outside any layer.
MAX_CALLS_IN_A_ROUND, MAX_CALLS_OUTSIDE = 10_000, 1_000

_INPUT = Op("input", "other")
# The answers to these tell nothing about a tensor's values or its layout.
_ASK_THE_SHAPE = frozenset(
    "shape size dim ndim ndimension numel nelement len dtype device layout is_cuda is_cpu is_meta is_nested is_sparse "
    "is_quantized is_floating_point is_complex element_size itemsize requires_grad is_leaf grad_fn hash".split()
)


class Steps:
    """A tensor that no recorded call gave is an input."""

    def __init__(self, recorder: Recorder, first_round_only: bool) -> None:
        self._recorder, self._first_round_only = recorder, first_round_only
        self._journal, self._storage_of, self._writer = recorder.journal, recorder.memory.storage_of, recorder.writer
        self._calls = self._calls_outside = 0
        self._first_in_a_layer: Site | None = None
        self._callers: set[tuple[int, int]] = set()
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
        if self._first_round_only and self._is_past_first_round(site, args):
            self._journal.note({"event": "first round over"})
            self._recorder.steps = None
            return
        more["in_init"] = self._note_callers() and not self._recorder.threads.current.in_layer
        number = self._writer.call(site, args, kwargs, outputs, lambda t: self._number(t, site), whole=True, **more)
        for copy in copies:
            self._writer.copy(number, copy, 0)
        for index, output in enumerate(outputs):
            self._keep(output, number + index)

    def _note_callers(self) -> bool:
        """Gives each call on the stack a place, which shows that it ran. Returns whether one is in an __init__."""
        frame: FrameType | None = sys._getframe()
        in_init = False
        while frame is not None:
            if (call := (id(frame.f_code), frame.f_lasti)) not in self._callers:
                self._callers.add(call)
                self._recorder.places.of(frame)
            in_init = in_init or frame.f_code.co_name == "__init__"
            frame = frame.f_back
        return in_init

    def _is_past_first_round(self, site: Site, args: Sequence[object]) -> bool:
        if not self._recorder.threads.current.in_layer:
            makes_a_weight = site[2].name.endswith("_") or not args or not isinstance(args[0], torch.Tensor)
            self._calls_outside += not makes_a_weight
        elif self._first_in_a_layer is None:
            self._first_in_a_layer = site
        elif self._first_in_a_layer == site:
            return True
        return self._calls > MAX_CALLS_IN_A_ROUND or self._calls_outside > MAX_CALLS_OUTSIDE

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
