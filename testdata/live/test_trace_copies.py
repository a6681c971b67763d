"""What `tlayout trace` counts as a copy, and where it puts it."""

import json
import subprocess
import sys

from tracing import PROGRAMS, ROOT, Trace, TraceTest


class TotalsTest(TraceTest):
    def check_against_profiler(self, model):
        trace = Trace("models.py", model, cwd=PROGRAMS, python=self.python())
        self.assertEqual((trace.process.returncode, trace.process.stderr), (0, ""))
        profiled = subprocess.run(
            [sys.executable, "profiled.py", "models.py", model],
            cwd=PROGRAMS,
            capture_output=True,
            text=True,
            check=True,
        )
        *losses, totals = profiled.stdout.splitlines()
        self.assertEqual(trace.process.stdout.splitlines(), losses)
        expected = json.loads(totals)
        for phase in ("forward", "backward"):
            sites = [site for site in trace.sites if site["phase"] == phase]
            found = {"calls": sum(s["calls"] for s in sites), "bytes": sum(s["bytes_copied"] for s in sites)}
            self.assertEqual(found, expected[phase], phase)
            self.assertGreater(found["bytes"], 0)
        self.assertEqual(trace.report["bytes_copied"], sum(phase["bytes"] for phase in expected.values()))
        sizes = [site["bytes_copied"] for site in trace.sites]
        self.assertEqual(sizes, sorted(sizes, reverse=True))
        self.assertEqual([site for site in trace.sites if "backward()" in site["code"]], [])
        self.assert_chains_replay(trace.sites)
        self.assertEqual(sum(cause["bytes_copied"] for cause in trace.report["causes"]), trace.report["bytes_copied"])

    def test_gpt_block(self):
        self.check_against_profiler("gpt")

    def test_swin_windows(self):
        self.check_against_profiler("swin")

    def test_channels_last_convnet(self):
        self.check_against_profiler("convnet")


class TrapsTest(TraceTest):
    @classmethod
    def setUpClass(cls):
        cls.traps = Trace("traps.py", cwd=PROGRAMS)

    def site(self, marker, phase="forward"):
        (site,) = self.traps.at(marker, phase)
        return site

    def test_the_program_ran(self):
        self.assertEqual(self.traps.process.returncode, 0, self.traps.process.stderr)

    def test_every_chain_replays(self):
        self.assert_chains_replay(self.traps.sites)

    def test_copies_inside_kernels(self):
        for op, size in {"layer_norm": 384, "softmax": 384, "linear": 384, "conv2d": 1152, "mm": 96}.items():
            self.assertEqual(self.traps.copied(op), [(op, 1, size)])
        self.assertEqual({site["op"] for site in self.traps.at("attention")}, {"scaled_dot_product_attention"})

    def test_outputs_and_meta_tensors_are_no_copies(self):
        self.assertEqual(self.traps.at("none") + self.traps.at("none", "backward"), [])

    def test_changes_of_memory_format(self):
        self.assertEqual(self.traps.copied("to"), [("to", 2, 960)])
        self.assertEqual(self.traps.copied("clone"), [("clone", 1, 96)])

    def test_a_one_by_one_convolution_is_predicted(self):
        self.assertEqual(self.traps.copied("1x1"), [("conv2d", 1, 640)])

    def test_the_cause_is_named_across_functions(self):
        site = self.site("across functions")
        self.assertEqual(site["chain"], "2x5x36 | chunk 3 -1 | view 2 5 3 4 | transpose 1 2 | detach | reshape 6 5 4")
        self.assertEqual((site["cause"]["op"], site["cause"]["function"]), ("transpose 1 2", "split_heads"))

    def test_views_are_known_in_inference_mode_and_at_an_offset(self):
        self.assertEqual(self.site("inference")["chain"], "4x6 | [1:, 2:] | T | reshape -1")

    def test_a_layout_that_is_changed_in_place(self):
        self.assertEqual(self.site("changed in place")["cause"]["code"], "turned.t_()")

    def test_einops_is_no_site(self):
        self.assertEqual((self.site("einops")["file"], self.site("einops")["bytes_copied"]), ("traps.py", 96))

    def test_each_layout_of_a_line_is_a_site(self):
        self.assertEqual(self.traps.copied("two layouts"), [("flatten", 2, 96), ("flatten", 1, 32)])

    def test_backward_copies_land_on_the_forward_line(self):
        self.assertEqual(self.traps.copied("view with a costly gradient", "backward"), [("ViewBackward0", 1, 96)])
        self.assertEqual(self.traps.copied("parameter", "backward"), [("AccumulateGrad", 1, 96)])

    def test_python_that_runs_in_backward(self):
        self.assertEqual(self.traps.copied("custom backward", "backward"), [("contiguous", 1, 96)])
        self.assertEqual(self.traps.copied("checkpointed"), [("reshape", 1, 96)])
        self.assertEqual(self.traps.copied("checkpointed", "backward"), [("reshape", 1, 96)])

    def test_compiled_code_runs_eagerly_and_the_report_says_so(self):
        self.assertEqual(self.traps.copied("compiled"), [("reshape", 1, 96)])
        self.assertIn("torch.compile", " ".join(self.traps.report["notes"]))

    def test_other_modes_and_profilers(self):
        self.assertEqual(self.traps.copied("under other modes"), [("reshape", 1, 96)])
        self.assertEqual(self.traps.copied("under the profiler"), [("reshape", 1, 96)])
        self.assertEqual(self.traps.copied("vmap"), [("reshape", 1, 288)])


