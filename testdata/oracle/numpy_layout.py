"""Random NumPy ops that view or copy an array."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from .dice import Dice
from .indexing import basic_index
from .sources import any_dtype
from .spelling import Op, Word, attribute, call, function, letter, method, numpy_word, pick, splat

Array = NDArray[Any]


def size_at(x: Array, axis: int) -> int:
    """The size of an axis that may be out of range."""
    return int(x.shape[axis]) if -x.ndim <= axis < x.ndim else 1


def axis_or_axes(dice: Dice, rank: int) -> int | tuple[int, ...]:
    return dice.dims(rank) if dice.chance(0.4) else dice.dim(rank)


def _order(dice: Dice) -> Word:
    return letter(dice.choice("CFFAK"))


def transpose(dice: Dice, x: Array) -> Op:
    if dice.chance(0.3):
        return attribute("T") if dice.chance(0.7) else call(dice, "np|transpose")
    axes = dice.permutation(x.ndim)
    return call(dice, "np.transpose", axes=axes) if dice.chance(0.3) else splat(dice, "transpose", axes)


def swapaxes(dice: Dice, x: Array) -> Op:
    if dice.chance(0.5):
        return method(dice, "swapaxes", dice.dim(x.ndim), dice.dim(x.ndim))
    return call(dice, "np.swapaxes", axis1=dice.dim(x.ndim), axis2=dice.dim(x.ndim))


def moveaxis(dice: Dice, x: Array) -> Op:
    if dice.chance(0.5):
        return call(dice, "np.moveaxis", source=dice.dim(x.ndim), destination=dice.dim(x.ndim))
    moved = dice.dims(x.ndim)
    return call(dice, "np.moveaxis", source=moved, destination=dice.dims(x.ndim, max(1, dice.near(len(moved)))))


def rollaxis(dice: Dice, x: Array) -> Op:
    return call(dice, "np.rollaxis", required=1, axis=dice.dim(x.ndim), start=dice.between(-x.ndim, x.ndim))


def reshape(dice: Dice, x: Array) -> Op:
    keywords: dict[str, object] = {}
    if dice.chance(0.4):
        keywords["order"] = letter("K" if dice.slips() else dice.choice("CFFA"))
    if dice.chance(0.25):
        keywords["copy"] = dice.choice((True, False, False, None))
    shape = dice.regroup(x.shape)
    if dice.chance(0.2):
        return function(dice, "np.reshape", shape, **keywords)
    return splat(dice, "reshape", shape, **keywords)


def ravel(dice: Dice, x: Array) -> Op:
    return call(dice, dice.choice(("np|ravel", "np|ravel", "flatten")), required=0, order=_order(dice))


def copy(dice: Dice, x: Array) -> Op:
    if dice.chance(0.25):  # np.copy defaults to another order than the method, which the chain step is
        return call(dice, "np.copy", order=_order(dice))
    return call(dice, "copy", required=0, order=_order(dice))


def squeeze(dice: Dice, x: Array) -> Op:
    ones = [axis - dice.choice((0, x.ndim)) for axis, size in enumerate(x.shape) if size == 1]
    if dice.chance(0.1):
        return call(dice, "np|squeeze", axis=axis_or_axes(dice, x.ndim))
    if not ones or dice.chance(0.3):
        return call(dice, "np|squeeze")
    some = tuple(dice.sample(ones, dice.randint(0, len(ones))))
    if not some:  # in a chain, "squeeze ()" would read as a call without arguments
        return method(dice, "squeeze", axis=some)
    return call(dice, "np|squeeze", axis=some if dice.chance(0.4) else dice.choice(ones))


def expand_dims(dice: Dice, x: Array) -> Op:
    count = dice.randint(1, 3)
    axis = dice.dims(x.ndim + count, count) if dice.chance(0.4) else dice.dim(x.ndim + 1)
    return call(dice, "np.expand_dims", axis=axis)


def broadcast_to(dice: Dice, x: Array) -> Op:
    return call(dice, "np.broadcast_to", shape=dice.stretch(x.shape))


def index(dice: Dice, x: Array) -> Op:
    return basic_index(dice, x.shape, "numpy")


def flip(dice: Dice, x: Array) -> Op:
    return call(dice, "np.flip", required=0, axis=axis_or_axes(dice, x.ndim))


def flip_fixed_axis(dice: Dice, x: Array) -> Op:
    return function(dice, dice.choice(("np.flipud", "np.fliplr")))


def at_least(dice: Dice, x: Array) -> Op:
    return function(dice, f"np.atleast_{dice.randint(1, 3)}d")


def split(dice: Dice, x: Array) -> Op:
    sections, output = dice.sections()
    if dice.chance(0.3):
        return pick(function(dice, f"np.{dice.choice('hvd')}split", sections), output)
    name = dice.choice(("np.split", "np.array_split", "np.array_split"))
    return pick(function(dice, name, sections, axis=dice.dim(x.ndim)), output)


def rot90(dice: Dice, x: Array) -> Op:
    return call(dice, "np.rot90", required=0, k=dice.randint(-5, 5), axes=dice.dims(x.ndim, dice.between(2, 2)))


def diagonal(dice: Dice, x: Array) -> Op:
    first, second = dice.dims(x.ndim, 2)
    offset = dice.choice((0, 0, 0, 1, -1, 2, -2, 4, -5))
    return call(dice, "np|diagonal", required=0, offset=offset, axis1=first, axis2=second)


def sliding_window_view(dice: Dice, x: Array) -> Op:
    def window(axis: int) -> int:
        return dice.between(0 if dice.chance(0.1) else 1, size_at(x, axis))

    path = "np.lib.stride_tricks.sliding_window_view"
    if x.ndim <= 3 and dice.chance(0.25):
        return call(dice, path, window_shape=tuple(window(axis) for axis in range(max(0, dice.near(x.ndim)))))
    axes = tuple(dice.dim(x.ndim) for _ in range(dice.choice((1, 1, 2))))
    if len(axes) == 1 and dice.chance(0.7):
        return call(dice, path, window_shape=window(axes[0]), axis=axes[0])
    return call(dice, path, window_shape=tuple(map(window, axes)), axis=axes)


def as_strided(dice: Dice, x: Array) -> Op:
    if x.size == 0:  # it has no offset to start from
        return attribute("T")
    shape = dice.shape(dice.randint(1, 3))
    unit = 1 if dice.chance(0.15) else x.itemsize
    strides = tuple(stride * unit * (-1 if dice.chance(0.05) else 1) for stride in dice.strides(shape))
    op = call(dice, "np.lib.stride_tricks.as_strided", shape=shape, strides=strides + (unit,) * dice.chance(0.02))
    # NumPy checks no bounds, so a later copy could read memory that is not ours.
    reach = sum((size - 1) * stride for size, stride in zip(shape, strides, strict=True))
    own_reach = sum((size - 1) * max(stride, 0) for size, stride in zip(x.shape, x.strides, strict=True))
    return replace(op, final=min(strides) < 0 or reach > own_reach)


def make_contiguous(dice: Dice, x: Array) -> Op:
    return function(dice, dice.choice(("np.ascontiguousarray", "np.asfortranarray")))


def astype(dice: Dice, x: Array) -> Op:
    keywords: dict[str, object] = {}
    if dice.chance(0.4):
        keywords["order"] = _order(dice)
    if dice.chance(0.5):
        keywords["copy"] = dice.chance(0.2)
    dtype = x.dtype.name if dice.chance(0.4) else any_dtype(dice, "numpy")
    return method(dice, "astype", numpy_word(dtype), **keywords)


def view(dice: Dice, x: Array) -> Op:
    return method(dice, "view", numpy_word(any_dtype(dice, "numpy"))) if dice.chance(0.9) else method(dice, "view")


def tile(dice: Dice, x: Array) -> Op:
    reps = tuple(dice.choice((-1, 0, 0)) if dice.chance(0.02) else dice.choice((1, 1, 2)) for _ in range(x.ndim + 1))
    if x.size == 0:  # NumPy then passes the counts to reshape, which takes a negative one for -1
        reps = tuple(map(abs, reps))
    return call(dice, "np.tile", reps=reps[0] if dice.chance(0.3) else reps[dice.randint(0, x.ndim) :])


OPS: tuple[Callable[[Dice, Array], Op], ...] = (
    *(transpose, reshape, index) * 4,
    *(ravel, astype) * 2,
    *(swapaxes, moveaxis, copy, squeeze, expand_dims, broadcast_to, flip, rot90, diagonal, sliding_window_view),
    *(as_strided, make_contiguous, view, tile, rollaxis, flip_fixed_axis, at_least, split),
)
NEED_TWO_DIMS = (rot90, diagonal, flip_fixed_axis)
NEED_ONE_DIM = (swapaxes, moveaxis, sliding_window_view, rollaxis, split)


def random_op(dice: Dice, x: Array) -> Op:
    while True:
        make = dice.choice(OPS)
        hopeless = (x.ndim < 2 and make in NEED_TWO_DIMS) or (x.ndim < 1 and make in NEED_ONE_DIM)
        if not hopeless or dice.chance(0.2):
            return make(dice, x)
