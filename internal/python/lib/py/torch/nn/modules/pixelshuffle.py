"""Layers that trade channels for pixels."""

from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Tensor
from torch.nn.modules.module import Module


class PixelShuffle(Module):
    """A module that applies pixel_shuffle."""

    _in_repr = "upscale_factor"

    def __init__(self, upscale_factor: int) -> None:
        super().__init__()
        self.upscale_factor = upscale_factor

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.pixel_shuffle(input, self.upscale_factor)


class PixelUnshuffle(Module):
    """A module that applies pixel_unshuffle."""

    _in_repr = "downscale_factor"

    def __init__(self, downscale_factor: int) -> None:
        super().__init__()
        self.downscale_factor = downscale_factor

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.pixel_unshuffle(input, self.downscale_factor)
