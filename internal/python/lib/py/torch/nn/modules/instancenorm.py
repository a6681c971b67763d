"""Instance norm."""

from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Any, Tensor, rejection
from torch.nn.modules.batchnorm import _NormBase


class _InstanceNorm(_NormBase):
    def __init__(
        self,
        num_features: int,
        eps: float = 1e-5,
        momentum: float | None = 0.1,
        affine: bool = False,
        track_running_stats: bool = False,
        device: Any = None,
        dtype: Any = None,
        *,
        bias: bool = True,
    ) -> None:
        super().__init__(num_features, eps, momentum, affine, track_running_stats, device, dtype, bias=bias)

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        self._check_input_dim(input)
        batch = input.unsqueeze(0) if input.dim() == self._ranks[0] else input
        if self.affine and batch.shape[1] != self.num_features:
            raise rejection(
                ValueError,
                "shape-mismatch",
                f"the input has {batch.shape[1]} channels, and the module takes {self.num_features}",
            )
        from_input = self.training or not self.track_running_stats
        weights = self.running_mean, self.running_var, self.weight, self.bias
        result = F.instance_norm(batch, *weights, from_input, self.momentum or 0.0, self.eps)
        return result if batch is input else result.squeeze(0)


class InstanceNorm1d(_InstanceNorm):
    """A module that applies instance_norm."""

    _ranks = (2, 3)


class InstanceNorm2d(_InstanceNorm):
    """A module that applies instance_norm."""

    _ranks = (3, 4)


class InstanceNorm3d(_InstanceNorm):
    """A module that applies instance_norm."""

    _ranks = (4, 5)
