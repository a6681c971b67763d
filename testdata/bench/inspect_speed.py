"""Times `tlayout inspect` beside torch.load(mmap=True), and shows how it scales. The binary is in $TLAYOUT.

The checkpoints are sparse files, so the run needs little disk or memory. Linux and macOS only.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# Checkpoints are written by another process: a child's peak memory starts from its parent's.
WRITE = """
import sys, torch
count, elements = int(sys.argv[2]), int(sys.argv[3])
with torch.serialization.skip_data():
    torch.save({f"layers.{i}.weight": torch.empty(elements // 4, 4) for i in range(count)}, sys.argv[1])
"""
LOAD = """
import sys, torch
state = torch.load(sys.argv[1], mmap=True, weights_only=True)
print(sum(not t.is_contiguous() for t in state.values()))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds * 1000:9.1f} ms {self.peak_bytes / 1e6:7.1f} MB"


def run_once(command: list[str]) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, command)
    return Cost(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024))


def measure(command: list[str], runs: int) -> Cost:
    """The median time and the highest peak, after one run that warms the page cache."""
    costs = [run_once(command) for _ in range(runs + 1)][1:]
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.peak_bytes for cost in costs))


def inspect_new(path: Path, tensors: int, total_bytes: int) -> Cost:
    elements = total_bytes // tensors // 4
    subprocess.run([sys.executable, "-c", WRITE, path, str(tensors), str(elements)], check=True)
    cost = measure([os.environ["TLAYOUT"], "inspect", str(path)], runs=11)
    print(f"tlayout inspect       {tensors:7,} tensors {path.stat().st_size / 1e9:6.2f} GB {cost}")
    return cost


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.pt"
        small = inspect_new(path, 1_000, 10**7)
        large = inspect_new(path, 1_000, 10**10)
        python = measure([sys.executable, "-c", LOAD, str(path)], runs=3)
        print(f"torch.load(mmap=True) the same file{'':13}{python}")
        many = inspect_new(path, 10_000, 10**6)
        most = inspect_new(path, 100_000, 10**7)
    print(f"\nthan torch.load:     {python.seconds / large.seconds:.0f}x faster, ", end="")
    print(f"{python.peak_bytes / large.peak_bytes:.0f}x less memory")
    print(f"1,000x the data:     {large.seconds / small.seconds:.1f}x the time")
    print(f"10x the tensors:     {most.seconds / many.seconds:.1f}x the time")


if __name__ == "__main__":
    main()
