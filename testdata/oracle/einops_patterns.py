"""Random einops patterns."""

import string
from collections.abc import Sequence

from .dice import Dice
from .spelling import Op, function, letter

ELLIPSIS = "..."


def random_op(dice: Dice, shape: Sequence[int], floating: bool) -> Op:
    """A rearrange, repeat or reduce of a tensor with the given shape."""
    name = dice.choice(("rearrange", "rearrange", "repeat", "reduce"))
    left, axes, lengths = _input_side(dice, shape)
    if dice.chance(0.7):
        dice.shuffle(axes)
    if name == "reduce" or dice.chance(0.02):
        axes = [axis for axis in axes if dice.chance(0.65)]
    if name == "repeat" or dice.chance(0.02):
        _add_new_axes(dice, axes, lengths)
    if axes and dice.chance(0.01):
        axes.append(axes[0])
    arguments: list[object] = [f"{' '.join(left)} -> {' '.join(_group(dice, axes))}".strip()]
    if name == "reduce":
        reductions = ("sum", "max", "min", "prod", "any", "all") + ("mean",) * (2 if floating or dice.slips() else 0)
        arguments.append(letter(dice.choice(reductions)))
    return function(dice, name, *arguments, **lengths)


def _input_side(dice: Dice, shape: Sequence[int]) -> tuple[list[str], list[str], dict[str, int]]:
    """Returns the terms left of the arrow, the axes that they name, and the lengths to pass."""
    names = iter(string.ascii_lowercase)
    sizes: list[int | None] = list(shape)
    if dice.chance(0.25):
        start = dice.randint(0, len(sizes))
        sizes[start : dice.randint(start, len(sizes))] = [None]
    if dice.chance(0.02):
        sizes.append(2)
    terms: list[str] = []
    axes: list[str] = []
    lengths: dict[str, int] = {}
    for size in sizes:
        if size is None:
            terms.append(ELLIPSIS)
            axes.append(ELLIPSIS)
        elif (size == 1 and dice.chance(0.3)) or dice.chance(0.005):
            terms.append(dice.choice(("1", "()")))
        else:
            factors = dice.factors(size, dice.choice((1, 1, 1, 2, 2, 3)))
            group = {next(names): factor for factor in factors}
            inferred = dice.choice(list(group)) if dice.chance(0.85) else None
            for axis, factor in group.items():
                if axis != inferred and not dice.chance(0.01):
                    lengths[axis] = factor + dice.chance(0.02)
            terms.append(f"({' '.join(group)})" if len(group) > 1 or dice.chance(0.05) else next(iter(group)))
            axes += group
    return terms, axes, lengths


def _add_new_axes(dice: Dice, axes: list[str], lengths: dict[str, int]) -> None:
    for name in ("r1", "r2")[: dice.choice((0, 1, 1, 1, 2))]:
        length = dice.choice((1, 2, 2, 3))
        anonymous = dice.chance(0.25)
        axes.insert(dice.randint(0, len(axes)), str(length) if anonymous else name)
        if not anonymous and not dice.chance(0.02):
            lengths[name] = length


def _group(dice: Dice, axes: list[str]) -> list[str]:
    terms = []
    while axes:
        count = dice.choice((1, 1, 1, 2, 2, 3))
        group, axes = axes[:count], axes[count:]
        terms.append(f"({' '.join(group)})" if count > 1 else group[0])
    if dice.chance(0.15):
        terms.insert(dice.randint(0, len(terms)), dice.choice(("1", "()")))
    return terms
