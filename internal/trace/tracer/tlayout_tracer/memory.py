"""Follows storages from their first use until they are freed, without keeping any alive."""

from __future__ import annotations

import weakref
from typing import TYPE_CHECKING, Any

import torch

from .journal import Counters, Journal

if TYPE_CHECKING:
    from .folding import Label

# Following a storage takes as long as a small op, so only the first of the small ones count toward the peak.
SMALL_BYTES, MAX_SMALL = 1 << 14, 10_000

PLAIN_DISPATCH = torch.Tensor.__torch_dispatch__


class Device:
    """The bytes that are alive on a device, and how many of them are layout copies."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.alive = self.copies = 0
        self.peak = self.copies_at_peak = self.kept_at_peak = 0
        self.newest_at_peak = 0
        self.counters: Counters | None = None


class Storage(weakref.ref):  # type: ignore[type-arg]
    """Storages are numbered in the order in which they are first seen."""

    __slots__ = ("address", "copied_in", "device", "labels", "number", "size", "steps")
    address: int
    number: int
    size: int
    device: Device
    copied_in: str  # the phase in which it was made, if it is a layout copy
    labels: dict[int, Label] | None  # see folding
    steps: dict[int, Any] | None  # see steps


class Memory:
    """Measures the peak on each device."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._storages: dict[int, Storage] = {}
        self._devices: dict[torch.device, Device] = {}
        self._on_free = self._freed
        self._newest = 0
        self.small_left = MAX_SMALL
        self.has_large = False
        self.measures = True
        self.backward_depth = 0

    def storage_of(self, tensor: torch.Tensor, copied_in: str = "") -> Storage | None:
        """Returns None for sparse, nested, meta and wrapped tensors, whose strides are not those of real ones."""
        try:
            untyped = tensor.untyped_storage()
        except RuntimeError:
            return None
        storage = self._storages.get(untyped._cdata)
        if tensor.is_nested:
            return None
        if storage is not None:
            return storage
        if tensor.is_meta or type(tensor).__torch_dispatch__ is not PLAIN_DISPATCH:
            return None
        storage = Storage(untyped, self._on_free)
        storage.address, storage.size, storage.copied_in = untyped._cdata, untyped.nbytes(), copied_in
        storage.labels = storage.steps = None
        storage.number = self._newest = self._newest + 1
        where = tensor.device
        storage.device = device = self._devices.get(where) or self._devices.setdefault(where, Device(str(where)))
        self._storages[storage.address] = storage
        device.alive += storage.size
        if copied_in:
            device.copies += storage.size
        if storage.size >= SMALL_BYTES:
            self.has_large = True
        elif self.small_left:
            self.small_left -= 1
        if device.alive > device.peak and self.measures:
            device.peak, device.copies_at_peak, device.kept_at_peak = device.alive, device.copies, 0
            device.newest_at_peak = storage.number
        return storage

    def _freed(self, storage: Storage) -> None:
        self._storages.pop(storage.address, None)
        device = storage.device
        device.alive -= storage.size
        if storage.copied_in:
            device.copies -= storage.size
            if storage.copied_in == "forward" and self.backward_depth and storage.number <= device.newest_at_peak:
                device.kept_at_peak += storage.size

    def save(self) -> None:
        for device in list(self._devices.values()):
            if device.counters is None:
                device.counters = self._journal.counters(("peak", "copies", "kept"), {"memory": device.name})
            device.counters.values[:] = device.peak, device.copies_at_peak, device.kept_at_peak
            device.counters.save()

    def forked(self) -> None:
        for device in self._devices.values():
            device.peak, device.counters = 0, None
