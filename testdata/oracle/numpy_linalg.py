"""To be written."""

import numpy as np

from .dice import Dice
from .sources import source
from .spelling import Op, method


def first(dice: Dice) -> Op:
    return source(dice, "numpy", dice.shape(), "float32")


def random_op(dice: Dice, x: np.ndarray) -> Op:
    return method(dice, "flatten")
