"""A weight that modules of the user's compute whenever it is read."""

import _tlayout

import torch
from torch._support import Any, Tensor
from torch.nn.modules.container import ModuleDict, ModuleList
from torch.nn.modules.module import Module


class ParametrizationList(ModuleList):
    """Holds what a weight is computed from, and the modules that compute it in turn."""

    def __init__(self, first: Module, weight: Tensor) -> None:
        super().__init__([first])
        sources = _tlayout.without_steps(_inverse, first, weight)
        self.is_tensor = torch.is_tensor(sources)
        named = {"original": sources} if self.is_tensor else {f"original{i}": t for i, t in enumerate(sources)}
        self._names = list(named)
        for name, source in named.items():
            if not isinstance(weight, torch.nn.Parameter):
                self.register_buffer(name, source)
            elif self.is_tensor:  # it stays the same parameter
                _tlayout.without_steps(setattr, weight, "data", source)
                self.register_parameter(name, weight)
            else:
                self.register_parameter(name, _tlayout.without_steps(torch.nn.Parameter, source, weight.requires_grad))

    def forward(self) -> Tensor:
        values = [getattr(self, name) for name in self._names]
        for parametrization in self:
            values = [parametrization(*values)]
        return values[0]


def _inverse(parametrization: Any, weight: Tensor) -> Any:
    with torch.no_grad():
        return parametrization.right_inverse(weight) if hasattr(parametrization, "right_inverse") else weight


def _refuse_assignment(module: Module, value: Tensor) -> None:
    _tlayout.refuse("tlayout has no rule for assigning to a parametrized weight")


def is_parametrized(module: Module, tensor_name: str | None = None) -> bool:
    return "parametrizations" in module._modules and (tensor_name is None or tensor_name in module.parametrizations)


def register_parametrization(
    module: Module, tensor_name: str, parametrization: Module, *, unsafe: bool = False
) -> Module:
    parametrization.train(module.training)
    if is_parametrized(module, tensor_name):
        module.parametrizations[tensor_name].append(parametrization)
        return module
    if tensor_name not in module._parameters and tensor_name not in module._buffers:
        raise ValueError(f"the module has no parameter or buffer {tensor_name}")
    chain = ParametrizationList(parametrization, getattr(module, tensor_name))
    delattr(module, tensor_name)
    if not is_parametrized(module):  # the property needs a class that this module alone has
        module.__class__ = type("Parametrized" + type(module).__name__, (type(module),), {})
        module.parametrizations = ModuleDict()
    module.parametrizations[tensor_name] = chain
    setattr(type(module), tensor_name, property(lambda self: self.parametrizations[tensor_name](), _refuse_assignment))
    return module


def remove_parametrizations(module: Module, tensor_name: str, leave_parametrized: bool = True) -> Module:
    if not is_parametrized(module, tensor_name):
        raise ValueError(f"the module's {tensor_name} is not parametrized")
    chain = module.parametrizations[tensor_name]
    if not leave_parametrized and not chain.is_tensor:
        raise ValueError("a weight that is computed from several tensors has no original to go back to")
    weight = _tlayout.without_steps(chain) if leave_parametrized else chain.original
    delattr(type(module), tensor_name)
    del module.parametrizations[tensor_name]
    if len(module.parametrizations) == 0:
        del module.parametrizations
        module.__class__ = type(module).__bases__[0]
    if chain._parameters:
        module.register_parameter(tensor_name, _tlayout.without_steps(torch.nn.Parameter, weight, weight.requires_grad))
    else:
        module.register_buffer(tensor_name, weight)
    return module
