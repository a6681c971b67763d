"""Times the loops of `tlayout bench` beside NumPy's and PyTorch's, on one thread. The binary is in $TLAYOUT.

The two sides take turns, and each figure is the best of all its runs, so that a busy machine matters little.
"""

import json
import os
import subprocess
import timeit
from collections.abc import Callable

import numpy as np
import torch

ROUNDS = 5
RUNS = 15
RUN_SECONDS = 0.001  # about as in tlayout bench


def best_pass(loop: Callable[[], object]) -> float:
    passes = int(RUN_SECONDS / min(timeit.repeat(loop, number=1, repeat=3))) + 1
    return min(timeit.repeat(loop, number=passes, repeat=RUNS)) / passes


def ours(size: int) -> dict[str, float]:
    command = [os.environ["TLAYOUT"], "bench", "--json", f"--runs={RUNS}", f"{size}x{size} | T"]
    report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    return {loop: report[loop]["min_seconds"] for loop in ("add_contiguous", "add_layout", "copy")}


def theirs(size: int) -> dict[str, tuple[str, Callable[[], object]]]:
    """The frameworks' counterpart of each of our loops. The adds write to a buffer that exists, as ours do."""
    a, b, out = (np.ones((size, size), np.float32) for _ in range(3))
    x, y, result = (torch.ones(size, size) for _ in range(3))
    return {
        "add_contiguous": ("np.add(a, b, out=c)", lambda: np.add(a, b, out=out)),
        "add_layout": ("torch.add(a.T, b, out=c)", lambda: torch.add(x.T, y, out=result)),
        "copy": ("a.T.contiguous()", lambda: x.T.contiguous()),
    }


def main() -> None:
    torch.set_num_threads(1)
    print(f"float32, one thread, best of {ROUNDS * RUNS}; NumPy {np.__version__}, PyTorch {torch.__version__}")
    print(f"{'size':10}{'loop':15}{'tlayout':>10}  {'beside':25}{'':>10}{'ours/theirs':>13}")
    for size in (1024, 1000):
        loops = theirs(size)
        rounds = [(ours(size), {name: best_pass(loop) for name, (_, loop) in loops.items()}) for _ in range(ROUNDS)]
        for name, (code, _) in loops.items():
            our, their = (min(times[side][name] for times in rounds) * 1000 for side in (0, 1))
            print(f"{f'{size}x{size}':10}{name:15}{our:7.3f} ms  {code:25}{their:7.3f} ms{our / their:13.2f}")


if __name__ == "__main__":
    main()
