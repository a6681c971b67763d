"""Measures, with PyTorch's profiler, the copies that an op makes of its operands."""

import math
from collections.abc import Callable
from typing import Any

import torch

# The profiler names dtypes as C++ does.
ITEM_SIZES = {
    **{"bool": 1, "unsigned char": 1, "signed char": 1, "short int": 2, "int": 4, "long int": 8},
    **{"c10::Half": 2, "c10::BFloat16": 2, "float": 4, "double": 8},
    **{"c10::complex<c10::Half>": 4, "c10::complex<float>": 8, "c10::complex<double>": 16},
}

# A copy_ inside one of these fills a temporary. Any other writes an op's output, as addmm does with its bias.
DUPLICATING_OPS = ("aten::clone", "aten::_to_copy")


def measure(run: Callable[[], object]) -> int:
    """The bytes that `run` writes to clones and casts of tensors with at least one dim."""
    with torch.autograd.profiler.profile(record_shapes=True) as profiler:
        run()
    events: list[Any] = profiler.kineto_results.events()
    spans = [(event.start_ns(), event.end_ns()) for event in events if event.name() in DUPLICATING_OPS]
    total = 0
    for event in events:
        if event.name() != "aten::copy_" or not event.shapes()[0]:
            continue
        if any(start <= event.start_ns() and event.end_ns() <= end for start, end in spans):
            total += math.prod(event.shapes()[0]) * ITEM_SIZES[event.dtypes()[0]]
    return total