class LibraryTest(TraceTest):
    def test_a_site_in_a_package_names_the_users_caller(self):
        self.write("env/site-packages/zoo/net.py", "def flatten(x):\n    return x.t().reshape(-1)  # library\n")
        source = """\
            import torch
            from zoo.net import flatten
            flatten(torch.ones(2, 3))
            flatten(torch.ones(2, 3))
            """
        trace = self.trace(source, env={"PYTHONPATH": str(self.folder / "env/site-packages")})
        found = [(s["file"], s["line"], s["caller"]["file"], s["caller"]["line"]) for s in trace.sites]
        self.assertEqual(found, [("zoo/net.py", 2, "main.py", 3), ("zoo/net.py", 2, "main.py", 4)])


class LongRunTest(TraceTest):
    def test_memory_and_records_stay_bounded(self):
        trace = self.trace("""
            import gc, os, pathlib, sys, weakref, torch
            records = pathlib.Path(os.environ["PYTHONPATH"].split(os.pathsep)[0], "records")
            data = torch.ones(4000, 4, requires_grad=True)

            def run(start):
                state = torch.ones(3, 4).t()
                for i in range(start, start + 1500):
                    state = (state + 1).sin()
                    data[: i + 2].t().reshape(-1)  # growing
                    torch.nn.ReLU()(state)
                gc.collect()
                return sys.getallocatedblocks(), sum(len(path.read_bytes().rstrip()) for path in records.iterdir())

            (blocks, size), (later_blocks, later_size) = run(0), run(1500)
            assert later_blocks - blocks < 1500, later_blocks - blocks
            assert size <= later_size < size + 2000, (size, later_size)

            gc.disable()
            x = torch.ones(4, 4)
            storage = weakref.ref(x.untyped_storage())
            x.t().reshape(-1)
            del x
            assert storage() is None
            """)
        sites = trace.at("growing")
        self.assertEqual(sum(site["calls"] for site in sites), 3000)
        self.assertEqual(sum(site["bytes_copied"] for site in sites), sum(16 * (i + 2) for i in range(3000)))
        self.assertEqual([site.get("mixed", False) for site in sites], [True] + [False] * 64)

    def test_each_bound_from_both_sides(self):
        trace = self.trace("""
            import torch

            def turned(count):
                return eval("torch.ones(2, 3, 4)[:, :, ::2]" + ".transpose(0, 1)" * (count - 1))

            for n in range(64):
                torch.ones(2, n + 2).t().contiguous()  # 64 layouts
            for n in range(65):
                torch.ones(2, n + 2).t().contiguous()  # 65 layouts
            turned(12).contiguous()  # 12 views
            turned(13).contiguous()  # 13 views
            for count in (256, 257):
                base = torch.ones(2, 3, count)
                views = [base.transpose(0, 1), *(base.transpose(0, 2) for _ in range(count - 1))]
                views[0].contiguous()  # one storage
            """)
        for marker, mixed in (("64 layouts", 0), ("65 layouts", 1)):
            self.assertEqual(sum(site.get("mixed", False) for site in trace.at(marker)), mixed)
        sites = trace.at("12 views") + trace.at("13 views") + trace.at("one storage")[::-1]
        self.assertEqual([site["chain"].count(" | ") - 1 for site in sites], [12, 12, 1, 0])
        self.assert_chains_replay(sites)


class BaselineTest(TraceTest):
    def test_a_baseline_survives_line_shifts_and_catches_growth(self):
        source = "import torch\n{}torch.ones(4, 6).t().reshape(24)\ntorch.ones(4, {}).t().contiguous()\n"
        self.write("baseline.json", self.trace(source.format("", 6)).text)
        flags = ("--baseline", "baseline.json")
        self.trace(source.format("\n# moved down\n", 6), flags=flags)
        worse = self.trace(source.format("torch.ones(2, 3).t().flatten()\n", 7), flags=flags, status=1)
        found = [(finding["rule"], finding["line"]) for finding in worse.report["findings"]]
        self.assertEqual(found, [("grown-copy", 4), ("new-copy", 2)])

    def test_a_baseline_survives_normal_work(self):
        source = """\
            import torch
            class {name}:
                def forward(self, x):
                    return x.t(){copy}
            for _ in range({steps}):
                {name}().forward(torch.ones(4, {width}))
            """

        def trace(*flags, status=0, name="Block", copy=".contiguous()", steps=2, width=6):
            return self.trace(source.format(name=name, copy=copy, steps=steps, width=width), flags=flags, status=status)

        self.write("b.json", trace().text)
        trace("--baseline", "b.json", name="Renamed")
        trace("--baseline", "b.json", steps=3, status=1)
        trace("--baseline", "b.json", "--per-call", steps=3)
        trace("--baseline", "b.json", "--per-call", steps=1, width=7, status=1)
        clone = ".clone(memory_format=torch.contiguous_format)"
        self.assertEqual(trace("--baseline", "b.json", copy=clone).report["bytes_copied"], 192)
        accepted = trace("--baseline", "b.json", "--max-copied", "0", width=7, copy=clone + "  # tlayout: ignore")
        self.assertEqual((accepted.report["bytes_ignored"], accepted.report["causes"]), (224, []))

    def test_released_baselines_accept_their_program(self):
        baselines = sorted(ROOT.glob("testdata/released/*/baseline.json"))
        self.assertTrue(baselines)
        for baseline in baselines:
            trace = Trace("train.py", cwd=baseline.parent, flags=("--baseline", baseline))
            self.assertEqual(trace.process.returncode, 0, trace.text)
            self.assertEqual(trace.report["bytes_copied"], json.loads(baseline.read_text())["bytes_copied"])
