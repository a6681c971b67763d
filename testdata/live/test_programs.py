"""The recorded outputs of the interpreter's test programs are what real Python prints."""

import concurrent.futures
import pathlib
import subprocess
import sys
import unittest

PROGRAMS = pathlib.Path(__file__).parents[2] / "internal/eval/testdata/programs"


def run(path):
    return subprocess.run(
        [sys.executable, "-B", "-W", "ignore", path.name],
        cwd=path.parent,
        capture_output=True,
        encoding="utf-8",
        check=False,
    )


class RecordedOutputs(unittest.TestCase):
    def test_each_is_current(self):
        paths = sorted(PROGRAMS.glob("*.py"))
        self.assertTrue(paths)
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            for path, done in zip(paths, pool.map(run, paths)):
                with self.subTest(path.name):
                    self.assertEqual(done.returncode, 0, done.stderr)
                    self.assertEqual(done.stdout, path.with_suffix(".out").read_text(encoding="utf-8"))
