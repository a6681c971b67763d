"""Remembers the views that made each tensor, so that a copy can name its cause."""

from __future__ import annotations

import weakref
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch

from .places import Place
from .spelling import Layout, Unspellable, step

# A dataset that is sliced forever, or a view of a view in a loop, must not grow the tracer's memory.
MAX_VIEWS_PER_STORAGE = 256
MAX_CHAIN_LENGTH = 12

_PIECES = frozenset({"chunk", "split", "unbind"})
_LIKE_ANOTHER = {"view_as": "view", "reshape_as": "reshape", "expand_as": "expand"}
_SLICES = _PIECES | {"getitem", "narrow", "select"}
_RESHAPES = frozenset({"view", "reshape", "flatten", "unflatten", "squeeze", "unsqueeze", "view_as", "reshape_as"})
_REORDERS = frozenset({"T", "mT", "t", "transpose", "swapaxes", "swapdims", "permute", "movedim", "moveaxis"})
VIEW_OPS = _SLICES | _RESHAPES | _REORDERS | {"expand", "expand_as", "broadcast_to", "diagonal", "unfold", "detach"}


class View(NamedTuple):
    """One step of a chain, and where the program took it."""

    step: str
    place: Place | None


class History(NamedTuple):
    """The views that lead from one layout to another."""

    source: Layout
    views: tuple[View, ...]
    result: Layout

    def describe(self) -> dict[str, object]:
        views = [{"step": view.step, "at": view.place and view.place.site.describe()} for view in self.views]
        return {"source": self.source.source(), "views": views, "result": self.result.source()}


def has_real_strides(value: object) -> bool:
    """Leaves out sparse and nested tensors, wrappers, and the meta device, whose strides are not those of real ones."""
    if not isinstance(value, torch.Tensor) or value.layout is not torch.strided or value.is_nested or value.is_meta:
        return False
    wraps_others = type(value).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
    return not wraps_others and not torch._C._functorch.is_functorch_wrapped_tensor(value)


class Histories:
    """Keyed by storage identity: data_ptr differs between views of one storage, and _base is unset in inference mode.

    Nothing here keeps a tensor or its storage alive.
    """

    def __init__(self) -> None:
        # For each tensor in the storage, by its identity: its offset and its history.
        self._by_storage: weakref.WeakKeyDictionary[torch.UntypedStorage, dict[int, tuple[int, History]]]
        self._by_storage = weakref.WeakKeyDictionary()

    def record(
        self, op: str, args: Sequence[object], kwargs: Mapping[str, object], result: object, place: Place | None
    ) -> None:
        """Notes the outputs of one of VIEW_OPS that share their input's storage."""
        base = args[0]
        if not isinstance(base, torch.Tensor) or not has_real_strides(base):
            return
        before = self._by_identity(base)
        outputs = result if isinstance(result, (tuple, list)) else (result,)
        for index, output in enumerate(outputs[:MAX_VIEWS_PER_STORAGE]):
            if not has_real_strides(output) or output.untyped_storage() is not base.untyped_storage():
                continue
            layout = Layout.of(output)
            if layout == before.result:
                self._keep(output, before)
            elif op in _SLICES and output.is_contiguous():
                self._keep(output, History(layout, (), layout))  # Picking a batch does not explain a copy.
            else:
                self._keep(output, _extend(before, op, args[1:], kwargs, index, layout, place))

    def of(self, tensor: torch.Tensor) -> History:
        """Finds a history by identity, or else by layout and offset, since kernels copy aliases of their operands."""
        own = self._by_identity(tensor)
        if own.views:
            return own
        for offset, history in reversed(list(self._by_storage.get(tensor.untyped_storage(), {}).values())):
            if offset == tensor.storage_offset() and history.result == own.result:
                return history
        return own

    def _by_identity(self, tensor: torch.Tensor) -> History:
        layout = Layout.of(tensor)
        _, history = self._by_storage.get(tensor.untyped_storage(), {}).get(tensor._cdata, (0, None))
        # In-place ops such as t_() may have changed the layout since it was recorded.
        return history if history and history.result == layout else History(layout, (), layout)

    def _keep(self, tensor: torch.Tensor, history: History) -> None:
        known = self._by_storage.setdefault(tensor.untyped_storage(), {})
        if len(known) >= MAX_VIEWS_PER_STORAGE:
            known.clear()
        known[tensor._cdata] = (int(tensor.storage_offset()), history)


def _extend(
    before: History,
    op: str,
    args: Sequence[object],
    kwargs: Mapping[str, object],
    index: int,
    layout: Layout,
    place: Place | None,
) -> History:
    if op in _LIKE_ANOTHER:
        op, args, kwargs = _LIKE_ANOTHER[op], (layout.shape,), {}
    if op in _PIECES:
        kwargs = {**kwargs, "pick": index}
    try:
        view = View(step(op, args, kwargs), place)
    except Unspellable:
        return History(layout, (), layout)
    if len(before.views) >= MAX_CHAIN_LENGTH:
        return History(before.result, (view,), layout)
    return History(before.source, (*before.views, view), layout)
