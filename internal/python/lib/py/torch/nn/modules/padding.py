"""Layers that pad the last dims."""

from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Sizes, Tensor, check_rank
from torch.nn.modules.module import Module
from torch.nn.modules.utils import _ntuple


class _PadNd(Module):
    _spatial: int
    _mode: str

    def __init__(self, padding: Sizes) -> None:
        super().__init__()
        self.padding = _ntuple(2 * self._spatial)(padding)

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, self._mode)

    def extra_repr(self) -> str:
        return str(self.padding)


class _CircularPadNd(_PadNd):
    _mode = "circular"

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        check_rank(input, self._spatial + 1, self._spatial + 2, error=ValueError)
        return super().forward(input)


class _ConstantPadNd(Module):
    _spatial: int
    _in_repr = "padding value"

    def __init__(self, padding: Sizes, value: float) -> None:
        super().__init__()
        self.padding = _ntuple(2 * self._spatial)(padding)
        self.value = value

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.pad(input, self.padding, "constant", self.value)


class ReflectionPad1d(_PadNd):
    """A module that applies pad in the mode reflect."""

    _spatial, _mode = 1, "reflect"


class ReflectionPad2d(_PadNd):
    """A module that applies pad in the mode reflect."""

    _spatial, _mode = 2, "reflect"


class ReflectionPad3d(_PadNd):
    """A module that applies pad in the mode reflect."""

    _spatial, _mode = 3, "reflect"


class ReplicationPad1d(_PadNd):
    """A module that applies pad in the mode replicate."""

    _spatial, _mode = 1, "replicate"


class ReplicationPad2d(_PadNd):
    """A module that applies pad in the mode replicate."""

    _spatial, _mode = 2, "replicate"


class ReplicationPad3d(_PadNd):
    """A module that applies pad in the mode replicate."""

    _spatial, _mode = 3, "replicate"


class CircularPad1d(_CircularPadNd):
    """A module that applies pad in the mode circular."""

    _spatial = 1


class CircularPad2d(_CircularPadNd):
    """A module that applies pad in the mode circular."""

    _spatial = 2


class CircularPad3d(_CircularPadNd):
    """A module that applies pad in the mode circular."""

    _spatial = 3


class ConstantPad1d(_ConstantPadNd):
    """A module that applies pad in the mode constant."""

    _spatial = 1


class ConstantPad2d(_ConstantPadNd):
    """A module that applies pad in the mode constant."""

    _spatial = 2


class ConstantPad3d(_ConstantPadNd):
    """A module that applies pad in the mode constant."""

    _spatial = 3


class _ZeroPadNd(_ConstantPadNd):
    def __init__(self, padding: Sizes) -> None:
        super().__init__(padding, 0.0)

    def extra_repr(self) -> str:
        return str(self.padding)


class ZeroPad1d(_ZeroPadNd, ConstantPad1d):
    """A module that pads with zeros."""


class ZeroPad2d(_ZeroPadNd, ConstantPad2d):
    """A module that pads with zeros."""


class ZeroPad3d(_ZeroPadNd, ConstantPad3d):
    """A module that pads with zeros."""
