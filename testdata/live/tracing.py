"""What the tests of `tlayout trace` share. They also run on Python 3.9 with PyTorch 2.4."""

import atexit
import functools
import json
import os
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

TLAYOUT = os.path.abspath(os.environ["TLAYOUT"])
PROGRAMS = Path(__file__).resolve().parent / "programs"
ROOT = PROGRAMS.parents[2]


@functools.cache
def preloaded_python():
    """Returns a command that runs a script with torch already imported. Most of a small test's time is that import."""
    if sys.platform != "linux":  # Elsewhere it is not safe to fork.
        return (sys.executable,)
    script, folder = PROGRAMS.parent / "preloaded.py", tempfile.TemporaryDirectory()
    address = Path(folder.name, "socket")
    server = subprocess.Popen([sys.executable, script, "serve", address], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(lambda: (server.communicate(), folder.cleanup()))
    assert server.stdout.readline() == b"ready\n"
    return sys.executable, "-I", "-S", script, address


class Trace:
    """A finished run of `tlayout trace --json`."""

    def __init__(self, *arguments, cwd, flags=(), env=None, stdin="", python=(sys.executable,)):
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "report.json")
            self.process = subprocess.run(
                [TLAYOUT, "trace", "--json", "--output", output, *flags, "--", *python, *arguments],
                cwd=cwd,
                env={**os.environ, "PYTHONDONTWRITEBYTECODE": "1", **(env or {})},
                input=stdin,
                capture_output=True,
                text=True,
                timeout=120,
            )
            self.text = output.read_text() if output.exists() else ""
        self.report = json.loads(self.text or "{}")
        self.sites = self.report.get("sites", [])

    def at(self, marker, phase="forward"):
        """Returns the sites on the line that ends in the comment `# marker`."""
        return [site for site in self.sites if site["code"].endswith(f"# {marker}") and site["phase"] == phase]

    def copied(self, marker, phase="forward"):
        return [(site["op"], site["calls"], site["bytes_copied"]) for site in self.at(marker, phase)]


class TraceTest(unittest.TestCase):
    starts_python = False  # Set this to test how the tracer gets into a process, or how that ends.

    def python(self):
        return (sys.executable,) if self.starts_python else preloaded_python()

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, source):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(source))
        return path

    def trace(self, source, status=0, **options):
        self.write("main.py", source)
        trace = Trace("main.py", cwd=self.folder, python=self.python(), **options)
        self.assertEqual(trace.process.returncode, status, trace.process.stderr)
        return trace

    def assert_chains_replay(self, sites):
        """`tlayout explain` must give each site's bytes, and the engine must have agreed with what was observed."""
        self.assertTrue(sites)
        chains = "\n".join(site["chain"] for site in sites)
        explained = subprocess.run([TLAYOUT, "explain", "--batch", "-"], input=chains, capture_output=True, text=True)
        lines = explained.stdout.splitlines()
        self.assertEqual(len(lines), len(sites))
        for index, site in enumerate(sites):
            with self.subTest(chain=site["chain"]):
                self.assertEqual(json.loads(lines[index])["bytes_copied"] * site["calls"], site["bytes_copied"])
                self.assertNotIn("engine_differs", site)
                self.assertTrue(site["why"]["message"])
