"""A weight as a length times a direction."""

import _tlayout
from _tlayout import because, one_step

import torch
from torch._support import Tensor, computed, new_parameter
from torch.nn.modules.module import Module
from torch.nn.utils._derived import recompute_before_calls, restore


def new_length(weight: Tensor, dim: int | None) -> Tensor:
    kept = None if dim is None or dim == -1 else range(weight.dim())[dim]
    shape = [] if kept is None else [size if d == kept else 1 for d, size in enumerate(weight.shape)]
    return new_parameter(shape, weight.device, weight.dtype)


@one_step
def _weight_norm(length: Tensor, direction: Tensor, dim: int | None) -> Tensor:
    direction = because("weight_norm needs the direction contiguous", direction.contiguous())
    if dim in (0, direction.dim() - 1):  # these have a kernel of their own
        return computed(direction.shape, direction, length)
    return _tlayout.overwrite(direction * length)


def scaled(length: Tensor, direction: Tensor, dim: int | None) -> Tensor:
    """The weight, which is row-major. Computing it is a step only if that copies."""
    if _tlayout.without_steps(direction.is_contiguous):
        return _tlayout.without_steps(_weight_norm, length, direction, dim)
    return _weight_norm(length, direction, dim)


def weight_norm(module: Module, name: str = "weight", dim: int | None = 0) -> Module:
    def compute(module: Module) -> Tensor:
        return scaled(getattr(module, name + "_g"), getattr(module, name + "_v"), dim)

    weight = module._parameters.pop(name)
    module.register_parameter(name + "_g", new_length(weight, dim))
    module.register_parameter(name + "_v", _tlayout.without_steps(torch.nn.Parameter, weight))
    setattr(module, name, _tlayout.without_steps(compute, module))
    recompute_before_calls(module, name, compute)
    return module


def remove_weight_norm(module: Module, name: str = "weight") -> Module:
    return _tlayout.without_steps(restore, module, name, "g", "v")
