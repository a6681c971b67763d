"""To be written."""

import torch

from .dice import Dice
from .sources import source
from .spelling import Op, method


def first(dice: Dice) -> Op:
    return source(dice, "torch", dice.shape(), "float32")


def random_op(dice: Dice, x: torch.Tensor) -> Op:
    return method(dice, "flatten")
