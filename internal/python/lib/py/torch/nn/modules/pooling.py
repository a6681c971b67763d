"""Pools."""

from torch._support import Any, Sizes, keep
from torch.nn.modules._applies import Applies
from torch.nn.modules.utils import _single


class _MaxPoolNd(Applies):
    _in_repr = "kernel_size stride padding dilation ceil_mode"
    _settings = _in_repr + " return_indices"

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        dilation: Sizes = 1,
        return_indices: bool = False,
        ceil_mode: bool = False,
    ) -> None:
        super().__init__()
        stride = kernel_size if stride is None else stride
        keep(self, locals(), self._settings)


class _AvgPoolNd(Applies):
    _in_repr = "kernel_size stride padding"
    _settings = _in_repr + " ceil_mode count_include_pad divisor_override"

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> None:
        super().__init__()
        stride = kernel_size if stride is None else stride
        keep(self, locals(), self._settings)


class _AdaptiveMaxPoolNd(Applies):
    _in_repr = "output_size"
    _settings = "output_size return_indices"

    def __init__(self, output_size: Any, return_indices: bool = False) -> None:
        super().__init__()
        keep(self, locals(), self._settings)


class _AdaptiveAvgPoolNd(Applies):
    _settings = _in_repr = "output_size"

    def __init__(self, output_size: Any) -> None:
        super().__init__()
        self.output_size = output_size


class MaxPool1d(_MaxPoolNd):
    """A module that applies max_pool1d."""

    _op = "max_pool1d"


class MaxPool2d(_MaxPoolNd):
    """A module that applies max_pool2d."""

    _op = "max_pool2d"


class MaxPool3d(_MaxPoolNd):
    """A module that applies max_pool3d."""

    _op = "max_pool3d"


class AvgPool1d(_AvgPoolNd):
    """A module that applies avg_pool1d."""

    _op = "avg_pool1d"
    _settings = "kernel_size stride padding ceil_mode count_include_pad"

    def __init__(
        self,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
    ) -> None:
        stride = None if stride is None else _single(stride)
        super().__init__(_single(kernel_size), stride, _single(padding), ceil_mode, count_include_pad)


class AvgPool2d(_AvgPoolNd):
    """A module that applies avg_pool2d."""

    _op = "avg_pool2d"


class AvgPool3d(_AvgPoolNd):
    """A module that applies avg_pool3d."""

    _op = "avg_pool3d"


class AdaptiveMaxPool1d(_AdaptiveMaxPoolNd):
    """A module that applies adaptive_max_pool1d."""

    _op = "adaptive_max_pool1d"


class AdaptiveMaxPool2d(_AdaptiveMaxPoolNd):
    """A module that applies adaptive_max_pool2d."""

    _op = "adaptive_max_pool2d"


class AdaptiveMaxPool3d(_AdaptiveMaxPoolNd):
    """A module that applies adaptive_max_pool3d."""

    _op = "adaptive_max_pool3d"


class AdaptiveAvgPool1d(_AdaptiveAvgPoolNd):
    """A module that applies adaptive_avg_pool1d."""

    _op = "adaptive_avg_pool1d"


class AdaptiveAvgPool2d(_AdaptiveAvgPoolNd):
    """A module that applies adaptive_avg_pool2d."""

    _op = "adaptive_avg_pool2d"


class AdaptiveAvgPool3d(_AdaptiveAvgPoolNd):
    """A module that applies adaptive_avg_pool3d."""

    _op = "adaptive_avg_pool3d"
