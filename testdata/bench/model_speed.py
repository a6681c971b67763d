"""Times `tlayout explain` on Python models, beside PyTorch on the meta device.

$PROGRAMS may name a file of other modules to time: one JSON object a line, with a whole program as its "python".
"""

import ast
import contextlib
import io
import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import torch

from .timing import in_turns, tlayout

PROGRAMS = Path(__file__).parent / "programs"


def modules() -> list[str]:
    if path := os.environ.get("PROGRAMS"):
        return [json.loads(line)["python"] for line in Path(path).read_text().splitlines()]
    body = ast.parse((PROGRAMS / "modules.py").read_text()).body
    imports = "\n".join(ast.unparse(node) for node in body if isinstance(node, ast.Import | ast.ImportFrom))
    classes = [node for node in body if isinstance(node, ast.ClassDef)]
    return [f"{imports}\n{ast.unparse(node)}\n{node.name}()(torch.rand(4, 4, 4, 4))" for node in classes] * 100


def pytorch_seconds(program: str) -> float | None:
    """None if the program needs values, which the meta device does not have."""
    start = time.perf_counter()
    with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()), torch.device("meta"):
        exec(program, {"__name__": "__main__"})
        return time.perf_counter() - start
    return None


def small_modules() -> None:
    """Sends one line at a time and waits for its answer, so that each is timed alone."""
    programs = modules()
    theirs = [pytorch_seconds(program) for program in programs * 2][len(programs) :]  # The first round warms PyTorch.
    ours = []
    with subprocess.Popen(
        [tlayout(), "explain", "--batch", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as batch:
        assert batch.stdin and batch.stdout
        for program in programs:
            line, start = json.dumps({"input": program}).encode() + b"\n", time.perf_counter()
            batch.stdin.write(line)
            batch.stdin.flush()
            batch.stdout.readline()
            ours.append(time.perf_counter() - start)
    pairs = [(our, their) for our, their in zip(ours, theirs) if their is not None]
    our_median, their_median = map(statistics.median, zip(*pairs))
    print(
        f"{len(pairs):,} modules: {our_median * 1000:.2f} ms at the median, and {their_median * 1000:.2f} ms in PyTorch"
    )
    print(f"  than a warm PyTorch:    {their_median / our_median:.1f}x faster\n")


def gpt2() -> None:
    def explain(depth: int, sizes: str, *flags: str) -> tuple[list[str], int]:
        call = f"GPT2({depth})(torch.zeros({sizes}, dtype=torch.long))"
        return [tlayout(), "explain", *flags, str(PROGRAMS / "gpt2.py"), "--call", call], 3

    on_meta = (
        PROGRAMS / "gpt2.py"
    ).read_text() + "with torch.device('meta'): print(GPT2()(torch.zeros(8, 1024, dtype=torch.long)).stride())"
    python, numbers, names, as_json, deep = in_turns(
        5,
        {
            "GPT-2 XL in PyTorch": ([sys.executable, "-c", on_meta], 1),
            "explain, with its suggested edits": explain(48, "8, 1024"),
            "the same with a named batch and length": explain(48, "B, T"),
            "explain --json": explain(48, "8, 1024", "--json"),
            "the same with 480 layers": explain(480, "8, 1024", "--json"),
        },
    )
    print(f"  than PyTorch:           {python.seconds / numbers.seconds:.0f}x faster")
    print(f"  with named sizes:       {python.seconds / names.seconds:.0f}x faster")
    print(f"  10x the layers:         {deep.against(as_json)}")


if __name__ == "__main__":
    small_modules()
    gpt2()
