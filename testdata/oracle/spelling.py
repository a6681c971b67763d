"""An op in its two spellings: a step of a chain, and Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from .dice import Dice

INPUT = "$"


@dataclass(frozen=True)
class Op:
    """One step. Its Python, with INPUT for the tensor before it, is what the framework runs."""

    chain: str | None  # None where the op needs a second tensor
    python: str
    statement: str = ""  # runs first, for what Python cannot say in an expression
    final: bool = False  # no op may follow
    profiled: bool = False  # every clone or cast that it makes is a hidden copy, which the profiler can measure


@dataclass(frozen=True)
class Word:
    """An argument that is no literal: `float16` in a chain is `torch.float16` in Python."""

    chain: str | None
    python: str


def torch_word(name: str) -> Word:
    return Word(name, f"torch.{name}")


def numpy_word(name: str) -> Word:
    return Word(name, f"np.{name}")


def code(python: str) -> Word:
    """An argument that only Python can spell, such as a second tensor."""
    return Word(None, python)


def letter(name: str) -> Word:
    """A short string, which a chain leaves unquoted."""
    return Word(name, repr(name))


def _python_arguments(positional: Sequence[object], keywords: Mapping[str, object]) -> list[str]:
    def spell(value: object) -> str:
        return value.python if isinstance(value, Word) else repr(value)

    return [spell(value) for value in positional] + [f"{key}={spell(value)}" for key, value in keywords.items()]


def _chain_step(dice: Dice, name: str, positional: Sequence[object], keywords: Mapping[str, object]) -> str | None:
    def spell(value: object) -> str:
        return str(value.chain) if isinstance(value, Word) else repr(value)

    if any(isinstance(value, Word) and value.chain is None for value in (*positional, *keywords.values())):
        return None
    arguments = [spell(value) for value in positional] + [f"{key}={spell(value)}" for key, value in keywords.items()]
    if dice.chance(0.15):
        return f"{name}({', '.join(arguments)})"
    return " ".join([name, *arguments])


def method(dice: Dice, name: str, /, *positional: object, **keywords: object) -> Op:
    """`x.name(...)`."""
    arguments = ", ".join(_python_arguments(positional, keywords))
    return Op(_chain_step(dice, name, positional, keywords), f"{INPUT}.{name}({arguments})")


def function(dice: Dice, path: str, /, *positional: object, **keywords: object) -> Op:
    """`module.name(x, ...)`."""
    arguments = ", ".join([INPUT, *_python_arguments(positional, keywords)])
    return Op(_chain_step(dice, path.rpartition(".")[2], positional, keywords), f"{path}({arguments})")


def module(name: str, /, *positional: object, **keywords: object) -> Op:
    """`nn.Name(...)(x)`."""
    return Op(None, f"nn.{name}({', '.join(_python_arguments(positional, keywords))})({INPUT})")


def attribute(name: str) -> Op:
    """`x.name`."""
    return Op(name, f"{INPUT}.{name}")


def call(dice: Dice, path: str, /, *, required: int | None = None, **arguments: object) -> Op:
    """A call that passes its first arguments by position and the rest by keyword.

    A path without a module is a method; one such as `torch|flip` is a method or that module's function.
    Arguments after the first `required` may be left out.
    """
    items = list(arguments.items())
    if required is not None:
        items = items[: dice.randint(required, len(items))]
    cut = len(items) if dice.chance(0.65) else dice.randint(0, len(items))
    positional = [value for _, value in items[:cut]]
    package, either, name = path.rpartition("|")
    if either:
        path = f"{package}.{name}" if dice.chance(0.3) else name
    spell = function if "." in path else method
    return spell(dice, path, *positional, **dict(items[cut:]))


def splat(dice: Dice, name: str, sizes: Sequence[int], /, **keywords: object) -> Op:
    """A method that takes its sizes one by one, as a tuple or as a list."""
    if sizes and dice.chance(0.65):
        return method(dice, name, *sizes, **keywords)
    return method(dice, name, list(sizes) if dice.chance(0.2) else tuple(sizes), **keywords)


def expression(python: str) -> Op:
    """Operators, and calls that do not start with the tensor."""
    return Op(None, f"({python})")


def statement(python: str) -> Op:
    """A statement that writes to the tensor."""
    return Op(None, INPUT, statement=python)


def profiled(op: Op) -> Op:
    return replace(op, profiled=True)


def pick(op: Op, index: int) -> Op:
    """One output of an op that has several."""
    chain = op.chain
    if chain is not None and index:
        chain = f"{chain[:-1]}, pick={index})".replace("(, ", "(") if _is_call(chain) else f"{chain} pick={index}"
    return replace(op, chain=chain, python=f"{op.python}[{index}]")


def _is_call(step: str) -> bool:
    return step.partition("(")[0].isidentifier() and step.endswith(")")
