"""Batch norm."""

import _tlayout
from _tlayout import one_step

import torch
import torch.nn.functional as F
from torch._support import Any, Tensor, check_least_rank, check_rank, forget_values, keep, new_parameter
from torch.nn.modules.module import Module


class _NormBase(Module):
    _ranks: tuple[int, ...]
    _in_repr = "eps momentum affine"
    reset_parameters = reset_running_stats = forget_values

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__()
        keep(self, "num_features eps momentum affine track_running_stats")
        shape = (num_features,)
        self.register_parameter("weight", new_parameter(shape, device, dtype) if affine else None)
        self.register_parameter("bias", new_parameter(shape, device, dtype) if affine and bias else None)
        for name in ("running_mean", "running_var"):
            self.register_buffer(name, torch.empty(shape, device=device, dtype=dtype) if track_running_stats else None)
        count = torch.empty((), device=device, dtype=torch.int64) if track_running_stats else None
        self.register_buffer("num_batches_tracked", count)
        self.reset_parameters()

    def _check_input_dim(self, input: Tensor) -> None:
        check_rank(input, *self._ranks, error=ValueError)

    def extra_repr(self) -> str:
        bias = f"bias={self.bias is not None}"
        return f"{self.num_features}, {super().extra_repr()}, {bias}, track_running_stats={self.track_running_stats}"


class _BatchNorm(_NormBase):
    @one_step
    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        running = (
            (self.running_mean, self.running_var) if self.track_running_stats or not self.training else (None, None)
        )
        from_input = self.training or self.running_mean is None
        if self.training:
            _tlayout.overwrite(self.num_batches_tracked)
        return F.batch_norm(input, *running, self.weight, self.bias, from_input, self.momentum or 0.0, self.eps)


class BatchNorm1d(_BatchNorm):
    """A module that applies batch_norm."""

    _ranks = (2, 3)


class BatchNorm2d(_BatchNorm):
    """A module that applies batch_norm."""

    _ranks = (4,)


class BatchNorm3d(_BatchNorm):
    """A module that applies batch_norm."""

    _ranks = (5,)


class SyncBatchNorm(_BatchNorm):
    """Batch norm, as it runs in a single process."""

    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = True,
        track_running_stats: bool = True,
        process_group: Any = None,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)
        self.process_group = process_group

    def _check_input_dim(self, input: Tensor) -> None:
        check_least_rank(input, 2, ValueError)
