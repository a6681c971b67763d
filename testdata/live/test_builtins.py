"""Random expressions over Python's builtins give the same value, or raise the same exception, as in real Python."""

import json
import math
import os
import pathlib
import random
import subprocess
import tempfile
import unittest
import warnings

SEED = int(os.environ.get("SEED", "1"))
CASES = int(os.environ.get("BUILTIN_CASES", "3000"))
PER_RUN = 3000

PRELUDE = """
import math

def outcome(compute):
    try:
        return repr(compute())
    except Exception as error:
        return type(error).__name__

def edited(items, index, new):
    if new is None:
        del items[index]
    else:
        items[index] = new
    return items
"""


class Writer(random.Random):
    """Each public method of its own writes the text of an expression."""

    def one(self, words):
        return self.choice(words.split())

    def maybe(self, text, chance=0.35):
        return text if self.random() < chance else ""

    def small(self):
        return self.randint(-9, 9)

    def whole(self):
        return self.choice([self.small(), self.randint(-999, 999), self.randint(-(2**31), 2**31)])

    def real(self):
        spread = self.uniform(-1, 1) * 10.0 ** self.randint(-8, 18)
        return self.choice([spread, round(self.uniform(-99, 99), 2), self.small() / 8, self.uniform(-2, 2), -0.0])

    def number(self):
        return f"({self.choice([self.whole(), self.whole(), self.real(), self.real(), self.random() < 0.5])!r})"

    def text(self, most=8):
        return repr("".join(self.choices("aab  B,1-é\t\n'", k=self.randint(0, most))))

    def bounds(self):
        return ", ".join(str(self.choice([None, self.small(), self.small()])) for _ in range(3))

    def formats(self):
        parts = [
            self.maybe(self.maybe(self.one("* 0 é"), 0.5) + self.one("< > = ^")),
            self.maybe(self.choice("+- ")),
            self.maybe("z", 0.1) + self.maybe("#", 0.2) + self.maybe("0", 0.3),
            self.maybe(str(self.randint(1, 16)), 0.6),
            self.maybe(self.one(", _")),
            self.maybe(f".{self.randint(0, 18)}"),
            self.maybe(self.choice("bdeEfffFggGnosxX%"), 0.7),
        ]
        return f"format({self.choice([self.number()] * 5 + [self.text()])}, {''.join(parts)!r})"

    def percents(self):
        flags = "".join(self.sample("-+ #0", self.randint(0, 3)))
        size = self.maybe(str(self.randint(1, 14)), 0.6) + self.maybe(f".{self.randint(0, 12)}")
        return f"'<%{flags}{size}{self.choice('dioxXeEfFgGrsa')}>' % {self.choice([self.number()] * 5 + [self.text()])}"

    def slices(self):
        items, index = list(range(self.randint(0, 7))), f"slice({self.bounds()})"
        numbers = f"range({self.small()}, {self.small()}, {self.small()})"
        return self.choice([
            f"{self.choice([items, tuple(items), self.text(), numbers])}[{self.choice([index, index, self.small()])}]",
            f"edited({items}, {index}, {self.choice([None, ['x'] * self.randint(0, 3)])})",
            f"{index}.indices({len(items)})",
            f"(len({numbers}), {self.small()} in {numbers}, list(reversed({numbers})))",
        ])

    def arithmetic(self):
        a, b = self.number(), self.number()
        return self.choice([
            f"{a} {self.one('+ - * / // % // % < <= == != > >= & | ^')} {b}",
            f"{a} {self.one('<< >>')} {self.randint(-1, 30)}",
            f"({self.choice([self.small(), self.real()])}) ** {self.small()}",
            f"{self.one('divmod min max')}({a}, {b})",
            f"{self.one('int float abs round bool math.floor math.ceil - + ~')}({a})",
            f"round({a}, {self.small()})",
            f"{self.one('sum sorted math.fsum')}([{', '.join(self.number() for _ in range(6))}])",
        ])

    def strings(self):
        part, limits = self.text(2), "".join(f", {self.small()}" for _ in range(self.randint(0, 2)))
        return self.text() + "." + self.choice([
            f"{self.one('find rfind index rindex count startswith endswith')}({part}{limits})",
            f"{self.one('split rsplit')}({self.choice([None, part])}, {self.randint(-1, 3)})",
            f"{self.one('strip lstrip rstrip partition rpartition removeprefix removesuffix join')}({part})",
            f"{self.one('title capitalize swapcase istitle islower isupper isalnum splitlines strip encode')}()",
            f"{self.one('center ljust rjust zfill expandtabs')}({self.randint(-1, 12)})",
            f"replace({part}, {self.text(2)}, {self.randint(-1, 3)})",
        ])

    def sets(self):
        def items():
            count = self.randint(0, 30)
            return [self.choice([self.small(), self.whole(), 2 ** self.randint(0, 12)]) for _ in range(count)]

        return self.choice([
            f"set({items()})",
            f"sorted(set({items()}) {self.one('| & - ^')} set({items()}))",
            f"set({items()[:1]}) {self.one('< <= == != > >=')} frozenset({items()[:2]})",
        ])

    def functions(self):
        x, y = self.real(), self.real()
        return self.choice([
            f"math.{self.one('exp log log2 log10 sqrt sin cos tan asin acos atan')}({x})",
            f"math.{self.one('pow atan2 hypot fmod log')}({x}, {y})",
            f"{abs(x)} ** {self.uniform(-3, 3)}",
        ])


class Builtins(unittest.TestCase):
    def differences(self, write):
        """Returns the expressions whose outcomes differ, with Python's and ours."""
        writer, names, found = Writer(SEED), {}, []
        exec(PRELUDE, names)
        for _ in range(math.ceil(CASES / PER_RUN)):
            cases = [write(writer) for _ in range(min(CASES, PER_RUN))]
            with tempfile.TemporaryDirectory() as folder:
                program = pathlib.Path(folder, "cases.py")
                program.write_text(PRELUDE + "".join(f"print(outcome(lambda: {case}))\n" for case in cases), "utf-8")
                command = [os.environ["TLAYOUT"], "explain", "--json", program]
                done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
            self.assertEqual(done.returncode, 0, done.stdout[-1000:] + done.stderr)
            with warnings.catch_warnings(action="ignore"):
                wanted = [eval(f"outcome(lambda: {case})", names) for case in cases]
            rows = zip(cases, wanted, json.loads(done.stdout)["printed"], strict=True)
            found += [row for row in rows if row[1] != row[2]]
        return found

    def test_outcomes_are_the_same(self):
        for write in (Writer.formats, Writer.percents, Writer.slices, Writer.arithmetic, Writer.strings, Writer.sets):
            with self.subTest(write.__name__):
                self.assertEqual(self.differences(write)[:5], [])

    def test_functions_seldom_differ_and_only_in_the_last_digit(self):
        found = self.differences(Writer.functions)
        self.assertLess(len(found), CASES / 100, found[:5])
        for case, wanted, got in found:
            self.assertAlmostEqual(float(got) / float(wanted), 1, delta=1e-15, msg=case)
