"""Writes random Python programs that always end, from the grammar in random_programs.txt."""

import pathlib
import random
import re
import textwrap

Grammar = dict[str, list[str]]  # the forms of each kind of hole

HOLE = re.compile(r"\$\{(?P<words>[^}]*)\}|\$(?P<kind>[a-zA-Z]+)")
STATEMENTS = 10  # at the top level of a program
DEEPEST_EXPRESSION, DEEPEST_BLOCK = 3, 2
BLOCKS = ("block", "loop", "body", "steps")
MISFIT_CHANCE = 0.015  # that a hole gets a value of some other type


def read_topics() -> dict[str, Grammar]:
    text = pathlib.Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    topics: dict[str, Grammar] = {}
    for topic in re.split(r"^== ", text, flags=re.MULTILINE)[1:]:
        name, *sections = re.split(r"^-- ", topic, flags=re.MULTILINE)
        grammar = topics[name.strip()] = {}
        for section in sections:
            kind, _, forms = section.partition("\n")
            between = r"\n\n+" if kind in ("define", "compound") else r"\n+| {3,}"
            grammar[kind] = re.split(between, forms.strip())
    return topics


TOPICS = read_topics()


class Writer(random.Random):
    def program(self) -> str:
        """Returns the basics' definitions, those of two other topics, and statements that use them all."""
        self.known: list[Grammar] = []
        parts = []
        for name in ["basics", *self.sample(sorted(TOPICS.keys() - {"basics"}), 2)]:
            topic = TOPICS[name]
            if name == "basics":
                self.known.append(topic)
            # A definition can use only the topics before it, so nothing is recursive.
            parts += [self.fill(definition, 1, DEEPEST_BLOCK - 1, ()) for definition in topic.get("define", ())]
            self.known += [topic] * (name != "basics")
        for _ in range(STATEMENTS):
            statement = textwrap.indent(self.statement(0, ()), "    ")
            parts.append(f"try:\n{statement}\nexcept Exception as error:\n    print(type(error).__name__)\nstate()")
        return "\n".join(parts) + "\n"

    def form(self, kind: str) -> str:
        topics = TOPICS.values() if kind[0].isupper() else self.known
        return self.choice(self.choice([topic[kind] for topic in topics if kind in topic]))

    def statement(self, nesting: int, within: tuple[str, ...]) -> str:
        kinds = ["simple"] * 4 + ["compound"] * 2 * (nesting < DEEPEST_BLOCK) + list(within)
        return self.fill(self.form(self.choice(kinds)), 0, nesting, within)

    def block(self, kind: str, nesting: int, within: tuple[str, ...]) -> str:
        """within lists the kinds of statement that the place allows, such as a loop's break."""
        if kind != "block":
            within = (*within, kind) if kind == "loop" else (kind,)
        return "\n".join(self.statement(nesting + 1, within) for _ in range(self.randint(1, 2)))

    def expression(self, kind: str, depth: int) -> str:
        if kind[0].isupper():
            return self.fill(self.form(kind), depth, 0, ())
        if self.random() < MISFIT_CHANCE:
            kind = "Misfit"
        elif self.random() < (depth + 1) / (DEEPEST_EXPRESSION + 1):
            kind = kind.capitalize()
        return f"({self.fill(self.form(kind), depth + 1, 0, ())})"

    def fill(self, form: str, depth: int, nesting: int, within: tuple[str, ...]) -> str:
        def filled(hole: re.Match[str]) -> str:
            if hole["words"]:
                return self.choice(str(hole["words"]).split()).replace("·", " ")
            if hole["kind"] not in BLOCKS:
                return self.expression(hole["kind"], depth)
            margin = form[: hole.start()].rpartition("\n")[2]
            return self.block(hole["kind"], nesting, within).replace("\n", "\n" + margin)

        return HOLE.sub(filled, form)
