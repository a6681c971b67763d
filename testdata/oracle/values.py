"""Runs random straight-line programs on small tensors, and records their values and how they print.

The arguments are a seed and the number of programs. This records the corpus that internal/values replays:

    PYTHONPATH=testdata python -m oracle.values 1 1000 | gzip -9n > testdata/corpus/values.jsonl.gz
"""

import json
import random
import sys
import warnings
from typing import Any

import einops
import numpy as np
import torch

from .value_lines import Writer

MODULES = {"torch": torch, "np": np, "F": torch.nn.functional, "einops": einops}


def observe(name: str, value: Any) -> dict[str, str]:
    elements = " ".join(map(repr, value.reshape(-1).tolist()))
    seen = {"name": name, "elements": elements, "repr": repr(value)}
    if not isinstance(value, torch.Tensor):
        seen["str"] = str(value)
    return seen


def is_tensor(value: object) -> bool:
    return isinstance(value, (torch.Tensor, np.ndarray, np.generic))


def record(rng: random.Random) -> dict[str, Any]:
    """Returns the lines of one program, each with the variables that it made or changed."""
    variables: dict[str, Any] = {}
    writer = Writer(rng, variables)
    latest: dict[str, dict[str, str]] = {}
    lines: list[dict[str, Any]] = []
    length = rng.randint(3, 10)
    for _ in range(4 * length):
        line, scope, failed = writer.line(), {**MODULES, **variables}, False
        try:
            exec(line, scope)
        except Exception:
            failed = True
        tensors = {name: value for name, value in scope.items() if is_tensor(value)}
        made_other = any(name.startswith("v") and name not in tensors for name in scope)
        if made_other or any(np.prod(value.shape) > 5000 for value in tensors.values()):
            break
        changed = [seen for name, value in tensors.items() if (seen := observe(name, value)) != latest.get(name)]
        if failed and changed:  # it wrote before it raised
            break
        if not failed:
            variables.update(tensors)
            latest.update({seen["name"]: seen for seen in changed})
            lines.append({"line": line, "changed": changed})
        if len(lines) == length:
            break
    return {"lines": lines}


def main() -> None:
    seed, count = map(int, sys.argv[1:])
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    np.random.seed(seed)
    rng = random.Random(seed)
    for _ in range(count):
        print(json.dumps(record(rng), separators=(",", ":")))


if __name__ == "__main__":
    main()
