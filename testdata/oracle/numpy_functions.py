"""Random calls of NumPy's less common functions, from a table of templates."""

import re
from collections.abc import Callable

from .dice import Dice, Shape
from .numpy_layout import Array, axis_or_axes, size_at
from .sources import arithmetic_dtype, operand, source
from .spelling import Op, expression, statement
from .torch_compute import broadcastable, scalar

# Names, and then the argument lists that each may be given. $ is the array, a word in capitals is drawn from WORDS,
# and a name that starts with a dot is a method. What follows a closing parenthesis picks an output.
CALLS = {
    "arcsinh acos atanh cbrt fabs deg2rad degrees spacing signbit bitwise_invert bitwise_count exp abs square isnan": (
        "($) | ($, order=ORDER) | ([$, SAME])"
    ),
    "sqrt negative floor cbrt reciprocal": "($, dtype=DTYPE)",
    "fmax copysign nextafter heaviside logaddexp atan2 float_power gcd lcm left_shift bitwise_right_shift": (
        "($, OTHER) | ($, NUMBER) | (NUMBER, $) | ($, OTHER, order=ORDER)"
    ),
    "add subtract divide maximum hypot float_power": (
        "($, OTHER, dtype=DTYPE) | ($, 2, dtype=DTYPE) | ($, LIST) | ($, OTHER, dtype=DTYPE, casting='unsafe')"
    ),
    "add divide less maximum": (
        "($, OTHER, where=MASK) | ($, NUMBER, where=MASK, order=ORDER) | ($, SAME, out=np.zeros_like($), where=MASK)"
        " | ($, OTHER, where=FLAG, subok=FLAG) | ($, SAME, out=SAME, casting='unsafe')"
    ),
    "exp abs negative": "($, where=MASK) | ($, None)",
    ".astype": "(DTYPE, casting=CASTING) | (DTYPE, subok=FLAG, copy=FLAG)",
    "ldexp": "($, INDICES) | ($, 2) | ($, OTHER)",
    "divmod": "($, OTHER)[PICK] | ($, NUMBER)[PICK]",
    "modf frexp": "($)[PICK] | ($, order=ORDER)[PICK]",
    "fix isposinf isneginf iscomplex isreal angle sinc i0 nan_to_num sort_complex ediff1d diagflat": "($)",
    ".conj .conjugate": "()",
    "around": "($) | ($, 1) | ($, -1)",
    "isclose": "($, OTHER) | ($, NUMBER) | ($, OTHER, atol=OTHER)",
    "add.outer less.outer multiply.outer": "($, SMALL)",
    "nansum nanprod nanmean nanvar nanstd nanmax nanmin ptp count_nonzero median nanmedian average": (
        "($) | ($, AXES) | ($, AXIS) | ($, axis=AXES, keepdims=True)"
    ),
    "nanmedian": "(np.broadcast_to($, (2, *$.shape)), AXIS)",
    "add.reduce maximum.reduce logical_or.reduce": "($) | ($, AXES, keepdims=FLAG) | ($, AXES, initial=1, where=MASK)",
    "sum prod max": "($, AXES, initial=NUMBER) | ($, AXES, initial=1, where=SAME == 1)",
    "mean any min": "($, AXES, where=INDICES == 0, keepdims=FLAG)",
    "nanargmax nanargmin": "($) | ($, AXIS, keepdims=FLAG)",
    "nancumsum nancumprod add.accumulate maximum.accumulate": "($) | ($, AXIS)",
    "cumulative_sum cumulative_prod": "($) | ($, axis=AXIS, include_initial=FLAG)",
    "average": "($, AXES, SAME, keepdims=FLAG) | ($, -1, ROW)",
    "quantile percentile nanquantile nanpercentile": (
        "($, Q) | ($, Q, AXES, keepdims=FLAG) | ($, Q, AXIS) | ($, 0.5, AXIS, method=METHOD)"
        " | ($, np.full((2, 3), 0.5).transpose())"
    ),
    "trace": "($) | ($, K, AXIS, AXIS)",
    "diff": "($) | ($, COUNT, AXIS) | ($, axis=AXIS, prepend=0) | ($, axis=AXIS, append=SAME)",
    "ediff1d": "($, SMALL, NUMBER)",
    "gradient": "($, axis=AXIS) | ($, 2.0, axis=(0, -1))[PICK] | ($, ROW, axis=-1, edge_order=2)",
    "trapezoid": "($, axis=AXIS) | ($, ROW) | ($, SAME, axis=AXIS)",
    "unwrap": "($, axis=AXIS)",
    "sort argsort": "($) | ($, AXIS) | ($, None) | ($, kind='stable')",
    "partition argpartition": "($, K, AXIS) | ($, [0, K])",
    "lexsort": "(($, SAME), AXIS)",
    "searchsorted": "(ROW, $) | ([1, 2], $, 'right')",
    "digitize": "($, [0, 1, K])",
    "isin": "($, SMALL) | ($, LIST)",
    "interp": "($, [0, 1], [K, 2])",
    "take": "($, INDICES, AXIS) | ($, K) | ($, [0, K], AXIS) | ($, K, AXIS, mode='clip')",
    "take_along_axis": "($, INDICES, AXIS)",
    "append": "($, SMALL) | ($, NUMBER) | ($, SAME, AXIS)",
    "column_stack hstack vstack dstack": "([$, SAME]) | (($, LIST))",
    "concatenate stack": "([$, SAME], AXIS, dtype=DTYPE) | ($)",
    "block": "([$, SAME]) | ([[$, SAME], [SAME, $]]) | ([$, 1])",
    "delete": "($, K, AXIS) | ($, [0, K], AXIS) | ($, np.s_[K::2], AXIS) | ($, K)",
    "insert": "($, K, 1, AXIS) | ($, [0, 1], 1, AXIS) | ($, [K], SAME, AXIS) | ($, K, ROW, AXIS) | ($, K, LIST)",
    "resize": "($, (COUNT, 3))",
    "tril triu diag": "($) | ($, K)",
    "tril_indices_from triu_indices_from": "($, K)[PICK]",
    "tril_indices triu_indices": "(COUNT, K, COUNT)[PICK]",
    "tri": "(COUNT, COUNT, K)",
    "hanning blackman": "(COUNT)",
    "indices": "((COUNT, 2))",
    "linspace logspace": "($, OTHER, COUNT, axis=AXIS) | (0, $, COUNT) | (0, 1, COUNT)",
    "full_like": "($, OTHER) | ($, 1, shape=SHAPE)",
    "array exp": "([[$, SAME], [SAME, $]]) | ([LIST, $]) | ([$, SAME, SAME])",
    "select": "([$ != 0, OTHER == 0], [$, OTHER]) | ([$ != 0], [SAME], NUMBER)",
    "choose": "(INDICES, [$, OTHER])",
    "broadcast_arrays atleast_2d": "($, OTHER)[PICK] | (NUMBER, $)[PICK]",
    "meshgrid": "($, SMALL, sparse=FLAG, copy=FLAG)[PICK] | (LIST, $, indexing='ij')[PICK]",
    "ix_": "(LIST, $)[PICK]",
    "mgrid": "[:COUNT, K:3] | [0:2:0.5]",
    "ogrid": "[:COUNT, 0:2:0.5][PICK]",
    "r_ c_": "[$, SAME]",
    "sum transpose cumsum squeeze": "([$, SAME]) | (LIST)",
}
# These need real numbers, or an array that is not empty or has two axes, for tlayout to have a rule.
LIMITED = {
    "histogram": "($)[PICK] | ($, 2, (0, 4), density=FLAG)[PICK] | ($, [0, 1, K])[PICK]",
    "histogram2d": "($.ravel(), $.ravel(), 3)[PICK]",
    "packbits unpackbits": "($) | ($, AXIS)",
    "unravel_index": "(np.zeros($.shape, int), (2, 3))[PICK]",
    "extract": "($ != 0, SAME)",
    "union1d setdiff1d": "($, SMALL)",
    "unstack": "($, axis=AXIS)[0]",
}
WRITES = {
    "copyto": "($, OTHER) | ($, NUMBER) | ($, OTHER, casting=CASTING, where=MASK)",
    "fill_diagonal": "($, 1)",
    "putmask": "($, SAME, 1)",
    "put": "($, [0, K], 1)",
    ".sort": "(AXIS)",
    ".partition": "(K, AXIS)",
}


