"""What `tlayout trace` says about the causes and the cost of copies, and about a part of the run."""

import importlib.util
import json
import subprocess
import sys
import unittest

from tracing import TLAYOUT, Trace, TraceTest

MODEL = """\
    import torch
    from torch import nn

    class Block(nn.Module):
        def __init__(self):
            super().__init__()
            self.norm, self.mix = nn.LayerNorm(8), nn.Linear(8, 8)

        def forward(self, x):
            return x + self.mix(self.norm(x))  # block

    def patches(image):
        return image.flatten(2).transpose(1, 2)  # patches

    class Model(nn.Module):
        def __init__(self):
            super().__init__()
            self.blocks = nn.ModuleList(Block() for _ in range(3))

        def forward(self, image):
            x = patches(image).double().float().relu()
            for block in self.blocks:
                x = block(x)
            return x

    model, image = Model(), torch.ones(2, 8, 3, 5)
    """
ONE_COPY = 2 * 8 * 3 * 5 * 4
THREE_RUNS = MODEL + "with torch.no_grad():\n        for _ in range(3):\n            model(image)\n"


def marker(place):
    return place["code"].rpartition("# ")[2]


class CausesTest(TraceTest):
    def test_one_transpose_causes_the_copies_of_every_later_layer(self):
        trace = self.trace(THREE_RUNS)
        (cause,) = trace.report["causes"]
        self.assertEqual((marker(cause), cause["op"], cause["bytes_copied"]), ("patches", "transpose", 9 * ONE_COPY))
        self.assertEqual([(s["op"], s["module"]) for s in cause["sites"]], [("layer_norm", "blocks.*.norm")])
        self.assertEqual(sorted(site["module"] for site in trace.sites), [f"blocks.{i}.norm" for i in range(3)])

    def test_layers_have_their_paths_when_a_method_of_the_model_is_called(self):
        trace = self.trace(MODEL + "model.forward(image)")
        self.assertEqual(sorted(site["module"] for site in trace.sites), [f"blocks.{i}.norm" for i in range(3)])

    def test_two_causes_of_one_line_are_told_apart(self):
        trace = self.trace("""
            import torch
            a = torch.ones(3, 4).t()  # first
            b = torch.ones(3, 4).permute(1, 0)  # second
            for x in (a, b, b):
                (x * 2).reshape(12)
            """)
        found = [(marker(cause), cause["bytes_copied"]) for cause in trace.report["causes"]]
        self.assertEqual(found, [("second", 96), ("first", 48)])

    def test_a_layout_is_followed_through_backward_and_a_sum_of_gradients(self):
        trace = self.trace("""
            import torch
            grid = torch.ones(24, requires_grad=True).view(4, 6)  # view
            scaled = (grid * 2).sin()
            turned = [scaled.t(), scaled.t()]  # turned
            torch.autograd.backward([t * 2 for t in turned], [torch.ones(6, 4)] * 2)
            """)
        (site,) = trace.at("view", "backward")
        self.assertEqual((marker(site["cause"]), site["cause"]["phase"]), ("turned", "backward"))
        self.assertEqual([cause["op"] for cause in trace.report["causes"]], ["t"])

    def test_backward_takes_a_layout_from_what_forward_saved(self):
        source = """
            import torch
            from torch import nn
            x = torch.ones(2, 4, 8, 6, requires_grad=True).permute(0, 3, 1, 2)  # cause
            y = {}
            y.backward(torch.ones(y.shape))
            """
        for use in (
            "(x + torch.ones(384, requires_grad=True).view(x.shape)).exp().sum()",
            "nn.functional.avg_pool2d(x, 2)",
            "nn.Conv2d(6, 6, 3)(x).permute(0, 2, 3, 1)",
        ):
            with self.subTest(use):
                causes = self.trace(source.format(use)).report["causes"]
                self.assertEqual([marker(cause) for cause in causes], ["cause"])

    def test_a_custom_function_may_set_the_name_of_its_ctx(self):
        trace = self.trace("""
            import torch
            class Named(torch.autograd.Function):
                @staticmethod
                def forward(ctx, x):
                    ctx.name = "mine"
                    return x * 2
                @staticmethod
                def backward(ctx, gradient):
                    return gradient
            Named.apply(torch.ones(3, 4, requires_grad=True)).t().backward(torch.ones(4, 3))
            """)
        self.assertEqual((trace.report["incomplete"], trace.report["bytes_copied"]), ([], 48))

    def test_a_kernel_that_transposes_its_operand_is_not_the_cause(self):
        trace = self.trace("""
            import torch
            weight = torch.ones(3).expand(4, 3)  # cause
            torch.nn.functional.linear(torch.ones(2, 3), weight)
            """)
        self.assertEqual([marker(cause) for cause in trace.report["causes"]], ["cause"])

    def test_a_tensor_of_unknown_origin_has_no_cause(self):
        trace = self.trace("""
            import numpy, torch
            torch.from_dlpack(numpy.ones((3, 4)).T).contiguous()  # unknown
            made = torch.from_numpy(numpy.ones((3, 4)).T)  # from_numpy
            made.contiguous()
            """)
        self.assertNotIn("cause", trace.at("unknown")[0])
        self.assertEqual([marker(cause) for cause in trace.report["causes"]], ["from_numpy"])


