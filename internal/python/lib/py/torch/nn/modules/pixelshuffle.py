"""Layers that reorder channels, or trade them for pixels."""

from torch._support import keep
from torch.nn.modules._applies import Applies


class PixelShuffle(Applies):
    """A module that applies pixel_shuffle."""

    _op = "pixel_shuffle"
    _settings = _in_repr = "upscale_factor"

    def __init__(self, upscale_factor: int) -> None:
        super().__init__()
        keep(self, self._settings)


class PixelUnshuffle(Applies):
    """A module that applies pixel_unshuffle."""

    _op = "pixel_unshuffle"
    _settings = _in_repr = "downscale_factor"

    def __init__(self, downscale_factor: int) -> None:
        super().__init__()
        keep(self, self._settings)


class ChannelShuffle(Applies):
    """A module that applies channel_shuffle."""

    _op = "channel_shuffle"
    _settings = _in_repr = "groups"

    def __init__(self, groups: int) -> None:
        super().__init__()
        keep(self, self._settings)
