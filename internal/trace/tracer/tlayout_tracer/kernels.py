"""Sees the copies themselves, in the dispatcher.

contiguous, reshape and the kernels that need a packed operand all copy by calling aten::clone. A dispatch mode is
switched off while a kernel runs, so it misses the last kind. The profiler sees them all, but stopping it to bound its
memory crashes programs that have threads or collectives at work. A kernel at the BackendSelect key, which every call
passes just before its device's own kernel, sees them on every thread and in every grad mode.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from . import graph
from .recorder import Recorder
from .spelling import op_name, step
from .views import has_real_strides

Kernel = Callable[..., torch.Tensor]

# These build their output by cloning their input row-major and writing over it.
_CLONE_THEN_WRITE = ("masked_fill.Scalar", "masked_fill.Tensor", "masked_scatter")
_DEVICE_KEYS = ("CPU", "CUDA", "MPS", "XPU")


class KernelHooks:
    """Registers the hooks, which keep this object alive. Each gets the op's real kernel as `run`."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._thread = recorder.thread
        self._library = torch.library.Library("aten", "IMPL")  # type: ignore[no-untyped-call]
        self._register("clone", self._clone)
        self._register("_unsafe_view", self._unsafe_view)
        self._register("new_empty_strided", self._new_empty_strided)
        for name in _CLONE_THEN_WRITE:
            self._register(name, self._clone_then_write)
        for key in _DEVICE_KEYS:
            self._register("_to_copy", self._to_copy, key)  # torch itself has its BackendSelect kernel.

    def _register(self, name: str, hook: Kernel, key: str = "BackendSelect") -> None:
        packet, _, overload = name.partition(".")
        op = getattr(getattr(torch.ops.aten, packet), overload or "default")
        # A hook at a device's key redispatches with no keys, which selects the kernel that all devices share.
        below = torch._C.DispatchKeySet(torch._C.DispatchKey.Undefined)
        if key == "BackendSelect":
            below = torch._C._dispatch_keyset_full_after(torch._C.DispatchKey.BackendSelect)

        def kernel(keys: torch._C.DispatchKeySet, first: Any, *args: Any, **kwargs: Any) -> torch.Tensor:
            with torch._C.DisableTorchFunction():
                return hook(functools.partial(op.redispatch, keys & below), _as_tensor(first), *args, **kwargs)

        self._library.impl(name, kernel, key, with_keyset=True)  # type: ignore[no-untyped-call]

    def _clone(self, run: Kernel, source: torch.Tensor, **options: Any) -> torch.Tensor:
        is_output, self._thread.next_clone_is_output = self._thread.next_clone_is_output, False
        result = run(source, **options)
        wanted = _chosen_format(options)
        # A clone without a memory format is not a layout copy: pad, for one, starts its output with such a clone.
        if wanted is None or is_output or self._call_returns_a_clone():
            return result
        with self._recorder.journal.reporting_failure():
            if has_real_strides(source) and not source.is_contiguous(memory_format=wanted):
                self._recorder.copied(source, result, _step_to(wanted, source))
        return result

    def _call_returns_a_clone(self) -> bool:
        """These ops always copy. In the dispatcher they look like contiguous, so check what the program called."""
        call = self._thread.call
        return call is not None and op_name(call.func) in ("clone", "repeat_interleave")

    def _clone_then_write(self, run: Kernel, *args: Any) -> torch.Tensor:
        self._thread.next_clone_is_output = True
        try:
            return run(*args)
        finally:
            self._thread.next_clone_is_output = False

    def _to_copy(self, run: Kernel, source: torch.Tensor, **options: Any) -> torch.Tensor:
        result = run(source, **options)
        wanted = _chosen_format(options)
        # With a new dtype or device, the copy was needed anyway.
        if wanted is None or source.dtype != result.dtype or source.device != result.device:
            return result
        with self._recorder.journal.reporting_failure():
            if has_real_strides(source) and source.stride() != result.stride():
                self._recorder.copied(source, result, _step_to(wanted, source))
        return result

    def _unsafe_view(self, run: Kernel, tensor: torch.Tensor, shape: Sequence[int]) -> torch.Tensor:
        """A reshape that copies calls this on the copy."""
        with self._recorder.journal.reporting_failure():
            self._recorder.reshaped(tensor, shape)
        return run(tensor, shape)

    def _new_empty_strided(self, run: Kernel, gradient: torch.Tensor, *args: Any, **options: Any) -> torch.Tensor:
        """Two of autograd's nodes call this to give a gradient the strides of its tensor."""
        result = run(gradient, *args, **options)
        with self._recorder.journal.reporting_failure():
            node = graph.running_node()
            name = "" if node is None else graph.node_name(node)
            if name == "CopySlices":
                # It goes on to clone the part that was written in place, whatever its layout.
                self._thread.next_clone_is_output = True
            elif name == "AccumulateGrad" and _moves_elements(gradient, result):
                self._recorder.copied(gradient, result, "clone" if gradient.is_contiguous() else "contiguous")
        return result


def _chosen_format(options: dict[str, Any]) -> torch.memory_format | None:
    wanted: torch.memory_format | None = options.get("memory_format")
    return None if wanted is torch.preserve_format else wanted


def _step_to(wanted: torch.memory_format, source: torch.Tensor) -> str:
    """Spells the copy. If only the strides of size-1 dims differ, `to` copies but `contiguous` does not."""
    if source.is_contiguous(memory_format=wanted):
        return step("to", (), {"memory_format": wanted})
    return step("contiguous", (), {} if wanted is torch.contiguous_format else {"memory_format": wanted})


def _moves_elements(source: torch.Tensor, result: torch.Tensor) -> bool:
    if not has_real_strides(source):
        return False
    return any(size > 1 and old != new for size, old, new in zip(source.shape, source.stride(), result.stride()))


def _as_tensor(operand: torch.Tensor | complex) -> torch.Tensor:
    """A Python kernel gets the 2 of `x * 2` as a number, and the kernel below needs its tensor back."""
    if isinstance(operand, torch.Tensor):
        return operand
    dtype = {bool: torch.bool, int: torch.int64, float: torch.float64, complex: torch.complex128}[type(operand)]
    if isinstance(operand, int) and operand > torch.iinfo(torch.int64).max:
        dtype = torch.uint64
    with torch._C._DisableTorchDispatch(), torch._C._DisableFuncTorch():
        return torch.scalar_tensor(operand, dtype=dtype, device="cpu")
