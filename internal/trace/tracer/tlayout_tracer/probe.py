"""Samples the values of a program's tensors and times its ops, so that two runs of it can be compared."""

from __future__ import annotations

import atexit
import collections
import os
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import torch

from .spelling import Copy, Site, tensors_in

if TYPE_CHECKING:
    from .recorder import Recorder
    from .steps import Steps

# Later rounds add little, and in training they drift apart by rounding alone.
ROUNDS_SAMPLED, SAMPLES, MAX_KINDS = 3, 24, 20_000
LEAST_RUNS, MOST_RUNS, ENOUGH_SECONDS = 3, 9, 0.03

# Edits add and remove these, or turn their copies into views, so what reads their results is compared in their place.
_MOVES = frozenset(
    "contiguous clone view view_as reshape reshape_as expand repeat getitem permute t to type float double half "
    "bfloat16 long int cpu cuda flatten ravel".split()
)
# The results of these may hold memory that nothing has written yet.
_MAY_BE_UNSET = frozenset("setitem copy_ new new_empty empty_like resize_ detach data".split())
_READS = frozenset("repr str format item tolist numpy array bool reduce_ex".split())
# These can be run again without any effect. They take nearly all of a model's time.
_PURE = _MOVES | frozenset(
    "conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d linear matmul bmm mm addmm baddbmm einsum "
    "scaled_dot_product_attention layer_norm group_norm rms_norm batch_norm normalize softmax log_softmax gelu relu "
    "silu sigmoid tanh exp pow sqrt rsqrt add sub mul div neg mean sum var std cat stack roll pad where "
    "masked_fill gather index_select interpolate max_pool2d avg_pool2d adaptive_avg_pool2d pixel_shuffle unfold".split()
)


class Probe:
    """Takes the place of the recorder's steps, and passes each call on to them."""

    def __init__(self, recorder: Recorder, steps: Steps | None) -> None:
        self._recorder, self._steps = recorder, steps
        self._calls: collections.Counter[tuple[Site, str]] = collections.Counter()
        self._process = f"{os.environ.get('RANK', '')} {os.path.basename(sys.argv[0]) if sys.argv else ''}"
        self._timed: dict[tuple[Site, str], dict[str, object]] = {}
        atexit.register(recorder.journal.reporting_failure()(self._save_times), os.getpid())

    def add(
        self,
        site: Site,
        args: Sequence[object],
        kwargs: Mapping[str, object],
        outputs: Sequence[torch.Tensor],
        copies: Sequence[Copy],
        **more: object,
    ) -> None:
        if self._steps is not None:
            self._steps.add(site, args, kwargs, outputs, copies, **more)
        place, layer, op, _, _ = site
        inputs = [t for t in tensors_in((args, list(kwargs.values())), []) if self._recorder.memory.storage_of(t)]
        subjects = inputs if op.name in _READS else outputs
        if not inputs or not subjects or torch._C._are_functorch_transforms_active():
            return
        key = (site, f"{self._process} {layer} {op.name} {tuple(subjects[0].shape)}")
        if key not in self._calls and len(self._calls) >= MAX_KINDS:
            return
        self._calls[key] += 1
        if self._calls[key] > ROUNDS_SAMPLED or subjects[0].is_cuda and torch.cuda.is_current_stream_capturing():
            return
        recorder, thread = self._recorder, self._recorder.threads.current
        thread.is_muted = True
        try:
            with torch._C._DisableTorchDispatch():
                if (
                    op.name not in _MOVES
                    and op.name not in _MAY_BE_UNSET
                    and not _is_view(subjects[0], inputs, op.name)
                ):
                    recorder.journal.note({"probe": key[1], "at": place, **_sample(subjects[0])})
                if self._calls[key] == 1 and _is_pure(op.name, op.form, args, kwargs):
                    seconds = _time(_function(op.name, op.form), args, kwargs, outputs[0])
                    layouts = str([tensor.stride() for tensor in inputs])
                    self._timed[key] = {"probe": key[1], "at": place, "layouts": layouts, "seconds": seconds}
        finally:
            thread.is_muted = False

    def _save_times(self, pid: int) -> None:
        for key, fields in self._timed.items() if pid == os.getpid() else ():
            self._recorder.journal.note({**fields, "calls": self._calls[key]})


