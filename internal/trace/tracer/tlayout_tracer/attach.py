"""Connects the tracer to a freshly imported torch."""

from __future__ import annotations

import atexit
import copy
import functools
import os
import sys
import threading
import time
import traceback
from collections.abc import Mapping
from typing import Any

import torch

from .backward import Backward, next_node_number
from .calls import CallMode
from .crashes import Crashes
from .journal import Journal
from .kernels import KernelHooks
from .layers import Layers
from .ops import Op
from .recorder import IN_BACKWARD, Recorder
from .scope import Scope
from .startup import after_import

# torch.cond and flex_attention call the compiler themselves, to find the tensors that their functions capture.
_NEED_THE_COMPILER = ("torch._higher_order_ops.", "torch.nn.attention.")


def attach(journal: Journal, settings: Mapping[str, Any]) -> Crashes:
    """Starts tracing, for the rest of the process."""
    recorder = Recorder(journal)
    KernelHooks(recorder)
    layers = Layers(recorder, Scope(recorder, settings))
    backward, crashes = Backward(recorder, layers.name_of), Crashes(recorder)
    mode = CallMode(recorder, backward, crashes)
    _enter_in_new_threads(mode)
    _enter_in_backward(mode, recorder)
    _mark_custom_functions(recorder, backward)
    torch.from_numpy = _FromNumPy(recorder, crashes)
    after_import("torch._dynamo", journal.reporting_failure()(_run_compiled_code_eagerly))
    atexit.register(journal.reporting_failure()(_finish), recorder, crashes)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=crashes.forked)
    mode.__enter__()  # type: ignore[no-untyped-call]
    journal.note({"torch": str(torch.__version__)})
    return crashes


def _finish(recorder: Recorder, crashes: Crashes) -> None:
    if "_pytest.runner" not in sys.modules:  # pytest sets it for an expected failure too.
        crashes.ended_by(getattr(sys, "last_value", None))
    recorder.save()
    recorder.stopwatch.collect(wait=True)


def _run_compiled_code_eagerly() -> None:
    """Compiled code never calls the ops that the program names, so torch.compile must wrap but not compile.

    TORCHDYNAMO_DISABLE would drop the wrapper, and with it the `_orig_mod.` of a state dict's keys. The stance
    "force_eager" needs PyTorch 2.6, and the program's own set_stance would undo it.
    """
    wrap = torch._dynamo.eval_frame.OptimizeContext.__call__

    def wrap_without_compiling(context: Any, fn: Any) -> Any:
        callers = (str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_stack(sys._getframe()))
        must_compile = context.export or any(name.startswith(_NEED_THE_COMPILER) for name in callers)
        # Leave a module's context unchanged, because it is pickled with the module. Its forward is wrapped next.
        if not must_compile and not isinstance(fn, torch.nn.Module):
            context = copy.copy(context)
            context.callback, context.fullgraph, context.enter_exit_hooks = None, False, []
        return wrap(context, fn)

    torch._dynamo.eval_frame.OptimizeContext.__call__ = wrap_without_compiling  # type: ignore[assignment,method-assign]


def _enter_in_new_threads(mode: CallMode) -> None:
    """A mode is per thread. Subclasses of Thread override run, so patch the method that calls run."""
    bootstrap = threading.Thread._bootstrap_inner  # type: ignore[attr-defined]

    def bootstrap_in_mode(thread: threading.Thread) -> None:
        with mode:
            bootstrap(thread)

    threading.Thread._bootstrap_inner = bootstrap_in_mode  # type: ignore[attr-defined]


def _enter_in_backward(mode: CallMode, recorder: Recorder) -> None:
    """Torch turns a mode off inside a call. Turn it on in backward, which runs hooks and checkpointed code."""
    run_backward = torch.autograd._engine_run_backward  # type: ignore[attr-defined]

    def run_backward_in_mode(*args: Any, **kwargs: Any) -> Any:
        with recorder.journal.reporting_failure():
            recorder.backward_place = recorder.places.of(sys._getframe())
        thread = recorder.threads.current
        outer, thread.op = thread.op, IN_BACKWARD
        recorder.memory.backward_depth += 1
        recorder.node_start = time.perf_counter_ns()
        try:
            with mode:
                return run_backward(*args, **kwargs)
        finally:
            thread.op = outer
            recorder.memory.backward_depth -= 1

    torch.autograd._engine_run_backward = run_backward_in_mode  # type: ignore[attr-defined]


def _mark_custom_functions(recorder: Recorder, backward: Backward) -> None:
    """Function.apply makes an autograd node without passing through the mode."""
    apply = vars(torch.autograd.Function)["apply"]  # a class method: in Python up to PyTorch 2.13, then in C++
    op = Op("apply", "other")

    @functools.wraps(torch.autograd.Function.apply)
    def apply_and_mark(cls: type, /, *args: Any, **kwargs: Any) -> Any:
        first_node = next_node_number()
        result = apply.__get__(None, cls)(*args, **kwargs)
        with recorder.journal.reporting_failure(), torch._C.DisableTorchFunction():
            backward.mark(result, first_node, recorder.site(sys._getframe(1), op), ())
        return result

    torch.autograd.Function.apply = classmethod(apply_and_mark)  # type: ignore[assignment,method-assign]


class _FromNumPy:
    """from_numpy passes no mode. Like the builtin, and unlike a function, this does not become a method in a class."""

    def __init__(self, recorder: Recorder, crashes: Crashes) -> None:
        self._recorder, self._crashes, self._op = recorder, crashes, Op("from_numpy", "function")
        self._convert = torch.from_numpy
        self.__name__, self.__module__, self.__doc__ = "from_numpy", "torch", self._convert.__doc__

    def __reduce__(self) -> str:
        return "from_numpy"

    def __call__(self, ndarray: Any) -> torch.Tensor:
        if torch.compiler.is_dynamo_compiling():
            return self._convert(ndarray)
        recorder, frame = self._recorder, sys._getframe(1)
        try:
            result = self._convert(ndarray)
        except ValueError as error:
            with recorder.journal.reporting_failure():
                self._crashes.refused(recorder.site(frame, self._op), (ndarray,), {}, error, frame)
            raise
        if not torch._C._get_tracing_state():
            with recorder.journal.reporting_failure(), torch._C.DisableTorchFunction():
                recorder.finished(recorder.site(frame, self._op), (ndarray,), {}, result, ())
        return result
