"""Runs the recorded PyTorch cases again on complex, conjugated and negated tensors, in PyTorch and in tlayout."""

import gzip
import json
import os
import pathlib
import re
import unittest
import warnings

import torch
from printing import disagreements

CORPUS = pathlib.Path(__file__).parent.parent / "corpus"
EVERY = int(os.environ.get("CONJUGATES_EVERY", "10"))
NEED_POSITIVE_VALUES = "bernoulli|poisson|cholesky|lu_factor"


def programs():
    for kind in ("torch", "compute", "pointwise", "linalg", "rearrange"):
        with gzip.open(CORPUS / f"{kind}.jsonl.gz", "rt") as lines:
            cases = [c for c in map(json.loads, lines) if "np." not in c["python"] and "error_step" not in c]
        for i, case in enumerate(cases[::EVERY]):
            *before, last = re.sub(r"torch\.float(32|64)?\b(?![_(])", "torch.cfloat", case["python"]).split("; ")
            if before and i % 2:
                before[0] += ".conj()"
            elif i % 2:  # the source is the innermost call
                last = re.sub(r"(torch\.\w+\([^;]*?dtype=torch\.c\w+\))", r"\1.conj()", last, count=1)
            if re.search("cfloat|cdouble|complex", program := "; ".join([*before, f"y = {last}"])):
                yield program
            source = r"torch\.(ones|zeros|empty)\((\d+|\([\d, ]*\))\)"  # of float32
            negated = r"torch.\1(\2, dtype=torch.cfloat).conj().imag"
            *before, last = re.sub(source, negated, case["python"], count=1).split("; ")
            program = "; ".join([*before, f"y = {last}"])
            if ".conj().imag" in program and not re.search(NEED_POSITIVE_VALUES, program):
                yield program


def real_result(program):
    names = {"torch": torch, "F": torch.nn.functional, "nn": torch.nn}
    try:
        exec(program, names)
    except (RuntimeError, ValueError, IndexError, TypeError, AssertionError):
        return None
    return [f"{names['y'].shape} {names['y'].stride()} {names['y'].is_conj()} {names['y'].is_neg()}"]


class ConjugatesTest(unittest.TestCase):
    def test_answers_are_right_or_refused(self):
        self.enterContext(warnings.catch_warnings(action="ignore"))
        lines = list(programs())
        shown = "{}; print(y.shape, y.stride(), y.is_conj(), y.is_neg())".format
        wrong, answered = disagreements(lines, shown, real_result)
        self.assertEqual(len(wrong), 0, "\n" + "\n".join(wrong[:40]))
        self.assertGreater(answered, len(lines) * 3 // 4)


if __name__ == "__main__":
    unittest.main()
