"""Runs the recorded PyTorch cases again under autocast, in PyTorch and in tlayout."""

import gzip
import json
import os
import pathlib
import subprocess
import unittest
import warnings

import torch

CORPUS = pathlib.Path(__file__).parent.parent / "corpus"
EVERY = int(os.environ.get("AUTOCAST_EVERY", "10"))


def programs():
    for path in sorted(set(CORPUS.iterdir()) - {CORPUS / f"{kind}.jsonl.gz" for kind in ("values", "cross", "einops")}):
        with gzip.open(path, "rt") as lines:
            cases = [c for c in map(json.loads, lines) if "np." not in c["python"] and "error_step" not in c]
        for i, case in enumerate(cases[::EVERY]):
            # What a 16-bit convolution does depends on the CPU's instructions.
            if "conv" not in case["python"].lower():
                *before, last = case["python"].split("; ")
                if i % 2 and before:  # an operand that an earlier op under autocast would have given
                    before[0] = before[0].replace("x = ", "x = (", 1) + ").bfloat16()"
                yield "; ".join([*before, f"y = torch.autocast('cpu')(lambda: {last})()"])


def real_layout(program):
    names = {"torch": torch, "F": torch.nn.functional, "nn": torch.nn}
    try:
        exec(program, names)
    except (RuntimeError, ValueError, IndexError, TypeError, AssertionError):
        return None
    y = names["y"]
    return [list(y.shape), list(y.stride()), str(y.dtype).removeprefix("torch.")]


class AutocastTest(unittest.TestCase):
    def test_answers_are_right_or_refused(self):
        self.enterContext(warnings.catch_warnings(action="ignore"))
        lines = list(programs())
        command = [os.environ["TLAYOUT"], "explain", "--batch", "-"]
        batch = subprocess.run(command, input="\n".join(lines), capture_output=True, encoding="utf-8", check=False)
        wrong, answered = [], 0
        for program, report in zip(lines, map(json.loads, batch.stdout.splitlines()), strict=True):
            error = report.get("error")
            if error and error["kind"] != "rejected":
                continue
            answered += 1
            said = None if error else [report["result"][key] for key in ("shape", "strides", "dtype")]
            if said != (real := real_layout(program)):
                wrong.append(f"{program} gives {real}, not {said}")
        self.assertEqual(len(wrong), 0, "\n" + "\n".join(sorted(wrong, key=len)[:20]))
        self.assertGreater(answered, len(lines) // 3)
