"""Activation functions."""

from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Any, Tensor, check_rank, forget_values, keep, new_parameter, rejection
from torch.nn.modules._applies import Applies
from torch.nn.modules.module import Module


class _InPlace(Applies):
    _settings = "inplace"

    def __init__(self, inplace: bool = False) -> None:
        super().__init__()
        self.inplace = inplace


class _Rectifier(_InPlace):
    """An activation whose repr says when it works in place."""

    def extra_repr(self) -> str:
        return ", ".join(filter(None, (super().extra_repr(), "inplace=True" if self.inplace else "")))


class _Shrink(Applies):
    _settings = "lambd"

    def __init__(self, lambd: float = 0.5) -> None:
        super().__init__()
        self.lambd = lambd

    def extra_repr(self) -> str:
        return str(self.lambd)


class _AlongDim(Applies):
    _settings = _in_repr = "dim"

    def __init__(self, dim: int | None = None) -> None:
        super().__init__()
        self.dim = dim


class Sigmoid(Applies):
    """A module that applies sigmoid."""

    _op = "sigmoid"


class Tanh(Applies):
    """A module that applies tanh."""

    _op = "tanh"


class LogSigmoid(Applies):
    """A module that applies logsigmoid."""

    _op = "logsigmoid"


class Softsign(Applies):
    """A module that applies softsign."""

    _op = "softsign"


class Tanhshrink(Applies):
    """A module that applies tanhshrink."""

    _op = "tanhshrink"


class ReLU(_Rectifier):
    """A module that applies relu."""

    _op = "relu"


class SiLU(_Rectifier):
    """A module that applies silu."""

    _op = "silu"


class Mish(_Rectifier):
    """A module that applies mish."""

    _op = "mish"


class SELU(_Rectifier):
    """A module that applies selu."""

    _op = "selu"


class Hardswish(_InPlace):
    """A module that applies hardswish."""

    _op = "hardswish"


class Hardsigmoid(_InPlace):
    """A module that applies hardsigmoid."""

    _op = "hardsigmoid"


class Hardshrink(_Shrink):
    """A module that applies hardshrink."""

    _op = "hardshrink"


class Softshrink(_Shrink):
    """A module that applies softshrink."""

    _op = "softshrink"


class Softmax(_AlongDim):
    """A module that applies softmax."""

    _op = "softmax"


class Softmin(_AlongDim):
    """A module that applies softmin."""

    _op = "softmin"


class LogSoftmax(_AlongDim):
    """A module that applies log_softmax."""

    _op = "log_softmax"


class ELU(_Rectifier):
    """A module that applies elu."""

    _op = "elu"
    _settings = "alpha inplace"
    _in_repr = "alpha"

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        super().__init__()
        keep(self, self._settings)


class CELU(_Rectifier):
    """A module that applies celu."""

    _op = "celu"
    _settings = "alpha inplace"
    _in_repr = "alpha"

    def __init__(self, alpha: float = 1.0, inplace: bool = False) -> None:
        super().__init__()
        keep(self, self._settings)


class LeakyReLU(_Rectifier):
    """A module that applies leaky_relu."""

    _op = "leaky_relu"
    _settings = "negative_slope inplace"
    _in_repr = "negative_slope"

    def __init__(self, negative_slope: float = 0.01, inplace: bool = False) -> None:
        super().__init__()
        keep(self, self._settings)


class Threshold(_Rectifier):
    """A module that applies threshold."""

    _op = "threshold"
    _settings = "threshold value inplace"
    _in_repr = "threshold value"

    def __init__(self, threshold: float, value: float, inplace: bool = False) -> None:
        super().__init__()
        keep(self, self._settings)


class Hardtanh(_Rectifier):
    """A module that applies hardtanh."""

    _op = "hardtanh"
    _settings = "min_val max_val inplace"
    _in_repr = "min_val max_val"

    def __init__(self, min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> None:
        super().__init__()
        if max_val <= min_val:
            raise rejection(
                AssertionError, "bad-argument", f"max_val is {max_val}, which is not above min_val, {min_val}"
            )
        keep(self, self._settings)


class ReLU6(Hardtanh):
    """A module that applies relu6."""

    _in_repr = ""

    def __init__(self, inplace: bool = False) -> None:
        super().__init__(0.0, 6.0, inplace)


class GELU(Applies):
    """A module that applies gelu."""

    _op = "gelu"
    _settings = "approximate"

    def __init__(self, approximate: str = "none") -> None:
        super().__init__()
        keep(self, self._settings)

    def extra_repr(self) -> str:
        return f"approximate={self.approximate!r}"


class Softplus(Applies):
    """A module that applies softplus."""

    _op = "softplus"
    _settings = _in_repr = "beta threshold"

    def __init__(self, beta: float = 1.0, threshold: float = 20.0) -> None:
        super().__init__()
        keep(self, self._settings)


class GLU(Applies):
    """A module that applies glu."""

    _op = "glu"
    _settings = _in_repr = "dim"

    def __init__(self, dim: int = -1) -> None:
        super().__init__()
        keep(self, self._settings)


class Softmax2d(Module):
    """A module that applies softmax over the channels."""

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        check_rank(input, 3, 4, error=ValueError)
        return F.softmax(input, -3)


class PReLU(Module):
    """A module that applies prelu."""

    _in_repr = "num_parameters"
    reset_parameters = forget_values

    def __init__(self, num_parameters: int = 1, init: float = 0.25, device: Any = None, dtype: Any = None) -> None:
        super().__init__()
        self.num_parameters = num_parameters
        self.init = init
        self.weight = new_parameter((num_parameters,), device, dtype)
        self.reset_parameters()

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.prelu(input, self.weight)


__lazy__ = {"torch.nn.modules.attention": "MultiheadAttention"}


class RReLU(_Rectifier):
    """A module that applies rrelu."""

    _op = "rrelu"
    _settings = "lower upper training inplace"
    _in_repr = "lower upper"

    def __init__(self, lower: float = 1 / 8, upper: float = 1 / 3, inplace: bool = False) -> None:
        super().__init__(inplace)
        keep(self, self._in_repr)
