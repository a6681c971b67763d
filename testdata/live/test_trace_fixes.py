"""`tlayout fix -- COMMAND`: the edits reach the running program, and only those that pass its runs are kept."""

import importlib.util
import json
import os
import subprocess
import sys
import unittest

from tracing import TLAYOUT, TraceTest

LIBRARY = """\
    import torch

    def tokens(image):
        return image.flatten(2).transpose(1, 2)

    def run(x):
        for _ in range(3):
            x = x + torch.nn.functional.layer_norm(x, (8,))
        return x
    """
MAIN = """\
    import torch
    from library import run, tokens
    torch.manual_seed({seed})
    x = tokens(torch.randn(2, 8, 3, 5))
    print(round((run(x).mT.contiguous() * 2).sum().item()))
    """
ONE_COPY = 2 * 8 * 3 * 5 * 4


class FixTest(TraceTest):
    def fix(self, *flags, status, command=("main.py",), env=None):
        done = subprocess.run(
            [TLAYOUT, "fix", "--json", *flags, "--", *self.python(), *command],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            timeout=300,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        self.errors = done.stderr
        return json.loads(done.stdout)

    def output(self):
        return subprocess.check_output([sys.executable, "main.py"], cwd=self.folder, text=True)

    def places(self, report):
        return [(edit["file"], edit["line"], edit["text"]) for edit in report["edits"]]

    def test_edits_to_the_script_and_a_module_are_proved_and_written(self):
        self.starts_python = True
        library = self.write("library.py", LIBRARY)
        self.write("main.py", MAIN.format(seed=0))
        before, text = self.output(), library.read_text()
        report = self.fix(status=1)
        self.assertEqual(self.places(report), [("library.py", 4, ".contiguous()"), ("main.py", 5, "")])
        self.assertEqual((report["bytes_before"], report["bytes_after"]), (3 * ONE_COPY, ONE_COPY))
        self.assertTrue(report["proof"]["deterministic"] and report["proof"]["tensors_compared"] >= 6)
        self.assertIn("more than once", self.errors)
        self.assertEqual(library.read_text(), text)
        self.assertEqual(self.trace(MAIN.format(seed=0)).report["bytes_copied"], 3 * ONE_COPY, "edited code was cached")

        self.fix("--write", status=0)
        self.assertEqual(self.output(), before)
        again = self.fix(status=0)
        self.assertEqual((again["edits"], again["bytes_before"]), ([], ONE_COPY))

    def test_trace_shows_the_same_edits(self):
        self.write("library.py", LIBRARY)
        shown = self.trace(MAIN.format(seed=0)).report
        self.assertEqual(self.places(shown), self.places(self.fix("--no-rerun", status=1)))
        self.assertEqual(len(shown["edits"]), 2)

    def test_a_program_that_is_not_deterministic_or_may_run_only_once(self):
        self.write("library.py", LIBRARY)
        self.write("main.py", MAIN.format(seed="torch.seed()") + "open('runs', 'a').write('.')")
        self.assertIn("replayed but not compared", " ".join(self.fix("--no-rerun", status=1)["notes"]))
        self.assertEqual((self.folder / "runs").read_text(), ".")
        report = self.fix(status=1)
        self.assertIn("replayed but not compared", " ".join(report["notes"]))
        self.assertEqual((len(report["edits"]), report["proof"]["deterministic"]), (2, False))

    def test_an_edit_that_only_a_run_shows_to_be_wrong_is_dropped(self):
        source = """\
            import torch
            x = torch.arange(12.0).view(3, 4)
            hidden = x.t().contiguous()
            with torch._C.DisableTorchFunction():  # as a C++ extension would, unseen
                step = eval("{use}")
            print((x.t().contiguous() * step).sum())
            """
        for use, why in {"hidden.stride(0)": "other values", "len(hidden.view(-1))": "failed"}.items():
            self.write("main.py", source.format(use=use))
            report = self.fix(status=1)
            self.assertEqual(self.places(report), [("main.py", 6, "")])
            self.assertIn(why, report["advice"][0]["message"])

    def test_a_flatten_that_no_longer_copies_has_the_same_values(self):
        source = """\
            import torch
            x = torch.arange(24.0).view(2, 3, 4).transpose(1, 2)
            print(x.flatten(1).sum(), x.ravel().sum())
            """
        self.write("main.py", source)
        self.assertEqual(self.places(self.fix(status=1)), [("main.py", 2, ".contiguous()")])

    def test_a_clone_that_only_a_longer_run_needs_is_kept(self):
        source = """\
            import torch
            layer = torch.nn.Linear(8, 8)
            best = {name: weight.clone() for name, weight in layer.state_dict().items()}
            h = layer(torch.ones(8))
            hooked = h.clone()
            hooked.register_hook(lambda gradient: gradient * 0)
            (h + hooked).sum().backward()
            """
        self.write("main.py", source)
        self.assertEqual(self.places(self.fix("--no-rerun", status=0)), [])

    def test_a_snapshot_of_what_a_norm_or_numpy_writes_is_kept(self):
        source = """\
            import numpy, torch
            norm, array = torch.nn.BatchNorm1d(8), numpy.zeros(8)
            shared = torch.from_numpy(array)
            old_mean = norm.running_mean.clone()
            norm(torch.ones(2, 8))
            old_array = shared.clone()
            array[0] = 1
            print((norm.running_mean - old_mean).sum(), (shared - old_array).sum())
            """
        self.write("main.py", source)
        self.assertEqual(self.places(self.fix("--no-rerun", status=0)), [])

    def test_a_call_in_a_branch_is_trusted_only_if_it_ran(self):
        self.write("library.py", "def log(x, clears):\n    return (x.zero_() if clears else x).sum()\n")
        source = """\
            import torch
            from library import log
            x = torch.ones(3, 4)
            y = x.t().contiguous()
            if x.dim() == {rank}:
                total = log(y, {clears})
            print(y.sum(), x.sum())
            """
        self.write("main.py", source.format(rank=1, clears=True))
        self.assertEqual(self.places(self.fix("--no-rerun", status=0)), [])
        self.write("library.py", "def log(x, clears):\n    return x.sum()\n")
        self.write("main.py", source.format(rank=2, clears=False))
        self.assertEqual(self.places(self.fix("--no-rerun", status=1)), [("main.py", 4, "")])

    def test_timing_leaves_the_number_of_threads_as_it_was(self):
        source = """\
            import torch
            torch.set_num_threads(2)
            (torch.ones(3, 4).t().contiguous() * 2).sum()
            assert torch.get_num_threads() == 2
            """
        self.write("main.py", source)
        self.assertEqual(self.places(self.fix(status=1)), [("main.py", 3, "")])

    def test_repairs_one_after_another(self):
        source = """\
            import numpy, torch
            x = torch.from_numpy(numpy.arange(12.0).reshape(3, 4)[::-1])
            print(x.t().view(-1)[1].item(), (x.t().contiguous() * 2).sum().item())
            """
        self.write("main.py", source)
        report = self.fix("--write", status=0)
        self.assertEqual([edit["text"] for edit in report["edits"]], [".copy()", "reshape", ""])
        self.assertEqual(self.output(), "4.0 132.0\n")

    def test_an_installed_package_is_shown_and_left_alone(self):
        library = self.write("env/site-packages/library.py", LIBRARY)
        self.write("main.py", MAIN.format(seed=0).replace(".mT.contiguous()", ""))
        text = library.read_text()
        report = self.fix("--write", status=1, env={"PYTHONPATH": str(library.parent)})
        self.assertIn("installed package", report["files"][0]["not_writable"])
        self.assertEqual(library.read_text(), text)

    def test_a_file_that_changes_in_the_meantime_is_refused(self):
        source = "import torch\n(torch.ones(3, 4).t().contiguous() * 2).sum()\n"
        changes = "open('runs', 'a').write('.')\nif open('runs').read() == '..': open('main.py', 'a').write('# mine')\n"
        main = self.write("main.py", source + changes)
        self.fix("--write", status=2)
        self.assertIn("has changed", self.errors)
        self.assertEqual(main.read_text(), source + changes + "# mine")

    def test_training_under_autocast(self):
        source = """\
            import torch
            torch.manual_seed(0)
            layers = torch.nn.ModuleList(torch.nn.Linear(8, 8) for _ in range(3))
            for _ in range(2):
                with torch.autocast("cpu"):
                    x = torch.randn(2, 8, 5).bfloat16().transpose(1, 2)
                    loss = sum(layer(x).float().sum() for layer in layers)
                loss.backward()
            """
        self.write("main.py", source)
        self.assertEqual(self.places(self.fix(status=1)), [("main.py", 6, ".contiguous()")])

    @unittest.skipUnless(importlib.util.find_spec("pytest"), "needs pytest")
    def test_under_pytest(self):
        self.starts_python = True
        self.write(
            "test_it.py", "import torch\ndef test():\n    assert torch.ones(3, 4).t().contiguous().sum() == 12\n"
        )
        self.assertEqual(self.places(self.fix(status=1, command=("-m", "pytest"))), [("test_it.py", 3, "")])
