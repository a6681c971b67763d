"""Power-average pools, fractional pools, and the inverse of a max pool."""

from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Any, Sizes, Tensor, keep, rejection
from torch.nn.modules._applies import Applies
from torch.nn.modules.module import Module
from torch.nn.modules.utils import _ntuple


class _LPPoolNd(Applies):
    _settings = _in_repr = "norm_type kernel_size stride ceil_mode"

    def __init__(
        self, norm_type: float, kernel_size: Sizes, stride: Sizes | None = None, ceil_mode: bool = False
    ) -> None:
        super().__init__()
        keep(self, self._settings)


class _FractionalMaxPoolNd(Applies):
    _spatial: int
    _settings = "kernel_size output_size output_ratio return_indices _random_samples"

    def __init__(
        self,
        kernel_size: Sizes,
        output_size: Sizes | None = None,
        output_ratio: Any = None,
        return_indices: bool = False,
        _random_samples: Tensor | None = None,
    ) -> None:
        super().__init__()
        each = _ntuple(self._spatial)
        self.kernel_size = each(kernel_size)
        self.output_size = None if output_size is None else each(output_size)
        self.output_ratio = None if output_ratio is None else each(output_ratio)
        self.return_indices = return_indices
        self.register_buffer("_random_samples", _random_samples)
        if (output_size is None) == (output_ratio is None) or not all(0 < r < 1 for r in self.output_ratio or ()):
            raise rejection(
                ValueError, "bad-argument", "a fractional pool takes output_size, or an output_ratio between 0 and 1"
            )


class _MaxUnpoolNd(Module):
    _spatial: int
    _in_repr = "kernel_size stride padding"

    def __init__(self, kernel_size: Sizes, stride: Sizes | None = None, padding: Sizes = 0) -> None:
        super().__init__()
        each = _ntuple(self._spatial)
        self.kernel_size = each(kernel_size)
        self.stride = each(kernel_size if stride is None else stride)
        self.padding = each(padding)

    @one_step
    def forward(self, input: Tensor, indices: Tensor, output_size: Any = None) -> Tensor:
        window = self.kernel_size, self.stride, self.padding
        return getattr(F, f"max_unpool{self._spatial}d")(input, indices, *window, output_size)


class LPPool1d(_LPPoolNd):
    """A module that applies lp_pool1d."""

    _op = "lp_pool1d"


class LPPool2d(_LPPoolNd):
    """A module that applies lp_pool2d."""

    _op = "lp_pool2d"


class LPPool3d(_LPPoolNd):
    """A module that applies lp_pool3d."""

    _op = "lp_pool3d"


class FractionalMaxPool2d(_FractionalMaxPoolNd):
    """A module that applies fractional_max_pool2d."""

    _op = "fractional_max_pool2d"
    _spatial = 2


class FractionalMaxPool3d(_FractionalMaxPoolNd):
    """A module that applies fractional_max_pool3d."""

    _op = "fractional_max_pool3d"
    _spatial = 3


class MaxUnpool1d(_MaxUnpoolNd):
    """A module that applies max_unpool1d."""

    _spatial = 1


class MaxUnpool2d(_MaxUnpoolNd):
    """A module that applies max_unpool2d."""

    _spatial = 2


class MaxUnpool3d(_MaxUnpoolNd):
    """A module that applies max_unpool3d."""

    _spatial = 3
