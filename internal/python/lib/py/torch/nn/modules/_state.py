"""Saving and loading a module's weights."""

from collections import OrderedDict, namedtuple

import _tlayout

from torch._support import Any, Tensor
from torch.nn.modules.module import Module, Parameter, _join, _members

_Mismatch = namedtuple("_Mismatch", "missing_keys unexpected_keys")


def state_dict(root: Module, prefix: str, keep_vars: bool) -> dict[str, Tensor]:
    state = OrderedDict()
    for path, module in root.named_modules(remove_duplicate=False):
        for name, tensor in _members(module, module._parameters) + _members(module, module._buffers):
            if name in module._parameters or name not in module._non_persistent_buffers_set:
                state[prefix + _join(path, name)] = tensor if keep_vars else tensor.detach()
    return state


def load_state_dict(root: Module, given: Any, strict: bool, assign: bool) -> Any:
    own = state_dict(root, "", True)
    _tlayout.overwrite(list(own.values()))
    if not assign and _tlayout.is_unknown(given):  # the values are copied in, so no layout depends on them
        return given
    if any(hasattr(module, "_load_from_state_dict") for module in root.modules()):
        _tlayout.refuse("tlayout cannot follow load_state_dict on a module that changes how it loads")
    missing = [name for name in own if name not in given and not name.endswith("num_batches_tracked")]
    unexpected = [name for name in given if name not in own]
    if strict and (missing or unexpected):
        raise RuntimeError(f"the state dict lacks {missing}, and the module lacks {unexpected}")
    for name, tensor in own.items():
        if name not in given:
            continue
        if given[name].shape != tensor.shape:
            raise RuntimeError(f"{name} has shape {tuple(tensor.shape)}, and is given {tuple(given[name].shape)}")
        if assign:
            path, _, attribute = name.rpartition(".")
            value = Parameter(given[name], tensor.requires_grad) if isinstance(tensor, Parameter) else given[name]
            setattr(root.get_submodule(path), attribute, value)
    return _Mismatch(missing, unexpected)
