"""Runs the recorded PyTorch cases again on the meta device, in PyTorch and in tlayout."""

import gzip
import json
import os
import pathlib
import unittest
import warnings

import einops
import torch
from printing import disagreements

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
        shown = f"torch.set_default_device('meta'); {{}}; print({SHOWN})".format
        wrong, answered = disagreements(lines, shown, real_result)
        self.assertEqual(len(wrong), 0, "\n" + "\n".join(wrong[:40]))
        self.assertGreater(answered, len(lines) / 4)
