"""Convolutions."""

from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Any, Sizes, Tensor, changed_settings, forget_values, keep, new_parameter, rejection
from torch.nn.modules.module import Module
from torch.nn.modules.utils import _ntuple


class _UnlessAssigned:
    """A property that an attribute of the instance replaces."""

    def __init__(self, compute: Any) -> None:
        self.compute = compute

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        return self.compute(instance)


class _ConvNd(Module):
    reset_parameters = forget_values

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: tuple[int, ...],
        stride: tuple[int, ...],
        padding: Any,
        dilation: tuple[int, ...],
        transposed: bool,
        output_padding: tuple[int, ...],
        groups: int,
        bias: bool,
        padding_mode: str,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        if groups <= 0 or in_channels % groups != 0 or out_channels % groups != 0:
            raise rejection(
                ValueError,
                "shape-mismatch",
                f"{in_channels} input and {out_channels} output channels do not divide into {groups} groups",
            )
        if isinstance(padding, str) and padding != "valid" and (padding != "same" or any(step != 1 for step in stride)):
            raise rejection(
                ValueError,
                "bad-argument",
                f'the paddings by name are "valid" and, with stride 1, "same"; this is {padding!r}',
            )
        if padding_mode not in (("zeros",) if transposed else ("zeros", "reflect", "replicate", "circular")):
            raise rejection(ValueError, "bad-argument", f"this convolution has no padding_mode {padding_mode!r}")
        keep(self, "in_channels out_channels kernel_size stride padding dilation")
        keep(self, "transposed output_padding groups padding_mode")
        self._first_padding = padding
        channels = (in_channels, out_channels // groups) if transposed else (out_channels, in_channels // groups)
        self.weight = new_parameter((*channels, *kernel_size), device, dtype)
        self.register_parameter("bias", new_parameter((out_channels,), device, dtype) if bias else None)
        self.reset_parameters()

    @_UnlessAssigned
    def _reversed_padding_repeated_twice(self) -> list[int]:
        """The constructor's padding as F.pad takes it."""
        if not isinstance(self._first_padding, str):
            return [amount for amount in reversed(self._first_padding) for _ in range(2)]
        amounts: list[int] = []
        for size, step in zip(self.kernel_size, self.dilation):
            total = (size - 1) * step if self._first_padding == "same" else 0
            amounts = [total // 2, total - total // 2, *amounts]
        return amounts

    def extra_repr(self) -> str:
        ones, zeros = (1,) * len(self.kernel_size), (0,) * len(self.kernel_size)
        window = changed_settings(self, kernel_size=None, stride=None, padding=zeros, dilation=ones)
        rest = changed_settings(self, output_padding=zeros, groups=1) + (", bias=False" if self.bias is None else "")
        return f"{self.in_channels}, {self.out_channels}{window}{rest}{changed_settings(self, padding_mode='zeros')}"


class _Conv(_ConvNd):
    _spatial: int

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        groups: int = 1,
        bias: bool = True,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        each = _ntuple(self._spatial)
        window = each(kernel_size), each(stride), padding if isinstance(padding, str) else each(padding), each(dilation)
        super().__init__(in_channels, out_channels, *window, False, each(0), groups, bias, padding_mode, device, dtype)

    @one_step
    def _conv_forward(self, input: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padding = self.padding
        if self.padding_mode != "zeros":
            input, padding = F.pad(input, self._reversed_padding_repeated_twice, self.padding_mode), 0
        convolve = getattr(F, f"conv{self._spatial}d")
        return convolve(input, weight, bias, self.stride, padding, self.dilation, self.groups)

    def forward(self, input: Tensor) -> Tensor:
        return self._conv_forward(input, self.weight, self.bias)


class _ConvTransposeNd(_ConvNd):
    def _output_padding(
        self,
        input: Tensor,
        output_size: Any,
        stride: Any,
        padding: Any,
        kernel_size: Any,
        num_spatial_dims: int,
        dilation: Any = None,
    ) -> Any:
        if output_size is None:
            return self.output_padding
        if len(output_size) not in (num_spatial_dims, input.dim()):
            raise rejection(
                ValueError, "bad-argument", f"output_size must have {num_spatial_dims} or {input.dim()} sizes"
            )
        extra = []
        for d in range(-num_spatial_dims, 0):
            extent = (kernel_size[d] - 1) * (1 if dilation is None else dilation[d])
            least = (input.shape[d] - 1) * stride[d] - 2 * padding[d] + extent + 1
            if not least <= output_size[d] < least + stride[d]:
                raise rejection(
                    ValueError,
                    "out-of-range",
                    f"the result's size must be from {least} to {least + stride[d] - 1}, not {output_size[d]}",
                )
            extra.append(output_size[d] - least)
        return extra


class _ConvTranspose(_ConvTransposeNd):
    _spatial: int

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        kernel_size: Sizes,
        stride: Sizes = 1,
        padding: Sizes = 0,
        output_padding: Sizes = 0,
        groups: int = 1,
        bias: bool = True,
        dilation: Sizes = 1,
        padding_mode: str = "zeros",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        each = _ntuple(self._spatial)
        window = each(kernel_size), each(stride), each(padding), each(dilation)
        super().__init__(
            in_channels, out_channels, *window, True, each(output_padding), groups, bias, padding_mode, device, dtype
        )

    @one_step
    def forward(self, input: Tensor, output_size: Sizes | None = None) -> Tensor:
        stride, padding, dilation = self.stride, self.padding, self.dilation
        extra = self._output_padding(input, output_size, stride, padding, self.kernel_size, self._spatial, dilation)
        convolve = getattr(F, f"conv_transpose{self._spatial}d")
        return convolve(input, self.weight, self.bias, stride, padding, extra, self.groups, dilation)


class Conv1d(_Conv):
    """A module that applies conv1d."""

    _spatial = 1


class Conv2d(_Conv):
    """A module that applies conv2d."""

    _spatial = 2


class Conv3d(_Conv):
    """A module that applies conv3d."""

    _spatial = 3


class ConvTranspose1d(_ConvTranspose):
    """A module that applies conv_transpose1d."""

    _spatial = 1


class ConvTranspose2d(_ConvTranspose):
    """A module that applies conv_transpose2d."""

    _spatial = 2


class ConvTranspose3d(_ConvTranspose):
    """A module that applies conv_transpose3d."""

    _spatial = 3
