"""Dropout."""

from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Tensor, rejection
from torch.nn.modules.module import Module


class _DropoutNd(Module):
    _in_repr = "p inplace"

    def __init__(self, p: float = 0.5, inplace: bool = False) -> None:
        super().__init__()
        if p < 0 or p > 1:
            raise rejection(ValueError, "out-of-range", f"p is a probability, so it cannot be {p}")
        self.p = p
        self.inplace = inplace


class Dropout(_DropoutNd):
    """A module that applies dropout."""

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.dropout(input, self.p, self.training, self.inplace)


class Dropout1d(_DropoutNd):
    """A module that applies dropout1d."""

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.dropout1d(input, self.p, self.training, self.inplace)


class Dropout2d(_DropoutNd):
    """A module that applies dropout2d."""

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.dropout2d(input, self.p, self.training, self.inplace)


class Dropout3d(_DropoutNd):
    """A module that applies dropout3d."""

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.dropout3d(input, self.p, self.training, self.inplace)
