"""Prints how many times longer a 768-wide transformer, and loops over tiny tensors, take under `tlayout trace`.

    TLAYOUT=bin/tlayout python testdata/bench/trace_overhead.py

Traced and untraced runs alternate, and the fastest of each kind counts.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

PROGRAMS = Path(__file__).resolve().parents[1] / "live" / "programs"
WORKLOAD = """
import sys, time, torch
from models import GptBlock

layers, batch, length, steps = map(int, sys.argv[1:])
model = torch.nn.Sequential(*(GptBlock(768, 12) for _ in range(layers)))
x = torch.randn(batch, length, 768)
start = time.perf_counter()
for _ in range(steps):
    model.zero_grad()
    model(x).square().mean().backward()
print(time.perf_counter() - start)
"""
TINY_LOOPS = """
import time, timeit, torch

torch.set_num_threads(1)
x, layer = torch.randn(4, 6), torch.nn.Sequential(torch.nn.Linear(6, 6), torch.nn.ReLU(), torch.nn.Linear(6, 6))
for name, body in {
    "arithmetic": lambda: (x * 2 + x).relu().sum(),
    "one op in five copies": lambda: (x.t().reshape(24) * 2 + 1).sum(),
    "training steps": lambda: layer(x).square().mean().backward(),
    "nothing but copies": lambda: x.t().reshape(24),
}.items():
    print(name, min(timeit.repeat(body, timer=time.process_time, number=2000, repeat=7)) / 2000, sep=":")
"""


class Timing(NamedTuple):
    """Seconds for the whole command, and for its training steps alone."""

    command: float
    steps: float


def measure(command: list[str]) -> Timing:
    start = time.perf_counter()
    done = subprocess.run(command, cwd=PROGRAMS, stdout=subprocess.PIPE, text=True, check=True)
    return Timing(time.perf_counter() - start, float(done.stdout.splitlines()[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in {"layers": 4, "batch": 2, "length": 128, "steps": 5, "rounds": 3}.items():
        parser.add_argument(f"--{name}", type=int, default=default, help=f"default {default}")
    options = parser.parse_args()
    sizes = (options.layers, options.batch, options.length, options.steps)
    plain = [sys.executable, "-B", "-c", WORKLOAD, *map(str, sizes)]
    traced = [os.path.abspath(os.environ["TLAYOUT"]), "trace", "--", *plain]

    rounds = [(measure(plain), measure(traced)) for _ in range(options.rounds)]
    print("{} layers of width 768, batch {}, length {}, {} steps".format(*sizes))
    for index, label in enumerate(("whole command", "training steps")):
        before = min(untraced[index] for untraced, _ in rounds)
        after = min(with_tracer[index] for _, with_tracer in rounds)
        print(f"{label:15} untraced {before:6.2f} s  traced {after:6.2f} s  ratio {after / before:.2f}")

    print("loops over 4x6 tensors, in CPU time")
    tiny = [sys.executable, "-B", "-c", TINY_LOOPS]
    outputs = (subprocess.check_output(c, text=True) for c in (tiny, [traced[0], "trace", "-o", os.devnull, *tiny]))
    for lines in zip(*(output.splitlines() for output in outputs), strict=True):
        before, after = (float(line.partition(":")[2]) * 1e6 for line in lines)
        label = lines[0].partition(":")[0]
        print(f"{label:22} untraced {before:6.1f} us  traced {after:6.1f} us  ratio {after / before:.1f}")


if __name__ == "__main__":
    main()
