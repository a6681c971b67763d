"""Connects the tracer to a freshly imported torch."""

from __future__ import annotations

import copy
import functools
import sys
import threading
import traceback
from typing import Any

import torch

from . import graph
from .calls import CallMode
from .journal import Journal
from .kernels import KernelHooks
from .places import current_place
from .recorder import Call, Recorder
from .startup import after_import

# torch.cond and flex_attention call the compiler themselves, to find the tensors that their functions capture.
_NEED_THE_COMPILER = ("torch._higher_order_ops.", "torch.nn.attention.")


def attach(journal: Journal) -> None:
    """Starts tracing, for the rest of the process."""
    recorder = Recorder(journal)
    KernelHooks(recorder)
    mode = CallMode(recorder)
    _enter_in_new_threads(mode)
    _enter_in_backward(mode, recorder)
    _mark_custom_functions(journal)
    after_import("torch._dynamo", journal.reporting_failure()(_run_compiled_code_eagerly))
    mode.__enter__()  # type: ignore[no-untyped-call]
    journal.note({"torch": str(torch.__version__)})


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
    apply = vars(torch.autograd.Function)["apply"]  # a class method: in Python up to PyTorch 2.13, then in C++

    @functools.wraps(torch.autograd.Function.apply)
    def apply_and_mark(cls: type, /, *args: Any, **kwargs: Any) -> Any:
        first_node = graph.next_node_number()
        result = apply.__get__(None, cls)(*args, **kwargs)
        with journal.reporting_failure(), torch._C.DisableTorchFunction():
            graph.mark_nodes(result, first_node, current_place())
        return result

    torch.autograd.Function.apply = classmethod(apply_and_mark)  # type: ignore[assignment,method-assign]
