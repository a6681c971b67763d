"""Who shares memory with whom, asked of the recorded layout programs in tlayout and in the real frameworks."""

import contextlib
import gzip
import io
import json
import os
import pathlib
import subprocess
import unittest
import warnings

import einops
import numpy as np
import torch

CORPUS = pathlib.Path(__file__).parents[1] / "corpus"
TLAYOUT = os.environ.get("TLAYOUT", "bin/tlayout")
EVERY = int(os.environ.get("SHARING_EVERY", "4"))
QUESTIONS = {
    "numpy": [
        "y is x",
        "y.base is None",
        "y.base is x",
        "y.base is x.base",
        "y.flags.owndata",
        "np.shares_memory(x, y)",
        "np.may_share_memory(x, y)",
    ],
    "torch": [
        "y is x",
        "y._base is None",
        "y._base is x",
        "y._base is x._base",
        "y.data_ptr() == x.data_ptr()",
        "y.is_set_to(x)",
        "y.untyped_storage().data_ptr() == x.untyped_storage().data_ptr()",
        "y.untyped_storage().nbytes()",
    ],
}


def programs():
    for path in sorted(CORPUS.glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            for case in [json.loads(line) for line in lines][::EVERY]:
                start, _, last = case.get("python", "").rpartition("; ")
                if "error" not in case and start.startswith("x = ") and " = " not in last and "numpy" not in last:
                    yield (
                        f"{start}; y = {last}; "
                        + "; ".join(f"print({question})" for question in QUESTIONS[case["framework"]]),
                        case["framework"],
                    )


def printed_by_python(program):
    names = {
        "torch": torch,
        "np": np,
        "F": torch.nn.functional,
        "nn": torch.nn,
        **vars(einops),
        **vars(np.lib.stride_tricks),
    }
    with (
        contextlib.redirect_stdout(io.StringIO()) as output,
        warnings.catch_warnings(action="ignore"),
        contextlib.suppress(Exception),
    ):
        exec(program, {**names, "np": np, "einops": einops})
    return output.getvalue().splitlines()


class Sharing(unittest.TestCase):
    def test_answers_are_right_or_unknown(self):
        cases = list(programs())
        batch = subprocess.run(
            [TLAYOUT, "explain", "--batch", "-"],
            input="\n".join(p for p, _ in cases),
            capture_output=True,
            encoding="utf-8",
            check=False,
        )
        wrong, known = [], 0
        for (program, framework), report in zip(cases, batch.stdout.splitlines(), strict=True):
            for question, got, want in zip(
                QUESTIONS[framework], json.loads(report).get("printed", []), printed_by_python(program)
            ):
                known += got == want
                if got not in (want, "<unknown>"):
                    wrong.append(f"{program.partition('; print')[0]}; {question} is {want}, not {got}")
        self.assertEqual(len(wrong), 0, "\n" + "\n".join(sorted(wrong, key=len)[:40]))
        self.assertGreater(known, 3 * len(cases))
