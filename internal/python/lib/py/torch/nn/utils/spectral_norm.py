"""A weight that is divided by its largest singular value."""

import _tlayout
from _tlayout import because, one_step

import torch
from torch._support import Tensor
from torch.nn.modules.module import Module
from torch.nn.utils._derived import recompute_before_calls, restore


def dim_of_rows(module: Module, dim: int | None) -> int:
    return int(getattr(module, "transposed", False)) if dim is None else dim


def add_singular_vectors(holder: Module, prefix: str, weight: Tensor, dim: int) -> None:
    for part, size in (("_u", weight.shape[dim]), ("_v", weight.numel() // weight.shape[dim])):
        holder.register_buffer(prefix + part, torch.empty(size, device=weight.device, dtype=weight.dtype))


@one_step
def _spectral_norm(original: Tensor, dim: int) -> Tensor:
    rows = original.movedim(dim, 0)
    because("spectral_norm reads the weight as a matrix", rows.reshape(len(rows), -1))
    return _tlayout.overwrite(original / original.new_empty(()))


def divided(original: Tensor, dim: int) -> Tensor:
    """The weight, with the original's order of strides. Computing it is a step only if that may copy a strided one."""
    if original.dim() < 3 or _tlayout.without_steps(lambda: original.movedim(dim, 0).is_contiguous()):
        return _tlayout.without_steps(_spectral_norm, original, dim)
    return _spectral_norm(original, dim)


def spectral_norm(
    module: Module, name: str = "weight", n_power_iterations: int = 1, eps: float = 1e-12, dim: int | None = None
) -> Module:
    weight, rows = module._parameters.pop(name), dim_of_rows(module, dim)
    module.register_parameter(name + "_orig", weight)
    setattr(module, name, _tlayout.without_steps(lambda: weight.data))
    add_singular_vectors(module, name, weight, rows)

    def compute(module: Module) -> Tensor:
        _tlayout.overwrite([getattr(module, name + "_u"), getattr(module, name + "_v")])
        return divided(getattr(module, name + "_orig"), rows)

    recompute_before_calls(module, name, compute)
    return module


def remove_spectral_norm(module: Module, name: str = "weight") -> Module:
    return _tlayout.without_steps(restore, module, name, "u", "v", "orig")
