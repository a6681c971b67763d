"""Holds every row of the op tables to the real frameworks: its names, its forms, and the Python that a fix writes."""

import inspect
import json
import os
import random
import re
import subprocess
import unittest
import warnings
from contextlib import suppress

import einops
import numpy as np
import torch

SEED = int(os.environ.get("SEED", "1"))
CALLS_PER_NAME = int(os.environ.get("OP_CALLS", "150"))
MODULES = {"torch": torch, "nn": torch.nn, "F": torch.nn.functional, "np": np, "einops": einops}
OWNERS = {
    "torch": ("x", "torch", "torch.Tensor", "F", "nn", "einops")
    + ("torch.linalg", "torch.fft", "torch.special", "torch.signal.windows"),
    "numpy": ("x", "np", "np.linalg", "np.fft", "np.random", "np.lib.stride_tricks", "einops"),
}
SOURCES = {"torch": "torch.ones(2, 2)", "numpy": "np.ones((2, 2))"}
SINGULAR = (np.linalg.LinAlgError, torch.linalg.LinAlgError)  # the sources are matrices without an inverse

SHAPES = ((4,), (2, 2), (4, 4), (2, 4, 2), (2, 4, 2, 2))
DTYPES = ("float32", "float32", "float32", "int64", "complex64")
NUMBERS = ("0", "1", "2", "-1", "4", "0.5")
TUPLES = ("()", "(0,)", "(2,)", "(1, 0)", "(2, 2)", "(1, 1)", "[0, 1]")
WORDS = ("None", "True", "False", "float64", "F", "cpu", "channels_last", "tanh", "floor", "reflect", "bilinear")
PATTERNS = ('"a b -> b a"', '"a ... -> ... a"', '"a ... -> a c ..." c=2', '"a ... -> a" sum')


def tlayout(*args, lines=()):
    command = [os.environ["TLAYOUT"], *args]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=False)
    return [json.loads(line) for line in done.stdout.splitlines()]


def rows(framework):
    """Each row once for each of its names. Operators have none."""
    (table,) = tlayout("ops", "--json")
    ops = [op for op in table["ops"] if op["framework"] == framework and op["name"].isidentifier()]
    return [(name, op) for op in ops for name in (op["name"], *op["aliases"])]


def exists(framework, use):
    """Whether a use such as "x.T" or "np.flip(…)" names something real, and calls it just if it is callable."""
    try:
        found = eval(use.removesuffix("(…)"), MODULES, {"x": eval(SOURCES[framework], MODULES).reshape(2, 2) * 1j})
    except AttributeError:
        return False
    return callable(found) == use.endswith("(…)")


def runs(call):
    try:
        eval(call, MODULES)
    except Exception:
        return False
    return True


def random_stage(dice, name, op):
    if op["family"] == "einops":
        return f"{name} {dice.choice(PATTERNS)}"
    parameters = op["usage"].split()[1:]
    by_position = min(sum(not word.startswith("[") for word in parameters) + dice.choice((0, 0, 1, 2)), len(parameters))
    keywords = [re.sub(r"=.*|\W", "", word).lower() + "=" for word in parameters[by_position:] if dice.random() < 0.3]
    values = [dice.choice(dice.choice((NUMBERS, NUMBERS, TUPLES, WORDS))) for _ in parameters]
    return f"{name}({', '.join(map(str.__add__, [''] * by_position + keywords, values))})"


def source(framework, shape, dtype):
    array = np.zeros(shape, dtype)
    if array.ndim > 1:  # some ops raise for a singular matrix
        array[...] = np.eye(*shape[-2:])
    return torch.from_numpy(array).clone() if framework == "torch" else array


def optional_keywords(use, x):
    """Those of a function such as "np.sum", if it exists and Python can read its signature."""
    try:
        parameters = inspect.signature(eval(use, MODULES, {"x": x})).parameters.values()
    except (AttributeError, RuntimeError, TypeError, ValueError):
        return []
    return [p.name for p in parameters if p.default is not p.empty and p.kind != p.POSITIONAL_ONLY]


