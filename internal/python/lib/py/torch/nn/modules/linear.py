"""Linear layers."""

from _tlayout import one_step

import torch.nn.functional as F
from torch._support import Any, Tensor, forget_values, keep, new_parameter
from torch.nn.modules.module import Module


class Identity(Module):
    """A module that returns its input."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__()

    @one_step
    def forward(self, input: Any) -> Any:
        return input


class Linear(Module):
    """A module that applies linear."""

    _in_repr = "in_features out_features"
    reset_parameters = forget_values

    def __init__(
        self, in_features: int, out_features: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        self.in_features = in_features
        self.out_features = out_features
        self.weight = new_parameter((out_features, in_features), device, dtype)
        self.register_parameter("bias", new_parameter((out_features,), device, dtype) if bias else None)
        self.reset_parameters()

    @one_step
    def forward(self, input: Tensor) -> Tensor:
        return F.linear(input, self.weight, self.bias)

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, bias={self.bias is not None}"


class NonDynamicallyQuantizableLinear(Linear):
    pass


class Bilinear(Module):
    """A module that applies bilinear."""

    _in_repr = "in1_features in2_features out_features"
    reset_parameters = forget_values

    def __init__(
        self,
        in1_features: int,
        in2_features: int,
        out_features: int,
        bias: bool = True,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        keep(self, self._in_repr)
        self.weight = new_parameter((out_features, in1_features, in2_features), device, dtype)
        self.register_parameter("bias", new_parameter((out_features,), device, dtype) if bias else None)
        self.reset_parameters()

    @one_step
    def forward(self, input1: Tensor, input2: Tensor) -> Tensor:
        return F.bilinear(input1, input2, self.weight, self.bias)

    def extra_repr(self) -> str:
        return f"{super().extra_repr()}, bias={self.bias is not None}"
