"""A weight that is computed from others before every call of its module."""

import torch
from torch._support import Any, Callable, Tensor
from torch.nn.modules.module import Module


def recompute_before_calls(module: Module, name: str, compute: Callable[[Any], Tensor]) -> None:
    def hook(module: Module, args: Any) -> None:
        setattr(module, name, compute(module))

    module.__dict__[f"_{name}_hook"] = module.register_forward_pre_hook(hook)


def restore(module: Module, name: str, *parts: str) -> Module:
    if f"_{name}_hook" not in module.__dict__:
        raise ValueError(f"the module has no such norm on its {name}")
    module.__dict__.pop(f"_{name}_hook").remove()
    for part in parts:
        delattr(module, f"{name}_{part}")
    setattr(module, name, torch.nn.Parameter(getattr(module, name)))
    return module
