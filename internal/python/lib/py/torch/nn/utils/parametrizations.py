"""weight_norm and spectral_norm as parametrizations."""

import _tlayout

from torch._support import Any, Tensor
from torch.nn.modules.module import Module
from torch.nn.utils.parametrize import register_parametrization
from torch.nn.utils.spectral_norm import add_singular_vectors, dim_of_rows, divided
from torch.nn.utils.weight_norm import new_length, scaled


class _WeightNorm(Module):
    def __init__(self, dim: int | None) -> None:
        super().__init__()
        self.dim = dim

    def forward(self, length: Tensor, direction: Tensor) -> Tensor:
        return scaled(length, direction, self.dim)

    def right_inverse(self, weight: Tensor) -> Any:
        return new_length(weight, self.dim), weight


class _SpectralNorm(Module):
    def __init__(self, weight: Tensor, dim: int) -> None:
        super().__init__()
        self.dim = dim
        if weight.dim() > 1:
            add_singular_vectors(self, "", weight, dim)

    def forward(self, weight: Tensor) -> Tensor:
        _tlayout.overwrite(self._buffers)
        return divided(weight, self.dim)


def weight_norm(module: Module, name: str = "weight", dim: int | None = 0) -> Module:
    return register_parametrization(module, name, _WeightNorm(dim))


def spectral_norm(
    module: Module, name: str = "weight", n_power_iterations: int = 1, eps: float = 1e-12, dim: int | None = None
) -> Module:
    return register_parametrization(module, name, _SpectralNorm(getattr(module, name), dim_of_rows(module, dim)))
