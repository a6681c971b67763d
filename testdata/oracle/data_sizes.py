"""Random ops whose result's size depends on values, which tlayout is shown or not."""

import math

import numpy as np

from .dice import Dice, Shape
from .spelling import Op, expression, pick

MOST_LISTED = 64


class Values:
    """Writes tensors with random values in one framework."""

    def __init__(self, dice: Dice, framework: str, hidden: bool) -> None:
        self.dice, self.hidden = dice, hidden
        self.torch = framework == "torch"
        self.module = "torch" if self.torch else "np"

    def tensor(self, shape: Shape, dtype: str, low: int = 0, high: int = 1) -> str:
        if 0 in shape or math.prod(shape) > MOST_LISTED:
            shape = tuple(min(size, 3) for size in shape[:3])
        density = self.dice.choice((0, 0.2, 0.6, 0.6, 1))
        values = [self.dice.randint(low, high) * self.dice.chance(density) for _ in range(math.prod(shape))]
        if not values:
            return f"{self.module}.zeros({shape}, dtype={self.module}.{dtype})"
        listed = np.array(values).reshape(shape).tolist()
        python = f"{'torch.tensor' if self.torch else 'np.array'}({listed}, dtype={self.module}.{dtype})"
        if not self.hidden:
            return python
        # Noise too small to show, whose values tlayout cannot know.
        if self.torch:
            return f"({python} + torch.rand({shape}) * 0).to(torch.{dtype})"
        return f"({python} + np.random.rand({', '.join(map(str, shape))}) * 0).astype(np.{dtype})"

    def any_tensor(self) -> str:
        dtype = self.dice.choice(("bool", "int64", "float32", "uint8", "float64"))
        python = self.tensor(self.dice.shape(self.dice.randint(0, 3)), dtype, high=3)
        return f"{python}.T" if self.hidden and self.dice.chance(0.3) else python

    def flags(self, *names: str) -> tuple[str, int]:
        chosen = [f", {name}=True" for name in names if self.dice.chance(0.4)]
        return "".join(chosen), len(chosen)


def _by_mask(v: Values, shape: Shape) -> Op:
    first = v.dice.randint(0, len(shape)) if v.dice.chance(0.4) else 0
    covered = tuple(max(0, v.dice.near(size)) for size in shape[first : v.dice.randint(first + 1, len(shape) + 1)])
    return expression(f"$[{':, ' * first}{v.tensor(covered, 'bool')}]")


def _by_integer(v: Values, shape: Shape) -> Op:
    first = v.dice.randrange(max(len(shape), 1))
    size = shape[first] if shape else 1
    index = v.tensor((), "int64", -size, max(size - 1, 0) + (not v.hidden and v.dice.slips()))
    return expression(f"$[{':, ' * first}{index}]")


def _nonzero(v: Values, _shape: Shape) -> Op:
    names = ("nonzero", "argwhere") if v.torch else ("flatnonzero", "argwhere")
    if v.dice.chance(0.5):
        return expression(f"{v.module}.{v.dice.choice(names)}({v.any_tensor()})")
    call = v.dice.choice(("where({})", "nonzero({}, as_tuple=True)" if v.torch else "nonzero({})"))
    return pick(expression(f"{v.module}.{call.format(v.any_tensor())}"), v.dice.choice((0, 0, 1, -1)))


def _unique(v: Values, _shape: Shape) -> Op:
    flags, count = v.flags("return_inverse", "return_counts", *(() if v.torch else ("return_index",)))
    name = "unique_consecutive" if v.torch and v.dice.chance(0.3) else "unique"
    op = expression(f"{v.module}.{name}({v.any_tensor()}{flags})")
    return pick(op, v.dice.randint(0, count)) if count else op


def _select(v: Values, shape: Shape) -> Op:
    if v.torch:
        mask = v.tensor(tuple(map(abs, v.dice.stretch(v.dice.shrink(shape)))), "int64" if v.dice.slips() else "bool")
        return expression(f"$.masked_select({mask})")
    axis = None if v.dice.chance(0.3) else v.dice.dim(len(shape))
    size = math.prod(shape) if axis is None or not -len(shape) <= axis < len(shape) else shape[axis]
    condition = v.tensor((v.dice.randint(0, size + (0 if v.hidden else 1)),), "bool")
    return expression(v.dice.choice((f"$.compress({condition}, {axis})", f"np.compress({condition}, $, {axis})")))


def _repeat(v: Values, shape: Shape) -> Op:
    dim = None if v.dice.chance(0.3) else v.dice.dim(len(shape))
    size = math.prod(shape) if dim is None or not -len(shape) <= dim < len(shape) else shape[dim]
    counts = v.tensor(v.dice.choice(((), (1,), (max(0, v.dice.near(size)),), (size,))), "int64", high=3)
    return expression(f"$.repeat_interleave({counts}, dim={dim})")


def _one_hot(v: Values, _shape: Shape) -> Op:
    indices = v.tensor(v.dice.shape(v.dice.randint(0, 2)), "int64", -(not v.hidden and v.dice.slips()), 4)
    return expression(f"F.one_hot({indices}{'' if v.hidden else v.dice.choice(('', '', ', 4'))})")


def _look_up(v: Values, shape: Shape) -> Op:
    dim = v.dice.dim(len(shape))
    high = 0 if v.hidden else 2
    if v.dice.chance(0.4):
        return expression(f"$.index_select({dim}, {v.tensor((v.dice.size(),), 'int64', -v.dice.slips() * high, high)})")
    if len(shape) == 2 and v.dice.chance(0.6):
        return expression(f"F.embedding({v.tensor(v.dice.shape(2), 'int64', high=high)}, $)")
    indices = v.tensor(tuple(min(size, 2) for size in shape), "int64", high=high)
    return expression(v.dice.choice((f"$.gather({dim}, {indices})", f"$.scatter({dim}, {indices}, 1)")))


def random_op(dice: Dice, framework: str, shape: Shape, hidden: bool) -> Op:
    """With `hidden`, tlayout cannot know the values, and they are never out of range."""
    draws = [_by_mask, _by_mask, _by_integer, _nonzero, _nonzero, _unique, _select]
    if framework == "torch":
        draws += [_repeat, _one_hot, _look_up]
    return dice.choice(draws)(Values(dice, framework, hidden), tuple(shape))