class CostTest(TraceTest):
    def test_memory_time_and_what_is_not_counted(self):
        trace = self.trace("""
            import torch
            MiB = 2**20
            weight = torch.ones(512, 512, requires_grad=True)  # 1 MiB
            kept = weight.t().contiguous()  # 2
            result = kept.sin()  # 3
            del kept
            extra = torch.cat([torch.ones(MiB // 4)] * 4)  # 8, and then 7
            del extra
            result.sum().backward()
            torch.ones(3).double()
            """)
        MiB = 2**20
        expected = {"device": "cpu", "peak_bytes": 8 * MiB, "copy_bytes": MiB, "kept_for_backward_bytes": MiB}
        self.assertEqual(trace.report["memory"], [expected])
        found = [(entry["kind"], entry["bytes"]) for entry in trace.report["not_counted"]]
        self.assertEqual(found, [("cat", 4 * MiB), ("cast", 24)])
        times = trace.report["seconds"]
        self.assertAlmostEqual(times["copies"], sum(site["seconds"] for site in trace.sites))
        self.assertTrue(0 < times["copies"] < times["ops"] < times["run"], times)

    def test_the_copies_of_gradients_take_less_time_than_the_run(self):
        trace = self.trace("""
            import torch
            torch.ones(4, 6)[:, ::2].requires_grad_().t().backward(torch.ones(3, 4))
            scripted = torch.jit.CompilationUnit("def turn(x): return x.t()\\n")
            scripted.turn(torch.ones(4, 3, requires_grad=True)).backward(torch.ones(3, 4))
            """)
        self.assertEqual([site["op"] for site in trace.sites], ["AccumulateGrad"] * 2)
        self.assertLess(trace.report["seconds"]["copies"], trace.report["seconds"]["run"])


