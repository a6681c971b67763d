"""Runs each fix's Python in the real frameworks, and holds copy_avoidable and `tlayout diff` to brute force."""

import contextlib
import json
import math
import os
import re
import subprocess
import sys
import unittest
import warnings
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import einops
import numpy as np
import torch

sys.path.insert(0, str(Path(__file__).parents[1]))
from oracle import einops_patterns, numpy_compute, numpy_layout, torch_compute, torch_layout
from oracle.dice import Dice
from oracle.spelling import INPUT, Op, function, method

SEED = int(os.environ.get("SEED", "1"))
CHAINS = int(os.environ.get("FIX_CHAINS", "4000"))
MOST_ELEMENTS = 4096
MODULES = {"torch": torch, "np": np, "F": torch.nn.functional, "einops": einops}
NAMES = {**MODULES, "rearrange": einops.rearrange, "repeat": einops.repeat}
REJECTIONS = (RuntimeError, ValueError, IndexError, TypeError, ArithmeticError, AssertionError)


def tlayout(*args, stdin=None):
    done = subprocess.run([os.environ["TLAYOUT"], *args], input=stdin, capture_output=True, text=True, check=False)
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()]


def as_array(x):
    return x.numpy() if isinstance(x, torch.Tensor) else np.asarray(x)


def bytes_of(x):
    """The bytes of each element, along one more axis."""
    array = as_array(x)
    return np.frombuffer(array.tobytes(), np.uint8).reshape(*array.shape, array.itemsize)


@dataclass
class Chain:
    framework: str
    shape: tuple
    strides: tuple
    dtype: str
    ops: list
    converts: bool = False

    @property
    def text(self):
        return " | ".join([f"{self.shape} {self.dtype} strides={self.strides}", *(op.chain for op in self.ops)])

    def input(self, plane=None, strides=None):
        """Holds arange, or with a plane, that byte of each byte's address."""
        strides = self.strides if strides is None else strides
        length = 1 + sum((size - 1) * stride for size, stride in zip(self.shape, strides, strict=True))
        storage = np.arange(length).astype(self.dtype)
        if plane is not None:
            storage = (np.arange(storage.nbytes) >> 8 * plane).astype(np.uint8).view(self.dtype)
        if self.framework == "torch":
            return torch.from_numpy(storage).as_strided(self.shape, strides)
        return np.lib.stride_tricks.as_strided(storage, self.shape, [s * storage.itemsize for s in strides])

    def run(self, x):
        torch.default_generator.manual_seed(SEED)  # for ops that draw random numbers
        for op in self.ops:
            x = eval(op.python.replace(INPUT, "x"), NAMES, {"x": x})
        return x

    def addresses(self):
        """The input's address of each byte of the result."""
        return sum(bytes_of(self.run(self.input(plane))).astype(np.int64) << 8 * plane for plane in range(3))

    def is_strided(self):
        addresses = self.addresses()
        if addresses.size == 0:
            return True
        steps = [np.unique(np.diff(addresses, axis=axis)) for axis in range(addresses.ndim)]
        if any(len(step) > 1 for step in steps) or any(step != 1 for step in steps[-1]):
            return False
        if not isinstance(self.run(self.input()), torch.Tensor):
            return True
        numbers = [addresses.flat[0], *np.concatenate([[0], *steps[:-1]])]
        return all(n >= 0 and n % addresses.shape[-1] == 0 for n in numbers)


def factors(dice, count):
    sizes = []
    for _ in range(dice.randint(0, 3)):
        sizes.append(dice.choice([n for n in range(1, count + 1) if count % n == 0]))
        count //= sizes[-1]
    return [*sizes, count]


def shuffling_op(dice, x):
    """The ops that make and undo copies, more often than the oracle draws them."""
    is_torch, kind = isinstance(x, torch.Tensor), dice.randint(0, 11)
    if kind < 4 and x.ndim > 1:
        return method(dice, "permute" if is_torch else "transpose", *dice.sample(range(x.ndim), x.ndim))
    if kind < 7 and math.prod(x.shape):
        return method(dice, "reshape", *factors(dice, math.prod(x.shape)))
    if kind == 7 and x.ndim:
        return function(dice, "torch.roll" if is_torch else "np.roll", dice.randint(-2, 2), dice.randrange(x.ndim))
    if kind == 8 and x.ndim and x.shape[0]:
        index = f"[{[dice.randrange(x.shape[0]) for _ in range(dice.randint(1, 3))]}]"
        return Op(index, INPUT + index)
    if kind == 9:
        op = einops_patterns.random_op(dice, x.shape, False)
        if not op.python.startswith("reduce"):
            return op
    return method(dice, dice.choice(("contiguous", "contiguous", "clone")) if is_torch else "copy")


