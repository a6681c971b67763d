"""Applies each fix to a random program whose tensors have several users, and runs both in the real frameworks."""

import json
import os
import random
import re
import subprocess
import unittest
import warnings
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import torch

SEED = int(os.environ.get("SEED", "1"))
PROGRAMS = int(os.environ.get("FIX_CHAINS", "4000")) // 4

# The ops of the first list only move elements. A and B stand for earlier tensors.
SHARED_MOVES = ["A.T", "A.T", "A[1:]", "A[::2]", "A[0]", "A.reshape(-1)", "A.reshape(4, -1)", "A.reshape(2, -1)"]
SHARED_OTHERS = ["A + B", "A * 2", "A - B", "-A", "A.sum(0)", "A @ B"]
OPS = {
    "torch": (
        [*SHARED_MOVES, *["A.contiguous()", "A.clone()"] * 4, "A.view(-1)", "A.view(4, -1)", "A.flip(0)"]
        + ["A.repeat(2, 1)", "A.as_strided((2, 2), (1, 2))", "A.expand(4, 4)"],
        [*SHARED_OTHERS, "A.add_(1)", "A.mul_(B)", "torch.cat([A, B])", "A.softmax(0)", "A.maximum(B)"],
    ),
    "numpy": (
        [*SHARED_MOVES, *["A.copy()", "np.ascontiguousarray(A)"] * 3, "A.ravel(order='K')", "A.flatten()", "A[::-1]"]
        + ["A.reshape(-1, order='A')", "A.reshape(-1, copy=False)", "np.asfortranarray(A)"],
        [*SHARED_OTHERS, "A.__iadd__(1)", "np.concatenate([A, B])", "np.maximum(A, B)"],
    ),
}


@dataclass
class Program:
    """Line i makes the variable t{i}, which is step i. The first two lines are the inputs."""

    framework: str
    lines: list
    moves: set = field(default_factory=set)
    returned: list = field(default_factory=list)
    strides: dict = field(default_factory=dict)

    def reads(self, i):
        return {int(n) for n in re.findall(r"\bt(\d+)", self.lines[i] or "")}

    @property
    def text(self):
        lines = [f"t{i} = {line}".replace(".__iadd__(1)", f"; t{i} += 1") for i, line in enumerate(self.lines) if line]
        return "; ".join([*lines, ", ".join(f"t{i}" for i in self.returned) + ","])

    def input(self, i):
        strides = self.strides.get(i, (4, 1))
        x = torch.empty_strided((4, 4), strides).copy_(torch.arange(16.0).view(4, 4) / 16 + i)
        return x if self.framework == "torch" else x.numpy()

    def run(self):
        """Returns the values that the caller sees: the returned tensors, and the inputs afterwards."""
        names = {"torch": torch, "np": np, "t0": self.input(0), "t1": self.input(1)}
        for i, line in enumerate(self.lines[2:], 2):
            if line:
                names[f"t{i}"] = eval(line, names)
        return [np.array(names[f"t{i}"].tolist()) for i in [*self.returned, 0, 1]]

    def fixed(self, fixes):
        new = Program(self.framework, list(self.lines), self.moves, self.returned, dict(self.strides))
        for fix in fixes:
            action, start, end = fix["message"].split(".")[0], fix["input_step"], fix["output_step"]
            if "input_strides" in fix:
                new.strides[start] = fix["input_strides"]
            if not action.startswith("Drop"):
                new.lines[end] = re.sub(r"\bx\b", f"t{start}", fix["python"])
                continue
            for i in map(int, re.findall(r"\d+", action)):
                new.lines[i] = f"t{min(self.reads(i))}"
            wanted = {end}
            for i in range(end, start, -1):
                if "reshape instead of view" in action and i in wanted:
                    new.lines[i] = new.lines[i].replace(".view(", ".reshape(")
                    wanted |= self.reads(i)
        for i in sorted(self.moves - set(self.returned), reverse=True):
            if not any(i in new.reads(later) for later in range(i + 1, len(new.lines))):
                new.lines[i] = None
        return new


def random_program(dice, framework):
    moves, others = OPS[framework]
    source = "torch.empty(4, 4)" if framework == "torch" else "np.empty((4, 4), dtype=np.float32)"
    program = Program(framework, [source, source])
    for _ in range(dice.randint(4, 14)):
        i, op = len(program.lines), dice.choice(moves if dice.random() < 0.75 else others)
        a, b = (i - 1 if dice.random() < 0.6 else dice.randrange(i) for _ in range(2))
        program.lines.append(re.sub(r"\bB\b", f"t{b}", re.sub(r"(?<!')\bA\b", f"t{a}", op)))
        program.returned = [i]
        try:
            is_valid = program.run()[0].ndim > 0
        except (RuntimeError, ValueError, IndexError):
            is_valid = False
        if not is_valid:
            program.lines.pop()
        elif op in moves:
            program.moves.add(i)
    steps = range(len(program.lines) - 1, 1, -1)
    read = set().union(*map(program.reads, steps))
    program.returned = [i for i in steps if i not in read or dice.random() < 0.1] or [0]
    return program


class ProgramFixesTest(unittest.TestCase):
    def check(self, program, fixes):
        for got, want in zip(program.fixed(fixes).run(), program.run(), strict=True):
            np.testing.assert_allclose(got, want, rtol=1e-4, atol=1e-5, strict=True)

    def test_no_fix_changes_a_value_or_raises(self):
        self.enterContext(warnings.catch_warnings(action="ignore"))
        for framework in OPS:
            dice, seen = random.Random(f"{SEED} {framework}"), Counter()
            programs = [random_program(dice, framework) for _ in range(PROGRAMS)]
            command = [os.environ["TLAYOUT"], "explain", "--fixes", "--batch", "-"]
            batch = "\n".join(program.text for program in programs)
            done = subprocess.run(command, input=batch, capture_output=True, text=True, check=False)
            for program, line in zip(programs, done.stdout.splitlines(), strict=True):
                report = json.loads(line)
                if "error" in report:
                    seen["refused"] += 1
                    continue
                together = report["fixes"][:1] + report["other_fixes"]
                for fixes in [[fix] for fix in report["fixes"] + report["other_fixes"]] + [together]:
                    with self.subTest(program=program.text, fixes=fixes):
                        self.check(program, fixes)
                seen.update(main=len(report["fixes"]), other=len(report["other_fixes"]), together=len(together) > 1)
            self.assertLess(seen["refused"], PROGRAMS // 20, seen)
            self.assertGreater(min(seen["main"], seen["other"], seen["together"]), PROGRAMS // 20, seen)


if __name__ == "__main__":
    unittest.main()
