"""Holds the values of small tensors, and how they print, to the real frameworks on fresh random programs."""

import gzip
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEED = os.environ.get("SEED", "1")
PROGRAMS = os.environ.get("VALUE_PROGRAMS", "10000")


class Values(unittest.TestCase):
    def test_random_programs(self):
        record = [sys.executable, "-m", "oracle.values", SEED, PROGRAMS]
        recorded = subprocess.run(record, cwd=ROOT / "testdata", stdout=subprocess.PIPE, check=True).stdout
        with tempfile.TemporaryDirectory() as folder:
            corpus = Path(folder, "values.jsonl.gz")
            corpus.write_bytes(gzip.compress(recorded, compresslevel=1))
            replay = ["go", "test", "-pgo", "off", "./internal/values", "-run", "Recorded", "-corpus", str(corpus)]
            result = subprocess.run(replay, cwd=ROOT, capture_output=True, text=True)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
