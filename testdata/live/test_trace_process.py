"""How `tlayout trace` gets into a program, stays out of its way, and survives its end."""

import json
import os
import signal
import subprocess
import sys
import time
import unittest

from tracing import PROGRAMS, TLAYOUT, Trace, TraceTest

COPY = "import torch\ntorch.ones(4, 6).t().reshape(24)  # copy\n"
ONE_COPY = [("reshape", 1, 96)]


class InjectionTest(TraceTest):
    starts_python = True

    def test_the_program_keeps_its_streams_path_and_settings(self):
        self.write("extra/sitecustomize.py", "MINE = True\n")
        source = """
            import importlib.util, os, sys, sitecustomize
            assert sitecustomize.MINE
            assert importlib.util.find_spec("torch") and "torch" not in sys.modules
            assert not any("tlayout-trace" in entry for entry in sys.path)
            os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
            import torch.nn
            print(input(), torch.get_num_threads())
            print("to stderr", file=sys.stderr)
            torch.ones(4, 6).t().reshape(24)  # copy
            """
        trace = self.trace(source, env={"PYTHONPATH": str(self.folder / "extra")}, stdin="hello\n")
        self.assertEqual((trace.process.stdout, trace.process.stderr), ("hello 1\n", "to stderr\n"))
        self.assertEqual(trace.copied("copy"), ONE_COPY)

    def test_results_are_the_same(self):
        source = """
            import torch
            torch.manual_seed(1)
            for dtype in (torch.bool, torch.uint8, torch.int64, torch.bfloat16, torch.float32, torch.complex64):
                x = (torch.rand(2, 3) * 9).to(dtype).t()
                for number in (True, 3, 2**53 + 1, 2**63 + 1, 0.1, 1e300, float("nan"), 0.5j):
                    try:
                        y = (x * number).reshape(-1)
                        print(y.dtype, y.tolist(), (x == number).tolist())
                    except (RuntimeError, OverflowError) as error:
                        print(type(error))
            z = torch.randn(2, 3, dtype=torch.complex64)
            print(z.conj().t().contiguous(), z.conj().imag.t().double(), z.conj().t().to(torch.complex128))
            with torch.autocast("cpu"):
                print(torch.nn.Linear(3, 2)(torch.randn(3, 4).t()))
            """
        trace = self.trace(source)
        plain = subprocess.run([sys.executable, "main.py"], cwd=self.folder, capture_output=True, text=True, check=True)
        self.assertEqual(trace.process.stdout, plain.stdout)

    def test_a_test_runner_started_with_dash_m(self):
        self.write(
            "test_it.py",
            """
            import torch, unittest
            class Test(unittest.TestCase):
                def test(self):
                    torch.ones(4, 6).t().reshape(24)  # copy
            """,
        )
        trace = Trace("-m", "unittest", "test_it", cwd=self.folder)
        self.assertEqual(trace.copied("copy"), ONE_COPY)
        self.assertEqual(trace.sites[0]["function"], "Test.test" if sys.version_info >= (3, 11) else "test")

    def test_it_says_why_it_never_attached(self):
        for arguments, why in [(("-c", "pass"), "never imported torch"), (("-I", "-c", COPY), "python -I")]:
            trace = Trace(*arguments, cwd=self.folder)
            self.assertEqual(trace.process.returncode, 2)
            self.assertIn(why, trace.report["error"]["message"])
            self.assertNotIn("sites", trace.report)

    def test_only_an_old_pytorch_is_called_old(self):
        for version, is_old in {"1.13.1": True, "2.3.1+cpu": True, "2.4.0a0": False, "2.30.0": False}.items():
            self.write("torch/__init__.py", f"__version__ = {version!r}")
            message = self.trace("import torch", status=2).report["error"]["message"]
            self.assertIn(f"it failed to start (PyTorch {version}, Python 3.", message)
            self.assertEqual("too old" in message, is_old, message)


class SameBehaviourTest(TraceTest):
    @classmethod
    def setUpClass(cls):
        cls.traced = Trace("visible.py", cwd=PROGRAMS)
        env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1"}
        plain = subprocess.check_output(
            [sys.executable, "visible.py"], cwd=PROGRAMS, env=env, text=True, stderr=subprocess.DEVNULL
        )
        cls.plain, cls.seen = (
            {line["probe"]: line for line in map(json.loads, output.splitlines())}
            for output in (plain, cls.traced.process.stdout)
        )

    def test_the_program_sees_no_difference(self):
        self.assertEqual(self.traced.process.returncode, 0, self.traced.process.stderr)
        self.assertIn("_orig_mod.weight", self.plain["compiled_state_dict"]["value"])
        version = tuple(map(int, self.traced.report["torch"].split(".")[:2]))
        added_in = {"flex_attention": (2, 5), "stances": (2, 6), "weighted_loss": (2, 6), "ambiguous_dim_order": (2, 6)}
        for name, expected in self.plain.items():
            with self.subTest(name):
                self.assertEqual(self.seen[name], expected)
                if version >= added_in.get(name, (2, 4)):
                    self.assertIn("value", expected)

    def test_copies_are_counted_however_the_code_is_compiled(self):
        calls = 5 + ("value" in self.plain["stances"])
        self.assertEqual(self.traced.copied("compiled"), [("reshape", calls, calls * 96)])
        self.assertEqual([site["bytes_copied"] for site in self.traced.sites if site["op"] == "cond"], [96])


