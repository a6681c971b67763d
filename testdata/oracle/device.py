"""Runs PyTorch cases on the CPU and on CUDA, and records both answers.

Both come from one build of PyTorch, so a difference is the device's and not the version's.
"""

import hashlib
import multiprocessing
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

import einops
import numpy as np
import torch

from .hidden_copies import DUPLICATING_OPS
from .observe import Record, tensor_layout

BATCH = 300  # Cases for one process, which takes a few seconds to start CUDA.


def case_id(python: str) -> str:
    """Names a case by its text, so that a recording can stand apart from the cases."""
    return hashlib.sha256(python.encode()).hexdigest()[:16]


def record_on_cuda(cases: Sequence[Record]) -> Iterator[Record]:
    """Yields a header that names the machine, then the answers to each case."""
    yield {"torch": torch.__version__, "cuda": torch.version.cuda, "gpu": torch.cuda.get_device_name()}
    batches = [cases[start : start + BATCH] for start in range(0, len(cases), BATCH)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for records in pool.map(record_batch, batches):
            yield from records


def record_batch(cases: Sequence[Record]) -> list[Record]:
    texts = [case["python"] for case in cases]
    records = []
    for case, cpu, cuda in zip(cases, _supervise(texts, "cpu"), _supervise(texts, "cuda")):
        named = {"op": case["op"]} if "op" in case else {}
        records.append({"id": case_id(case["python"]), **named, "cuda": cuda, **({} if cpu == cuda else {"cpu": cpu})})
    return records


def _supervise(texts: Sequence[str], device: str) -> list[Record]:
    """A failed assertion in a CUDA kernel ruins its process, so another one takes over after that case."""
    answers: list[Record] = []
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    while len(answers) < len(texts):
        receiver, sender = context.Pipe(duplex=False)
        worker = context.Process(target=_work, args=(texts[len(answers) :], device, sender))
        worker.start()
        sender.close()
        try:
            while len(answers) < len(texts):
                answers.append(receiver.recv())
        except EOFError:
            answers.append({"error": "crash"})
        worker.join()
    return answers


def _work(texts: Sequence[str], device: str, answers: Connection) -> None:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    if device == "cuda":
        # set_default_device is a function mode, and that would switch off the fused paths of torch.nn.
        torch.set_default_tensor_type("torch.cuda.FloatTensor")
    for text in texts:
        python = text.replace("device='cpu'", f"device='{device}'")
        answer = _answer(python, integer=0)
        if "error" in answer:
            answer = _answer(python, integer=1)  # Indices count from 0, but pivots from 1.
        if device == "cuda":
            torch.cuda.synchronize()
        answers.send(answer)


class _FillingTorch:
    """Stands for torch. Its empty tensors hold values that ops accept, since garbage indices would crash kernels."""

    def __init__(self, integer: int) -> None:
        self._integer = integer
        self.made: list[torch.Tensor] = []

    def __getattr__(self, name: str) -> Any:
        real = getattr(torch, name)
        return self._filling(real) if name in ("empty", "empty_strided") else real

    def _filling(self, create: Callable[..., torch.Tensor]) -> Callable[..., torch.Tensor]:
        def create_and_fill(*args: Any, **kwargs: Any) -> torch.Tensor:
            tensor = create(*args, **kwargs)
            self.made.append(tensor)
            data = tensor.detach()
            data.untyped_storage().fill_(0)  # type: ignore[attr-defined]
            if data.is_floating_point() or data.is_complex():
                data.fill_(1 / 64)  # With this diagonal: probabilities, and positive definite matrices.
                if data.ndim >= 2:
                    data.diagonal(0, -2, -1).fill_(0.75)
            elif self._integer:
                data.fill_(self._integer)
            return tensor

        return create_and_fill


def _answer(python: str, integer: int) -> Record:
    filling = _FillingTorch(integer)
    names: dict[str, Any] = {"torch": filling, "F": torch.nn.functional, "nn": torch.nn, "np": np, **vars(einops)}
    statements, _, expression = python.rpartition("; ")
    try:
        with torch.autograd.profiler.profile(record_shapes=True) as profiler:
            exec(statements, names)
            result = eval(expression, names)
        answer = {**tensor_layout(result), "device": result.device.type}
        if filling.made:
            answer["shares_input"] = result.untyped_storage()._cdata == filling.made[0].untyped_storage()._cdata
    except Exception as error:
        return {"error": type(error).__name__}
    events = sorted(profiler.kineto_results.events(), key=lambda event: event.start_ns())
    answer["copies"] = [
        [event.name().removeprefix("aten::"), event.shapes()[0], event.dtypes()[0]]
        for event in events
        if event.name() in DUPLICATING_OPS and event.shapes()[0]
    ]
    return answer
