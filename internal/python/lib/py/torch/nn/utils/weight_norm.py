"""A weight as a length times a direction."""

import _tlayout

import torch
from torch._support import Tensor, computed, new_parameter
from torch.nn.modules.module import Module
from torch.nn.utils._derived import recompute_before_calls, restore


def weight_norm(module: Module, name: str = "weight", dim: int | None = 0) -> Module:
    def compute(module: Module) -> Tensor:
        direction, length = getattr(module, name + "_v"), getattr(module, name + "_g")
        if dim in (0, direction.dim() - 1):  # these have a kernel of their own
            return computed(direction.shape, direction, length)
        return _tlayout.overwrite(direction * length)

    weight = module._parameters.pop(name)
    shape = [] if dim in (None, -1) else [size if d == dim else 1 for d, size in enumerate(weight.shape)]
    module.register_parameter(name + "_g", new_parameter(shape, weight.device, weight.dtype))
    module.register_parameter(name + "_v", _tlayout.without_steps(torch.nn.Parameter, weight))
    setattr(module, name, _tlayout.without_steps(compute, module))
    recompute_before_calls(module, name, compute)
    return module


def remove_weight_norm(module: Module, name: str = "weight") -> Module:
    return _tlayout.without_steps(restore, module, name, "g", "v")
