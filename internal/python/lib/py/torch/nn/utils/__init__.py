"""Reparametrisations of a weight. Each recomputes it before every call of its module."""

import _tlayout

import torch
from torch._support import Any, Callable, Tensor, computed, new_parameter
from torch.nn.modules.module import Module


def _recompute_before_calls(module: Module, name: str, compute: Callable[[Any], Tensor]) -> None:
    def hook(module: Module, args: Any) -> None:
        setattr(module, name, _tlayout.without_steps(compute, module))

    module.__dict__[f"_{name}_hook"] = module.register_forward_pre_hook(hook)


def _restore(module: Module, name: str, *parts: str) -> Module:
    if f"_{name}_hook" not in module.__dict__:
        raise ValueError(f"the module has no such norm on its {name}")
    module.__dict__.pop(f"_{name}_hook").remove()
    for part in parts:
        delattr(module, f"{name}_{part}")
    setattr(module, name, torch.nn.Parameter(getattr(module, name)))
    return module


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
    _recompute_before_calls(module, name, compute)
    return module


def remove_weight_norm(module: Module, name: str = "weight") -> Module:
    return _tlayout.without_steps(_restore, module, name, "g", "v")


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
    _recompute_before_calls(module, name, compute)
    return module


def remove_spectral_norm(module: Module, name: str = "weight") -> Module:
    return _tlayout.without_steps(_restore, module, name, "u", "v", "orig")
