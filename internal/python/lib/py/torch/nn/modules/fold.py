"""Layers between images and columns of patches."""

from torch._support import Sizes, keep
from torch.nn.modules._applies import Applies


class Unfold(Applies):
    """A module that applies F.unfold."""

    _op = "unfold"
    _settings = _in_repr = "kernel_size dilation padding stride"

    def __init__(self, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1) -> None:
        super().__init__()
        keep(self, self._settings)


class Fold(Applies):
    """A module that applies fold."""

    _op = "fold"
    _settings = _in_repr = "output_size kernel_size dilation padding stride"

    def __init__(
        self, output_size: Sizes, kernel_size: Sizes, dilation: Sizes = 1, padding: Sizes = 0, stride: Sizes = 1
    ) -> None:
        super().__init__()
        keep(self, self._settings)
