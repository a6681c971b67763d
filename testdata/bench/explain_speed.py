"""Times `tlayout explain` beside an empty Go program and PyTorch, and shows how it scales."""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import torch
from oracle.cases import generate

from .timing import Cost, measure, tlayout

CHAIN = "3x4 | T | reshape 12"
ONE_LINER = "import torch; print(torch.empty(3, 4).T.reshape(12).stride())"
LAYER = "nn.Linear(8, 3)(torch.randn(4, 8))"
DISTINCT_CHAINS = 20_000


def show(label: str, cost: Cost) -> Cost:
    print(f"{label:48}{cost}")
    return cost


def median(costs: Sequence[Cost]) -> Cost:
    return sorted(costs, key=lambda cost: cost.seconds)[len(costs) // 2]


def one_process(folder: Path) -> None:
    (folder / "empty.go").write_text("package main\n\nfunc main() {}\n")
    subprocess.run(["go", "build", "-o", "empty", "empty.go"], cwd=folder, check=True)
    commands = {
        "an empty Go program": ([str(folder / "empty")], 10),
        f'explain "{CHAIN}"': ([tlayout(), "explain", CHAIN], 10),
        "the same on 1048576x1048576": ([tlayout(), "explain", "1048576x1048576 | T | reshape -1"], 10),
        f'explain "{LAYER}"': ([tlayout(), "explain", LAYER], 10),
        "the PyTorch one-liner": ([sys.executable, "-c", ONE_LINER], 1),
    }
    # The commands take short turns, so that a busy moment slows them all alike.
    rounds = [[measure(command, runs) for command, runs in commands.values()] for _ in range(15)]
    empty, ours, huge, layer, python = map(show, commands, map(median, zip(*rounds)))
    print(f"  than the empty program: {ours.seconds / empty.seconds:.1f}x the time")
    print(f"  than the one-liner:     {python.seconds / ours.seconds:.0f}x faster")
    print(f"  with a layer:           {layer.seconds / ours.seconds:.1f}x the time")
    print(f"  10^11 x the elements:   {huge.seconds / ours.seconds:.1f}x the time\n")


def pytorch_seconds_per_chain(programs: list[str]) -> float:
    """Evaluates each text and prints its result's layout, in this process, after the import."""
    names = {"torch": torch}
    with open(os.devnull, "w") as nowhere:
        start = time.perf_counter()
        for program in programs:
            with contextlib.suppress(RuntimeError, ValueError, IndexError, TypeError):
                x = eval(program, names)
                print(tuple(x.shape), x.stride(), x.storage_offset(), x.is_contiguous(), file=nowhere)
        return (time.perf_counter() - start) / len(programs)


def batches(folder: Path) -> None:
    cases = [case for case in generate(1, DISTINCT_CHAINS, "torch") if "chain" in case]
    costs = []
    for count in (100_000, 1_000_000):
        with open(folder / "chains.txt", "w") as file:
            file.writelines(cases[i % len(cases)]["chain"] + "\n" for i in range(count))
        command = [tlayout(), "explain", "--json", "--batch", str(folder / "chains.txt")]
        turns, pytorch_turns = [], []
        for _ in range(3):
            turns.append(measure(command, runs=1, worst_status=1))
            pytorch_turns.append(pytorch_seconds_per_chain([case["python"] for case in cases]))
        costs.append(show(f"explain --batch, {count:,} random chains", median(turns)))
    ours, theirs = costs[-1].seconds / count, statistics.median(pytorch_turns)
    print(f"  a chain takes {ours * 1e6:.1f} µs, and {theirs * 1e6:.1f} µs in PyTorch: {theirs / ours:.1f}x faster")
    print(f"  10x the lines:          {costs[1].peak_bytes / costs[0].peak_bytes:.2f}x the memory\n")


def long_chains(folder: Path) -> None:
    for flags in (["--json"], []):
        costs = []
        for steps in (1_000, 10_000):
            (folder / "long.txt").write_text("4x6" + " | T | reshape 4 6" * (steps // 2))
            command = [tlayout(), "explain", *flags, "--file", str(folder / "long.txt")]
            costs.append(show(f"{' '.join(['explain', *flags])}, {steps:,} steps", measure(command, runs=11)))
        print(f"  10x the steps:          {costs[1].seconds / costs[0].seconds:.1f}x the time")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for benchmark in (one_process, batches, long_chains):
            benchmark(Path(folder))


if __name__ == "__main__":
    main()
