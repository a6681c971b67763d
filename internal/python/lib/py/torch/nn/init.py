"""Initialisers. They write in place, so all that they change is that a tensor's values are unknown."""

import _tlayout

from torch._support import Any, Tensor


def normal_(tensor: Tensor, *settings: Any, **named: Any) -> Tensor:
    return _tlayout.overwrite(tensor)


constant_ = dirac_ = eye_ = ones_ = orthogonal_ = sparse_ = trunc_normal_ = uniform_ = zeros_ = normal_


def kaiming_normal_(tensor: Tensor, *settings: Any, **named: Any) -> Tensor:
    if tensor.dim() < 2 and tensor.numel() != 0:
        _calculate_fan_in_and_fan_out(tensor)
    return _tlayout.overwrite(tensor)


kaiming_uniform_ = xavier_normal_ = xavier_uniform_ = kaiming_normal_

constant = dirac = eye = normal = orthogonal = sparse = uniform = normal_
kaiming_normal = kaiming_uniform = xavier_normal = xavier_uniform = kaiming_normal_


def _calculate_fan_in_and_fan_out(tensor: Tensor) -> tuple[int, int]:
    if tensor.dim() < 2:
        raise ValueError(f"fan-in and fan-out need a weight of at least 2 dims, and this has {tensor.dim()}")
    window = tensor.shape[2:].numel()
    return tensor.shape[1] * window, tensor.shape[0] * window


def _calculate_correct_fan(tensor: Tensor, mode: str) -> int:
    return _calculate_fan_in_and_fan_out(tensor)[("fan_in", "fan_out").index(mode.lower())]


def calculate_gain(nonlinearity: str, param: float | None = None) -> Any:
    if nonlinearity in ("linear", "sigmoid") or nonlinearity.startswith("conv"):
        return 1
    slope = 0.01 if param is None else param
    gains = {"tanh": 5 / 3, "relu": 2**0.5, "leaky_relu": (2 / (1 + slope**2)) ** 0.5, "selu": 0.75}
    if nonlinearity not in gains:
        raise ValueError(f"there is no gain for {nonlinearity}")
    return gains[nonlinearity]