class PartOfTheRunTest(TraceTest):
    def test_the_time_of_a_part_includes_its_backward(self):
        source = """
            import time, torch
            def slow(x, seconds):
                y = x * 2
                y.register_hook(lambda _: time.sleep(seconds))
                return y
            def part(x):
                return slow(x, 0.2)
            slow(part(torch.ones(2, requires_grad=True)), 1).sum().backward()
            """
        self.assertTrue(0.2 <= self.trace(source, flags=("--within", "part")).report["seconds"]["ops"] < 1)

    def test_explain_names_the_weights_of_the_layers_that_a_function_calls(self):
        trace = self.trace(MODEL + "def step():\n        model(image)\n    step()", flags=("--explain", "step"))
        self.assertIn("blocks.2.mix.bias", json.dumps(trace.report["explained"]["steps"]))

    def test_within_and_skip(self):
        for flags, copies in {
            "--skip 1": 6,
            "--within blocks.1": 3,
            "--within Block --skip 2": 7,
            "--within Block.forward": 9,
            "--within patches": 0,
        }.items():
            with self.subTest(flags):
                trace = self.trace(THREE_RUNS, flags=flags.split())
                self.assertEqual(trace.report["bytes_copied"], copies * ONE_COPY)
                self.assertEqual([marker(cause) for cause in trace.report["causes"]], ["patches"][:copies])

    def test_a_part_that_never_runs_is_an_error(self):
        for flags in ("--within nothing", "--skip 3", "--explain nothing"):
            self.assertIn(flags.split()[1], self.trace(THREE_RUNS, flags=flags.split(), status=2).process.stderr)

    def test_explain_gives_the_steps_that_reading_the_code_gives(self):
        def layouts(explained):
            return [(step["shape"], step["strides"], step["bytes_copied"]) for step in explained["steps"]]

        traced = self.trace(THREE_RUNS, flags=("--explain", "patches")).report["explained"]
        self.write("model.py", MODEL)
        read = subprocess.check_output(
            [TLAYOUT, "explain", "--json", "model.py::patches", "--let", "image=2x8x3x5"], cwd=self.folder
        )
        self.assertEqual(layouts(traced), layouts(json.loads(read))[-3:])

        block = self.trace(THREE_RUNS, flags=("--explain", "blocks.1")).report["explained"]
        self.assertEqual((block["bytes_copied"], block["result"]["strides"]), (ONE_COPY, [120, 1, 15]))
        self.assertEqual({step["module"] for step in block["steps"]}, {"blocks.1", "blocks.1.norm", "blocks.1.mix"})


class GradientStridesTest(TraceTest):
    SOURCE = """
        import torch
        model = torch.nn.Sequential(torch.nn.Conv2d(4, 4, 3, groups=4))
        x = torch.ones(2, 5, 5, 4).permute(0, 3, 1, 2){}  # permute
        model(x * 2).sum().backward()
        print(list(model[0].weight.stride()), list(model[0].weight.grad.stride()), sep="\\n")
        """

    def test_the_warning_names_the_parameter_its_strides_and_the_line(self):
        trace = self.trace(self.SOURCE.format(""))
        (warning,) = trace.report["warnings"]
        self.assertEqual(
            (warning["rule"], warning["parameter"], marker(warning)), ("grad-strides", "0.weight", "permute")
        )
        strides = [json.loads(line) for line in trace.process.stdout.splitlines()]
        self.assertEqual([warning["parameter_strides"], warning["gradient_strides"]], strides)

    def test_its_fixes_end_it(self):
        (warning,) = self.trace(self.SOURCE.format("")).report["warnings"]
        hook = "; p = model[0].weight; " + warning["fix"].partition("hook: ")[2]
        for fix in (".contiguous()", hook):
            trace = self.trace(self.SOURCE.format(fix))
            self.assertEqual((trace.report["warnings"], len(set(trace.process.stdout.splitlines()))), ([], 1))

    def test_another_operand_of_cat_is_not_to_blame(self):
        trace = self.trace("""
            import torch
            token = torch.nn.Parameter(torch.ones(1, 1, 8))
            patches = torch.ones(1, 8, 4).transpose(1, 2)
            torch.cat([token, patches], 1).exp().sum().backward()  # cat
            """)
        (warning,) = trace.report["warnings"]
        self.assertEqual((marker(warning), warning["gradient_strides"]), ("cat", [40, 8, 1]))
        self.assertNotIn("contiguous", warning["fix"])