class ConcurrencyTest(TraceTest):
    starts_python = True

    def test_threads(self):
        trace = self.trace("""
            import concurrent.futures, torch

            def work(_):
                x = torch.ones(24, requires_grad=True)
                grid = x.view(4, 6)  # view
                (grid.t().reshape(24) * 2).backward(torch.ones(24))  # copy

            with concurrent.futures.ThreadPoolExecutor(4) as pool:
                list(pool.map(work, range(200)))
            """)
        self.assertEqual(trace.copied("copy"), [("reshape", 200, 200 * 96)])
        self.assertEqual(trace.copied("view", "backward"), [("ViewBackward0", 200, 200 * 96)])

    @unittest.skipUnless(hasattr(os, "fork"), "needs fork")
    def test_children_are_counted_once_however_they_start_and_end(self):
        trace = self.trace("""
            import multiprocessing, torch

            def work(_=None):
                torch.ones(4, 6).t().reshape(24)  # copy

            if __name__ == "__main__":
                work()
                for method in ("fork", "spawn"):
                    with multiprocessing.get_context(method).Pool(1) as pool:
                        pool.map(work, range(3))
                list(torch.utils.data.DataLoader(range(4), collate_fn=lambda _: work() or 0, num_workers=1,
                                                 multiprocessing_context="fork"))
                work()
            """)
        self.assertEqual(trace.copied("copy"), [("reshape", 12, 12 * 96)])

    def test_collectives_in_flight(self):
        trace = self.trace("""
            import torch, torch.distributed as dist
            store = dist.HashStore()
            options = dist.ProcessGroupGloo._Options()
            options._devices = [dist.ProcessGroupGloo.create_device(hostname="127.0.0.1")]
            group = dist.ProcessGroupGloo(store, 0, 1, options)
            big = torch.ones(500, 500)
            for _ in range(100):
                work = group.allgather([[torch.empty_like(big)]], [big])
                torch.ones(4, 6).t().reshape(24)  # copy
                work.wait()
            """)
        self.assertEqual(trace.copied("copy"), [("reshape", 100, 9600)])


@unittest.skipUnless(os.name == "posix", "needs signals")
class EndingTest(TraceTest):
    starts_python = True

    def test_a_failed_program_still_gives_its_report(self):
        endings = {
            "raise ValueError": "exit status 1",
            "import os; os._exit(7)": "exit status 7",
            "import os; os.kill(os.getpid(), 9)": "killed",
        }
        for ending, status in endings.items():
            trace = self.trace(COPY + ending, status=2)
            self.assertEqual(trace.copied("copy"), ONE_COPY)
            self.assertIn(status, trace.process.stderr)
            self.assertIn(status, trace.report["incomplete"][0])

    def test_records_that_cannot_be_written_fail_the_trace(self):
        source = "import resource, torch\nresource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))\n" + COPY * 200
        self.assertIn("copies may be missing", self.trace(source, status=2).process.stderr)

    def test_an_interrupt_gives_the_report_so_far_and_leaves_no_files(self):
        self.write("main.py", COPY + "import time\nprint('ready', flush=True)\ntime.sleep(30)\n")
        temporary = self.folder / "tmp"
        temporary.mkdir()
        for send, number in [(os.killpg, signal.SIGINT), (os.kill, signal.SIGINT), (os.kill, signal.SIGTERM)]:
            process = subprocess.Popen(
                [TLAYOUT, "trace", "--json", "--", sys.executable, "main.py"],
                cwd=self.folder,
                env={**os.environ, "TMPDIR": str(temporary)},
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # Background jobs ignore it.
            )
            with process:
                self.assertEqual(process.stdout.readline(), b"ready\n")
                self.assertEqual([path.stat().st_mode & 0o777 for path in temporary.iterdir()], [0o700])
                send(process.pid, number)
                report = json.load(process.stdout)
                self.assertEqual(report["bytes_copied"], 96)
                self.assertIn("was interrupted" if number == signal.SIGINT else "terminated", report["incomplete"][0])
            self.assertEqual(process.returncode, 2)
            self.assertEqual(list(temporary.iterdir()), [])

    @unittest.skipUnless(sys.platform == "linux", "needs /proc")
    def test_the_program_and_its_children_do_not_outlive_tlayout(self):
        self.write("main.py", "import os, time, torch\nprint(os.getpid(), flush=True)\ntime.sleep(60)\n")
        temporary = self.folder / "tmp"
        temporary.mkdir()
        process = subprocess.Popen(
            [TLAYOUT, "trace", "--", "sh", "-c", '"$0" main.py; true', sys.executable],
            cwd=self.folder,
            env={**os.environ, "TMPDIR": str(temporary)},
            stdout=subprocess.PIPE,
        )
        with process:
            self.assertTrue(int(process.stdout.readline()))
            process.kill()
            start = time.monotonic()
            self.assertEqual(process.stdout.read(), b"")  # The pipe closes when the last of them has ended.
        while list(temporary.iterdir()) and time.monotonic() - start < 50:
            time.sleep(0.1)
        self.assertLess(time.monotonic() - start, 50)
