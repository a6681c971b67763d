"""Runs the recorded PyTorch cases again on the meta device, in PyTorch and in tlayout."""

import gzip
import json
import os
import pathlib
import subprocess
import unittest
import warnings

import einops
import torch

CORPORA = pathlib.Path(os.environ.get("META_CORPORA", pathlib.Path(__file__).parent.parent / "corpus"))
EVERY = int(os.environ.get("META_EVERY", "10"))
SHOWN = "y.shape, y.stride(), y.storage_offset(), y.dtype, y.device, y.requires_grad"


def programs():
    for path in sorted(CORPORA.glob("*.jsonl.gz")):
        with gzip.open(path, "rt") as lines:
            cases = [case for case in map(json.loads, lines) if case.get("framework") == "torch" and "steps" in case]
        for case in cases[::EVERY]:
            *before, last = case["python"].split("; ")
            if "np." not in case["python"]:
                yield "; ".join([*before, f"y = {last}"])


def real_result(program):
    names = {"torch": torch, "F": torch.nn.functional, "nn": torch.nn, "einops": einops, **vars(einops)}
    try:
        with torch.device("meta"):
            exec(program, names)
    except Exception:
        return None
    return [" ".join(map(str, eval(SHOWN, names)))]


class MetaTest(unittest.TestCase):
    def test_answers_are_right_or_refused(self):
        self.enterContext(warnings.catch_warnings(action="ignore"))
        lines = list(programs())
        text = "\n".join(f"torch.set_default_device('meta'); {line}; print({SHOWN})" for line in lines)
        command = [os.environ["TLAYOUT"], "explain", "--batch", "-"]
        batch = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=False)
        wrong, answered = [], 0
        for program, report in zip(lines, map(json.loads, batch.stdout.splitlines()), strict=True):
            error = report.get("error")
            if report.get("unknown") or error and error["kind"] != "rejected":
                continue
            answered += 1
            if (ours := None if error else report["printed"]) != (real := real_result(program)):
                wrong.append(f"{program}\n  ours {ours}\n  real {real}")
        self.assertFalse(wrong, "\n".join(["", *wrong]))
        self.assertGreater(answered, len(lines) / 4)
