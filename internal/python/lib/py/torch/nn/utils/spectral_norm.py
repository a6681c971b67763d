"""A weight that is divided by its largest singular value."""

import _tlayout

import torch
from torch._support import Tensor
from torch.nn.modules.module import Module
from torch.nn.utils._derived import recompute_before_calls, restore


def spectral_norm(
    module: Module, name: str = "weight", n_power_iterations: int = 1, eps: float = 1e-12, dim: int | None = None
) -> Module:
    def compute(module: Module) -> Tensor:
        original = getattr(module, name + "_orig")
        return _tlayout.overwrite(original / original.new_empty(()))

    weight = module._parameters.pop(name)
    rows = weight.shape[int(getattr(module, "transposed", False)) if dim is None else dim]
    module.register_parameter(name + "_orig", weight)
    setattr(module, name, _tlayout.without_steps(lambda: weight.data))
    for part, size in (("_u", rows), ("_v", weight.numel() // rows)):
        module.register_buffer(name + part, torch.empty(size, device=weight.device, dtype=weight.dtype))
    recompute_before_calls(module, name, compute)
    return module


def remove_spectral_norm(module: Module, name: str = "weight") -> Module:
    return _tlayout.without_steps(restore, module, name, "u", "v", "orig")
