"""Random NumPy ops that make new values."""

from collections.abc import Callable

from .dice import Dice, Shape
from .indexing import advanced_index, advanced_subscript, basic_subscript
from .numpy_layout import Array, axis_or_axes, size_at
from .sources import arithmetic_dtype, operand
from .spelling import Op, call, code, expression, function, method, numpy_word, statement
from .torch_compute import COMPARISONS, OPERATORS, broadcastable, scalar

UNARY = (
    "abs absolute negative sign floor ceil trunc rint square reciprocal sqrt exp exp2 expm1 log log2 log10 log1p "
    "sin cos tan arcsin arccos arctan sinh cosh tanh isnan isinf isfinite invert logical_not conj"
)
BINARY = (
    "add subtract multiply divide true_divide floor_divide remainder mod power maximum minimum arctan2 hypot "
    "equal not_equal less less_equal greater greater_equal logical_and logical_or logical_xor "
    "bitwise_and bitwise_or bitwise_xor"
)


def _like(dice: Dice, x: Array, shape: Shape) -> str:
    return operand(dice, "numpy", shape, arithmetic_dtype(dice, "numpy") if dice.chance(0.3) else x.dtype.name)


def _other(dice: Dice, x: Array) -> str:
    if dice.chance(0.35):
        return repr(300 if dice.slips() else scalar(dice))
    return _like(dice, x, broadcastable(dice, x.shape))


def unary(dice: Dice, x: Array) -> Op:
    if dice.chance(0.15):
        return expression(dice.choice(("-$", "+$", "~$", "abs($)")))
    return function(dice, f"np.{dice.choice(UNARY.split())}")


def binary(dice: Dice, x: Array) -> Op:
    return function(dice, f"np.{dice.choice(BINARY.split())}", code(_other(dice, x)))


def operator(dice: Dice, x: Array) -> Op:
    symbol = dice.choice((COMPARISONS if dice.chance(0.2) else OPERATORS).split())
    if dice.chance(0.35) and symbol != "**":  # x may hold a negative integer, which is no exponent for integers
        return expression(f"{_other(dice, x)} {symbol} $")
    return expression(f"$ {symbol} {_other(dice, x)}")


def choose(dice: Dice, x: Array) -> Op:
    if dice.chance(0.4):
        return function(dice, "np.clip", 0, scalar(dice)) if dice.chance(0.5) else method(dice, "clip", 0, scalar(dice))
    branches = ["$", repr(scalar(dice)) if dice.chance(0.4) else _like(dice, x, broadcastable(dice, x.shape))]
    dice.shuffle(branches)
    return expression(f"np.where({operand(dice, 'numpy', dice.shrink(x.shape), 'bool')}, {', '.join(branches)})")


def in_place(dice: Dice, x: Array) -> Op:
    other = repr(scalar(dice)) if dice.chance(0.4) else _like(dice, x, dice.shrink(x.shape))
    return statement(f"$ {dice.choice(OPERATORS.split())}= {other}")


def assign(dice: Dice, x: Array) -> Op:
    subscript = (advanced_subscript if dice.chance(0.3) else basic_subscript)(dice, x.shape, "numpy")
    if dice.chance(0.1):
        return statement(f"$[{operand(dice, 'numpy', dice.shrink(x.shape[: dice.randint(1, 3)]), 'bool')}] = 1")
    try:
        shape = tuple(eval(f"x{subscript}", {"x": x}).shape) if "(" not in subscript else ()
    except (IndexError, ValueError):
        shape = ()
    value = "1" if dice.chance(0.4) or not shape else _like(dice, x, (1,) * dice.chance(0.1) + dice.shrink(shape))
    return statement(f"${subscript} {dice.choice(('=', '=', '=', '+=', '*='))} {value}")


