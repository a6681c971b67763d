"""Shows that time and memory grow in step with the input: each command runs at a usual size and at ten times that."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from .timing import measure, tlayout

# Each takes an empty folder and a size, writes an input there, and returns the arguments that name it.
Input = Callable[[Path, int], list[str]]

PRELUDE = "import torch\nx = torch.randn(64, 32)\n"


def write(path: Path, text: str) -> str:
    path.write_text(text)
    return str(path)


def findings(folder: Path, count: int) -> list[str]:
    chains = (f"{i % 97 + 2}x{i % 13 + 2} | T | reshape -1 | assert no-copy\n" for i in range(count))
    return [write(folder / "chains.tl", "".join(chains))]


def files(folder: Path, count: int) -> list[str]:
    for i in range(count):
        write(folder / f"model{i}.py", PRELUDE + "x.T.reshape(-1)  # tlayout: assert no-copy\n")
    return [str(folder)]


def steps(folder: Path, count: int) -> list[str]:
    return ["--file", write(folder / "chain.txt", "4x6" + " | T | reshape 4 6" * (count // 2))]


def steps_on_each_side(folder: Path, count: int) -> list[str]:
    return steps(folder, count) * 2


def edits(folder: Path, count: int) -> list[str]:
    lines = (f"y{i} = (x.T.contiguous() * {i + 2}).sum()\n" for i in range(count))
    return [write(folder / "edits.py", PRELUDE + "".join(lines))]


def writes(folder: Path, count: int) -> list[str]:
    body = "    y = x.T.contiguous()\n    y += 1\n    z = x.clone() * y.T\n    x[0] = 1\n"
    return [write(folder / "writes.py", f"{PRELUDE}for _ in range({count // 2}):\n{body}")]


CASES: list[tuple[str, Input, int]] = [
    *((f"check --format {name}", findings, 10_000) for name in ("text", "json", "github", "sarif", "junit")),
    ("check", files, 200),
    ("diff", steps_on_each_side, 1_000),
    ("fix", edits, 50),
    ("fix", writes, 400),
    ("explain", edits, 50),
    ("explain --fixes --access", steps, 1_000),
    ("explain --format svg", steps, 200),
]


def main() -> None:
    print(f"{'':45}{'that size':>23}{'ten times the size':>23}{'time':>8}{'memory':>8}")
    for command, make, size in CASES:
        start = [tlayout(), *command.split()]
        with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
            usual = measure([*start, *make(Path(first), size)], runs=1, worst_status=1)
            large = measure([*start, *make(Path(second), 10 * size)], runs=1, worst_status=1, warm_ups=0)
        label = f"{command}, {size:,} {make.__name__.replace('_', ' ')}"
        time, memory = large.seconds / usual.seconds, large.peak_bytes / usual.peak_bytes
        print(f"{label:45}{usual}{large}{time:7.1f}x{memory:7.1f}x")


if __name__ == "__main__":
    main()