def _like(dice: Dice, x: Array, shape: Shape) -> str:
    return operand(dice, "numpy", shape, arithmetic_dtype(dice, "numpy") if dice.chance(0.3) else x.dtype.name)


def _indices(dice: Dice, x: Array) -> str:
    order = dice.choice("CF")
    return f"np.zeros({dice.shrink(x.shape)}, np.{dice.choice(('int64', 'int32', 'uint8'))}, order='{order}')"


WORDS: dict[str, Callable[[Dice, Array], object]] = {
    "AXIS": lambda dice, x: dice.dim(x.ndim),
    "AXES": lambda dice, x: axis_or_axes(dice, x.ndim),
    "CASTING": lambda dice, x: repr(dice.choice(("no", "equiv", "safe", "same_kind", "unsafe"))),
    "COUNT": lambda dice, x: dice.between(0, 4),
    "DTYPE": lambda dice, x: "np." + arithmetic_dtype(dice, "numpy"),
    "FLAG": lambda dice, x: dice.chance(0.5),
    "INDICES": _indices,
    "K": lambda dice, x: dice.choice((0, 0, 1, 1, -1, 2, -2)),
    "LIST": lambda dice, x: [dice.choice((1, 1, 2.5))] * max(1, min(size_at(x, -1), 8)),
    "MASK": lambda dice, x: operand(dice, "numpy", broadcastable(dice, x.shape), "bool"),
    "METHOD": lambda dice, x: repr(dice.choice(("lower", "nearest", "midpoint", "hazen", "inverted_cdf"))),
    "NUMBER": lambda dice, x: scalar(dice),
    "ORDER": lambda dice, x: repr(dice.choice("CFK")),
    "OTHER": lambda dice, x: _like(dice, x, broadcastable(dice, x.shape)),
    "PICK": lambda dice, x: dice.randint(0, 1),
    "Q": lambda dice, x: dice.choice((0.5, 0.5, 1, [0.25, 0.5], [0, 1], [0.5], 101)),
    "ROW": lambda dice, x: _like(dice, x, (size_at(x, -1),)),
    "SAME": lambda dice, x: _like(dice, x, x.shape),
    "SHAPE": lambda dice, x: dice.shape(x.ndim if dice.chance(0.7) else None),
    "SMALL": lambda dice, x: _like(dice, x, dice.shape(dice.randint(0, 2))),
}


def first(dice: Dice) -> Op:
    return source(dice, "numpy", dice.shape(), arithmetic_dtype(dice, "numpy"))


def _call(dice: Dice, x: Array, table: dict[str, str]) -> str:
    names = dice.choices(list(table), [len(names.split()) ** 0.5 for names in table])[0]
    name, template = dice.choice(names.split()), dice.choice(table[names].split(" | "))
    arguments = re.sub(r"\b[A-Z]+\b", lambda word: str(WORDS[word[0]](dice, x)), template)
    return ("$" if name.startswith(".") else "np.") + name + arguments


def random_op(dice: Dice, x: Array) -> Op:
    if dice.chance(0.05):
        return statement(_call(dice, x, WRITES))
    is_plain = x.ndim > 1 and x.size > 0 and x.dtype.kind in "iuf"
    return expression(_call(dice, x, LIMITED if is_plain and dice.chance(0.05) else CALLS))
