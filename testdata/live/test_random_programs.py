"""For random programs, tlayout prints what Python does, or says that it cannot. PROGRAMS sets how many."""

import collections
import itertools
import json
import os
import re
import subprocess
import sys
import unittest
import unittest.mock
import warnings
from typing import Any

from random_programs import Writer

SEED = int(os.environ.get("SEED", "1"))
PROGRAMS = int(os.environ.get("PROGRAMS", "400"))
PER_RUN = 500
PLACEHOLDER = re.compile("<unknown>|<float>|<large integer>")


def run_python(program: str) -> list[str]:
    lines: list[str] = []
    names = {"__name__": "__main__", "print": lambda *values: lines.extend(" ".join(map(str, values)).split("\n"))}
    exec(compile(program, "program.py", "exec"), names)
    return lines.copy()  # generators may still print when they are freed


def run_tlayout(programs: list[str]) -> list[dict[str, Any]]:
    batch = "".join(json.dumps({"input": program}) + "\n" for program in programs)
    command = [os.environ["TLAYOUT"], "explain", "--json", "--batch", "-"]
    done = subprocess.run(command, input=batch, capture_output=True, encoding="utf-8", check=False)
    if done.stderr:
        raise RuntimeError(done.stderr)
    return [json.loads(line) for line in done.stdout.split("\n")[:-1]]


def compare(wanted: list[str], answer: dict[str, Any]) -> tuple[str, str]:
    """Returns "same", "partly unknown", "refused" or "wrong", and the first difference."""
    error, verdict = answer.get("error"), "same"
    for number, (theirs, ours) in enumerate(itertools.zip_longest(wanted, answer.get("printed", ())), 1):
        if ours is None and error and error["kind"] != "rejected":
            return "refused", error["message"]
        if ours is not None and PLACEHOLDER.search(ours):
            verdict = "partly unknown"
        elif ours != theirs:
            return "wrong", f"line {number} of the output is {ours!r}, not {theirs!r} (error: {error})"
    return ("wrong", error["message"]) if error else (verdict, "")


class RandomPrograms(unittest.TestCase):
    def test_each_prints_the_same_or_is_refused(self) -> None:
        self.enterContext(warnings.catch_warnings(action="ignore"))
        self.enterContext(unittest.mock.patch("sys.unraisablehook", lambda _: None))
        counts: collections.Counter[str] = collections.Counter()
        for numbers in itertools.batched(range(PROGRAMS), PER_RUN):
            programs = [Writer(f"{SEED} {number}").program() for number in numbers]
            for program, answer in zip(programs, run_tlayout(programs), strict=True):
                verdict, difference = compare(run_python(program), answer)
                counts[verdict] += 1
                if verdict == "wrong" and counts[verdict] <= 3:
                    with self.subTest(difference):
                        self.fail(program)
        print(dict(counts), file=sys.stderr)
        self.assertEqual(counts["wrong"], 0)
        self.assertGreater(counts["same"], 0.5 * PROGRAMS)
        self.assertLess(counts["refused"], 0.2 * PROGRAMS)
