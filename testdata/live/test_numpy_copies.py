"""NumPy's copies inside ops, against the memory that it reports to tracemalloc.

The peak shows every temporary that is alive at once, so it bounds the copies that tlayout counts from above. Where
tlayout does not say that it may have missed some, it bounds them from below too.
"""

import json
import os
import subprocess
import tracemalloc
import unittest

import numpy as np

TLAYOUT = os.environ.get("TLAYOUT", "bin/tlayout")
SLACK = 900_000  # under a third of an operand: for masks, and for the buffers of NumPy's iterators
OPERANDS = (
    "np.ones((600, 600))",
    "np.ones((600, 600)).T",
    "np.ones((1200, 1200))[::2, ::2]",
    "np.ones((600, 1200))[:, :600]",
    "np.ones((600, 600))[::-1]",
    "np.ones((600, 600), 'i8')[::-1]",
    "np.broadcast_to(np.ones((600, 600)), (600, 600))",
)
# These have large temporaries that are new values, and no copies.
COMPUTES_MORE = ("modf", "var", "std", "argwhere", "nan_to_num")
CALLS = """
    x + x.T | np.exp(x) | np.where(x, x, 0) | x.clip(0, 1) | x.round(1) | x.round() | np.modf(x)[0] | np.ldexp(x, 2) |
    x.sum(0) | x.mean(0) | x.max(1) | x.any(0) | x.var(0) | x.std(1) | x.argmax(0) | x.argmax(1) | x.argmax() |
    x.cumsum(0) | x.cumsum() | np.nansum(x, 0) | np.nanmean(x, 0) | np.nanvar(x, 0) | np.nanmax(x, 0) |
    np.nanargmax(x, 0) | np.nancumsum(x, 0) | np.add.reduce(x) | np.maximum.accumulate(x) | np.trace(x) | np.tril(x) |
    np.nan_to_num(x) | np.sort(x) | np.sort(x, None) | np.partition(x, 1) | np.sort_complex(x) | np.median(x, 0) |
    np.median(x) | np.quantile(x, 0.5, 0) | np.unique(x) | np.flatnonzero(x) | np.nonzero(x)[0] | np.argwhere(x) |
    np.take(x, [0], 0) | np.take(x, [0]) | np.compress([True], x, 0) | np.append(x, x) | np.append(x, x, 0) |
    np.concatenate([x, x], None) | np.stack([x, x]) | np.pad(x, 1) | np.pad(x, 1, 'reflect') | np.roll(x, 1) |
    np.roll(x, 1, 0) | x.repeat(2) | x.repeat(2, 0) | np.tile(x, (1, 2, 1)) | np.tile(x, 2)
    | np.tile(plain, (2, 2)) | x[[0, 1]] | x.T.reshape(-1)
    | x @ x | x @ x[0] | x.dot(x) | x.dot(x[0]) | x @ np.ones((600, 2), 'f4') | x.dot(np.ones((600, 2), 'f4')) |
    np.fft.fftshift(x)
"""


def setup(operand):
    return f"x = {operand}; plain = np.ones((600, 600))"


def peak_beside_result(operand, call):
    names = {"np": np}
    exec(setup(operand), names)
    eval(call, names)  # the first call may import modules
    tracemalloc.start()
    result = eval(call, names)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak - kept, result.nbytes


class HiddenCopies(unittest.TestCase):
    def test_counts_fit_the_peak(self):
        cases = [(x, call.strip()) for x in OPERANDS for call in CALLS.split("|")]
        text = "\n".join(f"{setup(x)}; {call}" for x, call in cases)
        command = [TLAYOUT, "explain", "--batch", "-"]
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        for (x, call), line in zip(cases, done.stdout.splitlines(), strict=True):
            step = json.loads(line)["result"]
            peak, size = peak_beside_result(x, call)
            hidden = step["bytes_copied"] - (size if step["effect"] == "copy" else 0)
            unsure = "does not know whether" in json.dumps(step)
            with self.subTest(x=x, call=call):
                self.assertLessEqual(hidden, peak + SLACK)
                if not unsure and not any(name in call for name in COMPUTES_MORE):
                    self.assertLessEqual(peak, hidden + SLACK)
