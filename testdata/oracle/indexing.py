"""Random subscripts."""

from collections.abc import Sequence

from .dice import Dice, Shape
from .sources import operand
from .spelling import INPUT, Op


def _slice(dice: Dice, size: int, framework: str) -> str:
    if dice.chance(0.3):
        return ":"
    backwards = dice.chance(0.35) if framework == "numpy" else dice.slips()
    step = 0 if dice.chance(0.005) else dice.choice((1, 1, 1, 2, 2, 3)) * (-1 if backwards else 1)
    bounds = [dice.randint(0, size // 2), dice.randint(size // 2 + 1, size + 2)]
    if backwards:
        bounds.reverse()
    if dice.chance(0.2):
        bounds = [dice.randint(-size - 2, size + 2) for _ in bounds]
    text = ":".join("" if dice.chance(0.4) else str(bound) for bound in bounds)
    return text if step == 1 and dice.chance(0.8) else f"{text}:{step}"


def _basic_item(dice: Dice, size: int, framework: str) -> str:
    return str(dice.between(-size, size - 1)) if dice.chance(0.25) else _slice(dice, size, framework)


def _join(dice: Dice, items: list[str]) -> str:
    """Makes a subscript of one item per dim: drops some, and adds `...` and None."""
    start = dice.randint(0, len(items))
    if dice.chance(0.3):
        items[start : dice.randint(start, len(items))] = ["..."]
    elif dice.chance(0.5):
        del items[max(start, 1) :]
    if dice.slips():
        items.append("0")
    while dice.chance(0.2) or not items:
        items.insert(dice.randint(0, len(items)), "None")
    return f"[{', '.join(items)}]"


def basic_subscript(dice: Dice, shape: Sequence[int], framework: str) -> str:
    return _join(dice, [_basic_item(dice, size, framework) for size in shape])


def basic_index(dice: Dice, shape: Sequence[int], framework: str) -> Op:
    subscript = basic_subscript(dice, shape, framework)
    return Op(subscript, INPUT + subscript)


def index_tensor(dice: Dice, shape: Shape, framework: str) -> str:
    """Python for an integer tensor of zeros: tlayout cannot see a tensor's values, so they must be in range."""
    return operand(dice, framework, shape, dice.choice(("int64", "int64", "int64", "int32"))).replace("ones", "zeros")


def _list(dice: Dice, shape: Sequence[int], size: int) -> str:
    if not shape:
        return str(dice.between(-size, size - 1) if dice.chance(0.3) else dice.randrange(max(size, 1)))
    return f"[{', '.join(_list(dice, shape[1:], size) for _ in range(shape[0]))}]"


def _advanced_item(dice: Dice, size: int, block: Shape, framework: str) -> str:
    shape = dice.shrink(block)
    if dice.chance(0.3):
        return index_tensor(dice, shape, framework)
    if 0 < size <= 100 and dice.chance(0.1):
        return repr([dice.chance(0.6) for _ in range(max(1, dice.near(size)))])
    return _list(dice, shape, size)


def advanced_subscript(dice: Dice, shape: Sequence[int], framework: str) -> str:
    """A subscript with lists of integers or booleans, or index tensors."""
    block = tuple(dice.choice((1, 2, 2, 3, 3, 4)) for _ in range(dice.choice((1, 1, 1, 2))))
    if dice.chance(0.03):
        block = (0,)
    chosen = dice.randrange(max(len(shape), 1))
    items = [
        _advanced_item(dice, size, block, framework)
        if dim == chosen or dice.chance(0.25)
        else _basic_item(dice, size, framework)
        for dim, size in enumerate(shape)
    ]
    if dice.chance(0.03):
        items.insert(dice.randint(0, len(items)), dice.choice(("True", "False")))
    subscript = _join(dice, items)
    if framework == "torch" and subscript.startswith("[[["):
        # PyTorch still reads a lone nested list as a tuple of indices, and warns that this will change.
        return subscript[:-1] + ",]"
    return subscript


def advanced_index(dice: Dice, shape: Sequence[int], framework: str) -> Op:
    subscript = advanced_subscript(dice, shape, framework)
    return Op(None if "(" in subscript else subscript, INPUT + subscript)
