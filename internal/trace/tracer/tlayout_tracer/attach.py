"""Connects the tracer to a freshly imported torch."""

from __future__ import annotations

import functools
import os
import threading
from typing import Any

import torch

from . import graph
from .calls import CallMode
from .journal import Journal
from .kernels import KernelHooks
from .places import current_place
from .recorder import Call, Recorder


def attach(journal: Journal) -> None:
    """Starts tracing, for the rest of the process."""
    # Compiled code never calls the ops that the program names.
    os.environ["TORCHDYNAMO_DISABLE"] = "1"
    recorder = Recorder(journal)
    KernelHooks(recorder)
    mode = CallMode(recorder)
    _enter_in_new_threads(mode)
    _enter_in_backward(mode, recorder)
    _mark_custom_functions(journal)
    mode.__enter__()  # type: ignore[no-untyped-call]
    journal.note({"torch": str(torch.__version__)})


def _enter_in_new_threads(mode: CallMode) -> None:
    """A mode belongs to one thread. Subclasses of Thread replace run, but not the method that calls it."""
    bootstrap = threading.Thread._bootstrap_inner  # type: ignore[attr-defined]

    def bootstrap_in_mode(thread: threading.Thread) -> None:
        with mode:
            bootstrap(thread)

    threading.Thread._bootstrap_inner = bootstrap_in_mode  # type: ignore[attr-defined]


def _enter_in_backward(mode: CallMode, recorder: Recorder) -> None:
    """A mode is off during the call it handles, but backward runs hooks, custom functions and checkpointed code."""
    run_backward = torch.autograd._engine_run_backward  # type: ignore[attr-defined]

    def run_backward_in_mode(*args: Any, **kwargs: Any) -> Any:
        recorder.backward_place = current_place()
        outer, recorder.thread.call = recorder.thread.call, Call(run_backward, (), {}, runs_backward=True)
        try:
            with mode:
                return run_backward(*args, **kwargs)
        finally:
            recorder.thread.call = outer

    torch.autograd._engine_run_backward = run_backward_in_mode  # type: ignore[attr-defined]


def _mark_custom_functions(journal: Journal) -> None:
    """Function.apply makes an autograd node without passing through the mode."""
    apply = torch.autograd.Function.apply.__func__  # type: ignore[attr-defined]

    @functools.wraps(apply)
    def apply_and_mark(cls: type, /, *args: Any, **kwargs: Any) -> Any:
        first_node = graph.next_node_number()
        result = apply(cls, *args, **kwargs)
        with journal.reporting_failure(), torch._C.DisableTorchFunction():
            graph.mark_nodes(result, first_node, current_place())
        return result

    torch.autograd.Function.apply = classmethod(apply_and_mark)  # type: ignore[assignment,method-assign]