class CrashTest(TraceTest):
    def failure(self, source):
        failure = self.trace("import numpy as np, torch\n" + source, status=2).report.get("failure")
        return failure and (marker(failure), failure["why"]["code"], failure.get("cause") and marker(failure["cause"]))

    def test_each_kind_of_refusal(self):
        for source, code in {
            "x = torch.ones(3, 4).t()  # cause\ny = x.exp() + 1\ny.view(12)  # here": "cannot-merge",
            "x = torch.ones(3, 4).t()  # cause\nx.view(torch.uint8)  # here": "bad-strides",
            "x = torch.ones(3, 1).expand(3, 4)  # cause\ny = x[1:].t()\ny += torch.ones(4, 2)  # here": "overlap",
            "x = torch.ones(3, 1).expand(3, 4)  # cause\nx[:] = torch.ones(3, 4)  # here": "overlap",
            "def mirror(a):\n    return a[:, ::-1]  # cause\nb = np.flip(np.ones(2))\na = mirror(np.ones((2, 3)))\n"
            "torch.from_numpy(a)  # here": "bad-strides",
            "def f(a):\n    return torch.tensor(a)  # here\nb = np.flip(np.ones(2))  # cause\nf(b)": "bad-strides",
        }.items():
            with self.subTest(source):
                self.assertEqual(self.failure(source), ("here", code, "cause"))

    @unittest.skipUnless(importlib.util.find_spec("safetensors"), "needs safetensors")
    def test_safetensors(self):
        save = "from safetensors.torch import save\nw = torch.ones(3, 4)\nt = w.t()  # cause\nsave({})  # here"
        self.assertEqual(self.failure(save.format("{'t': t}")), ("here", "not-contiguous", "cause"))
        self.assertEqual(self.failure(save.format("{'a': w, 'b': w}")), ("here", "shared-storage", None))

    def test_what_is_caught_or_is_no_layout_error_is_no_failure(self):
        caught = "try:\n    torch.ones(3, 4).t().view(12)\nexcept RuntimeError:\n    "
        self.assertNotIn("failure", self.trace("import torch\n" + caught + "pass").report)
        for source in (caught + "raise KeyError('stride')", "torch.ones(3, 4).t().view(13)"):
            self.assertIsNone(self.failure(source))

    @unittest.skipUnless(sys.platform == "linux", "needs fork")
    def test_an_error_in_a_worker(self):
        source = """
x = torch.ones(3, 4).t()  # cause
def collate(_):
    return x.view(12)  # here
list(torch.utils.data.DataLoader(range(2), collate_fn=collate, num_workers=1, multiprocessing_context="fork"))
"""
        self.assertEqual(self.failure(source), ("here", "cannot-merge", "cause"))

    @unittest.skipUnless(sys.platform == "linux", "needs fork")
    def test_an_error_that_ends_a_thread_or_a_child(self):
        source = """
import multiprocessing, threading
x = torch.ones(3, 4).t()  # cause
worker = {}(target=lambda: x.view(12))  # here
worker.start()
worker.join()
raise SystemExit(1)
"""
        for kind in ("threading.Thread", "multiprocessing.get_context('fork').Process"):
            self.assertEqual(self.failure(source.format(kind)), ("here", "cannot-merge", "cause"))

    def test_a_write_to_what_is_being_read(self):
        for write in ("x += x[0]", "x.copy_(x.t())"):
            self.assertEqual(self.failure(f"x = torch.ones(4, 4)\n{write}  # here"), ("here", "overlap", None))

    def test_the_fix_for_a_view_inside_torch_is_one_that_the_user_can_make(self):
        trace = self.trace("import torch\ntorch.nn.utils.parameters_to_vector([torch.ones(3, 4).t()])", status=2)
        self.assertIn(".contiguous()", trace.report["failure"]["fix"])

    def test_a_failed_test(self):
        source = """
            import torch, unittest
            class Test(unittest.TestCase):
                def test_expected(self):
                    with self.assertRaises(RuntimeError):
                        torch.ones(3, 4).t().view(12)
                def test_flat(self):
                    torch.ones(3, 4).t().reshape(12)  # copy
                    torch.ones(3, 4).t().view(12)  # here
            """
        self.write("test_it.py", source)
        self.assertEqual(marker(Trace("-m", "unittest", "test_it", cwd=self.folder).report["failure"]), "here")
        if importlib.util.find_spec("pytest"):
            trace = Trace("-m", "pytest", "-p", "no:cacheprovider", cwd=self.folder)
            self.assertEqual(marker(trace.report["failure"]), "here")
            self.assertEqual(trace.at("copy")[0]["test"], "test_it.py::Test::test_flat")