def reduction(dice: Dice, x: Array) -> Op:
    name = dice.choice("sum sum mean mean prod max min any all var std argmax argmin cumsum cumprod".split())
    keywords: dict[str, object] = {}
    if dice.chance(0.85):
        keywords["axis"] = dice.dim(x.ndim) if name.startswith(("arg", "cum")) else axis_or_axes(dice, x.ndim)
    if not name.startswith("cum") and dice.chance(0.4):
        keywords["keepdims"] = dice.chance(0.8)
    if name in ("sum", "mean", "prod") and dice.chance(0.15):
        keywords["dtype"] = numpy_word(dice.choice(("float32", "float64", "complex128")))
    positional = [keywords.pop("axis")] if "axis" in keywords and dice.chance(0.4) else []
    if dice.chance(0.4):
        return function(dice, f"np.{name}", *positional, **keywords)
    return method(dice, name, *positional, **keywords)


def matmul(dice: Dice, x: Array) -> Op:
    batch = () if dice.chance(0.35) else broadcastable(dice, x.shape[:-2])
    inner = size_at(x, -1) + dice.slips()
    other = _like(dice, x, (inner,) if dice.chance(0.15) else (*batch, inner, dice.size()))
    if dice.chance(0.25) and x.ndim:
        return function(dice, "np.dot", code(other))
    return expression(f"$ @ {other}") if dice.chance(0.7) else function(dice, "np.matmul", code(other))


def join(dice: Dice, x: Array) -> Op:
    name = dice.choice(("concatenate", "concatenate", "concatenate", "stack", "stack", "hstack", "vstack"))
    axis = {"hstack": min(1, x.ndim - 1), "vstack": 0}.get(name, dice.dim(x.ndim + (name == "stack")))
    arrays = ["$"]
    for _ in range(dice.choice((0, 1, 1, 1, 2))):
        shape = [dice.size() if dice.chance(0.01) else size for size in x.shape]
        if name != "stack" and -x.ndim <= axis < x.ndim:
            shape[axis] = dice.size()
        arrays.insert(dice.randint(0, len(arrays)), "$" if dice.chance(0.35) else _like(dice, x, tuple(shape)))
    spelled = None if name == "concatenate" and dice.chance(0.05) else axis
    keyword = "" if name in ("hstack", "vstack") else f", axis={spelled}"
    return expression(f"np.{name}([{', '.join(arrays)}]{keyword})")


def roll(dice: Dice, x: Array) -> Op:
    return call(dice, "np.roll", required=1, shift=dice.randint(-3, 3), axis=axis_or_axes(dice, x.ndim))


def pad(dice: Dice, x: Array) -> Op:
    def pair() -> tuple[int, int]:
        return dice.between(0, 2), dice.randint(0, 2)

    each_axis = tuple(pair() for _ in range(max(1, dice.near(x.ndim))))
    width = dice.choice((dice.between(0, 2), pair(), each_axis, each_axis))
    if dice.chance(0.4):
        return function(dice, "np.pad", pad_width=width)
    return function(dice, "np.pad", width, dice.choice(("constant", "edge", "reflect", "wrap", "symmetric")))


def repeat(dice: Dice, x: Array) -> Op:
    axis = dice.dim(x.ndim)
    if dice.chance(0.25):
        counts = [dice.randint(0, 2) for _ in range(max(1, dice.near(min(size_at(x, axis), 16))))]
        return call(dice, "np.repeat", repeats=counts, axis=axis)
    return call(dice, "np.repeat", required=1, repeats=dice.between(0, 3), axis=axis)


def index(dice: Dice, x: Array) -> Op:
    return advanced_index(dice, x.shape, "numpy")


OPS: tuple[Callable[[Dice, Array], Op], ...] = (
    *(operator, index) * 4,
    *(reduction, join) * 3,
    *(unary, binary, matmul) * 2,
    *(choose, in_place, assign, roll, pad, repeat),
)


def random_op(dice: Dice, x: Array) -> Op:
    return dice.choice(OPS)(dice, x)
