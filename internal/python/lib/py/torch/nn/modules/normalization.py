"""Norms of each sample by itself."""

from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Any, Sizes, Tensor, forget_values, keep, new_parameter, rejection
from torch.nn.modules._applies import Applies
from torch.nn.modules.module import Module
from torch.nn.modules.utils import _single


class LayerNorm(Module):
    """A module that applies layer_norm."""

    _in_repr = "eps elementwise_affine"
    reset_parameters = forget_values

    def __init__(
        self,
        normalized_shape: Sizes,
        eps: float = 1e-5,
        elementwise_affine: bool = True,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = shape = _single(normalized_shape)
        self.eps = eps
        self.elementwise_affine = elementwise_affine
        self.register_parameter("weight", new_parameter(shape, device, dtype) if elementwise_affine else None)
        self.register_parameter("bias", new_parameter(shape, device, dtype) if elementwise_affine and bias else None)
        self.reset_parameters()

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.layer_norm(input, self.normalized_shape, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.normalized_shape}, {super().extra_repr()}, bias={self.bias is not None}"


class RMSNorm(Module):
    """A module that applies rms_norm."""

    _in_repr = "eps elementwise_affine"
    reset_parameters = forget_values

    def __init__(
        self,
        normalized_shape: Sizes,
        eps: float | None = None,
        elementwise_affine: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        self.normalized_shape = shape = _single(normalized_shape)
        self.eps = eps
        self.elementwise_affine = elementwise_affine
        self.register_parameter("weight", new_parameter(shape, device, dtype) if elementwise_affine else None)
        self.reset_parameters()

    @one_step
    def forward(self, x: Tensor) -> Tensor:
        return F.rms_norm(x, self.normalized_shape, self.weight, self.eps)

    def extra_repr(self) -> str:
        return f"{self.normalized_shape}, {super().extra_repr()}"


class GroupNorm(Module):
    """A module that applies group_norm."""

    _in_repr = "eps affine"
    reset_parameters = forget_values

    def __init__(
        self,
        num_groups: int,
        num_channels: int,
        eps: float = 1e-5,
        affine: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        if num_channels % num_groups != 0:
            raise rejection(
                ValueError, "shape-mismatch", f"{num_channels} channels do not divide into {num_groups} groups"
            )
        keep(self, "num_groups num_channels eps affine")
        self.register_parameter("weight", new_parameter((num_channels,), device, dtype) if affine else None)
        self.register_parameter("bias", new_parameter((num_channels,), device, dtype) if affine and bias else None)
        self.reset_parameters()

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.group_norm(input, self.num_groups, self.weight, self.bias, self.eps)

    def extra_repr(self) -> str:
        return f"{self.num_groups}, {self.num_channels}, {super().extra_repr()}, bias={self.bias is not None}"


class LocalResponseNorm(Applies):
    """A module that applies local_response_norm."""

    _op = "local_response_norm"
    _settings = "size alpha beta k"
    _in_repr = "alpha beta k"

    def __init__(self, size: int, alpha: float = 1e-4, beta: float = 0.75, k: float = 1.0) -> None:
        super().__init__()
        keep(self, self._settings)

    def extra_repr(self) -> str:
        return f"{self.size}, {super().extra_repr()}"