def _is_view(result: torch.Tensor, inputs: Sequence[torch.Tensor], name: str) -> bool:
    shares = result.untyped_storage()._cdata == inputs[0].untyped_storage()._cdata
    return shares and result is not inputs[0] and not name.endswith("_")


def _sample(tensor: torch.Tensor) -> dict[str, object]:
    """Returns the elements at fixed places in row-major order, and a sum over all of them."""
    if tensor.numel() == 0 or tensor.is_quantized:
        return {"values": []}
    with torch.no_grad():
        tensor = tensor.detach()
        if tensor.is_complex():
            tensor = tensor.real + 2 * tensor.imag
        precise = tensor.element_size() >= 4 and not torch._C._is_any_autocast_enabled()
        tensor = tensor.to(torch.float32).nan_to_num(nan=12345.0, posinf=23456.0, neginf=-23456.0)
        places = [(k * 2654435761 + k * k) % tensor.numel() for k in range(1, SAMPLES + 1)]
        values = tensor.take(torch.tensor(places, device=tensor.device)).tolist()
        size = tensor.clamp(-1e15, 1e15).abs().mean().item()
    return {"values": [*values, size], "tolerance": 1e-3 if precise else 5e-2}


def _is_pure(name: str, form: str, args: Sequence[object], kwargs: Mapping[str, object]) -> bool:
    if name not in _PURE or form not in ("method", "function", "functional"):
        return False
    if name == "batch_norm":  # In training it updates its statistics.
        return form == "functional" and kwargs.get("training") is False
    if name == "scaled_dot_product_attention" and len(args) > 4 and args[4]:
        return False
    return not (kwargs.get("inplace") or kwargs.get("dropout_p") or kwargs.get("out") is not None)


def _function(name: str, form: str) -> Any:
    owner = {"method": torch.Tensor, "function": torch, "functional": torch.nn.functional}[form]
    return getattr(owner, "__getitem__" if name == "getitem" else name, None)


def _time(function: Any, args: Sequence[object], kwargs: Mapping[str, object], output: torch.Tensor) -> float:
    """Returns the least time of several runs of an op, with its backward if it has one, or 0 if it cannot be run."""
    leaves: list[torch.Tensor] = []

    def cut_off(value: Any) -> Any:
        if isinstance(value, torch.Tensor) and value.requires_grad and output.requires_grad:
            leaves.append(value.detach().requires_grad_())
            return leaves[-1]
        return type(value)(map(cut_off, value)) if type(value) in (list, tuple) else value

    def run() -> None:
        result = function(*own_args, **own_kwargs)
        if gradient is not None:
            torch.autograd.grad(result, leaves, gradient, allow_unused=True)

    # On a busy machine, an op's threads wait for each other far longer than they work.
    threads = 1 if output.is_cuda else torch.get_num_threads()
    try:
        if threads > 1:
            torch.set_num_threads(1)
        own_args, own_kwargs = cut_off(tuple(args)), {name: cut_off(value) for name, value in kwargs.items()}
        gradient = torch.ones_like(output) if leaves and torch.is_grad_enabled() else None
        if gradient is None:
            return _least_time(run, output)
        with torch.autograd.graph.saved_tensors_hooks(lambda t: t, lambda t: t):  # in place of a checkpoint's
            return _least_time(run, output)
    except (RuntimeError, TypeError):
        return 0
    finally:
        if threads > 1:
            torch.set_num_threads(threads)


def _least_time(run: Callable[[], None], output: torch.Tensor) -> float:
    times: list[float] = []
    while len(times) < MOST_RUNS and sum(times) < ENOUGH_SECONDS * (30 if len(times) < LEAST_RUNS else 1):
        if output.is_cuda:
            torch.cuda.synchronize(output.device)
        start = time.perf_counter()
        run()
        if output.is_cuda:
            torch.cuda.synchronize(output.device)
        times.append(time.perf_counter() - start)
    return min(times)
