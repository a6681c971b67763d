"""Times `tlayout inspect` beside torch.load(mmap=True), and shows how it scales. The binary is in $TLAYOUT.

The checkpoints are sparse files, so the run needs little disk or memory. Linux and macOS only.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from .timing import Cost, measure, tlayout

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


def inspect_new(path: Path, tensors: int, total_bytes: int) -> Cost:
    elements = total_bytes // tensors // 4
    subprocess.run([sys.executable, "-c", WRITE, path, str(tensors), str(elements)], check=True)
    cost = measure([tlayout(), "inspect", str(path)], runs=11)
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
