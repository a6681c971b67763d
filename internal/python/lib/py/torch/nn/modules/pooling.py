"""Pools. They call their functions directly, since reading this many settings through Applies is slower."""

from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Any, Sizes, Tensor, keep
from torch.nn.modules.module import Module
from torch.nn.modules.utils import _single


class _MaxPoolNd(Module):
    _op: str
    _in_repr = "kernel_size stride padding dilation ceil_mode"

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
        self.kernel_size = kernel_size
        self.stride = kernel_size if stride is None else stride
        keep(self, "padding dilation return_indices ceil_mode")

    @one_step
    def forward(self, input: Tensor) -> Any:
        return getattr(F, self._op)(
            input, self.kernel_size, self.stride, self.padding, self.dilation, self.ceil_mode, self.return_indices
        )


class _AvgPoolNd(Module):
    _op: str
    _in_repr = "kernel_size stride padding"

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
        self.kernel_size = kernel_size
        self.stride = kernel_size if stride is None else stride
        keep(self, "padding ceil_mode count_include_pad divisor_override")

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        window = self.kernel_size, self.stride, self.padding
        return getattr(F, self._op)(input, *window, self.ceil_mode, self.count_include_pad, self.divisor_override)


class _AdaptiveMaxPoolNd(Module):
    _op: str
    _in_repr = "output_size"

    def __init__(self, output_size: Any, return_indices: bool = False) -> None:
        super().__init__()
        self.output_size = output_size
        self.return_indices = return_indices

    @one_step
    def forward(self, input: Tensor) -> Any:
        return getattr(F, self._op)(input, self.output_size, self.return_indices)


class _AdaptiveAvgPoolNd(Module):
    _op: str
    _in_repr = "output_size"

    def __init__(self, output_size: Any) -> None:
        super().__init__()
        self.output_size = output_size

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return getattr(F, self._op)(input, self.output_size)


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

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.avg_pool1d(input, self.kernel_size, self.stride, self.padding, self.ceil_mode, self.count_include_pad)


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
