"""Lets `tlayout fix` edit random programs with shared tensors and writes, and runs both versions in PyTorch."""

import json
import os
import random
import re
import subprocess
import unittest
from collections import Counter

import torch
from torch.nn import functional

SEED = int(os.environ.get("SEED", "1"))
PROGRAMS = int(os.environ.get("FIX_CHAINS", "4000")) // 5

# A and B stand for earlier tensors.
MOVES = """A.T A.T A.t() A.transpose(0,1) A[:,1:] A[::2,:] A[1:,:].T A.reshape(-1,4) A.view(-1,4) A.view(4,-1) A.clone()
    A.contiguous() A.contiguous() A.T.contiguous() A.T.contiguous().view(-1,2) A[None,0].repeat(4,1) A[:1].expand(4,-1)
    A.double()[:2].float() A.contiguous()[1:] A.as_strided((2,2),(1,2)) A.detach()""".split()
OTHERS = """A+B A*2 A@B A.softmax(1) A.softmax(1) F.layer_norm(A,A.shape[1:]) A.add_(1) A.mul_(B) A[0].zero_()[None]
    F.dropout(A) torch.randn_like(A) torch.cat([A,B]) A.sum(0,keepdim=True) A*A.stride(0)""".split()


def program_of(lines, returned):
    """The function runs for two layouts, and has a branch that tlayout does not see run."""
    body = "".join(f"    {line}\n" for line in lines)
    return (
        f"def f(t0, t1, rare=False):\n{body}    return {', '.join(f't{i} + 0' for i in returned)}\n"
        "a, b = torch.rand(4, 4), torch.rand(4, 4)\n"
        "result = [f(a, b), f(b.T, a)]\n"
    )


def run(text, rare):
    torch.manual_seed(0)
    names = {"torch": torch, "F": functional}
    exec(text.replace("rare=False", f"rare={rare}"), names)
    return [names["result"], names["a"], names["b"]]


def random_program(dice):
    lines, count = [], 2
    for _ in range(dice.randint(4, 12)):
        op = dice.choice(MOVES if dice.random() < 0.6 else OTHERS)
        a, b = (count - 1 if dice.random() < 0.6 else dice.randrange(count) for _ in range(2))
        line = f"t{count} = " + re.sub(r"\bB\b", f"t{b}", re.sub(r"\bA\b", f"t{a}", op))
        if is_rare := dice.random() < 0.12:
            line = f"if rare: t{a}" + dice.choice([".view(-1)", "[0] = 7", ".add_(1)", ".T.view(-1)"])
        try:
            for rare in (False, True):
                run(program_of([*lines, line], [0]), rare)
        except (RuntimeError, IndexError):
            continue
        lines.append(line)
        count += not is_rare
    return program_of(lines, [count - 1, dice.randrange(count)])


def edits_for(text):
    done = subprocess.run([os.environ["TLAYOUT"], "fix", "--json", "-"], input=text, capture_output=True, text=True)
    return json.loads(done.stdout).get("edits", [])


def apply(text, edits):
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    for edit in sorted(edits, key=lambda e: (e["line"], e["column"], e["end_line"], e["end_column"]))[::-1]:
        start, end = starts[edit["line"] - 1] + edit["column"], starts[edit["end_line"] - 1] + edit["end_column"]
        text = text[: start - 1] + edit["text"] + text[end - 1 :]
    return text


class EditsTest(unittest.TestCase):
    def test_no_edit_changes_a_value_or_raises_and_none_is_left(self):
        dice, kinds = random.Random(SEED), Counter()
        for _ in range(PROGRAMS):
            text = random_program(dice)
            if not (edits := edits_for(text)):
                continue
            kinds.update(edit["message"].split()[0] for edit in edits)
            edited = apply(text, edits)
            with self.subTest(program=text, edited=edited):
                for rare in (False, True):
                    torch.testing.assert_close(run(edited, rare), run(text, rare), rtol=1e-4, atol=1e-4, equal_nan=True)
                self.assertEqual(edits_for(edited), [])
        self.assertGreater(min(kinds[kind] for kind in ("Drop", "Add", "Use", "Slice")), PROGRAMS // 200, kinds)