def random_op(dice, x):
    if dice.chance(0.02):
        return method(dice, "numpy") if isinstance(x, torch.Tensor) else function(dice, "torch.from_numpy")
    if dice.chance(0.55):
        return shuffling_op(dice, x)
    return (torch_layout if isinstance(x, torch.Tensor) else numpy_layout).random_op(dice, x)


def extend(dice, chain, count, keep_dtype=False):
    x = chain.run(chain.input())
    for _ in range(count):
        op = random_op(dice, x)
        # NumPy's as_strided checks no bounds, so it could read memory that is not the array's.
        if op.chain is None or op.final or "as_strided" in op.python and not isinstance(x, torch.Tensor):
            continue
        try:
            y = eval(op.python.replace(INPUT, "x"), NAMES, {"x": x})
            dtype = as_array(y).dtype  # NumPy must have it
        except REJECTIONS:
            continue
        retyped = dtype != as_array(x).dtype
        if dtype.kind == "b" or math.prod(y.shape) > MOST_ELEMENTS or y.ndim > 6 or retyped and keep_dtype:
            continue
        chain.ops.append(op)
        chain.converts |= retyped and not op.chain.startswith(("view", "real", "imag"))
        if isinstance(x := y, np.generic):
            break
    return chain


def random_chain(dice, framework, keep_dtype=False):
    shape = tuple(dice.choice((1, 2, 2, 3, 3, 4, 6)) for _ in range(dice.randint(1, 4)))
    strides = tuple(dice.strides(shape)) if dice.chance(0.25) else torch.empty(shape).stride()
    return extend(dice, Chain(framework, shape, strides, "int32", []), dice.randint(2, 7), keep_dtype)


