"""Sees the copies themselves, in the dispatcher.

contiguous, reshape and the kernels that need a packed operand all copy by calling aten::clone. A dispatch mode is
switched off while a kernel runs, so it misses the last kind. The profiler sees them all, but stopping it to bound its
memory crashes programs that have threads or collectives at work. A kernel at the BackendSelect key, which every call
passes just before its device's own kernel, sees them on every thread and in every grad mode.
"""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from typing import Any

import torch

from .ops import op_of_node
from .recorder import Recorder, running_node

Kernel = Callable[..., torch.Tensor]

# These build their output by cloning their input row-major and writing over it.
_CLONE_THEN_WRITE = ("masked_fill.Scalar", "masked_fill.Tensor", "masked_scatter")
_Tensor, _DisableTorchFunction = torch.Tensor, torch._C.DisableTorchFunction
_BELOW = torch._C._dispatch_keyset_full_after(torch._C.DispatchKey.BackendSelect)
_FORMATS = {
    torch.contiguous_format: "contiguous",
    torch.channels_last: "contiguous memory_format=channels_last",
    torch.channels_last_3d: "contiguous memory_format=channels_last_3d",
}


class KernelHooks:
    """Registers the hooks, which keep this object alive. Each gets the op's real kernel as `run`."""

    def __init__(self, recorder: Recorder) -> None:
        self._recorder = recorder
        self._library = torch.library.Library("aten", "IMPL")  # type: ignore[no-untyped-call]
        self._register("clone", self._clone)
        # Kernels change a memory format through this overload. They cast through another, which is spared the hook.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # It replaces a kernel that selects a device, which this op does not need.
            self._register("to.dtype_layout", self._to)
        self._register("new_empty_strided", self._new_empty_strided)
        for name in _CLONE_THEN_WRITE:
            self._register(name, self._clone_then_write)

    def _register(self, name: str, hook: Kernel) -> None:
        packet, _, overload = name.partition(".")
        op = getattr(getattr(torch.ops.aten, packet), overload or "default")
        run = op._handle.redispatch_boxed

        def kernel(keys: torch._C.DispatchKeySet, first: Any, *args: Any, **kwargs: Any) -> torch.Tensor:
            with _DisableTorchFunction():
                return hook(run, keys & _BELOW, first if type(first) is _Tensor else _as_tensor(first), *args, **kwargs)

        self._library.impl(name, kernel, "BackendSelect", with_keyset=True)  # type: ignore[no-untyped-call]

    def _clone(self, run: Kernel, keys: object, source: torch.Tensor, memory_format: Any = None) -> torch.Tensor:
        recorder = self._recorder
        thread = recorder.threads.current
        is_output, thread.next_clone_is_output = thread.next_clone_is_output, False
        # A clone without a memory format is not a layout copy: pad, for one, starts its output with such a clone.
        wanted = _FORMATS.get(memory_format)
        if wanted is None or is_output or thread.is_muted:
            return run(keys, source, memory_format=memory_format)
        start = recorder.stopwatch.start(source)
        result = run(keys, source, memory_format=memory_format)
        try:
            reading = recorder.stopwatch.stop(source, start)
            if source.layout is torch.strided and not source.is_contiguous(memory_format=memory_format):
                recorder.copied(source, result, wanted, reading)
        except Exception as error:
            recorder.journal.fail(error)
        return result

    def _to(self, run: Kernel, keys: object, source: torch.Tensor, **options: Any) -> torch.Tensor:
        op = self._recorder.threads.current.op
        if "memory_format" not in options or op is not None and op.converts:  # The mode sees the program's own.
            return run(keys, source, **options)
        return convert(self._recorder, functools.partial(run, keys), source, **options)

    def _clone_then_write(self, run: Kernel, *args: Any) -> torch.Tensor:
        thread = self._recorder.threads.current
        thread.next_clone_is_output = True
        try:
            return run(*args)
        finally:
            thread.next_clone_is_output = False

    def _new_empty_strided(
        self, run: Kernel, keys: object, gradient: torch.Tensor, *args: Any, **options: Any
    ) -> torch.Tensor:
        """Two of autograd's nodes call this to give a gradient the strides of its tensor."""
        recorder = self._recorder
        result = run(keys, gradient, *args, **options)
        with recorder.journal.reporting_failure():
            node = running_node()
            name = "" if node is None else op_of_node(node).name
            if name == "CopySlices":
                # It goes on to clone the part that was written in place, whatever its layout.
                recorder.threads.current.next_clone_is_output = True
            elif (
                name == "AccumulateGrad" and recorder.memory.storage_of(gradient) and _moves_elements(gradient, result)
            ):
                # The copy is still to come, and is all that the node has left to do. Its hook stops the watch.
                wanted = "clone" if gradient.is_contiguous() else "contiguous"
                stop = functools.partial(recorder.stopwatch.stop, result, recorder.stopwatch.start(result))
                recorder.copied(gradient, result, wanted, stop)
        return result


def convert(recorder: Recorder, func: Kernel, source: torch.Tensor, /, *args: Any, **kwargs: Any) -> torch.Tensor:
    """Calls a method such as `to` that was given a memory format. It does not copy through clone."""
    with torch._C.DisableTorchFunction():
        start = recorder.stopwatch.start(source)
    result = func(source, *args, **kwargs)
    with recorder.journal.reporting_failure(), torch._C.DisableTorchFunction():
        reading, wanted = recorder.stopwatch.stop(source, start), kwargs["memory_format"]
        if wanted not in _FORMATS or torch._C._get_tracing_state() or recorder.memory.storage_of(source) is None:
            return result
        # With a new dtype or device, the copy was needed anyway.
        if source.dtype == result.dtype and source.device == result.device and source.stride() != result.stride():
            # If only the strides of size-1 dims differ, `to` copies but `contiguous` does not.
            only_to = f"to memory_format={str(wanted).removeprefix('torch.')}"
            step = only_to if source.is_contiguous(memory_format=wanted) else _FORMATS[wanted]
            recorder.copied(source, result, step, reading)
    return result


def _moves_elements(source: torch.Tensor, result: torch.Tensor) -> bool:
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
