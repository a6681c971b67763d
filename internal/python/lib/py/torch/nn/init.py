"""Initialisers. They write in place, so all that they change is that a tensor's values are unknown."""

import _tlayout

from torch._support import Any, Tensor


def _initialiser(least_dims: int) -> Any:
    def initialise(tensor: Tensor, *settings: Any, **named: Any) -> Tensor:
        if not _tlayout.is_unknown(tensor) and tensor.dim() < least_dims and tensor.numel() != 0:
            raise ValueError(f"this initialiser needs at least {least_dims} dims, and the tensor has {tensor.dim()}")
        return _tlayout.overwrite(tensor)

    return initialise


constant = constant_ = normal = normal_ = ones_ = trunc_normal_ = uniform = uniform_ = zeros_ = _initialiser(0)
kaiming_normal = kaiming_normal_ = kaiming_uniform = kaiming_uniform_ = orthogonal = orthogonal_ = _initialiser(2)
xavier_normal = xavier_normal_ = xavier_uniform = xavier_uniform_ = eye = eye_ = sparse = sparse_ = _initialiser(2)
dirac = dirac_ = _initialiser(3)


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
