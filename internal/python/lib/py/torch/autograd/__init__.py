"""The forward side of autograd. Backward passes are not followed."""

from torch._support import Tensor, ignore

__lazy__ = {
    "torch.autograd.function": "Function",
    "torch.autograd.grad_mode": "enable_grad inference_mode no_grad set_grad_enabled",
}
set_detect_anomaly = ignore


class _VariableType(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor)


class Variable(metaclass=_VariableType):
    def __new__(cls, data: Tensor, requires_grad: bool = False, volatile: bool = False) -> Tensor:
        if not isinstance(data, Tensor):
            raise TypeError(f"Variable takes a tensor, not {type(data).__name__}")
        return data.detach().requires_grad_() if requires_grad else data.detach()
