"""`python profiled.py SCRIPT ARG...` runs a script under PyTorch's profiler, and prints its layout copies as JSON.

It shares no code and no method with the tracer: it judges each aten::copy_ by the ops around it.
"""

import json
import math
import runpy
import sys
from collections.abc import Iterator
from typing import Any

import torch

RELAYOUTS = {"aten::contiguous", "aten::reshape", "aten::flatten"}
FORMATS = (0, 2, 3)  # contiguous, channels_last and channels_last_3d
BLAS = {"aten::mm", "aten::addmm", "aten::addmm_", "aten::bmm", "aten::baddbmm"}


def is_layout_copy(copy: Any, above: list[str]) -> bool:
    target, source = copy.extra_fields.inputs[:2]
    if above[-1:] == ["aten::clone"]:
        if len(above) > 1:
            return above[-2] in RELAYOUTS | BLAS
        # The program's own clone counts if it names a format, and that moves elements.
        moves = any(size > 1 and a != b for size, a, b in zip(target.sizes, source.strides, target.strides))
        return moves and copy.parent.extra_fields.inputs[-1] in FORMATS
    if above[-1:] in (["aten::_to_copy"], ["torch::autograd::AccumulateGrad"]):
        moved = bool(source.strides != target.strides)
        chose_format = above[-1] != "aten::_to_copy" or copy.parent.extra_fields.inputs[-1] in FORMATS
        return moved and chose_format and source.dtype == target.dtype
    return False


def copies(event: Any, above: list[str]) -> Iterator[tuple[str, int]]:
    if event.name == "aten::copy_" and is_layout_copy(event, above):
        target = event.extra_fields.inputs[0]
        backward = any(name.startswith("autograd::engine") for name in above)
        yield "backward" if backward else "forward", math.prod(target.sizes) * target.dtype.itemsize
    for child in event.children:
        yield from copies(child, [*above, event.name])


def main() -> None:
    del sys.argv[0]
    profile: Any = torch.autograd.profiler.profile
    with profile(record_shapes=True, use_kineto=True) as session:
        runpy.run_path(sys.argv[0], run_name="__main__")
    totals = {phase: {"calls": 0, "bytes": 0} for phase in ("forward", "backward")}
    for root in session.kineto_results.experimental_event_tree():
        for phase, size in copies(root, []):
            totals[phase]["calls"] += 1
            totals[phase]["bytes"] += size
    print(json.dumps(totals))


if __name__ == "__main__":
    main()
