"""Times `tlayout explain` beside an empty Go program and PyTorch, and shows how it scales."""

import contextlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from oracle.cases import generate

from .timing import in_turns, tlayout

CHAIN = "3x4 | T | reshape 12"
ONE_LINER = "import torch; print(torch.empty(3, 4).T.reshape(12).stride())"
LAYER = "nn.Linear(8, 3)(torch.randn(4, 8))"
DISTINCT_CHAINS = 20_000


def one_process(folder: Path) -> None:
    (folder / "empty.go").write_text("package main\n\nfunc main() {}\n")
    subprocess.run(["go", "build", "-o", "empty", "empty.go"], cwd=folder, check=True)
    static = {**os.environ, "CGO_ENABLED": "0"}
    subprocess.run(["go", "build", "-o", folder / "floor"], cwd=Path(__file__).parent / "floor", env=static, check=True)
    # A file that the linker wrote starts more slowly than a copy, as an installed program is.
    empty_path, floor_path, path = (
        str(shutil.copy(p, folder / f"copy{i}"))
        for i, p in enumerate([folder / "empty", folder / "floor", Path(tlayout())])
    )
    empty, floor, ours, as_json, huge, layer, python = in_turns(
        15,
        {
            "an empty Go program": ([empty_path], 10),
            "one that starts cobra, tablewriter and color": ([floor_path], 10),
            f'explain "{CHAIN}"': ([path, "explain", CHAIN], 10),
            "the same as JSON": ([path, "explain", "--json", CHAIN], 10),
            "the same on 1048576x1048576": ([path, "explain", "1048576x1048576 | T | reshape -1"], 10),
            f'explain "{LAYER}"': ([path, "explain", LAYER], 10),
            "the PyTorch one-liner": ([sys.executable, "-c", ONE_LINER], 1),
        },
    )
    print(f"  than the empty program: {ours.seconds / empty.seconds:.1f}x the time")
    print(f"  as JSON:                {as_json.seconds / empty.seconds:.1f}x the empty program's time")
    print(f"  the libraries alone:    {floor.seconds / empty.seconds:.1f}x the empty program's time")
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
    for count in (100_000, 1_000_000):
        (folder / f"{count}.txt").write_text("".join(cases[i % len(cases)]["chain"] + "\n" for i in range(count)))
    programs, batch = [case["python"] for case in cases], [tlayout(), "explain", "--batch"]
    pytorch_turns = [pytorch_seconds_per_chain(programs) for _ in range(3)]
    fewer, whole, quiet = in_turns(
        3,
        {
            "explain --batch, 100,000 random chains": ([*batch, str(folder / "100000.txt")], 1),
            "the same with 1,000,000": ([*batch, str(folder / "1000000.txt")], 1),
            "the same with -q": ([*batch, str(folder / "1000000.txt"), "-q"], 1),
        },
        worst_status=1,
    )
    theirs = statistics.median(pytorch_turns + [pytorch_seconds_per_chain(programs) for _ in range(2)]) * 1e6
    print(f"  a chain takes {theirs:.1f} µs in PyTorch")
    print(f"  with every step:        {whole.seconds:.1f} µs, {theirs / whole.seconds:.1f}x faster")
    print(f"  with only the result:   {quiet.seconds:.1f} µs, {theirs / quiet.seconds:.1f}x faster")
    print(f"  10x the lines:          {whole.peak_bytes / fewer.peak_bytes:.2f}x the memory\n")


def long_chains(folder: Path) -> None:
    for steps in (1_000, 10_000):
        (folder / f"{steps}.txt").write_text("4x6" + " | T | reshape 4 6" * (steps // 2))
    for command in (["explain", "--json"], ["explain"]):
        short, long = in_turns(
            3,
            {
                f"{' '.join(command)}, {steps:,} steps": (
                    [tlayout(), *command, "--file", str(folder / f"{steps}.txt")],
                    3,
                )
                for steps in (1_000, 10_000)
            },
        )
        print(f"  10x the steps:          {long.against(short)}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for benchmark in (one_process, batches, long_chains):
            benchmark(Path(folder))


if __name__ == "__main__":
    main()
