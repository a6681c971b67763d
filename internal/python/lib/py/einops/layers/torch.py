"""The functions of einops as modules."""

from _tlayout import one_step
from torch._support import Tensor
from torch.nn.modules.module import Module

import einops


class Rearrange(Module):
    """A module that applies rearrange."""

    def __init__(self, pattern: str, **axes_lengths: int) -> None:
        super().__init__()
        self.pattern = pattern
        self.axes_lengths = axes_lengths

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return einops.rearrange(input, self.pattern, **self.axes_lengths)

    def extra_repr(self) -> str:
        return ", ".join([repr(self.pattern), *(f"{name}={size}" for name, size in self.axes_lengths.items())])


class Reduce(Module):
    """A module that applies reduce."""

    def __init__(self, pattern: str, reduction: str, **axes_lengths: int) -> None:
        super().__init__()
        self.pattern = pattern
        self.reduction = reduction
        self.axes_lengths = axes_lengths

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        if self.reduction == "repeat":
            return einops.repeat(input, self.pattern, **self.axes_lengths)
        return einops.reduce(input, self.pattern, self.reduction, **self.axes_lengths)

    def extra_repr(self) -> str:
        lengths = (f"{name}={size}" for name, size in self.axes_lengths.items())
        return ", ".join([repr(self.pattern), repr(self.reduction), *lengths])