class OpsTest(unittest.TestCase):
    def setUp(self):
        self.enterContext(warnings.catch_warnings(action="ignore"))

    def test_the_listed_forms_exist(self):
        for framework in OWNERS:
            for name, op in rows(framework):
                for use in re.findall(rf"[\w.]+\.{op['name']}\b(?:\(…\))?", op["python"]):
                    use = re.sub(r"\w+(?=$|\()", name, use)
                    with self.subTest(framework=framework, use=use):
                        self.assertTrue(exists(framework, use))

    def test_no_other_form_is_known(self):
        for framework, owners in OWNERS.items():
            names = sorted({name for name, _ in rows(framework)})
            uses = [f"{owner}.{name}(…)" for owner in owners for name in names] + [f"x.{name}" for name in names]
            unreal = [use for use in uses if not exists(framework, use)]
            lines = [f"x = {SOURCES[framework]}; {use.replace('…', 'x')}" for use in unreal]
            for use, report in zip(unreal, tlayout("explain", "--batch", "-", lines=lines), strict=True):
                with self.subTest(framework=framework, use=use):
                    if use.endswith("(…)"):
                        self.assertIn("error", report)
                    else:  # a method that is not called, or an unknown attribute
                        self.assertEqual(len(report["steps"]), 1)

    def test_no_real_attribute_is_said_to_be_absent(self):
        for source in SOURCES.values():
            x = eval(source, MODULES)
            names = [name for name in dir(x) if not name.startswith("__") and runs(f"{source}.{name}")]
            lines = [f"print(hasattr({source}, {name!r}))" for name in (*names, "logits")]
            answers = [report.get("printed") for report in tlayout("explain", "--batch", "-", lines=lines)]
            absent = [name for name, said in zip((*names, "logits"), answers, strict=True) if said == ["False"]]
            self.assertEqual(absent, ["logits"])

    def test_no_real_keyword_is_called_a_mistake(self):
        calls = [
            f"x = {SOURCES[framework]}; {owner}.{name}({keyword}=None)"
            for framework, owners in OWNERS.items()
            for name in sorted({name for name, _ in rows(framework)})
            for owner in owners
            for keyword in optional_keywords(f"{owner}.{name}", eval(SOURCES[framework], MODULES))
            if not keyword.startswith("_")
        ]
        self.assertGreater(len(calls), 1000)
        for call, report in zip(calls, tlayout("explain", "--batch", "-", lines=calls), strict=True):
            with self.subTest(call=call):
                self.assertNotRegex(report.get("error", {}).get("message", ""), "has no (argument|keyword)")

    def test_out_is_known_only_where_it_exists(self):
        for framework in OWNERS:
            uses = [
                re.sub(r"\w+$", name, path)
                for name, op in rows(framework)
                for path in re.findall(rf"((?:torch|np)[\w.]*\.{op['name']})\(…\)", op["python"])
            ]
            x = SOURCES[framework]
            plain = [f"{use}({args})" for use in uses for args in (x, f"{x}, {x}", f"{x}, 0")]
            calls = [f"{call[:-1]}, out={x})" for call in plain]
            reports = tlayout("explain", "--batch", "-", lines=calls)
            for without_out, call, report in zip(plain, calls, reports, strict=True):
                if "error" not in report and not report.get("unknown") and runs(without_out):
                    with self.subTest(call=call):
                        self.assertEqual(list(eval(call, MODULES).shape), report["result"]["shape"])

    def test_the_python_of_a_fix_runs(self):
        for framework, copy in (("torch", "clone"), ("numpy", "copy")):
            dice, chains = random.Random(f"{SEED} {framework}"), {}
            steps = [(name, op) for name, op in rows(framework) if op["in_chains"]]
            for name, op in steps * CALLS_PER_NAME:
                shape, dtype = dice.choice(SHAPES), dice.choice(DTYPES)
                again = "copy" if name == "numpy" else "clone" if name == "from_numpy" else copy
                chains[f"{shape} {dtype} | {random_stage(dice, name, op)} | {again}"] = name, shape, dtype
            reports = tlayout("explain", "--fixes", "--framework", framework, "--batch", "-", lines=chains)
            fixed = set()
            for (chain, (name, shape, dtype)), report in zip(chains.items(), reports, strict=True):
                for fix in report.get("fixes", []):
                    if fix["input_step"] > 0 or re.search("cuda|pin_memory", fix["python"]):  # these need a GPU
                        continue
                    if name in ("multinomial", "lu_factor", "ldl_factor"):  # they cannot work on zeros
                        continue
                    if name in ("unravel_index", "one_hot"):  # the values may be out of range
                        continue
                    fixed.add(name)
                    with self.subTest(chain=chain, python=fix["python"]), suppress(*SINGULAR):
                        result = eval(fix["python"], MODULES, {"x": source(framework, shape, dtype)})
                        self.assertEqual(str(result.dtype).removeprefix("torch."), report["result"]["dtype"])
                        for size, said in zip(result.shape, report["result"]["shape"], strict=True):
                            self.assertTrue(said == size or isinstance(said, str))  # a name, if it depends on data
            self.assertGreater(len(fixed), len(steps) // 2)


if __name__ == "__main__":
    unittest.main()
