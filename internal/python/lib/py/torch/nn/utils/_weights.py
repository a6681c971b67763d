"""Utilities that go over the weights of a model."""

import _tlayout

import torch
from torch._support import Any, Iterable, Tensor
from torch.nn.modules.module import Module


def parameters_to_vector(parameters: Iterable[Tensor]) -> Tensor:
    """Joins flat views, so it rejects a weight in channels_last."""
    return torch.cat([weight.view(-1) for weight in parameters])


def vector_to_parameters(vec: Tensor, parameters: Iterable[Tensor]) -> None:
    """Makes each weight a view of the vector."""
    start = 0
    for weight in parameters:
        weight.data, start = vec[start : start + weight.numel()].view(weight.shape).data, start + weight.numel()


def _convert_weights(model: Module, memory_format: Any, *kinds: type) -> Module:
    for layer in model.modules():
        if isinstance(layer, kinds):
            layer.weight.data = layer.weight.detach().clone(memory_format=memory_format)
    return model


def convert_conv2d_weight_memory_format(module: Module, memory_format: Any) -> Module:
    return _tlayout.without_steps(_convert_weights, module, memory_format, torch.nn.Conv2d, torch.nn.ConvTranspose2d)


def convert_conv3d_weight_memory_format(module: Module, memory_format: Any) -> Module:
    return _tlayout.without_steps(_convert_weights, module, memory_format, torch.nn.Conv3d, torch.nn.ConvTranspose3d)


def skip_init(module_cls: Any, *args: Any, **kwargs: Any) -> Any:
    return module_cls(*args, **{"device": "cpu", **kwargs})
