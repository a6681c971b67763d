"""The real frameworks' error messages, pasted into explain."""

import json
import os
import shlex
import subprocess
import unittest

import numpy as np
import torch

TLAYOUT = os.environ.get("TLAYOUT", "bin/tlayout")
RAISERS = [
    ("cannot-view", lambda: torch.ones(3, 4).T.view(12)),
    ("cannot-view", lambda: setattr(np.ones((3, 4)).T, "shape", 12)),
    ("negative-stride", lambda: torch.from_numpy(np.ones(3)[::-1])),
    ("wrong-count", lambda: torch.ones(3, 4).view(-1, 5)),
    ("wrong-count", lambda: np.ones((3, 4)).reshape(5, 2)),
    ("overlap", lambda: torch.ones(1, 4).expand(3, 4).add_(1)),
    ("overlap", lambda: (x := torch.ones(4))[1:].copy_(x[:-1])),
    ("last-stride", lambda: torch.view_as_complex(torch.ones(2, 4).T)),
    ("last-stride", lambda: torch.ones(2, 4).T.view(torch.uint8)),
    ("last-stride", lambda: np.ones((2, 4)).T.view(np.uint8)),
    ("not-contiguous", lambda: np.frombuffer(np.ones((2, 4))[:, ::2])),
]


def run(*args):
    return subprocess.run([TLAYOUT, *args], capture_output=True, text=True, check=False)


class PastedErrors(unittest.TestCase):
    def test_real_messages_are_recognised(self):
        for code, raiser in RAISERS:
            with self.assertRaises(Exception) as raised:
                raiser()
            for text in str(raised.exception), f"{type(raised.exception).__name__}: {raised.exception}":
                with self.subTest(text):
                    pasted = json.loads(run("explain", "--json", text).stdout)["pasted_error"]
                    self.assertEqual(pasted["code"], code)
                    example = run(*shlex.split(pasted["commands"][-1])[1:])
                    self.assertEqual(example.returncode, 0 if code == "not-contiguous" else 1, example.stderr)