class FixesTest(unittest.TestCase):
    def setUp(self):
        self.enterContext(warnings.catch_warnings(action="ignore"))

    def check_fix(self, chain, fix):
        for plane in [None] if chain.converts else [None, 0, 1]:
            x = chain.input(plane)
            want = chain.run(x)
            if "input_strides" in fix:
                original, x = x, chain.input(strides=fix["input_strides"])
                x[...] = original
            got = eval(fix["python"], MODULES, {"x": x})
            self.assertEqual((isinstance(got, torch.Tensor), got.dtype), (isinstance(want, torch.Tensor), want.dtype))
            np.testing.assert_array_equal(bytes_of(got), bytes_of(want), strict=True)
        if math.prod(want.shape):
            shares = np.may_share_memory(as_array(got), as_array(x))
            self.assertEqual(shares, fix["bytes_copied"] == 0)
            self.assertEqual(shares, "shares memory" in fix["message"])
            lost = as_array(want).flags.c_contiguous and not as_array(got).flags.c_contiguous
            self.assertEqual(lost, "no longer contiguous" in fix["message"])

    def check_chain(self, chain, report, seen):
        self.assertNotIn("error", report)
        if not chain.converts:
            self.assertIs(report["copy_avoidable"], chain.is_strided())
        costs = [fix["bytes_copied"] for fix in report["fixes"]]
        self.assertEqual(costs, sorted(costs))
        self.assertTrue(all(cost < report["bytes_copied"] for cost in costs))
        if report["bytes_copied"] and report["copy_avoidable"] and report["result"]["dtype"] == chain.dtype:
            self.assertTrue(costs and costs[0] == 0 and "input_strides" not in report["fixes"][0], "no view is offered")
        for fix in report["fixes"]:
            self.check_fix(chain, fix)
        seen.update([report["copy_avoidable"]] * bool(report["copies"]) + ["fix"] * len(costs))

    def test_fixes_and_copy_avoidable(self):
        for framework in ("torch", "numpy"):
            dice, seen = Dice(f"{SEED} {framework}"), Counter()
            chains = [random_chain(dice, framework) for _ in range(CHAINS // 2)]
            batch = "\n".join(chain.text for chain in chains)
            _, reports = tlayout("explain", "--fixes", "--framework", framework, "--batch", "-", stdin=batch)
            for chain, report in zip(chains, reports, strict=True):
                with self.subTest(chain=chain.text, framework=framework):
                    self.check_chain(chain, report, seen)
            self.assertGreater(min(seen[True], seen[False], seen["fix"]), len(chains) // 20, seen)

    def test_fixes_keep_the_steps_that_compute(self):
        for framework, table in (("torch", torch_compute), ("numpy", numpy_compute)):
            dice, chains = Dice(f"{SEED} computing {framework}"), []
            while len(chains) < CHAINS // 8:
                chain = Chain(framework, (2, 3, 4), (12, 4, 1), "float32", [])
                op = table.random_op(dice, chain.input())
                chain.ops = [op, method(dice, "clone" if framework == "torch" else "copy")]
                if op.chain is not None and not op.final:
                    chains.append(chain)
            batch = "\n".join(chain.text for chain in chains)
            _, reports = tlayout("explain", "--fixes", "--framework", framework, "--batch", "-", stdin=batch)
            fixes = [(chain, fix) for chain, r in zip(chains, reports, strict=True) for fix in r.get("fixes", [])]
            self.assertGreater(len(fixes), len(chains) // 4)
            for chain, fix in fixes:
                with self.subTest(chain=chain.text, fix=fix["python"]):
                    start = Chain(framework, chain.shape, chain.strides, chain.dtype, chain.ops[: fix["input_step"]])
                    x = start.run(chain.input(strides=fix.get("input_strides")))
                    if "input_strides" in fix:
                        x[...] = chain.input()
                    got, want = eval(fix["python"], MODULES, {"x": x}), chain.run(chain.input())
                    (torch.testing.assert_close if framework == "torch" else np.testing.assert_allclose)(
                        got, want, rtol=0, atol=0, equal_nan=True
                    )

    def test_the_text_of_a_fix_can_be_pasted_into_its_program(self):
        dice, pasted = Dice(f"{SEED} pasting"), 0
        ops = ("T", "T", "contiguous()", "clone()", "flip(0)", "view(4, 6)", "view(6, 4)", "reshape(2, 12)", "neg()")
        for _ in range(CHAINS // 8):
            lines, name = [], "torch.arange(24.).view(4, 6)"
            for _ in range(dice.randint(2, 5)):
                value = ".".join([name, *dice.sample(ops, dice.randint(0, 2))])
                name = dice.choice(("x", "x", "y", "x0"))
                lines.append(f"{name} = {value}")
            program, names, meant = "\n".join(lines), dict(MODULES), dict(MODULES)
            exec(program.replace(".view(", ".reshape("), meant)
            with contextlib.suppress(RuntimeError):
                exec(program, names)
            command = [os.environ["TLAYOUT"], "explain", "--fixes", program]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            fixes = re.findall(r":\n {9}(\d.*)\n +(\S.*?)(?:  +\S+ B copied)?\n", done.stdout)
            gives_result = "This produces the result of" not in " ".join(done.stdout.split())
            for i, (chain, python) in enumerate(fixes):
                with self.subTest(program=program, python=python):
                    own = re.match(r"\w+", python)[0] in names
                    self.assertTrue(own or i > 0 or done.returncode == 0, "the first fix for a view cannot be pasted")
                    if own and "strides=" not in chain and gives_result:
                        self.assertTrue(torch.equal(eval(python, names), meant[name]))
                        pasted += 1
        self.assertGreater(pasted, CHAINS // 80)

    def check_diff(self, a, b):
        status, (report,) = tlayout("diff", "--json", "--framework", a.framework, a.text, b.text)
        x, y = as_array(a.run(a.input())), as_array(b.run(b.input()))
        same_shape = x.shape == y.shape
        same_layout = same_shape and (
            x.size == 0 or all(n == 1 or s == t for n, s, t in zip(x.shape, x.strides, y.strides, strict=True))
        )
        want = [same_shape, same_shape and np.array_equal(x, y), same_layout]
        self.assertEqual([report["same_shape"], report["same_elements"], report["same_layout"]], want)
        self.assertEqual(status, 0 if all(want) else 1)
        if same_shape and not want[1]:
            index, difference = tuple(np.argwhere(x != y)[0]), report["difference"]
            self.assertEqual((tuple(difference["index"]), difference["first"]), (index, True))
            held = [as_array(a.input())[tuple(difference[side])] for side in "ab"]
            self.assertEqual(held, [x[index], y[index]])
        return want[1]

    def test_diff(self):
        dice, seen = Dice(f"{SEED} diff"), Counter()
        while seen.total() < CHAINS // 8:
            a = random_chain(dice, dice.choice(("torch", "numpy")), keep_dtype=True)
            result = a.run(a.input())
            shared = a.ops[: dice.randint(0, len(a.ops))]
            b = Chain(a.framework, a.shape, a.strides, a.dtype, shared)
            if isinstance(result, np.generic) or any("as_strided" in op.chain for op in a.ops):
                continue
            other = extend(dice, b, dice.randint(0, 3), keep_dtype=True).run(b.input())
            if math.prod(other.shape) != math.prod(result.shape) or any("as_strided" in op.chain for op in b.ops):
                continue
            if dice.chance(0.9):
                b.ops.append(method(dice, "reshape", tuple(result.shape)))
            with self.subTest(a=a.text, b=b.text, framework=a.framework):
                seen[self.check_diff(a, b)] += 1
        self.assertGreater(min(seen[True], seen[False]), CHAINS // 80, seen)


if __name__ == "__main__":
    unittest.main()
