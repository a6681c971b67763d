"""Saving and loading a module's weights."""

from collections import OrderedDict, namedtuple

import _tlayout

import torch
from torch._support import Any, Tensor
from torch.nn.modules.module import Module, Parameter, _join, _members, _saved_tensors
from torch.nn.parameter import UninitializedParameter


class _IncompatibleKeys(namedtuple("_IncompatibleKeys", "missing_keys unexpected_keys")):
    def __repr__(self) -> str:
        return super().__repr__() if self.missing_keys or self.unexpected_keys else "<All keys matched successfully>"


def state_dict(module: Module, destination: Any, prefix: str, keep_vars: bool) -> Any:
    """It calls the methods of each module, which a model may override."""
    destination = OrderedDict() if destination is None else destination
    module._save_to_state_dict(destination, prefix, keep_vars)
    for name, child in _members(module, module._modules):
        child.state_dict(destination=destination, prefix=f"{prefix}{name}.", keep_vars=keep_vars)
    return destination


def load_state_dict(root: Module, given: Any, strict: bool, assign: bool) -> Any:
    modules = dict(root.named_modules(remove_duplicate=False))
    own = {_join(path, name): tensor for path, module in modules.items() for name, tensor in _saved_tensors(module)}
    _tlayout.overwrite(list(own.values()))
    if any(isinstance(tensor, UninitializedParameter) for tensor in own.values()):
        _tlayout.refuse("tlayout cannot follow load_state_dict on a lazy layer that has not run")
    if not assign and _tlayout.is_unknown(given):  # the values are copied in, so no layout depends on them
        return given
    missing = [name for name in own if name not in given and not name.endswith("num_batches_tracked")]
    unexpected = [name for name in given if name not in own]
    if any(map(_loads_otherwise, modules.values())) or any(name.endswith("weight_g") for name in unexpected):
        _tlayout.refuse("tlayout cannot follow load_state_dict on a module that changes how it loads")
    if strict and (missing or unexpected):
        raise RuntimeError(f"the state dict lacks {missing}, and the module lacks {unexpected}")
    for name, tensor in own.items():
        if name in given:
            path, _, attribute = name.rpartition(".")
            value = _checked(name, tensor, given[name])
            if assign:
                value = Parameter(value, tensor.requires_grad) if isinstance(tensor, Parameter) else value
                setattr(modules[path], attribute, value)
            elif value.is_meta and not tensor.is_meta:
                raise RuntimeError(f"{name} is given a tensor on the meta device, which has no data to copy")
            elif tensor.numel() > 0 and any(n > 1 and step == 0 for n, step in zip(tensor.shape, tensor.stride())):
                raise RuntimeError(f"{name} is expanded, so nothing can be copied into it; clone it where it is made")
    return _IncompatibleKeys(missing, unexpected)


def _loads_otherwise(module: Module) -> bool:
    return hasattr(type(module), "_load_from_state_dict") or hasattr(type(module), "set_extra_state")


def _checked(name: str, tensor: Tensor, value: Any) -> Any:
    if not torch.is_tensor(value):
        raise RuntimeError(f"{name} is given a {type(value).__name__}, and not a tensor")
    value = value[0] if tensor.dim() == 0 and value.dim() == 1 else value  # old checkpoints have no 0-d tensors
    if value.shape != tensor.shape:
        raise RuntimeError(f"{name} has shape {tuple(tensor.shape)}, and is given {tuple(value.shape)}")
    return value
